package tunnel

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"time"

	"clibridge/internal/holder"
	"clibridge/internal/prompt"
	"clibridge/internal/text"
)

const progressInterval = 50 * time.Millisecond

// ServeHolder is the whole work of a [Holder]'s process. It returns when it has no login left to keep, when ctx ends,
// and at once if another holder has the socket. It closes inherited files, and leaves the terminal and the working folder.
func ServeHolder(ctx context.Context, socket string) error {
	pool := NewPool(Options{})
	defer pool.Close()
	// Each caller pauses for itself. One that cannot ask must not hold up one that can.
	pool.refusedPause = backoff{time.Microsecond, time.Microsecond}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return holder.Serve(ctx, socket, listenUnix, lender{pool, stop})
}

// lender is a pool as a holder.Pool.
type lender struct {
	pool *Pool
	stop func() // ends the holder
}

func (p lender) LogIn(ctx context.Context, route holder.Route, who *prompt.Person, report func(holder.Progress)) (holder.Login, []holder.Step, error) {
	var target *hop
	for _, each := range route {
		var sent sentHop
		if err := json.Unmarshal(each.Settings, &sent); err != nil {
			return nil, nil, err
		}
		target = &hop{alias: sent.Alias, previous: target, key: each.Key, hopConfig: sent.Config}
	}
	began := time.Now()
	a := p.pool.attemptFor(target, who)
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
	var walked trail
	walked.follow(target, a, began)
	steps := make([]holder.Step, len(walked.steps))
	for i, step := range walked.steps {
		steps[i] = holder.Step{Hop: step.Hop, Stage: string(step.Stage), Detail: step.Detail, Took: step.Took}
	}
	if a.err != nil {
		return nil, steps, target.toHolder(a.err)
	}
	if !a.endedBefore(began) {
		p.stopWithProxyCommand(a.login)
	}
	return lentLogin{a.login}, steps, nil
}

// stopWithProxyCommand ends the holder when a ProxyCommand has ended. The next one should run with the variables and the
// terminal of whoever wants the next login, since credentials in those of the first may have expired.
func (p lender) stopWithProxyCommand(first *login) {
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

func (p lender) CloseAllBut(routes []holder.Route) (wait func(context.Context)) {
	needed := map[[sha256.Size]byte]bool{}
	for _, route := range routes {
		for _, each := range route {
			needed[each.Key] = true
		}
	}
	retired := p.pool.retireAllBut(needed)
	return func(ctx context.Context) {
		for _, a := range retired {
			if a.finished() && a.login != nil {
				select {
				case <-a.login.ctx.Done():
				case <-ctx.Done():
				}
			}
		}
	}
}

func (h *hop) toHolder(err error) error {
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		failure = h.failure(StageForward, err, text.Hint(err))
	}
	return &holder.Failure{Hop: failure.Hop, Stage: string(failure.Stage), Message: failure.Err.Error(), Hint: failure.hint,
		Refused: failure.refused, Unused: failure.unused, NotExist: errors.Is(err, fs.ErrNotExist)}
}

// lentLogin is a login as a holder.Login.
type lentLogin struct{ *login }

func (l lentLogin) Dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := l.forward(ctx, address)
	if err != nil {
		return nil, l.hop.toHolder(err)
	}
	return conn, nil
}

func (l lentLogin) UseFile(ctx context.Context, request holder.FileRequest) ([]byte, error) {
	data, err := l.useFile(ctx, request)
	return data, l.hop.toHolder(err)
}

func (l lentLogin) Verify() error         { return l.hop.toHolder(l.verify(l.probeTimeout())) }
func (l lentLogin) Overdue() bool         { return time.Since(l.lastHeard()) > l.quietTime()+slowOpen }
func (l lentLogin) Done() <-chan struct{} { return l.ctx.Done() }
func (l lentLogin) Err() error            { return l.hop.toHolder(l.lost()) }
