package tunnel

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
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

	defer l.ackQuickly()()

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
	for try := 1; ; try++ {
		session, err := l.open(ctx, "session", "sh", nil)
		if _, refused := errors.AsType[*ssh.OpenChannelError](err); !refused {
			if err == nil {
				l.hadSession.Store(true)
			}
			return session, err
		}
		if try > 2 && !l.hadSession.Load() || !sleep(ctx, busyBackoff.after(try)) {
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
