// Package localfile finds and reads this user's files, with $HOME as the home.
package localfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
)

// Home is $HOME, or else the account's home.
func Home() string {
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Clean(home)
	}
	return Account().HomeDir
}

// Account is the user that runs this process.
func Account() user.User {
	account, err := user.Current()
	if err != nil {
		return user.User{Username: os.Getenv("USER"), Uid: strconv.Itoa(os.Getuid())}
	}
	plain := *account
	plain.Username = account.Username[strings.LastIndex(account.Username, `\`)+1:] // Windows puts the machine's name first.
	return plain
}

// ExpandHome replaces a leading ~ or ~user.
func ExpandHome(path string) string {
	home, rest := SplitHome(path)
	return home + rest
}

// SplitHome returns the folder that a leading ~ or ~user stands for, and the rest of the path.
func SplitHome(path string) (home, rest string) {
	if !strings.HasPrefix(path, "~") {
		return "", path
	}
	end := strings.IndexAny(path+"/", "/"+string(filepath.Separator))
	if end == 1 {
		return Home(), path[end:]
	}
	if account, err := user.Lookup(path[1:end]); err == nil {
		return account.HomeDir, path[end:]
	}
	return "", path
}

// Read returns a file's bytes, or an error if there are more than limit.
func Read(path string, limit int64) ([]byte, error) {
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

// Cause strips the operation and the path from an error, for a message that names the file itself.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
