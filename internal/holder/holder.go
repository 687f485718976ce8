// Package holder lets an SSH login outlive the process that made it. A holder is a background process of the same
// program, which has the logins of all routes that begin at one first hop, and shares them through a Unix socket.
//
// [Program.Attach] is the caller's side, and [Serve] the holder's. The logins are those of a [Pool], and
// the routes are as the caller has resolved them.
//
// A holder only relays bytes, so keys, the read-only rule and the journal stay with the caller.
package holder

import (
	"context"
	"errors"
	"net"
	"time"

	"clibridge/internal/login"
	"clibridge/internal/prompt"
)

var (
	// ErrUnavailable means that no holder will give the login, so that the caller has to make its own.
	ErrUnavailable = errors.New("the login cannot be kept in the background")
	// ErrGone means that the holder has died, or has forgotten the caller.
	ErrGone = errors.New("the background process that held the login has ended")
	// ErrReleased means that [Release] has ended the login.
	ErrReleased = errors.New("the shared login was ended by `clibridge logout`")
)

// Pool makes the logins inside a holder. Its errors, and those of its logins, are of type [*login.Error].
type Pool interface {
	// LogIn gives the route's login, which it makes if needed. Until then it reports progress several times a second.
	LogIn(ctx context.Context, target *login.Hop, who *prompt.Person, report func(login.Progress)) (Login, []login.Step, error)
	// CloseAllBut begins to close the logins that the routes to these hops do not need. wait returns when that is done.
	CloseAllBut(targets []*login.Hop) (wait func(context.Context))
}

// Login is one of a pool's logins. Values are equal if they stand for the same one.
type Login interface {
	Dial(ctx context.Context, address string) (net.Conn, error)
	UseFile(ctx context.Context, request FileRequest) ([]byte, error)
	// Verify checks the host keys again, and waits for a sign of life from the server.
	Verify() error
	// Overdue reports whether the server has been silent for longer than it should.
	Overdue() bool
	// Done is closed when the login has ended. From then on, Err says why.
	Done() <-chan struct{}
	Err() error
}

// Keep says whether and how a login outlives its caller.
type Keep struct {
	For    time.Duration // of not being used. With 0, the caller takes only a login that is kept for all.
	ForAll bool
	Label  string // names the caller's way of asking for the route; see Held.Labels
}

// FileRequest is a read of a remote file, or a write of Data to it.
type FileRequest struct {
	Path   string
	Write  bool
	Data   []byte
	Cached bool // What was last read will do.
}
