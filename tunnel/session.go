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

	"clibridge/internal/login"

	"golang.org/x/crypto/ssh"
)

const (
	maxShellNoiseBytes = 1 << 20
	sessionTimeout     = time.Minute
)

// sessionLimit is how many remote commands run at once on one login.
func sessionLimit(serverVersion string) int {
	if strings.Contains(serverVersion, "dropbear") {
		return 1 // It drops the output of a command that starts just as another ends.
	}
	return 8 // This is below sshd's default MaxSessions of 10.
}

var (
	errNoSession = errors.New("the server refuses to open a session")
	errNoShell   = errors.New("the account did not run the command")
)

// inSession opens a session for a command or a subsystem, and closes it when use returns or takes too long.
func (l *link) inSession(ctx context.Context, request channelRequest, use func(*channelConn) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, sessionTimeout, login.TimeoutError(sessionTimeout))
	defer cancel()
	select {
	case l.sessions <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	session, err := l.openSession(ctx, request)
	if err != nil {
		<-l.sessions
		return err
	}
	defer func() {
		session.Close()
		go func() {
			select {
			case <-session.channel.gone():
			case <-time.After(linger):
			}
			<-l.sessions
		}()
	}()
	defer context.AfterFunc(ctx, func() { session.Close() })()
	if err = use(session); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// openSession waits its turn at a server whose MaxSessions is lower than ours.
func (l *link) openSession(ctx context.Context, request channelRequest) (*channelConn, error) {
	for try := 1; ; try++ {
		session, err := l.open(ctx, request)
		if _, refused := errors.AsType[*ssh.OpenChannelError](err); !refused {
			if err == nil {
				l.hadSession.Store(true)
			}
			return session, err
		}
		if try > 2 && !l.hadSession.Load() || !sleep(ctx, busyBackoff.after(try)) {
			return nil, errNoSession
		}
	}
}

// runScript has sh run a script of one line without single quotes or exclamation marks, which any login shell passes
// on unchanged. Markers part its output from whatever the shell's start-up files print.
func (l *link) runScript(ctx context.Context, script string, input []byte) (output []byte, status string, err error) {
	marker := rand.Text()
	command := fmt.Sprintf(`sh -c 'printf "<%%s>" %[1]s; (%[2]s); printf "<%%s>%%d;" %[1]s $?'`, marker, script)
	err = l.inSession(ctx, channelRequest{Command: command}, func(session *channelConn) error {
		go func() {
			_, _ = session.Write(input) // A failure shows in what is read.
			_ = session.CloseWrite()
		}()
		output, status, err = readMarked(session, "<"+marker+">")
		return err
	})
	return output, status, err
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
			return nil, "", errNoShell
		}
		if err != nil {
			return nil, "", err
		}
	}
	return nil, "", errors.New("the remote shell prints too much")
}
