package tunnel

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/pkg/sftp"

	"clibridge/internal/holder"
	"clibridge/internal/lazy"
	"clibridge/internal/localfile"
)

// useFileWithSFTP is for accounts without sh, as on Windows. It takes more round trips than a script.
func (l *link) useFileWithSFTP(ctx context.Context, request holder.FileRequest) (result []byte, err error) {
	err = l.inSession(ctx, channelRequest{Subsystem: "sftp"}, func(session *channelConn) error {
		client, err := sftp.NewClientPipe(session, session)
		if err != nil {
			return cmp.Or(l.lost(), fmt.Errorf("%w, and has no SFTP", errNoShell))
		}
		defer client.Close()
		home, err := client.RealPath(".")
		switch {
		case err != nil:
		case request.Write:
			absolute := sftpPath(home, request.Path)
			result, err = []byte(nativePath(absolute)), writeWithSFTP(client, absolute, request.Data)
		default:
			result, err = readWithSFTP(client, sftpPath(home, request.Path))
		}
		if err != nil {
			return cmp.Or(l.lost(), localfile.Cause(err))
		}
		return nil
	})
	return result, err
}

// hasDrive matches a path on Windows, which SFTP spells /C:/Users/pat.
var hasDrive = lazy.Compile(`^/?[A-Za-z]:[/\\]`)

// sftpPath makes a path absolute. On Windows, it may be written with a drive and backslashes.
func sftpPath(home, file string) string {
	if hasDrive().MatchString(home) {
		if file = strings.ReplaceAll(file, `\`, "/"); hasDrive().MatchString(file) {
			return "/" + strings.TrimPrefix(file, "/")
		}
	}
	if path.IsAbs(file) {
		return file
	}
	return path.Join(home, withoutTilde(file))
}

// nativePath spells a path as programs on the host take it.
func nativePath(absolute string) string {
	if hasDrive().MatchString(absolute) {
		return strings.ReplaceAll(strings.TrimPrefix(absolute, "/"), "/", `\`)
	}
	return absolute
}

func readWithSFTP(client *sftp.Client, file string) ([]byte, error) {
	if info, err := client.Stat(file); err == nil && info.IsDir() {
		return nil, errIsFolder
	}
	source, err := client.Open(file)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return io.ReadAll(io.LimitReader(source, maxRemoteFileBytes+1))
}

func writeWithSFTP(client *sftp.Client, file string, data []byte) (err error) {
	if info, err := client.Stat(file); err == nil && info.IsDir() {
		return errIsFolder
	}
	if err := makePrivateFolder(client, path.Dir(file)); err != nil {
		return err
	}
	temporary := file + "." + rand.Text() + ".tmp"
	target, err := client.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = client.Remove(temporary)
		}
	}()
	if err = makePrivate(client, temporary, 0o600); err == nil {
		_, err = target.Write(data)
	}
	if err = cmp.Or(err, target.Close()); err != nil {
		return err
	}
	if _, replaces := client.HasExtension("posix-rename@openssh.com"); replaces {
		return client.PosixRename(temporary, file)
	}
	return client.Rename(temporary, file) // This fails if the file exists, which is better than a moment without it.
}

func makePrivateFolder(client *sftp.Client, folder string) error {
	if _, err := client.Stat(folder); !errors.Is(err, fs.ErrNotExist) || folder == path.Dir(folder) {
		return err
	}
	if err := makePrivateFolder(client, path.Dir(folder)); err != nil {
		return err
	}
	if err := client.Mkdir(folder); err != nil {
		return err
	}
	return makePrivate(client, folder, 0o700)
}

// makePrivate does nothing on Windows, where modes do not decide who may read.
func makePrivate(client *sftp.Client, file string, mode fs.FileMode) error {
	if hasDrive().MatchString(file) {
		return nil
	}
	return client.Chmod(file, mode)
}
