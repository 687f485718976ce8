package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"clibridge/internal/localfile"
)

// WriteFile replaces a file all at once, with mode 600. A symbolic link stays one.
func WriteFile(path, content string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if target, err := os.Readlink(path); err == nil {
		return fmt.Errorf("%s is a link to %s, which is not there; nothing was written", path, target)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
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

// saveBackup saves content under the first free name of path.bak, path.bak2 and so on.
func saveBackup(path, content string) (string, error) {
	name := path + ".bak"
	for number := 2; ; number++ {
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return name, WriteFile(name, content)
		} else if err != nil {
			return "", err
		}
		name = fmt.Sprintf("%s.bak%d", path, number)
	}
}

// AbsolutePath makes a relative path absolute, as the MCP server runs in another folder. A leading ~ stays.
func AbsolutePath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && path != "" && localfile.ExpandHome(path) == path {
		return absolute
	}
	return path
}
