package tunnel

import (
	"errors"
	"net"
	"os"
	"time"

	"golang.org/x/sys/windows"

	"clibridge/internal/localfile"
)

const (
	connectionRefused = windows.WSAECONNREFUSED
	connectionReset   = windows.WSAECONNRESET
	addressInUse      = windows.WSAEADDRINUSE
)

// listenPrivately gives the socket an access list, and drops whoever has connected before that.
func listenPrivately(path string) (net.Listener, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	if err := localfile.MakePrivate(path); err != nil {
		listener.Close()
		return nil, err
	}
	_ = listener.SetDeadline(time.Now().Add(10 * time.Millisecond))
	for early, err := listener.Accept(); err == nil; early, err = listener.Accept() {
		early.Close()
	}
	return listener, listener.SetDeadline(time.Time{})
}

// sendFile is only for a ControlMaster, which OpenSSH for Windows does not have.
func sendFile(*net.UnixConn, *os.File) error { return errors.ErrUnsupported }
