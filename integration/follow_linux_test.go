package integration

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

// TestLongRunningProcessesFollowTheFiles gives each topic its own user and hops, and all of them one image.
func TestLongRunningProcessesFollowTheFiles(t *testing.T) {
	t.Parallel()
	image := startBank(t, testrig.GNU)
	for name, topic := range map[string]func(*site){
		"an alias that moves takes MCP and tunnels along":    movedAliasIsFollowed,
		"read_only holds at once, on an open connection too": tunnelTakesUpReadOnly,
		"a rejected key is logged, and a new source used":    tunnelTakesUpAnotherKey,
		"ports come, move and go with their profiles":        tunnelTakesUpListenAddresses,
		"a revoked host key stops MCP and doctor":            revokedHostKeyStopsEveryProcess,
		"Ctrl-C at a question exits 130":                     ctrlCAtAQuestionExits130,
		"a port that adds the key serves only its owner":     tunnelServesOnlyItsOwner,
		"a tunnel outlasts rotate-key --move-key":            tunnelOutlastsAMovedKey,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newHops(t)
			s.image = image
			s.write(configFile, remoteProfile("bank", image.Port))
			topic(s)
		})
	}
}

// replace writes a file in one step, as a process that polls it must not see it empty.
func (u *user) replace(name, content string) {
	u.write(name+".new", content)
	check(u.t, os.Rename(u.path(name+".new"), u.path(name)))
}

// openConversation is a client that keeps its connection after a HELLO.
func openConversation(s *site, address, hello string) (say func(line string) output) {
	socket := must(net.Dial("tcp", address))
	s.t.Cleanup(func() { socket.Close() })
	_ = socket.SetDeadline(time.Now().Add(patience))
	replies := bufio.NewReader(socket)
	say = func(line string) output {
		_, _ = io.WriteString(socket, line+"\n")
		reply, _ := replies.ReadString('\n')
		return output{s.t, line, reply}
	}
	say(hello).has(`"dialect"`)
	return say
}

func movedAliasIsFollowed(s *site) {
	a := s.startAgent()
	tunnel := s.start("tunnel", "--listen", "0")
	keyed := tunnel.await(listening)
	raw := s.start("tunnel", "--ssh", "app", "--jump", "bastion", "--to", s.image.Addr, "--listen", "0").await(listening)
	hello, ping := "AUTH:"+imageKey+" HELLO", "AUTH:"+imageKey+" PING"
	useAll := func() {
		a.eval("3 + 4").has("7")
		ask(s.t, keyed, "EVAL 3 + 4\n").has(`"result":"7"`)
		ask(s.t, raw, ping+"\n").is(pong)
	}
	useAll()
	say := openConversation(s, raw, hello)
	s.replace(".ssh/config", s.read(".ssh/config").text+"Host other\n  Port 2\n")
	useAll()
	say(ping).has("pong")
	s.wantLogins(3)

	standby := testrig.StartSSHD(s.t)
	writeFile(s.t, filepath.Join(standby.Home, ".clibridge", "api-key"), imageKey)
	s.replace(".ssh/known_hosts", s.read(".ssh/known_hosts").text+standby.KnownHostsLine+"\n")
	s.replace(".ssh/config", fmt.Sprintf("Host app\n  Port %d\n  IdentityFile %s\n", standby.Port, standby.IdentityFile)+s.read(".ssh/config").text)
	useAll()
	if standby.Logins() != 3 {
		s.t.Fatalf("%d of 3 processes are at the standby", standby.Logins())
	}
	eventually(s.t, "the logins at the old host to end", func() bool { return len(s.app.Processes()) == 0 })
	say(ping).is("")
	tunnel.await("closed, as no image needs it")
	tunnel.output().lacks("will try again")
	s.wantLogins(3)
}

func tunnelTakesUpReadOnly(s *site) {
	tunnel := s.start("tunnel", "--listen", "0")
	address := tunnel.await(listening)
	say := openConversation(s, address, "HELLO")
	say("EVAL 3 + 4").has(`"result":"7"`)
	s.replace(configFile, remoteProfile("bank", s.image.Port, "read_only = true"))
	say("EVAL 3 + 4").has("READ_ONLY")
	tunnel.await(`key added, read-only`)

	s.replace(configFile, "[images.bank")
	say("PING").has(`"status":"error"`, "config.toml")
	tunnel.await(`bank: .*config.toml`)
	s.replace(configFile, "default = 'other'\n"+directProfile("other", closedPort(s.t))+remoteProfile("bank", s.image.Port))
	check(s.t, tunnel.command.Process.Signal(syscall.SIGHUP))
	tunnel.await("reading the configuration again")
	ask(s.t, address, "EVAL 3 + 4\n").has(`"result":"7"`)
	s.wantLogins(1)
}

func tunnelTakesUpAnotherKey(s *site) {
	s.setRemoteKey("a-retired-key")
	tunnel := s.start("tunnel", "--listen", "0")
	address := tunnel.await(listening)
	ask(s.t, address, "PING\n").has("AUTH_FAILED")
	tunnel.await("bank: .*Invalid API key")
	s.replace(configFile, directProfile("bank", s.image.Port, `ssh = { host = "app", jump = ["bastion"] }`))
	ask(s.t, address, "PING\n").is(pong)
	tunnel.output().lacks(imageKey, "a-retired-key")
}

func tunnelTakesUpListenAddresses(s *site) {
	at := func(name, socket string) string {
		return remoteProfile(name, s.image.Port, `listen = "unix:~/`+socket+`"`)
	}
	s.write(configFile, at("moves", "a")+at("goes", "b"))
	tunnel := s.start("tunnel", "--all")
	tunnel.await("goes: " + listening)
	s.replace(configFile, at("moves", "b")+at("comes", "c"))
	tunnel.await(`moves: listening on unix:\S+/b,`)
	tunnel.await("comes: " + listening)
	tunnel.output().has("goes: no longer listening")
	ask(s.t, "unix:"+s.path("b"), "PING\n").is(pong)
	ask(s.t, "unix:"+s.path("c"), "PING\n").is(pong)
	if s.exists("a") {
		s.t.Error("the former socket is still there")
	}
}

func revokedHostKeyStopsEveryProcess(s *site) {
	s.write(configFile, sharedLoginProfile("kept", s.image.Port, "10m")+
		directProfile("own", s.image.Port, `ssh = { host = "app" }`))
	a := s.startAgent()
	a.call("ping", `{"image":"kept"}`)
	a.call("ping", `{"image":"own"}`)
	s.replace(".ssh/known_hosts", s.read(".ssh/known_hosts").text+"@revoked "+s.app.KnownHostsLine+"\n")
	a.refused("ping", `{"image":"kept"}`).has("revoked")
	a.refused("ping", `{"image":"own"}`).has("revoked")
	doctor, _ := s.exits(3, "-i", "kept", "doctor")
	doctor.has("revoked")
}

func ctrlCAtAQuestionExits130(s *site) {
	s.write(configFile, remoteProfile("bank", s.image.Port)+sharedLoginProfile("kept", s.image.Port, "10m"))
	interrupt := func(question string, args ...string) {
		terminal := s.inTerminal(args...)
		terminal.see(question)
		must(terminal.keyboard.WriteString("\x03"))
		terminal.ends(130)
	}
	interrupt("Add an image", "setup")
	check(s.t, exec.Command(testrig.Tool(s.t, "ssh-keygen"), "-q", "-p", "-a", "1", "-N", "open sesame", "-f", s.app.IdentityFile).Run())
	interrupt("Enter passphrase", "-i", "bank", "ping")
	interrupt("Enter passphrase", "login", "kept")
	s.write(".ssh/known_hosts", "")
	for _, args := range [][]string{{"-i", "bank", "ping"}, {"-i", "kept", "ping"}, {"--each", "*", "doctor"}, {"tunnel", "bank", "--listen", "0"}} {
		interrupt("Trust it", args...)
	}
}

func tunnelServesOnlyItsOwner(s *site) {
	if os.Geteuid() != 0 {
		s.t.Skip("only root can run a client as someone else")
	}
	pingAsNobody := func(address string) output {
		client := exec.CommandContext(s.t.Context(), "bash", "-c", "exec 3<>/dev/tcp/"+strings.Replace(address, ":", "/", 1)+"; echo PING >&3; cat <&3")
		client.Dir, client.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		reply, _ := client.Output() // A refusal may come as a reset.
		return output{s.t, "another user's PING", string(reply)}
	}
	tunnel := s.start("tunnel", "--listen", "0")
	pingAsNobody(tunnel.await(listening)).is("")
	tunnel.await("refused .* user 65534")
	pingAsNobody(s.start("tunnel", "--listen", "0", "--allow-other-users").await(listening)).is(pong)
}

func tunnelOutlastsAMovedKey(s *site) {
	own := startBank(s.t, testrig.GNU) // The other topics need the key that they know.
	s.write(configFile, directProfile("bank", own.Port))
	address := s.start("tunnel", "--listen", "0").await(listening)
	say := openConversation(s, address, "HELLO")
	s.run("rotate-key", "--yes", "--move-key")
	s.read(configFile).has("api_key_file")
	say("EVAL 3 + 4").has(`"result":"7"`)
	ask(s.t, address, "PING\n").is(pong)
}
