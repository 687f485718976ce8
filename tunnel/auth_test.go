package tunnel

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"clibridge/internal/login"
	"clibridge/internal/prompt"
	"clibridge/internal/testrig"
)

// useAskpass answers every question with the output of answer, and returns the file that collects the questions.
func useAskpass(t *testing.T, answer string) (questions string) {
	t.Helper()
	questions = write(t, filepath.Join(t.TempDir(), "questions"), "")
	t.Setenv("SSH_ASKPASS", script(t, `printf '%s\n' "$1" >>`+questions+"\n"+answer))
	return questions
}

// startQuestioner is an in-process server, since sshd checks passwords against the machine's accounts.
// It turns down every channel, so a failure at StageForward shows a login that worked.
func startQuestioner(t *testing.T, config *ssh.ServerConfig) *testrig.SSHD {
	t.Helper()
	return startInProcess(t, config, func(channel ssh.NewChannel) { _ = channel.Reject(ssh.Prohibited, "") })
}

func startInProcess(t *testing.T, config *ssh.ServerConfig, handle func(ssh.NewChannel)) *testrig.SSHD {
	t.Helper()
	hostKey, err := ssh.ParsePrivateKey([]byte(read(t, newKey(t))))
	check(t, err)
	config.AddHostKey(hostKey)
	address := serve(t, func(conn net.Conn) {
		if _, channels, requests, err := ssh.NewServerConn(conn, config); err == nil {
			go ssh.DiscardRequests(requests)
			for channel := range channels {
				handle(channel)
			}
		}
	})
	tcp, err := net.ResolveTCPAddr("tcp", address)
	check(t, err)
	return &testrig.SSHD{Addr: address, Port: tcp.Port, User: "me", IdentityFile: newKey(t), HostKey: hostKey.PublicKey(),
		KnownHostsLine: knownhosts.Line([]string{address}, hostKey.PublicKey())}
}

func startPasswordServer(t *testing.T) *testrig.SSHD {
	t.Helper()
	return startQuestioner(t, &ssh.ServerConfig{PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
		if string(password) != " pass wörd " {
			return nil, errors.New("wrong")
		}
		return &ssh.Permissions{}, nil
	}})
}

func TestPasswordIsNotAskedWhereThatIsImpossibleOrForbidden(t *testing.T) {
	server := startPasswordServer(t)
	wantFailure(t, try(t, routeTo(t, server)), "box", login.StageLogin, "no terminal and no SSH_ASKPASS", "ControlMaster")
	useAskpass(t, "echo ' pass wörd '")
	wantFailure(t, try(t, routeTo(t, server, "PasswordAuthentication no")), "box", login.StageLogin)
}

func TestPersonMayTakeLongerThanAnyNetworkDeadline(t *testing.T) {
	useAskpass(t, "sleep 2.5; echo ' pass wörd '")
	wantFailure(t, try(t, routeTo(t, startPasswordServer(t), impatient...)), "box", login.StageForward)
}

func TestWrongPasswordIsAskedThreeTimesAndACancelledOneOnce(t *testing.T) {
	server := startPasswordServer(t)
	for answer, asked := range map[string]int{"echo hunter2": 3, "exit 1": 1} {
		questions := useAskpass(t, answer)
		failure := wantFailure(t, try(t, routeTo(t, server)), "box", login.StageLogin, "password")
		wantEqual(t, "quotes the password", strings.Contains(failure, "hunter2"), false)
		wantEqual(t, "questions", read(t, questions), strings.Repeat("me@127.0.0.1's password: \n", asked))
	}
}

// startTwoFactor accepts any key, and then whoever passes second.
func startTwoFactor(t *testing.T, second func(ssh.KeyboardInteractiveChallenge) bool) *testrig.SSHD {
	t.Helper()
	return startQuestioner(t, &ssh.ServerConfig{PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) {
		return nil, &ssh.PartialSuccessError{Next: ssh.ServerAuthCallbacks{
			KeyboardInteractiveCallback: func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
				if !second(ask) {
					return nil, errors.New("wrong")
				}
				return &ssh.Permissions{}, nil
			}}}
	}})
}

func TestKeyThenOneTimeCode(t *testing.T) {
	server := startTwoFactor(t, func(ask ssh.KeyboardInteractiveChallenge) bool {
		answers, _ := ask("", "", []string{"\x1b[2JCode: "}, []bool{true})
		return slices.Equal(answers, []string{"123456"})
	})
	wantFailure(t, try(t, routeTo(t, server)), "box", login.StageLogin, "no terminal and no SSH_ASKPASS", "ControlMaster")
	questions := useAskpass(t, "echo 123456")
	wantFailure(t, try(t, routeTo(t, server)), "box", login.StageForward)
	wantEqual(t, "questions", read(t, questions), "(me@127.0.0.1) ?[2JCode: \n")
}

func TestSecondFactorOnAPhoneNeedsNoTerminal(t *testing.T) {
	t.Parallel()
	server := startTwoFactor(t, func(ask ssh.KeyboardInteractiveChallenge) bool {
		_, err := ask("", "Approved on your phone.", nil, nil)
		return err == nil
	})
	wantFailure(t, try(t, routeTo(t, server)), "box", login.StageForward)
	wantFailure(t, try(t, routeTo(t, server, "BatchMode yes")), "box", login.StageLogin, "BatchMode")
}

// A server hangs up on a question that no one answers, and counts that against the account.
func TestUnansweredQuestionIsNotAskedAgainAtOnce(t *testing.T) {
	questions := useAskpass(t, "sleep 300")
	server := startTwoFactor(t, func(ask ssh.KeyboardInteractiveChallenge) bool {
		_, err := ask("", "", []string{"Code: "}, []bool{true})
		return err == nil
	})
	link := testrig.StartLink(t, server.Addr)
	route, pool, failed := routeTo(t, server.Via(link)), newPool(t, Options{}), make(chan error, 1)
	pool.refusedPause = backoff{time.Hour, time.Hour}
	go func() { failed <- echoThrough(t.Context(), pool, route, server.Addr) }()
	eventually(t, "the question is asked", func() bool { return read(t, questions) != "" })
	link.Cut()
	wantFailure(t, <-failed, "box", login.StageLogin, "not tried again")
	wantFailure(t, echoThrough(t.Context(), pool, route, server.Addr), "box", login.StageLogin)
	wantEqual(t, "connections", link.Connections(), 1)
}

func TestTimeThatAPersonTookAtAJumpHostIsNotHeldAgainstTheCall(t *testing.T) {
	t.Parallel()
	gate, box := *testrig.StartSSHD(t), testrig.StartSSHD(t)
	gate.KnownHostsLine = ""
	link := testrig.StartLink(t, box.Addr)
	link.Silence()
	route, echo := routeThrough(t, &gate, box.Via(link)), startEcho(t)
	pool := newPool(t, Options{Terminal: true, ConfirmHostKey: func(context.Context, prompt.HostKey) (bool, error) { return true, nil }})
	ctx, expire := withManualDeadline(t.Context())
	dialled := make(chan error, 1)
	go func() {
		conn, err := pool.Dial(ctx, route, echo)
		if err == nil {
			conn.Close()
		}
		dialled <- err
	}()
	eventually(t, "the gate is passed", func() bool { return link.Connections() == 1 })
	expire()
	link.Restore()
	check(t, <-dialled)
}
