// Package holder lets an SSH login outlive the process that made it. A holder is a background process of the same
// program, which has the logins of all routes that begin at one first hop, and lends them out through a Unix socket.
//
// [Program.Attach] is the caller's side, and [Serve] the holder's. The package knows nothing of SSH itself: the logins
// are those of a [Pool]. A holder only relays bytes, so keys, the read-only rule and the journal stay with the caller.
package holder

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"strings"
	"time"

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

// Pool makes the logins inside a holder. Its errors, and those of its logins, are of type [*Failure].
type Pool interface {
	// LogIn gives the route's login, which it makes if needed. Until then it reports progress several times a second.
	LogIn(ctx context.Context, route Route, who *prompt.Person, report func(Progress)) (Login, []Step, error)
	// CloseAllBut begins to close the logins that these routes do not need. wait returns when that is done.
	CloseAllBut(routes []Route) (wait func(context.Context))
}

// Login is one of a pool's logins. Values are equal if they stand for the same one.
type Login interface {
	Dial(ctx context.Context, address string) (net.Conn, error)
	UseFile(ctx context.Context, request FileRequest) ([]byte, error)
	// Verify waits for a sign of life from the server.
	Verify() error
	// Overdue reports whether the server has been silent for longer than it should.
	Overdue() bool
	// Done is closed when the login has ended. From then on, Err says why.
	Done() <-chan struct{}
	Err() error
}

// Route is as the caller has resolved it, so that the holder's own surroundings do not matter.
type Route []Hop

// Hop is one SSH server of a route.
type Hop struct {
	Name     string
	Key      [sha256.Size]byte // equal for hops that can share a login, given the same Agent
	Agent    string            // $SSH_AUTH_SOCK, if the hop uses that
	Proxied  bool              // The hop is reached by a command, which may want the terminal.
	Settings json.RawMessage   // for the Pool
}

func (r Route) key() [sha256.Size]byte { return r[len(r)-1].Key }

func (r Route) String() string {
	names := make([]string, len(r))
	for i, hop := range r {
		names[i] = hop.Name
	}
	return strings.Join(names, " -> ")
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

// Progress is how far an unfinished login has come.
type Progress struct {
	Hop, Stage string
	WaitingFor string // what a person has to do, if it is not to answer a question
	Asked      bool   // The login has waited for a person.
}

// Step is a stage of a login that has worked.
type Step struct {
	Hop, Stage, Detail string
	Took               time.Duration
}

// Failure is a pool's error on its way between processes.
type Failure struct {
	Hop, Stage, Message, Hint string
	Refused, Unused, NotExist bool
}

func (f *Failure) Error() string { return f.Message }

// Is lets a missing remote file match [fs.ErrNotExist].
func (f *Failure) Is(target error) bool { return f.NotExist && target == fs.ErrNotExist }
