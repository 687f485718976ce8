package tunnel

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestOnlyLoopbackAddressesAreListenedOn(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"0", " 127.0.0.1:0 ", "localhost:0"} {
		listener, err := Listen(address, ListenOptions{})
		check(t, err)
		wantEqual(t, address+" is loopback", listener.Addr().(*net.TCPAddr).IP.IsLoopback(), true)
		listener.Close()
	}
	for address, phrase := range map[string]string{
		":0": "--allow-remote", "0.0.0.0:0": "--allow-remote", "[::]:0": "--allow-remote",
		"": "not an address", "http": "not an address", "70000": "not an address", "::1": "not an address",
		"unix:": "not a path", "unix:@abstract": "not a path", "unix:/" + strings.Repeat("x", 200): "longer than",
	} {
		_, err := Listen(address, ListenOptions{})
		wantConfigError(t, err, phrase)
	}
}

func TestUnixSocketIsPrivateAndNotTakenOver(t *testing.T) {
	t.Parallel()
	path := socketPath(t)
	first, err := Listen("unix:"+path, ListenOptions{})
	check(t, err)
	defer first.Close()
	info, err := os.Stat(path)
	check(t, err)
	wantEqual(t, "mode", info.Mode().Perm(), 0o600)
	if _, err = Listen("unix:"+path, ListenOptions{}); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Fatalf("a live socket was taken over: %v", err)
	}
}

func TestStaleUnixSocketIsReplaced(t *testing.T) {
	t.Parallel()
	path := socketPath(t)
	first, err := Listen("unix:"+path, ListenOptions{})
	check(t, err)
	first.(*net.UnixListener).SetUnlinkOnClose(false) // as after a crash
	first.Close()
	var second net.Listener
	// A child that another test is starting holds a copy of the socket for a moment.
	eventually(t, "the stale socket is replaced", func() bool {
		second, err = Listen("unix:"+path, ListenOptions{})
		return err == nil
	})
	second.Close()
}

func TestFileInThePlaceOfAUnixSocketIsLeftAlone(t *testing.T) {
	t.Parallel()
	path := write(t, socketPath(t), "precious")
	_, err := Listen("unix:"+path, ListenOptions{})
	wantConfigError(t, err, "not a socket")
	wantEqual(t, "the file", read(t, path), "precious")
}

func TestForwardThroughAnOutage(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	link := testrig.StartLink(t, server.Addr)
	route, pool, echo := routeTo(t, server.Via(link)), newPool(t, Options{}), startEcho(t)
	listener, err := Listen("0", ListenOptions{OwnUserOnly: true})
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		ended <- Forward(ctx, listener, func(ctx context.Context) (net.Conn, error) { return pool.Dial(ctx, route, echo) })
	}()
	connect := func() net.Conn {
		conn, err := net.Dial("tcp", listener.Addr().String())
		check(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	echoBulk(t, connect())

	interrupted := connect()
	check(t, exchange(interrupted, "hello"))
	bringUp := takeDown(t, link, server)
	if _, err := io.ReadAll(interrupted); err == nil {
		t.Fatal("a lost link looked like the end of the stream")
	}
	wantEqual(t, "a client is served during the outage", exchange(connect(), "x") == nil, false)

	bringUp()
	open := connect()
	check(t, exchange(open, "hello again"))
	cancel()
	check(t, <-ended)
	wantEqual(t, "a client is still served", exchange(open, "x") == nil, false)
	_, err = listener.Accept()
	wantEqual(t, "the listener is closed", errors.Is(err, net.ErrClosed), true)
}

func TestPortAloneIsOnBothLoopbacks(t *testing.T) {
	t.Parallel()
	hosts := []string{"127.0.0.1"}
	if six, err := net.Listen("tcp", "[::1]:0"); err == nil {
		defer six.Close()
		hosts = append(hosts, "::1")
		// Clients of localhost would reach the other program.
		_, port, _ := net.SplitHostPort(six.Addr().String())
		_, err = Listen(port, ListenOptions{})
		wantEqual(t, "a port that is taken at ::1 is refused", err != nil, true)
	}
	listener, err := Listen("0", ListenOptions{OwnUserOnly: true})
	check(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for _, host := range hosts {
		client, err := net.Dial("tcp", net.JoinHostPort(host, port))
		check(t, err)
		accepted, err := listener.Accept()
		check(t, err)
		wantEqual(t, "client", accepted.RemoteAddr().String(), client.LocalAddr().String())
		_, _ = accepted.Close(), client.Close()
	}
}
