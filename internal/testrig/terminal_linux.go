package testrig

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// OpenTerminal gives the two ends of a pseudo-terminal: where a person types and reads, and what a program is given.
func OpenTerminal(t testing.TB) (keyboard, tty *os.File) {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	mustWork(t, err)
	mustWork(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	mustWork(t, err)
	tty, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	mustWork(t, err)
	t.Cleanup(func() { _, _ = tty.Close(), keyboard.Close() })
	return keyboard, tty
}

// NewSession keeps a child from the tests' own terminal. With ownTerminal, its standard input becomes its controlling one.
func NewSession(ownTerminal bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Setctty: ownTerminal}
}
