//go:build !linux

package testrig

import "os/exec"

// endImageWithTest needs Linux. Elsewhere an image outlives a test process that is killed.
func endImageWithTest(*exec.Cmd) {}
