package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"clibridge/internal/text"
)

const maxRemoteFileBytes = 1 << 20

// ReadFile returns a file of at most 1 MiB from the route's last hop. A path that is relative or
// begins with ~/ is in the remote home. The account needs a shell, and sh. No error quotes the file's content;
// that for a missing file matches [fs.ErrNotExist].
func (p *Pool) ReadFile(ctx context.Context, route *Route, path string) ([]byte, error) {
	return p.runOnFile(ctx, route, "read", path, nil, fmt.Sprintf(
		`[ -e "$f" ] || exit 3; [ -d "$f" ] && exit 4; [ -r "$f" ] || exit 5; head -c %d <"$f"`, maxRemoteFileBytes+1))
}

// WriteFile replaces a file on the route's last hop, all at once or not at all, and returns its absolute path. It makes
// the folder if needed. What it makes, only the remote user can read. Paths are as for [Pool.ReadFile].
func (p *Pool) WriteFile(ctx context.Context, route *Route, path string, data []byte) (absolutePath string, err error) {
	// The count keeps a transfer that was cut short from taking the file's place.
	written, err := p.runOnFile(ctx, route, "write", path, data, fmt.Sprintf(
		`[ -d "$f" ] && exit 4; umask 077; mkdir -p "${f%%/*}/" || exit 5; t="$f.$$.tmp"; `+
			`cat >"$t" && [ $(wc -c <"$t") -eq %d ] && mv -f "$t" "$f" || { rm -f "$t"; exit 6; }; printf %%s "$f"`, len(data)))
	return string(written), err
}

// assignPath is shell code that puts the absolute path into $f. It spells every byte in octal, so that no shell on the
// way finds anything to interpret; the x keeps a final line end.
func assignPath(path string) string {
	home := "$HOME/"
	if path[0] == '/' {
		home = ""
	}
	var octal strings.Builder
	for _, b := range []byte(strings.TrimPrefix(path, "~/")) {
		fmt.Fprintf(&octal, `\%03o`, b)
	}
	return fmt.Sprintf(`f=$(printf "%sx"); f="%s${f%%x}"; `, &octal, home)
}

// scriptFailures are the meanings of the scripts' exit statuses.
var scriptFailures = map[string]error{
	"3": fs.ErrNotExist,
	"4": errors.New("it is a folder"),
	"5": fs.ErrPermission,
	"6": errors.New("the folder is not writable, or the disk is full"),
}

// runOnFile runs a script with the file's absolute path in $f, and returns what it prints.
func (p *Pool) runOnFile(ctx context.Context, route *Route, verb, path string, input []byte, script string) (output []byte, err error) {
	if path == "" || strings.ContainsRune(path, 0) || path[0] == '~' && !strings.HasPrefix(path, "~/") {
		return nil, configError("Write an absolute path, or one that begins with ~/.", "%q is not a remote file's path", path)
	}
	err = p.use(ctx, route, StageFile, nil, func(ctx context.Context, l *login) error {
		var status string
		output, status, err = l.runScript(ctx, assignPath(path)+script, input)
		hint := "Check the path and its permissions, as the user " + l.hop.user + " on that host."
		switch {
		case stageOf(err) != "" || err != nil && ctx.Err() != nil:
			return err
		case err != nil:
			hint = "The account must be allowed to run commands. For one that only forwards ports, keep the file on this machine."
		case scriptFailures[status] != nil:
			err = scriptFailures[status]
		case status != "0":
			err = errors.New("the remote command failed")
		case len(output) > maxRemoteFileBytes:
			err = fmt.Errorf("it is larger than %d bytes", maxRemoteFileBytes)
		default:
			return nil
		}
		return l.hop.failure(StageFile, fmt.Errorf("cannot %s %s: %w", verb, text.Printable(path), err), hint)
	})
	if err != nil {
		return nil, err
	}
	return output, nil
}
