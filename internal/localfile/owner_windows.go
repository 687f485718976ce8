package localfile

import "io/fs"

// BelongsToAnother is always false, because Windows keeps owners in access lists, which are not read.
func BelongsToAnother(fs.FileInfo) bool { return false }

// OthersMayWrite is always false, for the same reason.
func OthersMayWrite(fs.FileInfo) bool { return false }
