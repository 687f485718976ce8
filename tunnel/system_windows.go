package tunnel

import (
	"errors"
	"net"
	"os"

	"golang.org/x/sys/windows"
)

const (
	connectionRefused = windows.WSAECONNREFUSED
	connectionReset   = windows.WSAECONNRESET
	addressInUse      = windows.WSAEADDRINUSE
)

// listenPrivately leaves access to the permissions of the socket's folder.
func listenPrivately(path string) (net.Listener, error) { return net.Listen("unix", path) }

// sendFile is only for a ControlMaster, which OpenSSH for Windows does not have.
func sendFile(*net.UnixConn, *os.File) error { return errors.ErrUnsupported }
