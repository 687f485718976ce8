package sshconfig

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

var systemDir = filepath.Join(ensureProgramData(), "ssh")

// ensureProgramData asks Windows for the folder if the variable lacks it, as under some MCP clients. It then sets the
// variable, without which ssh.exe does not start, be it for `ssh -G` or in a ProxyCommand.
func ensureProgramData() string {
	folder := os.Getenv("ProgramData")
	if !filepath.IsAbs(folder) {
		known, _ := windows.KnownFolderPath(windows.FOLDERID_ProgramData, windows.KF_FLAG_DONT_VERIFY)
		// Windows expands %SystemDrive% in it with the caller's variables, which may lack that one too.
		if folder = known; !filepath.IsAbs(folder) {
			system, _ := windows.GetSystemWindowsDirectory()
			folder = filepath.VolumeName(system) + `\ProgramData`
		}
		_ = os.Setenv("ProgramData", folder)
	}
	return folder
}
