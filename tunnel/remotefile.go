package tunnel

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	maxRemoteFileBytes = 1 << 20
	maxShellNoiseBytes = 1 << 20
	scriptTimeout      = time.Minute
)

// sessionLimit is how many remote commands run at once on one login.
func sessionLimit(serverVersion string) int {
	if strings.Contains(serverVersion, "dropbear") {
		return 1 // it drops the output of a command that starts just as another ends
	}
	return 8 // below sshd's default MaxSessions of 10
}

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
		return l.hop.failure(StageFile, fmt.Errorf("cannot %s %s: %w", verb, printable(path), err), hint)
	})
	if err != nil {
		return nil, err
	}
	return output, nil
}

// runScript has sh run a script of one line without single quotes or exclamation marks, which any login shell passes
// on unchanged. Markers part its output from whatever the shell's start-up files print.
func (l *login) runScript(ctx context.Context, script string, input []byte) (output []byte, status string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, scriptTimeout, timeoutError(scriptTimeout))
	defer cancel()
	select {
	case l.sessions <- struct{}{}:
	case <-ctx.Done():
		return nil, "", context.Cause(ctx)
	}
	session, err := l.openSession(ctx)
	if err != nil {
		<-l.sessions
		return nil, "", err
	}
	defer func() {
		session.Close()
		go func() {
			select {
			case <-session.gone:
			case <-time.After(linger):
			}
			<-l.sessions
		}()
	}()
	defer context.AfterFunc(ctx, func() { session.Close() })()

	defer l.hurry()()

	marker := rand.Text()
	command := fmt.Sprintf(`sh -c 'printf "<%%s>" %[1]s; (%[2]s); printf "<%%s>%%d;" %[1]s $?'`, marker, script)
	go func() { _, _ = io.Copy(io.Discard, session.channel.Stderr()) }()
	go func() {
		// Not waiting for the request's answer saves a round trip. Failures show in what is read.
		_, _ = session.channel.SendRequest("exec", false, ssh.Marshal(struct{ Command string }{command}))
		_, _ = session.Write(input)
		_ = session.CloseWrite()
	}()
	output, status, err = readMarked(session, "<"+marker+">")
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return output, status, err
}

// openSession waits its turn at a server whose MaxSessions is lower than ours.
func (l *login) openSession(ctx context.Context) (*channelConn, error) {
	for try, triesAlone := 1, 0; ; try++ {
		session, err := l.open(ctx, "session", "sh", nil)
		if _, refused := errors.AsType[*ssh.OpenChannelError](err); !refused {
			if err == nil {
				l.sessionsOpened.Add(1)
			}
			return session, err
		}
		if triesAlone++; l.sessionsOpened.Load() > 0 {
			triesAlone = 0
		}
		if triesAlone > 2 || !sleep(ctx, busyBackoff.after(try)) {
			return nil, errors.New("the server refuses to open a session")
		}
	}
}

func readMarked(from io.Reader, marker string) (output []byte, status string, err error) {
	var all []byte
	buffer := make([]byte, 32<<10)
	for len(all) <= maxRemoteFileBytes+maxShellNoiseBytes {
		n, err := from.Read(buffer)
		all = append(all, buffer[:n]...)
		if parts := bytes.SplitN(all, []byte(marker), 3); len(parts) == 3 {
			if status, _, complete := strings.Cut(string(parts[2]), ";"); complete {
				return parts[1], status, nil
			}
		}
		if err != nil && stageOf(err) == "" {
			return nil, "", errors.New("the account did not run the command")
		}
		if err != nil {
			return nil, "", err
		}
	}
	return nil, "", errors.New("the remote shell prints too much")
}
