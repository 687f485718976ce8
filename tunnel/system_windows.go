package tunnel

import (
	"cmp"
	"context"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

const (
	defaultAgentSocket = `\\.\pipe\openssh-ssh-agent`
	terminalInput      = "CONIN$"
	terminalOutput     = "CONOUT$"
	connectionRefused  = windows.WSAECONNREFUSED
)

func dialAgent(ctx context.Context, socket string) (net.Conn, error) {
	if pipe := strings.ReplaceAll(socket, "/", `\`); strings.HasPrefix(pipe, `\\.\pipe\`) {
		return winio.DialPipeContext(ctx, pipe)
	}
	return new(net.Dialer).DialContext(ctx, "unix", socket)
}

// shellCommand passes the line untouched: cmd.exe does not follow the usual rules for quoting arguments.
func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

func detach(*exec.Cmd) {}

// hangUpChild has no signal to send; the child sees its input end.
func hangUpChild(*exec.Cmd) error { return nil }

func killChild(cmd *exec.Cmd) error { return cmd.Process.Kill() }

func belongsToAnother(fs.FileInfo) bool { return false }

// listenPrivately leaves access to the permissions of the socket's folder.
func listenPrivately(path string) (net.Listener, error) { return net.Listen("unix", path) }
