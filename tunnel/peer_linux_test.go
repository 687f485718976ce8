package tunnel

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// ownUserPort returns a listener, and the channel on which its refusals come.
func ownUserPort(t *testing.T) (net.Listener, chan error) {
	t.Helper()
	refusals := make(chan error, 10)
	listener, err := Listen("0", ListenOptions{OwnUserOnly: true, AllowRemote: true, OnRefuse: func(err error) { refusals <- err }})
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener, refusals
}

// wantOnlyOwnClientServed connects, half-closes, and requires that this is the first client to be accepted.
func wantOnlyOwnClientServed(t *testing.T, listener net.Listener) {
	t.Helper()
	own, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	defer own.Close()
	_ = own.(interface{ CloseWrite() error }).CloseWrite()
	served, err := listener.Accept()
	check(t, err)
	defer served.Close()
	wantEqual(t, "the client that is served", served.RemoteAddr().String(), own.LocalAddr().String())
}

// The kernel reports a closed socket as root's, so writing and leaving must not pass for a tunnel that root runs.
func TestClientWithoutAnOwnerIsRefused(t *testing.T) {
	listener, refusals := ownUserPort(t)
	gone, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	gone.Close()
	wantOnlyOwnClientServed(t, listener)
	wantPhrases(t, (<-refusals).Error(), "cannot tell whose")
}

func TestOtherUserIsRefused(t *testing.T) {
	t.Parallel()
	listener, refusals := ownUserPort(t)
	client := exec.CommandContext(t.Context(), "bash", "-c",
		fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d; echo connected; cat <&3", listener.Addr().(*net.TCPAddr).Port))
	client.Dir = "/"
	if os.Geteuid() == 0 {
		client.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	} else {
		listener.(*ownUserListener).user++ // only root can run a client as someone else
	}
	output, err := client.StdoutPipe()
	check(t, err)
	check(t, client.Start())
	_, err = output.Read(make([]byte, 16))
	check(t, err)
	go func() { _, _ = listener.Accept() }()
	wantPhrases(t, (<-refusals).Error(), "belongs to user", "--allow-other-users")
	check(t, client.Wait())
}
