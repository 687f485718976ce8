package tunnel

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"clibridge/internal/testrig"
)

func authorize(t *testing.T, server *testrig.SSHD, keys ...string) {
	t.Helper()
	var lines string
	for _, key := range keys {
		lines += read(t, key+".pub")
	}
	write(t, filepath.Join(server.Home, ".ssh", "authorized_keys"), lines)
}

func startAgent(t *testing.T, keys ...string) (socket string) {
	t.Helper()
	socket = socketPath(t)
	startChild(t, socket, "ssh-agent", "-D", "-a", socket)
	for _, key := range keys {
		addToAgent(t, socket, key)
	}
	return socket
}

func addToAgent(t *testing.T, socket string, arguments ...string) {
	t.Helper()
	run(t, "env", append([]string{"SSH_AUTH_SOCK=" + socket, "ssh-add", "-q"}, arguments...)...)
}

// useAskpass answers every question with the output of answer, and returns the file that collects the questions.
func useAskpass(t *testing.T, answer string) (questions string) {
	t.Helper()
	questions = write(t, filepath.Join(t.TempDir(), "questions"), "")
	t.Setenv("SSH_ASKPASS", script(t, `printf '%s\n' "$1" >>`+questions+"\n"+answer))
	return questions
}

func TestKeyFileFormats(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	keys := []string{newKey(t), newKey(t, "-t", "ecdsa", "-m", "PKCS8"), newKey(t, "-t", "rsa", "-b", "2048", "-m", "PEM")}
	authorize(t, server, keys...)
	for _, key := range keys {
		check(t, os.Remove(key+".pub"))
		check(t, try(t, routeTo(t, server, "IdentityFile "+key)))
		write(t, key, "\uFEFF"+strings.ReplaceAll(read(t, key), "\n", "\r\n"))
		check(t, try(t, routeTo(t, server, "IdentityFile "+key)))
	}
	junk := write(t, filepath.Join(t.TempDir(), "key.ppk"), "PuTTY-User-Key-File-3: secret")
	check(t, try(t, routeTo(t, server, "IdentityFile "+junk, "IdentityFile "+keys[0])))
	failure := wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+junk, "IdentityFile /absent")),
		"box", StageLogin, junk+": not a private key", "/absent: no such file")
	wantEqual(t, "quotes the file", strings.Contains(failure, "secret"), false)
}

func TestDefaultKeyFileAndAgentFromTheEnvironment(t *testing.T) {
	server, home := testrig.StartSSHD(t), t.TempDir()
	t.Setenv("HOME", home)
	write(t, filepath.Join(home, ".ssh", "known_hosts"), server.KnownHostsLine)
	spec := Spec{Host: server.User + "@" + server.Addr, ConfigFile: "none"}
	wantFailure(t, try(t, resolve(t, spec)), spec.Host, StageLogin, "SSH_AUTH_SOCK")

	key := write(t, filepath.Join(home, ".ssh", "id_ed25519"), read(t, server.IdentityFile))
	check(t, try(t, resolve(t, spec)))
	t.Setenv("SSH_AUTH_SOCK", startAgent(t, key))
	check(t, os.Remove(key))
	check(t, try(t, resolve(t, spec)))
}

func TestAgentWithManyKeys(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	var keys []string
	for range 8 {
		keys = append(keys, newKey(t))
	}
	right := newKey(t, "-t", "rsa", "-b", "2048")
	authorize(t, server, right)
	agent := "IdentityAgent " + startAgent(t, append(keys, right)...)

	wantFailure(t, try(t, routeTo(t, server, agent, "IdentityFile none")), "box", StageLogin, "Too many", "Name it with IdentityFile")
	check(t, os.Remove(right))
	check(t, try(t, routeTo(t, server, agent, "IdentityFile "+right)))
	check(t, try(t, routeTo(t, server, agent, "IdentityFile "+right+".pub", "IdentitiesOnly yes")))

	authorize(t, server, keys[1])
	check(t, try(t, routeTo(t, server, agent)))
	wantFailure(t, try(t, routeTo(t, server, agent, "IdentitiesOnly yes")), "box", StageLogin, "refused")
}

// x/crypto stops after 64 tries, which this server would allow.
func TestTooManyKeysForTheLibraryIsARefusal(t *testing.T) {
	t.Parallel()
	server, dir := testrig.StartSSHD(t, "MaxAuthTries 100"), t.TempDir()
	var keys []string
	for i := range 70 {
		key := filepath.Join(dir, strconv.Itoa(i))
		testrig.WriteKey(t, key)
		keys = append(keys, "IdentityFile "+key)
	}
	err := try(t, routeTo(t, server, keys...))
	wantFailure(t, err, "box", StageLogin, "refused", "before the right key came")
	wantEqual(t, "waits for a person", needsPerson(err), true)
}

func TestAgentThatFailsDoesNotHideOtherKeys(t *testing.T) {
	t.Parallel()
	server, unconfirmed, working := testrig.StartSSHD(t), newKey(t), newKey(t)
	authorize(t, server, unconfirmed, working)
	socket := startAgent(t)
	addToAgent(t, socket, "-c", unconfirmed) // with no one to confirm, the agent will not sign
	addToAgent(t, socket, working)
	check(t, try(t, routeTo(t, server, "IdentityAgent "+socket, "IdentityFile none")))
	check(t, try(t, routeTo(t, server, "IdentityAgent /absent/agent", "IdentityFile "+working)))
}

func TestLostLinkEndsTheWaitForAnAgent(t *testing.T) {
	t.Parallel()
	server, socket, dir := testrig.StartSSHD(t), socketPath(t), t.TempDir()
	link, asked := testrig.StartLink(t, server.Addr), filepath.Join(dir, "asked")
	undecided := script(t, "touch "+asked+"; while [ -e "+asked+" ]; do sleep 0.1; done")
	startChild(t, socket, "env", "SSH_ASKPASS="+undecided, "SSH_ASKPASS_REQUIRE=force", "ssh-agent", "-D", "-a", socket)
	addToAgent(t, socket, "-c", server.IdentityFile)
	route, failed := routeTo(t, server.Via(link), "IdentityAgent "+socket), make(chan error)
	go func() { failed <- echoThrough(t.Context(), newPool(t, Options{}), route, server.Addr) }()
	eventually(t, "the agent asks", func() bool { _, err := os.Stat(asked); return err == nil })
	link.Cut()
	wantFailure(t, <-failed, "box", StageLogin, "connection was closed")
}

func TestUserCertificates(t *testing.T) {
	t.Parallel()
	authority, key := newKey(t), newKey(t)
	server := testrig.StartSSHD(t, "TrustedUserCAKeys "+authority+".pub")
	run(t, "ssh-keygen", "-q", "-s", authority, "-I", "me", "-n", server.User, "-V", "-2d:-1d", key+".pub")
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+key)), "box", StageLogin, "has expired")

	run(t, "ssh-keygen", "-q", "-s", authority, "-I", "me", "-n", server.User, key+".pub")
	check(t, try(t, routeTo(t, server, "IdentityFile "+key)))
	check(t, try(t, routeTo(t, server, "IdentityFile none", "IdentityAgent "+startAgent(t, key))))
	check(t, os.Rename(key+"-cert.pub", key+".moved"))
	check(t, try(t, routeTo(t, server, "IdentityFile "+key, "CertificateFile "+key+".moved")))
	check(t, try(t, routeTo(t, server, "IdentityFile none", "IdentitiesOnly yes", "CertificateFile "+key+".moved", "IdentityAgent "+startAgent(t, key))))
}

func TestEncryptedKeys(t *testing.T) {
	server := testrig.StartSSHD(t)
	modern, pem, unwanted := newKey(t, "-N", "open sesame"), newKey(t, "-N", "open sesame", "-t", "ecdsa", "-m", "PEM"), newKey(t, "-N", "other")
	authorize(t, server, modern, pem)
	check(t, os.Remove(pem+".pub"))
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+modern)), "box", StageLogin, "needs a passphrase", "ssh-add", "SSH_ASKPASS")

	for _, key := range []string{modern, pem} {
		questions := useAskpass(t, "echo open sesame")
		route, pool, echo := routeTo(t, server, "IdentityFile "+unwanted, "IdentityFile "+key), newPool(t, Options{}), startEcho(t)
		check(t, echoThrough(t.Context(), pool, route, echo))
		server.Restart()
		check(t, echoThrough(t.Context(), pool, route, echo))
		wantEqual(t, "questions", read(t, questions), "Enter passphrase for key '"+key+"': \n")
	}
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+modern, "BatchMode yes")), "box", StageLogin, "BatchMode")
	useAskpass(t, "echo wrong")
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+modern)), "box", StageLogin, "wrong passphrase")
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

func TestPassword(t *testing.T) {
	server := startQuestioner(t, &ssh.ServerConfig{PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
		if string(password) != " pass wörd " {
			return nil, errors.New("wrong")
		}
		return &ssh.Permissions{}, nil
	}})
	wantFailure(t, try(t, routeTo(t, server)), "box", StageLogin, "no terminal and no SSH_ASKPASS", "ControlMaster")

	useAskpass(t, "sleep 2.5; echo ' pass wörd '") // a person may take longer than any network deadline
	wantFailure(t, try(t, routeTo(t, server, "ConnectTimeout 2", "ServerAliveInterval 1", "ServerAliveCountMax 2")), "box", StageForward)
	wantFailure(t, try(t, routeTo(t, server, "PasswordAuthentication no")), "box", StageLogin)

	for answer, asked := range map[string]int{"echo hunter2": 3, "exit 1": 1} {
		questions := useAskpass(t, answer)
		failure := wantFailure(t, try(t, routeTo(t, server)), "box", StageLogin, "password")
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
	wantFailure(t, try(t, routeTo(t, server)), "box", StageLogin, "no terminal and no SSH_ASKPASS", "ControlMaster")
	questions := useAskpass(t, "echo 123456")
	wantFailure(t, try(t, routeTo(t, server)), "box", StageForward)
	wantEqual(t, "questions", read(t, questions), "(me@127.0.0.1) ?[2JCode: \n")
}

func TestSecondFactorOnAPhoneNeedsNoTerminal(t *testing.T) {
	t.Parallel()
	server := startTwoFactor(t, func(ask ssh.KeyboardInteractiveChallenge) bool {
		_, err := ask("", "Approved on your phone.", nil, nil)
		return err == nil
	})
	wantFailure(t, try(t, routeTo(t, server)), "box", StageForward)
	wantFailure(t, try(t, routeTo(t, server, "BatchMode yes")), "box", StageLogin, "BatchMode")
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
	wantFailure(t, <-failed, "box", StageLogin, "not tried again")
	wantFailure(t, echoThrough(t.Context(), pool, route, server.Addr), "box", StageLogin)
	wantEqual(t, "connections", link.Connections(), 1)
}

func TestTimeThatAPersonTookAtAJumpHostIsNotHeldAgainstTheCall(t *testing.T) {
	t.Parallel()
	gate, box := *testrig.StartSSHD(t), testrig.StartSSHD(t)
	gate.KnownHostsLine = ""
	link := testrig.StartLink(t, box.Addr)
	link.Silence()
	route, echo := routeThrough(t, &gate, box.Via(link)), startEcho(t)
	pool := newPool(t, Options{Terminal: true, ConfirmHostKey: func(context.Context, HostKey) (bool, error) { return true, nil }})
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

func TestRefusedLoginIsNotRepeatedUntilTheKeysChange(t *testing.T) {
	t.Parallel()
	server, socket := testrig.StartSSHD(t), startAgent(t)
	link := testrig.StartLink(t, server.Addr)
	route := routeTo(t, server.Via(link), "IdentityFile "+newKey(t), "IdentityAgent "+socket)
	pool, echo := newPool(t, Options{}), startEcho(t)
	pool.refusedPause = backoff{time.Hour, time.Hour}
	for range 20 {
		wantFailure(t, echoThrough(t.Context(), pool, route, echo), "box", StageLogin, "refused")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	pool.Keep(ctx, route)
	wantEqual(t, "connections", link.Connections(), 1)

	addToAgent(t, socket, server.IdentityFile)
	check(t, echoThrough(t.Context(), pool, route, echo))
}

func TestControlMaster(t *testing.T) {
	t.Parallel()
	gate, box, socket := testrig.StartSSHD(t), testrig.StartSSHD(t), socketPath(t)
	lines := []string{"ControlPath " + socket, "ServerAliveInterval 1", "ServerAliveCountMax 10"}
	master := startChild(t, socket, "ssh", "-F", configFileOf(t, hostBlock(t, "gate", gate, lines[0])), "-M", "-N", "gate")
	spec := Spec{Host: "box", Jump: []string{"gate"}, ConfigFile: configFileOf(t, hostBlock(t, "gate", gate, lines...), hostBlock(t, "box", box))}
	route, pool, echo := resolve(t, spec), newPool(t, Options{}), startEcho(t)

	conn, err := pool.Dial(t.Context(), route, echo)
	check(t, err)
	defer conn.Close()
	time.Sleep(2500 * time.Millisecond) // through some probes
	check(t, exchange(conn, "hello"))
	_, err = pool.ReadFile(t.Context(), resolve(t, Spec{Host: "gate", ConfigFile: spec.ConfigFile}), ".ssh/authorized_keys")
	check(t, err)
	wantEqual(t, "logins, with the master's", gate.Logins(), 1)

	if os.Geteuid() == 0 { // only root can give a socket away
		check(t, os.Chown(socket, 65534, 65534))
		check(t, try(t, resolve(t, Spec{Host: "gate", ConfigFile: spec.ConfigFile})))
		wantEqual(t, "logins, past another user's master", gate.Logins(), 2)
		check(t, os.Chown(socket, 0, 0))
	}

	before := gate.Logins()
	check(t, master.Process.Kill())
	_ = master.Wait()
	check(t, echoThrough(t.Context(), pool, route, echo))
	wantEqual(t, "logins, once the master is gone", gate.Logins(), before+1)
}

func TestSilentControlMasterIsPassedOver(t *testing.T) {
	t.Parallel()
	server, socket := testrig.StartSSHD(t), socketPath(t)
	link := testrig.StartLink(t, server.Addr)
	config := configFileOf(t, hostBlock(t, "box", server.Via(link), "ControlPath "+socket))
	startChild(t, socket, "ssh", "-F", config, "-M", "-N", "box")
	link.Strand()
	check(t, try(t, routeTo(t, server.Via(link), "ControlPath "+socket, "ServerAliveInterval 1")))
	wantEqual(t, "logins, with the master's", server.Logins(), 2)
}
