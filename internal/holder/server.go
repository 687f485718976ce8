package holder

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"

	"clibridge/internal/accept"
	"clibridge/internal/login"
	"clibridge/internal/prompt"
)

const (
	// firstRequestTimeout ends a holder whose starter never asks for a login.
	firstRequestTimeout = 10 * time.Second
	releaseTimeout      = 3 * time.Second
	watchInterval       = time.Second
	maxClients          = 4096
)

// server is the state of a holder process.
type server struct {
	pool        Pool
	environment login.Environment
	ctx         context.Context
	stop        context.CancelFunc

	mu     sync.Mutex
	routes map[[sha256.Size]byte]*sharedRoute // by the last hop's key
	users  map[string]*user                   // by attachment
}

// Serve is the whole work of a holder's process. It returns when no login is left to keep, when its socket is removed or
// ctx ends, and at once if another holder has the socket. listen makes a private socket, in place of a stale one.
//
// It closes inherited files, and leaves the terminal and the working folder.
func Serve(ctx context.Context, socket string, listen func(path string) (net.Listener, error), pool Pool) error {
	listener, err := claim(ctx, socket, listen)
	if err != nil {
		return err
	}
	s := &server{pool: pool, environment: login.CurrentEnvironment(), routes: map[[sha256.Size]byte]*sharedRoute{}, users: map[string]*user{}}
	s.ctx, s.stop = context.WithCancel(ctx)
	defer s.stop()
	file, _ := os.Lstat(socket)
	own := &ownSocket{UnixListener: listener.(*net.UnixListener), file: file}
	go s.watchSocket(own)
	defer time.AfterFunc(firstRequestTimeout, func() { s.drop(ErrGone, func(*sharedRoute) bool { return false }) }).Stop()
	return accept.Each(s.ctx, own, maxClients, func(_ context.Context, raw net.Conn) { s.serve(raw) }, func(error) {})
}

// ownSocket is a holder's listener, and the file that it has made.
type ownSocket struct {
	*net.UnixListener
	file    fs.FileInfo
	closing sync.Once
}

func (o *ownSocket) isGone() bool {
	now, err := os.Lstat(o.Addr().String())
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(o.file, now)
}

// Close leaves the path alone if that is another holder's by now.
func (o *ownSocket) Close() error {
	o.closing.Do(func() { o.SetUnlinkOnClose(!o.isGone()) })
	return o.UnixListener.Close()
}

// watchSocket ends a holder that nobody could reach any more.
func (s *server) watchSocket(own *ownSocket) {
	for sleep(s.ctx, watchInterval) {
		if own.isGone() {
			s.stop()
		}
	}
}

func (s *server) serve(raw net.Conn) {
	// A request that is under way when the holder ends still gets its reply.
	conn := newConn(context.Background(), raw)
	defer conn.Close()
	if checkPeer(conn.UnixConn) != nil {
		return
	}
	_, _ = io.WriteString(conn, greeting) // A failure shows in what is read.
	asked, err := receiveSoon[request](conn)
	switch {
	case err != nil:
	case asked.Attach != nil:
		s.attach(conn, asked.Attach)
	case asked.Release != nil:
		_ = send(conn, reply{Logins: s.release(asked.Release.Names)})
	case asked.List:
		_ = send(conn, reply{Logins: s.list()})
	default:
		s.mu.Lock()
		u := s.users[asked.Attachment]
		s.mu.Unlock()
		if u == nil {
			_ = send(conn, reply{NotHeld: true})
		} else {
			u.serve(conn, asked)
		}
	}
}

// attach logs in where needed, and then keeps the route in use until the caller or the login goes.
func (s *server) attach(conn *Conn, asked *attachRequest) {
	shared, target, warning := s.enter(asked)
	if warning != "" && !asked.DryRun {
		_ = send(conn, reply{Warning: warning})
	}
	if shared == nil {
		if s.ctx.Err() == nil { // Otherwise the caller should start another holder.
			_ = send(conn, reply{NotHeld: true})
		}
		return
	}
	defer s.leave(shared)
	if asked.DryRun {
		_ = send(conn, reply{})
		return
	}
	ctx, cancel := context.WithCancel(shared.ctx)
	defer cancel()
	held, steps, err := s.pool.LogIn(ctx, target, remotePerson(ctx, cancel, conn, asked.Person), func(at login.Progress) {
		_ = send(conn, reply{Progress: &at})
	})
	if err != nil {
		if failed := replyWith(err); failed.Failure != nil || failed.Released {
			failed.Steps = steps
			_ = send(conn, failed)
		}
		return
	}
	leaveTerminal()
	id := rand.Text()
	defer s.register(id, &user{route: shared, login: held, ctx: ctx}, asked.Keep)()
	_ = send(conn, reply{Steps: steps, Attachment: id})
	select {
	case <-held.Done():
	case <-ctx.Done():
	}
	why := held.Err()
	if errors.Is(context.Cause(ctx), ErrReleased) {
		why = ErrReleased
	}
	_ = send(conn, replyWith(why))
}

// remotePerson is the user of the process at conn. It calls left when that process closes the connection.
func remotePerson(ctx context.Context, left func(), conn *Conn, can prompt.Abilities) *prompt.Person {
	answers := make(chan answer, 1)
	go func() {
		defer left()
		for {
			given, err := receive[answer](conn)
			if err != nil {
				return
			}
			select {
			case answers <- given:
			case <-ctx.Done():
			}
		}
	}()
	number := 0 // Questions come one at a time.
	ask := func(asking context.Context, q prompt.Question) (string, error) {
		number++
		_ = send(conn, reply{Question: &q, Number: number})
		for {
			select {
			case given := <-answers:
				switch {
				case given.Number != number: // This answers a question that was given up.
				case given.Cancelled:
					return "", prompt.ErrCancelled
				case given.Failure != "":
					return "", errors.New(given.Failure)
				default:
					return given.Text, nil
				}
			case <-asking.Done():
				return "", context.Cause(asking)
			case <-ctx.Done():
				return "", prompt.ErrCancelled
			}
		}
	}
	return &prompt.Person{Abilities: can, Ask: ask, Warn: func(message string) { _ = send(conn, reply{Warning: message}) }}
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
