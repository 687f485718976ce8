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

// Tree is a child, with all that it starts.
type Tree struct{ Cmd *exec.Cmd }

// Start starts the child. One that shares the terminal stays in this process's group, so that signals reach it alone.
func (t *Tree) Start(shareTerminal bool) error {
	t.Cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !shareTerminal}
	return t.Cmd.Start()
}

// HangUp asks the tree to end.
func (t *Tree) HangUp() error { return t.signal(syscall.SIGHUP) }

// Kill ends the tree.
func (t *Tree) Kill() error { return t.signal(syscall.SIGKILL) }

// Release lets what is left of the tree run on by itself.
func (*Tree) Release() {}

func (t *Tree) signal(signal syscall.Signal) error {
	if !t.Cmd.SysProcAttr.Setsid {
		return t.Cmd.Process.Signal(signal)
	}
	return syscall.Kill(-t.Cmd.Process.Pid, signal)
}
