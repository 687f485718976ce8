package tunnel

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

func homeDir() string {
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Clean(home)
	}
	return localAccount().HomeDir
}

func localAccount() user.User {
	account, err := user.Current()
	if err != nil {
		return user.User{Username: os.Getenv("USER"), Uid: strconv.Itoa(os.Getuid())}
	}
	plain := *account
	plain.Username = account.Username[strings.LastIndex(account.Username, `\`)+1:] // Windows puts the machine first
	return plain
}

func expandHome(path string) string {
	home, rest := splitHome(path)
	return home + rest
}

// splitHome returns the folder that a leading ~ or ~user stands for, and the rest of the path.
func splitHome(path string) (home, rest string) {
	if !strings.HasPrefix(path, "~") {
		return "", path
	}
	end := strings.IndexAny(path+"/", "/"+string(filepath.Separator))
	if end == 1 {
		return homeDir(), path[end:]
	}
	if account, err := user.Lookup(path[1:end]); err == nil {
		return account.HomeDir, path[end:]
	}
	return "", path
}

func othersMayWrite(path string) bool {
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode().IsRegular() && (info.Mode()&0o022 != 0 || belongsToAnother(info))
}

func readLimited(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("larger than %d bytes", limit)}
	}
	return data, err
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
