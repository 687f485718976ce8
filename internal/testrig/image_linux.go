package testrig

import (
	"os/exec"
	"syscall"
)

func endImageWithTest(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
