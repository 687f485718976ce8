package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"clibridge/internal/localfile"
)

// saveBackup saves content under the first free name of path.bak, path.bak2 and so on.
func saveBackup(path, content string) (string, error) {
	name := path + ".bak"
	for number := 2; ; number++ {
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return name, localfile.Replace(name, content)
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
