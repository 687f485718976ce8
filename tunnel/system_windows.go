package tunnel

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

const (
	defaultAgentSocket = `\\.\pipe\openssh-ssh-agent`
	connectionRefused  = windows.WSAECONNREFUSED
	connectionReset    = windows.WSAECONNRESET
	addressInUse       = windows.WSAEADDRINUSE
)

func dialAgent(ctx context.Context, socket string) (net.Conn, error) {
	if pipe := strings.ReplaceAll(socket, "/", `\`); strings.HasPrefix(pipe, `\\.\pipe\`) {
		return winio.DialPipeContext(ctx, pipe)
	}
	return new(net.Dialer).DialContext(ctx, "unix", socket)
}

// listenPrivately leaves access to the permissions of the socket's folder.
func listenPrivately(path string) (net.Listener, error) { return net.Listen("unix", path) }

// sendFile is only for a ControlMaster, which OpenSSH for Windows does not have.
func sendFile(*net.UnixConn, *os.File) error { return errors.ErrUnsupported }
