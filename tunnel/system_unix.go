//go:build unix

package tunnel

import (
	"cmp"
	"context"
	"io/fs"
	"net"
	"os"
	"os/exec"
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

// shellCommand runs a line as ssh runs a ProxyCommand.
func shellCommand(line string) *exec.Cmd {
	return exec.Command(cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", "exec "+line)
}

// detach takes the terminal from a child, and lets killChild reach what the child starts.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func hangUpChild(cmd *exec.Cmd) error { return signalChild(cmd, syscall.SIGHUP) }

func killChild(cmd *exec.Cmd) error { return signalChild(cmd, syscall.SIGKILL) }

func signalChild(cmd *exec.Cmd, signal syscall.Signal) error {
	if cmd.SysProcAttr == nil {
		return cmd.Process.Signal(signal)
	}
	return syscall.Kill(-cmd.Process.Pid, signal)
}

// belongsToAnother does not count root, who can do as it likes anyway.
func belongsToAnother(info fs.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner != 0 && owner != os.Getuid()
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
