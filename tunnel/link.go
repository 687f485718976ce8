package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"clibridge/internal/login"
)

// shortestUnusedTime is below the least that sshd's UnusedConnectionTimeout can be, which is one second.
const shortestUnusedTime = 500 * time.Millisecond

// link is a login to one hop, and the connection that carries it. When it ends, so do the links and channels that run through it.
type link struct {
	pool      *Pool
	hop       *login.Hop
	previous  *link
	transport transport
	hostKey   hostKeyWatch

	ctx     context.Context
	cancel  context.CancelCauseFunc
	leaving atomic.Pointer[error] // why this side is closing the login

	opened  time.Time
	heardAt atomic.Int64 // a time.Duration since opened

	sessions   chan struct{} // a slot for each remote command
	hadSession atomic.Bool   // so that a refusal of one more is only for now

	mu          sync.Mutex
	probe       chan struct{} // closed when the probe in flight is answered; nil with none in flight
	channels    int           // open or being opened
	unusedSince time.Time     // when that count last changed; zero during the handshake
	retired     bool          // no route needs the login, so it closes with its last channel
}

// transport carries a login's channels: an SSH connection of this process, a ControlMaster, or a holder.
type transport interface {
	// openChannel waits for the answer, or the end of the login. A refusal is an *ssh.OpenChannelError or an *Error.
	openChannel(channelRequest) (channel, error)
	// roundTrip waits for any answer from the other end. After an error the login ends.
	roundTrip() error
	// stillConnected tells a channel's true end of stream from a lost link. If it is false, the login has ended.
	stillConnected() bool
	// disconnect takes leave of the other end, within a short time.
	disconnect()
}

func (p *Pool) newLink(h *login.Hop, previous *link) *link {
	l := &link{pool: p, hop: h, previous: previous, opened: time.Now()}
	l.hostKey.stamp, _ = h.KnownKeysStamp()
	l.hostKey.checked = l.opened
	parent := p.ctx
	if previous != nil {
		parent = previous.ctx
	}
	l.ctx, l.cancel = context.WithCancelCause(parent)
	return l
}

// begin makes the login ready for use.
func (l *link) begin(t transport, maxSessions int) {
	l.transport, l.sessions = t, make(chan struct{}, maxSessions)
	l.countChannel(0)
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	p.links[l] = true
	context.AfterFunc(l.ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.links, l)
	})
}

func (l *link) noteHeard() { l.heardAt.Store(int64(time.Since(l.opened))) }

func (l *link) lastHeard() time.Time { return l.opened.Add(time.Duration(l.heardAt.Load())) }

func (l *link) countChannel(change int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.channels, l.unusedSince = l.channels+change, time.Now()
	if l.retired && l.channels == 0 {
		go l.close(errRetired)
	}
}

// end drops the login at once.
func (l *link) end(cause error) { l.cancel(*cmp.Or(l.leaving.Load(), &cause)) }

// hungUp ends a login that the other side has closed. sshd does that to an unused login, and gives no reason.
func (l *link) hungUp(cause error) {
	l.mu.Lock()
	unusedFor := time.Since(l.unusedSince)
	unused := l.channels == 0 && !l.unusedSince.IsZero() && unusedFor > shortestUnusedTime
	l.mu.Unlock()
	if unused {
		failure := l.hop.Failure(login.StageLink, fmt.Errorf("%w after %v without use", cause, unusedFor.Round(time.Second)),
			"A server does that under UnusedConnectionTimeout, and when it restarts. The next use logs in again.")
		failure.Unused, cause = true, failure
	}
	l.end(cause)
}

// lost is nil while the login works, and afterwards the error that names the hop at fault.
func (l *link) lost() error {
	cause := context.Cause(l.ctx)
	if cause == nil {
		return nil
	}
	if l.previous != nil && l.previous.ctx.Err() != nil {
		return l.previous.lost()
	}
	if failure, ok := errors.AsType[*login.Error](cause); ok {
		return failure
	}
	if l.leaving.Load() != nil {
		return l.hop.Failure(login.StageLink, cause, "")
	}
	return l.hop.Failure(login.StageLink, cause, "The next use logs in again. If this keeps happening, check the network to that host.")
}
