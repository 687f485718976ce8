package tunnel

import (
	"context"
	"sync"
	"time"

	"clibridge/internal/login"
)

// commandInterval is how often a process that keeps using a login asks a KnownHostsCommand again.
const commandInterval = time.Minute

// hostKeyWatch is when a link's host key was last found to be trusted.
type hostKeyWatch struct {
	mu      sync.Mutex
	stamp   string
	checked time.Time
}

// EndUntrusted ends those logins of the route whose host keys have been revoked or removed since they were made.
// [Pool.Dial] does so by itself; this is for a caller that keeps connections open.
func (p *Pool) EndUntrusted(ctx context.Context, route *Route) {
	p.endUntrusted(ctx, route.target(), commandInterval)
}

func (p *Pool) endUntrusted(ctx context.Context, target *login.Hop, interval time.Duration) {
	for _, h := range target.Path() {
		if a := p.usableAttempt(h); a != nil && a.finished() && a.link != nil {
			a.link.recheckHostKey(ctx, interval)
		}
	}
}

func (l *link) recheckHostKey(ctx context.Context, interval time.Duration) {
	watch := &l.hostKey
	watch.mu.Lock()
	defer watch.mu.Unlock()
	stamp, complete := l.hop.KnownKeysStamp()
	if stamp == watch.stamp && (complete || time.Since(watch.checked) < interval) {
		return
	}
	var err error
	switch t := l.transport.(type) { // A ControlMaster does not tell its host's key.
	case *sshTransport:
		err = t.conn.CheckHostKey(ctx)
	case holderTransport:
		err = l.noteHolderReply(ctx, t.attachment.Verify(ctx))
	}
	switch {
	case err == nil:
		watch.stamp, watch.checked = stamp, time.Now()
	case ctx.Err() == nil:
		l.close(l.holderFailure(login.StageLink, err))
	}
}
