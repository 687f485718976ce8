package tunnel

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"clibridge/internal/splice"
	"clibridge/internal/testrig"
	"clibridge/internal/text"
)

// TestMain gives the tests an empty home and no agent. With roleVariable set, the binary plays a child process instead.
func TestMain(m *testing.M) {
	if role := os.Getenv(roleVariable); role != "" {
		playRole(role, os.Args[1:])
		return
	}
	home, err := os.MkdirTemp("", "tunnel-home")
	if err != nil {
		panic(err)
	}
	for name, value := range map[string]string{
		"HOME": home, "SHELL": "/bin/sh", "SSH_AUTH_SOCK": "", "SSH_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "",
		"PATH":   testrig.Path(),
		"GORACE": "atexit_sleep_ms=0",
	} {
		os.Setenv(name, value)
	}
	_ = flag.Set("test.parallel", "6") // most tests wait rather than work
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		os.RemoveAll(home)
		os.Exit(status)
	}))
}

const roleVariable = "TUNNEL_TEST_ROLE"

func playRole(role string, arguments []string) {
	var err error
	switch role {
	case "relay": // HOST PORT; stands in for `aws ssm start-session`
		var conn net.Conn
		if conn, err = net.Dial("tcp", net.JoinHostPort(arguments[0], arguments[1])); err == nil {
			go func() { _, _ = io.Copy(conn, os.Stdin); os.Exit(0) }()
			_, err = io.Copy(os.Stdout, conn)
		}
	case "deaf": // HOST PORT; like AWS's plugin, it does not pass the end of its input on
		var conn net.Conn
		if conn, err = net.Dial("tcp", net.JoinHostPort(arguments[0], arguments[1])); err == nil {
			go func() { _, _ = io.Copy(conn, os.Stdin) }()
			_, err = io.Copy(os.Stdout, conn)
		}
	case "dial": // CONFIG ADDRESS; a program with a terminal, whose deadline passes at the first question
		ctx, expire := withManualDeadline(context.Background())
		var route *Route
		if route, err = Resolve(context.Background(), Spec{Host: "box", ConfigFile: arguments[0]}); err == nil {
			_, err = NewPool(Options{Terminal: true, OnPrompt: func(bool) { expire() }}).Dial(ctx, route, arguments[1])
		}
	}
	fmt.Fprintln(os.Stderr, "outcome:", err)
}

// withManualDeadline is a context whose deadline passes when expire is called.
func withManualDeadline(parent context.Context) (ctx context.Context, expire func()) {
	ctx, expire = context.WithCancel(parent)
	return manualDeadline{ctx}, expire
}

type manualDeadline struct{ context.Context }

func (d manualDeadline) Err() error {
	if d.Context.Err() == nil {
		return nil
	}
	return context.DeadlineExceeded
}

func relayCommand() string { return roleCommand("relay") }

func roleCommand(role string) string {
	return fmt.Sprintf("env %s=%s %s %%h %%p", roleVariable, role, text.ShellLine(os.Args[0]))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func script(t testing.TB, body string) string {
	t.Helper()
	path := write(t, filepath.Join(t.TempDir(), "script"), "#!/bin/sh\n"+body+"\n")
	check(t, os.Chmod(path, 0o700))
	return path
}

func run(t testing.TB, program string, arguments ...string) {
	t.Helper()
	output, err := exec.Command(program, arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, arguments, err, output)
	}
}

// newKey makes a key pair with ssh-keygen, and returns the private file.
func newKey(t testing.TB, options ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "key")
	run(t, "ssh-keygen", append([]string{"-q", "-t", "ed25519", "-N", "", "-a", "1", "-f", path}, options...)...)
	return path
}

// hostBlock is the ssh_config for a server. The extra lines win, and an IdentityFile among them replaces the server's.
func hostBlock(t testing.TB, alias string, server *testrig.SSHD, extra ...string) string {
	t.Helper()
	lines := strings.Join(extra, "\n")
	if !strings.Contains(lines, "IdentityFile") {
		lines += "\nIdentityFile " + server.IdentityFile
	}
	return fmt.Sprintf("Host %s\n%s\nHostName 127.0.0.1\nPort %d\nUser %s\nGlobalKnownHostsFile /dev/null\nUserKnownHostsFile %s\n",
		alias, lines, server.Port, server.User, write(t, filepath.Join(t.TempDir(), "known_hosts"), server.KnownHostsLine+"\n"))
}

func configFileOf(t testing.TB, blocks ...string) string {
	t.Helper()
	return write(t, filepath.Join(t.TempDir(), "config"), strings.Join(blocks, "\n"))
}

func resolve(t testing.TB, spec Spec) *Route {
	t.Helper()
	route, err := Resolve(t.Context(), spec)
	check(t, err)
	return route
}

func routeTo(t testing.TB, server *testrig.SSHD, extra ...string) *Route {
	t.Helper()
	return resolve(t, Spec{Host: "box", ConfigFile: configFileOf(t, hostBlock(t, "box", server, extra...))})
}

// routeThrough is a route to "box" by way of "gate". The extra lines hold for both.
func routeThrough(t testing.TB, gate, box *testrig.SSHD, extra ...string) *Route {
	t.Helper()
	return resolve(t, Spec{Host: "box", Jump: []string{"gate"},
		ConfigFile: configFileOf(t, hostBlock(t, "gate", gate, extra...), hostBlock(t, "box", box, extra...))})
}

func newPool(t testing.TB, options Options) *Pool {
	pool := NewPool(options)
	t.Cleanup(func() { pool.Close() })
	return pool
}

// serve runs handle for each connection to a new loopback port.
func serve(t testing.TB, handle func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	var running sync.WaitGroup
	t.Cleanup(func() { listener.Close(); running.Wait() })
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(t.Context(), func() { conn.Close() })()
				handle(conn)
			})
		}
	})
	return listener.Addr().String()
}

func startEcho(t testing.TB) string {
	return serve(t, func(conn net.Conn) { _ = splice.Copy(conn, conn) })
}

// closedPort is an address of the test's own that refuses connections: the local end of an open connection.
func closedPort(t testing.TB) string {
	t.Helper()
	// A port that is bound by hand is not lent to other outgoing connections, one of which could reach itself.
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	conn, err := dialer.Dial("tcp", startEcho(t))
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn.LocalAddr().String()
}

// movedTo is the server as ssh_config would have it at another address.
func movedTo(server *testrig.SSHD, address string) *testrig.SSHD {
	moved := *server
	moved.Port = int(netip.MustParseAddrPort(address).Port())
	return &moved
}

// takeDown fails the link's connections, old and new, until bringUp is called. A stopped server would free its port for
// another test's.
func takeDown(t testing.TB, link *testrig.Link, server *testrig.SSHD) (bringUp func()) {
	t.Helper()
	link.SetTarget(closedPort(t))
	link.Cut()
	return func() { link.SetTarget(server.Addr) }
}

func exchange(conn net.Conn, text string) error {
	if _, err := io.WriteString(conn, text); err != nil {
		return err
	}
	answer := make([]byte, len(text))
	if _, err := io.ReadFull(conn, answer); err != nil {
		return err
	}
	if string(answer) != text {
		return fmt.Errorf("sent %q, got %q", text, answer)
	}
	return nil
}

// echoThrough has one line echoed. Its deadline is only there to turn a hang into a failure.
func echoThrough(ctx context.Context, pool *Pool, route *Route, echo string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	conn, err := pool.Dial(ctx, route, echo)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	return exchange(conn, "hello\n")
}

// try uses a route once, with a pool of its own.
func try(t testing.TB, route *Route) error {
	t.Helper()
	pool := NewPool(Options{})
	defer pool.Close()
	return echoThrough(t.Context(), pool, route, startEcho(t))
}

// startChild runs a program until the test ends, and waits for it to make a socket.
func startChild(t testing.TB, socket, program string, arguments ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(program, arguments...)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	eventually(t, program+" listens", func() bool {
		conn, err := net.Dial("unix", socket)
		if err == nil {
			conn.Close()
		}
		return err == nil
	})
	return cmd
}

// socketPath is short enough for a Unix socket, which a path in t.TempDir may not be.
func socketPath(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "s") //nolint:usetesting // see above
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return filepath.Join(dir, "socket")
}
