package tunnel

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"clibridge/internal/text"

	"golang.org/x/crypto/ssh"
)

// login is one authenticated SSH connection. When it ends, so do the logins and channels that run through it.
type login struct {
	pool          *Pool
	hop           *hop
	previous      *login
	throughMaster bool

	ctx context.Context
	end context.CancelCauseFunc

	wire        *wire
	conn        ssh.Conn
	used        atomic.Bool // a channel has been asked for
	closedBySSH atomic.Bool
	sessions    chan struct{} // a slot for each remote command
	hadSession  atomic.Bool   // so that a refusal of one more is only for now

	mu    sync.Mutex
	probe chan struct{} // closed when the probe in flight is answered; nil with none in flight
}

func (p *Pool) newLogin(h *hop, previous *login) *login {
	l := &login{pool: p, hop: h, previous: previous}
	parent := p.ctx
	if previous != nil {
		parent = previous.ctx
	}
	l.ctx, l.end = context.WithCancelCause(parent)
	return l
}

// attach gives the login its stream. Closing that is the only way to free what waits inside x/crypto.
func (l *login) attach(stream io.ReadWriteCloser) {
	l.wire = newWire(stream, l)
	l.pool.running.Go(func() {
		<-l.ctx.Done()
		stream.Close()
	})
}

func (l *login) serve(conn ssh.Conn, channels <-chan ssh.NewChannel, requests <-chan *ssh.Request) {
	l.sessions = make(chan struct{}, sessionLimit(l.wire.serverVersion()))
	l.conn = ssh.NewClient(conn, channels, requests) // which turns down whatever the server asks for
	l.pool.running.Go(func() { l.end(errors.New(text.Excerpt(conn.Wait().Error()))) })
	l.pool.running.Go(l.keepAlive)
}

// lost is nil while the login works, and afterwards the error that names the hop at fault.
func (l *login) lost() error {
	cause := context.Cause(l.ctx)
	if cause == nil {
		return nil
	}
	if l.previous != nil && l.previous.ctx.Err() != nil {
		return l.previous.lost()
	}
	if failure, ok := errors.AsType[*Error](cause); ok {
		return failure
	}
	return l.hop.failure(StageLink, cause, "The next use logs in again. If this keeps happening, check the network to that host.")
}
