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
