//go:build !linux

package testrig

import (
	"os"
	"syscall"
	"testing"
)

// OpenTerminal needs Linux.
func OpenTerminal(t testing.TB) (keyboard, tty *os.File) {
	t.Fatal("the tests that use a terminal need Linux")
	return nil, nil
}

// NewSession needs Linux. Elsewhere a child shares the tests' terminal.
func NewSession(bool) *syscall.SysProcAttr { return nil }
