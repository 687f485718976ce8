package localfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Replace writes a file all at once, for its owner alone: with mode 600, or on Windows with such an access list. A
// symbolic link stays one.
func Replace(path, content string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if target, err := os.Readlink(path); err == nil {
		return fmt.Errorf("%s is a link to %s, which is not there; nothing was written", path, target)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := createPrivate(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:10]))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
