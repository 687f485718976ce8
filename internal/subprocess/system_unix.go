//go:build unix

package subprocess

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
)

// Shell runs a line as ssh runs a ProxyCommand.
func Shell(line string) *exec.Cmd {
	return exec.Command(cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", "exec "+line)
}

// Detach takes the terminal from a child, and lets [Kill] reach what the child starts.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// HangUp asks a child to end.
func HangUp(cmd *exec.Cmd) error { return signal(cmd, syscall.SIGHUP) }

// Kill ends a child.
func Kill(cmd *exec.Cmd) error { return signal(cmd, syscall.SIGKILL) }

func signal(cmd *exec.Cmd, signal syscall.Signal) error {
	if cmd.SysProcAttr == nil {
		return cmd.Process.Signal(signal)
	}
	return syscall.Kill(-cmd.Process.Pid, signal)
}
