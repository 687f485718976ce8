//go:build unix

package holder

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func shortTempDir() string { return "/tmp" }

// checkPrivate requires a folder that no other user can enter, and so put a socket into or reach one in.
func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || info.Mode()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid()) {
		return fmt.Errorf("%s is not a folder of mode 700 that belongs to you", dir)
	}
	return err
}

func background(shareTerminal bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: !shareTerminal}
}

// leaveStarter closes the files that the starter was given by its own parent, such as a pipe whose reader waits for its
// end. Go opens its own files with close-on-exec, which tells them apart.
func leaveStarter() {
	// A ProxyCommand that shares the terminal inherits this, and so outlives that terminal and a Ctrl-C on it.
	if session, _ := unix.Getsid(0); session != os.Getpid() {
		signal.Ignore(syscall.SIGINT, syscall.SIGHUP)
	}
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}

// leaveTerminal lets go of the starter's terminal and folder, which only the first login may need.
func leaveTerminal() {
	_, _ = unix.Setsid()
	_ = os.Chdir("/")
}
