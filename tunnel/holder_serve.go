package tunnel

import (
	"context"
	"net"
	"time"

	"clibridge/internal/holder"
	"clibridge/internal/login"
	"clibridge/internal/prompt"
)

const progressInterval = 50 * time.Millisecond

// ServeHolder is the whole work of a holder's process. It returns when it has no login left to keep, when ctx ends,
// and at once if another holder has the socket. It closes inherited files, and leaves the terminal and the working folder.
func ServeHolder(ctx context.Context, socket string) error {
	pool := NewPool(Options{})
	defer pool.Close()
	// Each caller pauses for itself. One that cannot ask must not hold up one that can.
	pool.refusedPause = backoff{time.Microsecond, time.Microsecond}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return holder.Serve(ctx, socket, listenUnix, holderPool{pool, stop})
}

// holderPool is a pool as a holder.Pool.
type holderPool struct {
	pool *Pool
	stop func() // ends the holder
}

func (p holderPool) LogIn(ctx context.Context, target *login.Hop, who *prompt.Person, report func(login.Progress)) (holder.Login, []login.Step, error) {
	// A KnownHostsCommand may take longer than the caller waits for a silent holder.
	for checked := p.checkHostKeys(ctx, target); sleep(checked, progressInterval); {
		report(login.Progress{Hop: target.Name(), Stage: login.StageHostKey})
	}
	began := time.Now()
	a := p.pool.attemptFor(target, holder.Keep{}, who)
	for !a.finished() {
		select {
		case <-a.done:
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		case <-time.After(progressInterval):
			at := a.progress()
			at.Asked = a.askedPersonSince(began)
			report(at)
		}
	}
	var walked stepLog
	walked.follow(target, a, began)
	if a.err != nil {
		return nil, walked.steps, a.err
	}
	if !a.endedBefore(began) {
		p.stopWithProxyCommand(a.link)
	}
	return sharedLogin{a.link}, walked.steps, nil
}

// checkHostKeys gives a context that ends when the logins that are no longer trusted have ended.
func (p holderPool) checkHostKeys(ctx context.Context, target *login.Hop) context.Context {
	checked, finish := context.WithCancel(context.Background())
	go func() {
		defer finish()
		p.pool.endUntrusted(ctx, target, 0)
	}()
	return checked
}

// stopWithProxyCommand ends the holder when a ProxyCommand has ended. The next one should run with the variables and the
// terminal of whoever wants the next login, since credentials in those of the first may have expired.
func (p holderPool) stopWithProxyCommand(first *link) {
	for first.previous != nil {
		first = first.previous
	}
	if first.hop.ProxyCommand != "" {
		context.AfterFunc(first.ctx, func() {
			if !first.isSilentMaster() { // A new holder would try that master again.
				p.stop()
			}
		})
	}
}

func (p holderPool) CloseAllBut(targets []*login.Hop) (wait func(context.Context)) {
	retired := p.pool.retireAllBut(targets)
	return func(ctx context.Context) {
		for _, a := range retired {
			if a.finished() && a.link != nil {
				select {
				case <-a.link.ctx.Done():
				case <-ctx.Done():
				}
			}
		}
	}
}

// sharedLogin is a link as a holder.Login.
type sharedLogin struct{ *link }

func (l sharedLogin) Dial(ctx context.Context, address string) (net.Conn, error) {
	return l.forward(ctx, address)
}

func (l sharedLogin) Verify() error {
	l.pool.endUntrusted(l.ctx, l.hop, 0)
	return l.verify(l.probeTimeout())
}

func (l sharedLogin) Overdue() bool         { return time.Since(l.lastHeard()) > l.quietTime()+slowOpen }
func (l sharedLogin) Done() <-chan struct{} { return l.ctx.Done() }
func (l sharedLogin) Err() error            { return l.lost() }
