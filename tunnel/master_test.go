package tunnel

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

// startMaster runs the user's ssh as a ControlMaster, and gives the line of ssh_config that leads to it.
func startMaster(t *testing.T, server *testrig.SSHD) (master *exec.Cmd, controlPath string) {
	t.Helper()
	socket := socketPath(t)
	controlPath = "ControlPath " + socket
	return startChild(t, socket, "ssh", "-F", configFileOf(t, hostBlock(t, "box", server, controlPath)), "-M", "-N", "box"), controlPath
}

func TestControlMasterCarriesAJump(t *testing.T) {
	t.Parallel()
	gate, box := testrig.StartSSHD(t), testrig.StartSSHD(t)
	_, controlPath := startMaster(t, gate)
	route := resolve(t, Spec{Host: "box", Jump: []string{"gate"}, ConfigFile: configFileOf(t,
		hostBlock(t, "gate", gate, controlPath, "ServerAliveInterval 1", "ServerAliveCountMax 10"), hostBlock(t, "box", box))})
	conn, err := newPool(t, Options{}).Dial(t.Context(), route, startEcho(t))
	check(t, err)
	defer conn.Close()
	time.Sleep(2500 * time.Millisecond) // Some keepalives go out meanwhile.
	echoBulk(t, conn)
	wantEqual(t, "logins, with the master's", gate.Logins(), 1)
}

func TestControlMasterCarriesRemoteFiles(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	_, controlPath := startMaster(t, server)
	route, pool := routeTo(t, server, controlPath), newPool(t, Options{})
	_, err := pool.WriteFile(t.Context(), route, "key", []byte("secret"))
	check(t, err)
	content, err := pool.ReadFile(t.Context(), route, "key")
	check(t, err)
	wantEqual(t, "content", string(content), "secret")
	wantEqual(t, "logins, with the master's", server.Logins(), 1)
}

func TestControlMasterOfAnotherUserIsPassedOver(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	_, controlPath := startMaster(t, server)
	logins := 1
	if os.Geteuid() == 0 { // Only root can give a socket away.
		check(t, os.Chown(strings.Fields(controlPath)[1], 65534, 65534))
		logins++
	}
	check(t, try(t, routeTo(t, server, controlPath)))
	wantEqual(t, "logins, with the master's", server.Logins(), logins)
}

func TestControlMasterThatEndsIsALostLinkAndIsReplaced(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	master, controlPath := startMaster(t, server)
	route, pool, echo := routeTo(t, server, controlPath), newPool(t, Options{}), startEcho(t)
	conn, err := pool.Dial(t.Context(), route, echo)
	check(t, err)
	defer conn.Close()
	check(t, master.Process.Kill())
	_, err = conn.Read(make([]byte, 1))
	wantFailure(t, err, "box", login.StageLink)
	check(t, echoThrough(t.Context(), pool, route, echo))
	wantEqual(t, "logins, with the master's", server.Logins(), 2)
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

// slowMaster is a ControlMaster behind a link, with a shell of the user's on it.
type slowMaster struct {
	server     *testrig.SSHD
	link       *testrig.Link
	config     string
	shellWorks func()
}

func startSlowMaster(t *testing.T) slowMaster {
	t.Helper()
	server, socket := testrig.StartSSHD(t), socketPath(t)
	link := testrig.StartLink(t, server.Addr)
	startChild(t, socket, "ssh", "-F", configFileOf(t, hostBlock(t, "box", server.Via(link), "ControlPath "+socket)), "-M", "-N", "box")
	config := configFileOf(t, hostBlock(t, "box", server.Via(link), append([]string{"ControlPath " + socket}, impatient...)...))
	shell := exec.CommandContext(t.Context(), "ssh", "-F", config, "box", "cat")
	typed, err := shell.StdinPipe()
	check(t, err)
	shown, err := shell.StdoutPipe()
	check(t, err)
	check(t, shell.Start())
	t.Cleanup(func() { _ = shell.Wait() })
	m := slowMaster{server, link, config, func() {
		t.Helper()
		for range 2 { // The first answer could pass one that the master dies of.
			_, _ = io.WriteString(typed, "x")
			if _, err := shown.Read(make([]byte, 1)); err != nil {
				t.Fatalf("the user's shell has ended: %v", err)
			}
		}
	}}
	m.shellWorks()
	return m
}

func TestStallHarmsNeitherAControlMasterNorOurUseOfIt(t *testing.T) {
	t.Parallel()
	m, pool, echo := startSlowMaster(t), newPool(t, Options{}), startEcho(t)
	route := resolve(t, Spec{Host: "box", ConfigFile: m.config})
	check(t, echoThrough(t.Context(), pool, route, echo))
	m.link.Silence()
	time.Sleep(3 * time.Second) // This is longer than the route allows a silence to be.
	m.link.Restore()
	m.shellWorks()
	check(t, echoThrough(t.Context(), pool, route, echo))
	wantEqual(t, "logins, with the master's", m.server.Logins(), 1)
}

func TestLeavingWhileAChannelOpensDoesNotEndAControlMaster(t *testing.T) {
	t.Parallel()
	m := startSlowMaster(t)
	route := resolve(t, Spec{Host: "box", ConfigFile: m.config})
	dial := func(address string) func(context.Context, *Pool) error {
		return func(ctx context.Context, pool *Pool) error { return echoThrough(ctx, pool, route, address) }
	}
	readFile := func(ctx context.Context, pool *Pool) error {
		_, err := pool.ReadFile(ctx, route, "key")
		return err
	}
	for _, use := range []func(context.Context, *Pool) error{dial(startEcho(t)), dial(closedPort(t)), readFile} {
		m.link.Silence()
		pool := NewPool(Options{})
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		wantEqual(t, "the call fails", use(ctx, pool) != nil, true)
		cancel()
		check(t, pool.Close())
		m.link.Restore()
		m.shellWorks()
	}
}

func TestBeingKilledWhileAChannelOpensDoesNotEndAControlMaster(t *testing.T) {
	t.Parallel()
	m, reached := startSlowMaster(t), make(chan bool, 1)
	m.link.SetDelay(time.Second)
	child := exec.CommandContext(t.Context(), os.Args[0], m.config, serve(t, func(net.Conn) {
		select {
		case reached <- true:
		default:
		}
	}))
	child.Env = append(os.Environ(), roleVariable+"=dial")
	check(t, child.Start())
	<-reached // The server's answer is on its way now.
	_, _ = child.Process.Kill(), child.Wait()
	m.link.SetDelay(0)
	m.shellWorks()
}

func TestClosedPortBehindAControlMasterIsNamed(t *testing.T) {
	t.Parallel()
	m := startSlowMaster(t)
	wantFailure(t, echoThrough(t.Context(), newPool(t, Options{}), resolve(t, Spec{Host: "box", ConfigFile: m.config}), closedPort(t)), "box", login.StagePort, "closed")
	m.shellWorks()
}

func TestControlMasterThatEndsBeforeItsGreetingIsPassedOver(t *testing.T) {
	t.Parallel()
	server, socket := testrig.StartSSHD(t), socketPath(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	check(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	check(t, try(t, routeTo(t, server, "ControlPath "+socket)))
	wantEqual(t, "logins", server.Logins(), 1)
}
