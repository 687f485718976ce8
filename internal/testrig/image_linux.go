package testrig

import (
	"os/exec"
	"runtime"
	"syscall"
)

// endImageWithTest must be called by the goroutine that starts and awaits the command: Linux sends the signal when
// the starting thread ends.
func endImageWithTest(command *exec.Cmd) {
	runtime.LockOSThread()
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
