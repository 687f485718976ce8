package tunnel

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

var (
	onlySFTP = []string{"Subsystem sftp internal-sftp", "ForceCommand internal-sftp"}
	// The Windows server is told by its greeting.
	likeWindows = []string{"Subsystem sftp internal-sftp", "VersionAddendum OpenSSH_for_Windows"}
)

func TestRemoteFilesRoundTrip(t *testing.T) {
	t.Parallel()
	everyByte := make([]byte, 10_000)
	for i := range everyByte {
		everyByte[i] = byte(i)
	}
	noisy := `ForceCommand printf 'welcome <x>'; head -c 3000000 /dev/zero >&2; sh -c "$SSH_ORIGINAL_COMMAND"; echo bye`
	for _, server := range []*testrig.SSHD{testrig.StartSSHD(t), testrig.StartSSHD(t, noisy), testrig.StartDropbear(t),
		testrig.StartSSHD(t, onlySFTP...), testrig.StartSSHD(t, likeWindows...)} {
		route, pool := routeTo(t, server), newPool(t, Options{})
		for path, data := range map[string][]byte{
			"~/.clibridge/api-key":                []byte("-key\n"),
			"~/it's $(touch x) `y` *!\\ é\n/-n\n": everyByte,
			"relative":                            {},
			filepath.Join(server.Home, "a/b c"):   []byte("no line end"),
		} {
			absolute, err := pool.WriteFile(t.Context(), route, path, data)
			check(t, err)
			wantEqual(t, "path", absolute, filepath.Join(server.Home, strings.TrimPrefix(strings.TrimPrefix(path, "~"), server.Home)))
			wantEqual(t, "written", read(t, absolute), string(data))
			info, err := os.Stat(absolute)
			check(t, err)
			wantEqual(t, "mode", info.Mode(), 0o600)
			got, err := pool.ReadFile(t.Context(), route, path)
			check(t, err)
			wantEqual(t, "read back", bytes.Equal(got, data), true)
		}
		wantEqual(t, "logins", server.Logins(), 1)
	}
}

func TestBadRemotePathIsNamedAndNoContentQuoted(t *testing.T) {
	t.Parallel()
	t.Run("sh", func(t *testing.T) { wantBadPathsNamed(t, testrig.StartSSHD(t)) })
	t.Run("SFTP", func(t *testing.T) { wantBadPathsNamed(t, testrig.StartSSHD(t, onlySFTP...)) })
}

func wantBadPathsNamed(t *testing.T, server *testrig.SSHD) {
	route, pool := routeTo(t, server), newPool(t, Options{})
	write(t, filepath.Join(server.Home, "big"), strings.Repeat("secret", maxRemoteFileBytes))
	for path, phrase := range map[string]string{"absent": "does not exist", ".ssh": "folder", "big": "larger than", "/dev/zero": "larger than"} {
		_, err := pool.ReadFile(t.Context(), route, path)
		wantFailure(t, err, "box", login.StageFile, path, phrase)
		wantEqual(t, "quotes the file", strings.Contains(err.Error(), "secret"), false)
		wantEqual(t, "is ErrNotExist", errors.Is(err, fs.ErrNotExist), path == "absent")
	}
	for _, path := range []string{".ssh", "big/below"} {
		_, err := pool.WriteFile(t.Context(), route, path, nil)
		wantFailure(t, err, "box", login.StageFile, "cannot write "+path)
	}
	_, err := pool.ReadFile(t.Context(), route, "~other/key")
	wantConfigError(t, err, "~other/key")
}

func TestAccountThatOnlyForwardsIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	pool := newPool(t, Options{})
	for _, restriction := range []string{"MaxSessions 0", "ForceCommand echo no shell"} {
		_, err := pool.ReadFile(t.Context(), routeTo(t, testrig.StartSSHD(t, restriction)), "key")
		wantFailure(t, err, "box", login.StageFile, "only forwards ports")
	}
}

func TestManyReadsAtOnceSuitTheServer(t *testing.T) {
	t.Parallel()
	for _, server := range []*testrig.SSHD{testrig.StartSSHD(t, "MaxSessions 1"), testrig.StartDropbear(t)} {
		route, pool := routeTo(t, server), newPool(t, Options{})
		var readers errgroup.Group
		for range 20 {
			readers.Go(func() error {
				_, err := pool.ReadFile(t.Context(), route, ".ssh/authorized_keys")
				return err
			})
		}
		check(t, readers.Wait())
	}
}

func TestWindowsHostIsSentNoCommand(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t, append(likeWindows, "LogLevel VERBOSE")...)
	route, pool := routeTo(t, server), newPool(t, Options{})
	for _, content := range []string{"old", "new"} {
		path, err := pool.WriteFile(t.Context(), route, "~/.clibridge/key", []byte(content))
		check(t, err)
		wantEqual(t, "content", read(t, path), content)
	}
	left, err := os.ReadDir(filepath.Join(server.Home, ".clibridge"))
	check(t, err)
	wantEqual(t, "files", len(left), 1)
	wantPhrases(t, server.Log(), "Starting session: subsystem")
	wantEqual(t, "ran a command", strings.Contains(server.Log(), "Starting session: command"), false)
}

func TestPathsOnAWindowsHost(t *testing.T) {
	for written, want := range map[string]string{
		"~/.clibridge/api-key": `C:\Users\pat\.clibridge\api-key`, `~\.clibridge\api-key`: `C:\Users\pat\.clibridge\api-key`,
		`vw\key`: `C:\Users\pat\vw\key`, `D:\VW 9\key`: `D:\VW 9\key`, "d:/key": `d:\key`, "/D:/key": `D:\key`,
	} {
		wantEqual(t, written, nativePath(sftpPath("/C:/Users/pat", written)), want)
	}
}
