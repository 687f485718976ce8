package integration

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"clibridge/internal/testrig"
)

// replaceBastion puts an in-process server in the bastion's place, since sshd asks its questions through the machine's PAM.
func (s *site) replaceBastion(config *ssh.ServerConfig) {
	public := testrig.WriteKey(s.t, s.path("host-key"))
	config.AddHostKey(must(ssh.ParsePrivateKey(must(os.ReadFile(s.path("host-key"))))))
	address := serve(s.t, func(socket net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(socket, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for asked := range channels {
			channel, requests, _ := asked.Accept()
			app := must(net.Dial("tcp", s.app.Addr))
			go ssh.DiscardRequests(requests)
			go func() { _, _ = io.Copy(app, channel); app.Close() }()
			go func() { _, _ = io.Copy(channel, app); channel.Close() }()
		}
	})
	s.link.SetTarget(address.String())
	s.write(".ssh/known_hosts", s.app.KnownHostsLine+"\n"+knownhosts.Line([]string{s.link.Addr}, public)+"\n")
}

func loginAsksForAPassphrase(s *site) {
	check(s.t, exec.Command(testrig.Tool(s.t, "ssh-keygen"), "-q", "-p", "-a", "1", "-N", "open sesame", "-f", s.app.IdentityFile).Run())
	s.fails(3, "ping").has("needs a passphrase", "clibridge login")
	terminal := s.inTerminal("login")
	terminal.answer("Enter passphrase", "open sesame")
	terminal.see("idle for 10m")
	terminal.ends(0)
	terminal.output().lacks("sesame")
	s.wantSeven()
	// The holder has the unlocked key, so that a lost link needs no person.
	s.link.Cut()
	eventually(s.t, "the loss to show", func() bool { return !strings.Contains(s.run("images").text, "logged in") })
	s.wantSeven()
}

func loginGivesMCPASecondFactor(s *site) {
	s.write(configFile, remoteProfile("bank", s.image.Port))
	s.replaceBastion(&ssh.ServerConfig{PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) {
		return nil, &ssh.PartialSuccessError{Next: ssh.ServerAuthCallbacks{
			KeyboardInteractiveCallback: func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
				if answers, _ := ask("", "", []string{"Code: "}, []bool{false}); !slices.Equal(answers, []string{"123456"}) {
					return nil, errors.New("wrong")
				}
				return &ssh.Permissions{}, nil
			}}}
	}})
	a := s.startAgent()
	a.refused("ping", `{}`).has("clibridge login")
	// The terminal has an agent, which the MCP client does not pass on.
	terminal := s.with("SSH_AUTH_SOCK="+s.path("agent")).inTerminal("login", "bank")
	terminal.answer("Code:", "123456")
	terminal.see("idle for 1h")
	terminal.ends(0)
	a.eval("3 + 4").has("7")
	a.call("list_images", `{}`).has("logged in")
	s.wantSeven()

	s.run("logout", "--json").has(fmt.Sprint(s.app.Port))
	s.awaitHolders(0)
	a.refused("ping", `{}`).has("clibridge login")
}

func bannerIsInTheErrorUnderMCP(s *site) {
	const link = "https://login.example.test/a/123"
	approved := make(chan struct{})
	s.replaceBastion(&ssh.ServerConfig{
		BannerCallback: func(ssh.ConnMetadata) string { return "\x1b]0;title\aTo authenticate, visit: " + link + "\n" },
		PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) {
			select {
			case <-approved:
			case <-s.t.Context().Done():
			}
			return &ssh.Permissions{}, nil
		},
	})
	s.write(configFile, sharedLoginProfile("kept", s.image.Port, "10m", `timeout = "2s"`)+remoteProfile("own", s.image.Port, `timeout = "2s"`))
	a := s.startAgent()
	answers := func(image, phrase string) {
		eventually(s.t, image+" to answer "+phrase, func() bool {
			text, _, _ := a.try(s.t.Context(), "ping", `{"image":"`+image+`"}`)
			return strings.Contains(text, phrase) && !strings.Contains(text, "\x1b")
		})
	}
	answers("kept", link)
	terminal := s.inTerminal("--timeout", "1m", "-i", "own", "ping")
	terminal.see(link)
	close(approved)
	answers("kept", "Connected")
	terminal.ends(0)
	terminal.output().lacks("\x1b]")
}
