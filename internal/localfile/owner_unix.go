//go:build unix

package localfile

import (
	"io/fs"
	"os"
	"syscall"
)

// BelongsToAnother reports whether another user owns a file. Root does not count, as it can read and write all files.
func BelongsToAnother(info fs.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner != 0 && owner != os.Getuid()
}

// OthersMayWrite reports whether another user can change a file or a folder.
func OthersMayWrite(info fs.FileInfo) bool { return info.Mode()&0o022 != 0 || BelongsToAnother(info) }

// OthersMayRead reports whether a file is open to its group, or to all.
func OthersMayRead(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o044 != 0
}

// CommandToMakePrivate gives the words of a command after which only its owner can read a file.
func CommandToMakePrivate(path string) []string { return []string{"chmod", "600", path} }

func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}
