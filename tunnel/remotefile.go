package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"clibridge/internal/holder"
	"clibridge/internal/login"
	"clibridge/internal/text"
)

const maxRemoteFileBytes = 1 << 20

var (
	errIsFolder    = errors.New("it is a folder")
	errNotWritable = errors.New("the folder is not writable, or the disk is full")
)

// ReadFile returns a file of at most 1 MiB from the route's last hop. A path that is relative or begins with ~/ is in the
// remote home. The account needs sh or SFTP. No error quotes the file's content; that for a missing file matches
// [fs.ErrNotExist].
func (p *Pool) ReadFile(ctx context.Context, route *Route, path string) ([]byte, error) {
	return p.useFile(ctx, route, holder.FileRequest{Path: path})
}

// ReadFileCached is ReadFile for a file that rarely changes, and whose old content the caller would recognise as wrong.
// If a holder has the login, it answers from its memory with what was last read through it.
func (p *Pool) ReadFileCached(ctx context.Context, route *Route, path string) ([]byte, error) {
	return p.useFile(ctx, route, holder.FileRequest{Path: path, Cached: true})
}

// WriteFile replaces a file on the route's last hop, all at once or not at all, and returns its absolute path. It makes
// the folder if needed. What it makes, only the remote user can read; on Windows it has the rights of its folder. Paths
// are as for [Pool.ReadFile].
func (p *Pool) WriteFile(ctx context.Context, route *Route, path string, data []byte) (absolutePath string, err error) {
	written, err := p.useFile(ctx, route, holder.FileRequest{Path: path, Write: true, Data: data})
	return string(written), err
}

func (p *Pool) useFile(ctx context.Context, route *Route, request holder.FileRequest) (result []byte, err error) {
	if path := request.Path; path == "" || strings.ContainsRune(path, 0) || path[0] == '~' && !strings.HasPrefix(path, "~/") && !strings.HasPrefix(path, `~\`) {
		return nil, login.ConfigErrorf("Write an absolute path, or one that begins with ~/.", "%q is not a remote file's path", path)
	}
	err = p.use(ctx, route, login.StageFile, nil, func(ctx context.Context, l *link) error {
		result, err = l.UseFile(ctx, request)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// UseFile gives the content of a file that it has read, and the absolute path of one that it has written.
func (l *link) UseFile(ctx context.Context, request holder.FileRequest) (result []byte, err error) {
	if l.attachment() != nil {
		return l.useFileThroughHolder(ctx, request)
	}
	if err = errNoShell; !l.isWindows() {
		result, err = l.useFileWithShell(ctx, request)
	}
	if errors.Is(err, errNoShell) {
		result, err = l.useFileWithSFTP(ctx, request)
	}
	hint := "Check the path and its permissions, as the user " + l.hop.User + " on that host."
	switch {
	case err == nil && len(result) <= maxRemoteFileBytes:
		return result, nil
	case err == nil:
		err = fmt.Errorf("it is larger than %d bytes", maxRemoteFileBytes)
	case stageOf(err) != "" || ctx.Err() != nil:
		return nil, err
	case errors.Is(err, errNoSession) || errors.Is(err, errNoShell):
		hint = "The account must be allowed to run sh or SFTP. For one that only forwards ports, keep the file on this machine."
	}
	verb := "read"
	if request.Write {
		verb = "write"
	}
	return nil, l.hop.Failure(login.StageFile, fmt.Errorf("cannot %s %s: %w", verb, text.Printable(request.Path), err), hint)
}

func (l *link) isWindows() bool {
	own, ok := l.transport.(*sshTransport)
	return ok && strings.Contains(own.wire.serverVersion(), "Windows")
}

// scriptFailures are the meanings of the scripts' exit statuses.
var scriptFailures = map[string]error{"3": fs.ErrNotExist, "4": errIsFolder, "5": fs.ErrPermission, "6": errNotWritable}

func (l *link) useFileWithShell(ctx context.Context, request holder.FileRequest) ([]byte, error) {
	script := fmt.Sprintf(`[ -e "$f" ] || exit 3; [ -d "$f" ] && exit 4; [ -r "$f" ] || exit 5; head -c %d <"$f"`, maxRemoteFileBytes+1)
	if request.Write {
		// The count keeps a transfer that was cut short from taking the file's place.
		script = fmt.Sprintf(`[ -d "$f" ] && exit 4; umask 077; mkdir -p "${f%%/*}/" || exit 5; t="$f.$$.tmp"; `+
			`cat >"$t" && [ $(wc -c <"$t") -eq %d ] && mv -f "$t" "$f" || { rm -f "$t"; exit 6; }; printf %%s "$f"`, len(request.Data))
	}
	output, status, err := l.runScript(ctx, assignPath(request.Path)+script, request.Data)
	if err == nil && status != "0" {
		err = cmp.Or(scriptFailures[status], errors.New("the remote command failed"))
	}
	return output, err
}

// assignPath is shell code that puts the absolute path into $f. It spells every byte in octal, so that no shell on the
// way finds anything to interpret; the x keeps a final line end.
func assignPath(path string) string {
	home := "$HOME/"
	if path[0] == '/' {
		home = ""
	}
	var octal strings.Builder
	for _, b := range []byte(withoutTilde(path)) {
		fmt.Fprintf(&octal, `\%03o`, b)
	}
	return fmt.Sprintf(`f=$(printf "%sx"); f="%s${f%%x}"; `, &octal, home)
}

func withoutTilde(path string) string {
	if path[0] == '~' {
		return path[len("~/"):]
	}
	return path
}
