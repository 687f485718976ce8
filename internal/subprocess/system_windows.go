package subprocess

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
)

// Shell passes the line to cmd.exe untouched, as that does not follow the usual rules for quoting arguments.
func Shell(line string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

// Detach does nothing on Windows, where a child that asks nothing leaves the console alone.
func Detach(*exec.Cmd) {}

// HangUp has no signal to send; the child sees its input end.
func HangUp(*exec.Cmd) error { return nil }

// Kill ends a child.
func Kill(cmd *exec.Cmd) error { return cmd.Process.Kill() }
