package tunnel

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

// eachOwnerCheck runs a test with the check of Linux and with that of macOS.
func eachOwnerCheck(t *testing.T, test func(t *testing.T, listener net.Listener, refusals chan error)) {
	lsof := testrig.Tool(t, "lsof")
	for name, owner := range map[string]ownerCheck{
		"kernel": checkOwner,
		"lsof":   func(client, server netip.AddrPort) error { return askLsof(lsof, client, server) },
	} {
		t.Run(name, func(t *testing.T) {
			open, err := Listen("0", ListenOptions{})
			check(t, err)
			refusals := make(chan error, 10)
			listener, err := onlyForOwner(open, ListenOptions{AllowRemote: true, OnRefuse: func(err error) { refusals <- err }}, owner)
			check(t, err)
			defer listener.Close()
			test(t, listener, refusals)
		})
	}
}

// wantOwnClientServed connects, half-closes, and requires that this is the next client to be accepted.
func wantOwnClientServed(t *testing.T, listener net.Listener, host string) {
	t.Helper()
	own, err := net.Dial("tcp", net.JoinHostPort(host, fmt.Sprint(addrPort(listener.Addr()).Port())))
	check(t, err)
	defer own.Close()
	check(t, own.(*net.TCPConn).CloseWrite())
	served, err := listener.Accept()
	check(t, err)
	defer served.Close()
	wantEqual(t, "the client that is served", served.RemoteAddr().String(), own.LocalAddr().String())
}

func TestOwnClientIsServedAtEitherLoopback(t *testing.T) {
	t.Parallel()
	eachOwnerCheck(t, func(t *testing.T, listener net.Listener, _ chan error) {
		wantOwnClientServed(t, listener, "127.0.0.1")
		if six, err := net.Listen("tcp", "[::1]:0"); err == nil {
			six.Close()
			wantOwnClientServed(t, listener, "::1")
		}
	})
}

// The kernel reports a closed socket as root's, so writing and leaving must not pass for a tunnel that root runs. And
// lsof lists the tunnel's own end of the connection.
func TestClientWithoutAnOwnerIsRefused(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	gone, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	accepted, err := listener.Accept()
	check(t, err)
	defer accepted.Close()
	gone.Close()
	client, server := addrPort(accepted.RemoteAddr()), addrPort(accepted.LocalAddr())
	wantEqual(t, "the kernel's answer", checkOwner(client, server), errNoOwner)
	wantEqual(t, "lsof passes it", askLsof(testrig.Tool(t, "lsof"), client, server) == nil, false)
}

func TestOtherUserIsRefused(t *testing.T) {
	t.Parallel()
	eachOwnerCheck(t, func(t *testing.T, listener net.Listener, refusals chan error) {
		if os.Geteuid() != 0 {
			t.Skip("only root can run a client as someone else")
		}
		client := exec.CommandContext(t.Context(), "bash", "-c", fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d; cat <&3", addrPort(listener.Addr()).Port()))
		client.Dir, client.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		check(t, client.Run())
		wantPhrases(t, (<-refusals).Error(), "refused", "--allow-other-users")
		wantOwnClientServed(t, listener, "127.0.0.1")
	})
}

func TestPortIsNotOpenedWhereItsClientsCannotBeChecked(t *testing.T) {
	t.Parallel()
	open, err := Listen("0", ListenOptions{})
	check(t, err)
	_, err = onlyForOwner(open, ListenOptions{}, func(client, server netip.AddrPort) error { return askLsof("/absent/lsof", client, server) })
	wantConfigError(t, err, "/absent/lsof", "--allow-other-users")
	_, err = open.Accept()
	wantEqual(t, "the port is closed", errors.Is(err, net.ErrClosed), true)
}
