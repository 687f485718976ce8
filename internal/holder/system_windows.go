package holder

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func shortTempDir() string { return os.TempDir() }

// checkPrivate leaves access to the rights of the user's profile, which the folder inherits.
func checkPrivate(dir string) error {
	_, err := os.Stat(dir)
	return err
}

// background gives the holder a hidden console, so that a ProxyCommand opens no window. It cannot share the terminal.
func background(bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

// leaveStarter has nothing to close, as Go lets a child inherit only the handles that it is given.
func leaveStarter() {}

// leaveTerminal lets go of the starter's folder, which only the first login may need.
func leaveTerminal() { _ = os.Chdir(socketDir()) }
