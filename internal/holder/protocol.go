package holder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"clibridge/internal/login"
	"clibridge/internal/prompt"
)

// request is the first message on each connection to a holder.
//
// Attach asks for a login. Until its last reply, the holder sends questions, warnings and progress, and gets answers.
// The connection then stays open for as long as the login is in use, and a further reply tells of its loss.
//
// Every other request gets one reply. One with nothing but Attachment asks whether the login still stands. After the
// reply to Open, the connection carries the channel's bytes.
type request struct {
	Attach  *attachRequest  `json:",omitempty"`
	Release *releaseRequest `json:",omitempty"`
	List    bool            `json:",omitempty"`

	Attachment string       `json:",omitempty"`
	Open       string       `json:",omitempty"` // an address
	OpenAhead  string       `json:",omitempty"` // an address
	File       *FileRequest `json:",omitempty"`
	Verify     bool         `json:",omitempty"`
}

type attachRequest struct {
	AttachOptions
	MayAdd          bool // false if the caller takes only a route that the holder has already
	DryRun          bool // The only reply tells whether the route is held for this caller.
	Version         string
	Environment     login.Environment // nil unless the route begins with a ProxyCommand
	HasAllVariables bool              // Environment has lost nothing, though the caller is Stripped.
	Person          prompt.Abilities
}

// releaseRequest names routes by label or by their hops. With no name, it means all.
type releaseRequest struct{ Names []string }

type reply struct {
	Question *prompt.Question `json:",omitempty"`
	Number   int              `json:",omitempty"` // of the question
	Warning  string           `json:",omitempty"`
	Progress *login.Progress  `json:",omitempty"`

	NotHeld    bool         `json:",omitempty"`
	Released   bool         `json:",omitempty"`
	Failure    *failure     `json:",omitempty"`
	Attachment string       `json:",omitempty"`
	Steps      []login.Step `json:",omitempty"`
	Data       []byte       `json:",omitempty"`
	Logins     []Held       `json:",omitempty"`
}

// failure is a pool's error on its way between processes.
type failure struct {
	At       login.Error
	Message  string
	NotExist bool
}

func (f *failure) Error() string        { return f.Message }
func (f *failure) Is(target error) bool { return f.NotExist && target == fs.ErrNotExist }

type answer struct {
	Number    int
	Text      string
	Failure   string
	Cancelled bool
}

// replyWith is the reply that tells of err, which may be nil.
func replyWith(err error) reply {
	if fromPool, ok := errors.AsType[*login.Error](err); ok {
		return reply{Failure: &failure{*fromPool, fromPool.Err.Error(), errors.Is(err, fs.ErrNotExist)}}
	}
	return reply{Released: errors.Is(err, ErrReleased), NotHeld: err != nil}
}

func (r reply) err() error {
	switch {
	case r.Released:
		return ErrReleased
	case r.NotHeld:
		return ErrGone
	case r.Failure != nil:
		r.Failure.At.Err = r.Failure
		return &r.Failure.At
	}
	return nil
}

// exchange sends a request on a new connection, and reads the reply. After an error the connection is closed.
func exchange(ctx context.Context, socket string, asked request) (conn *Conn, answered reply, err error) {
	if conn, err = dial(ctx, socket); errors.Is(err, errSilent) {
		return nil, answered, fmt.Errorf("%w: %w", ErrGone, err)
	} else if err != nil {
		return nil, answered, ErrGone
	}
	if err = send(conn, asked); err == nil {
		answered, err = receive[reply](conn)
	}
	if answered.NotHeld = answered.NotHeld || err != nil; answered.err() != nil {
		conn.Close()
	}
	return conn, answered, answered.err()
}
