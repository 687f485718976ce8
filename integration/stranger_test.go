package integration

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"clibridge/internal/testrig"
)

// stranger listens on an image's port while that is down, and answers each line alike.
type stranger struct {
	listener net.Listener
	heard    transcript
	reply    atomic.Value
}

func listenAsStranger(t *testing.T, port int) *stranger {
	s := &stranger{listener: must(net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port)))}
	t.Cleanup(func() { _ = s.listener.Close() })
	go func() {
		for socket, err := s.listener.Accept(); err == nil; socket, err = s.listener.Accept() {
			go func() {
				defer socket.Close()
				for lines := bufio.NewScanner(io.TeeReader(socket, &s.heard)); lines.Scan(); {
					_, _ = io.WriteString(socket, s.reply.Load().(string))
				}
			}()
		}
	}()
	return s
}

func TestStrangerOnThePortLearnsNothing(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), startRestartable(t)
	u.write(configFile, directProfile("bank", image.port))
	u.run("ping")
	agent := u.startAgent()
	agent.call("ping", `{}`)
	tunnel := u.start("tunnel", "--listen", "127.0.0.1:0").await(`(127\.0\.0\.1:\d+)`)
	image.process.Stop()

	const refusal = `{"status":"error","code":"AUTH_FAILED","message":"Invalid API key"`
	challenge := func(port int) string {
		return fmt.Sprintf(`%s,"challenge":{"port":%d,"nonce":"00"}}`+"\n", refusal, port)
	}
	s := listenAsStranger(t, image.port)
	var known string
	for _, reply := range []string{
		refusal + "}\n",
		`{"status":"error","message":"Unknown command: HELLO"}` + "\r",
		`{"status":"ok","data":{"protocol":1,"dialect":"gnu","commands":{"SETACCESS":"write"}}}` + "\n",
		`{"status":"error","code":"NOT_FOUND","message":"Nobody named ana has a key"}` + "\n",
		challenge(image.port + 1),
	} {
		s.reply.Store(reply)
		known = u.fails(3, "ping").has("the key was not sent", "stranger").group(`deleting (\S+)`)
		agent.refused("ping", `{}`).has("the key was not sent")
		agent.refused("eval_smalltalk", evaluation("'"+imageKey+"' size")).has("the key was not sent")
		u.fails(3, "eval", "CliBridge apiKey: 'the-next-key'")
		u.fails(3, "access", "add", "ana")
		u.fails(3, "access", "remove", "ana").has("the key was not sent")
		u.fails(3, "raw", "PING")
		ask(t, tunnel, "PING\n").has("the key was not sent")
		u.exits(3, "doctor")
		u.exits(3, "verify", "--yes")
		u.fails(3, "rotate-key", "--yes")
		u.fails(3, "upgrade", "--yes")
	}
	s.reply.Store(`{"status":"ok","data":"pong"}` + "\n")
	u.fails(3, "ping").has("not a bridge's JSON reply", "check that the profile's port")
	s.reply.Store(challenge(image.port))
	u.fails(3, "ping").has("Invalid API key")
	output{t, "what the stranger heard", s.heard.String()}.lacks(imageKey, "the-next-key", "SETACCESS", "SETKEY")

	check(t, s.listener.Close())
	image.restart()
	tokens := map[string]bool{}
	for _, match := range regexp.MustCompile(`AUTH:(\S+)`).FindAllStringSubmatch(s.heard.String(), -1) {
		tokens[match[1]] = true
	}
	for token := range tokens {
		pingWith(t, image.port, token).has("AUTH_FAILED")
	}
	if len(tokens) != 2 {
		t.Fatalf("the stranger got %v, not a token for the last start and one for its own challenge", tokens)
	}
	agent.eval("3 + 4")
	u.run("ping")

	t.Run("a person accepts a real downgrade", func(t *testing.T) {
		image.process.Stop()
		older := listenAsStranger(t, image.port)
		older.reply.Store(refusal + "}\n")
		check(t, os.Remove(known))
		agent.refused("ping", `{}`).has("Invalid API key")
		if !strings.Contains(older.heard.String(), "AUTH:"+imageKey) {
			t.Error("the key was not sent")
		}
	})
}

// A stranger can listen at ::1 while the image runs. sshd logs the requests that it refuses, which shows what was asked first.
func TestLocalhostMeansTheAddressOfTheBridge(t *testing.T) {
	t.Parallel()
	image := startBank(t, testrig.GNU)
	for _, permitted := range []string{"127.0.0.1", "localhost"} {
		s := newHops(t, fmt.Sprintf("PermitOpen %s:%d", permitted, image.Port))
		s.write(configFile, remoteProfile("bank", image.Port, "host = 'localhost'")+directProfile("near", image.Port, "host = 'localhost'"))
		s.run("ping", "--each", "*")
		output{t, "the log of sshd", s.app.Log()}.lacks("connect to host localhost")
	}
}
