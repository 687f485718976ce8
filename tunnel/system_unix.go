//go:build unix

package tunnel

import (
	"context"
	"net"
	"sync"
	"syscall"
)

const (
	defaultAgentSocket = ""
	terminalInput      = "/dev/tty"
	terminalOutput     = "/dev/tty"
	connectionRefused  = syscall.ECONNREFUSED
)

func dialAgent(ctx context.Context, socket string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", socket)
}

var umaskLock sync.Mutex

// listenPrivately makes a socket that other users can at no moment connect to. The mask is the whole process's, and
// all it can do to a file that is made meanwhile is keep it private.
func listenPrivately(path string) (net.Listener, error) {
	umaskLock.Lock()
	defer umaskLock.Unlock()
	defer syscall.Umask(syscall.Umask(0o077))
	return net.Listen("unix", path)
}
