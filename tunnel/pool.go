package tunnel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"clibridge/internal/holder"
	"clibridge/internal/login"
	"clibridge/internal/prompt"
)

// Options configure a [Pool]. The zero value logs nothing and never touches the terminal.
type Options struct {
	Logger *slog.Logger

	// Terminal lets questions use the controlling terminal. Without one they go to SSH_ASKPASS, and without that the
	// login fails at once. Standard input and output are never used.
	Terminal bool

	// ConfirmHostKey replaces the terminal's question about an unknown host key; a key that it approves is saved in
	// known_hosts. It is not asked under StrictHostKeyChecking yes, nor about a changed key. It must return when its
	// context ends.
	ConfirmHostKey func(context.Context, prompt.HostKey) (bool, error)

	// OnPrompt hears when a question to the user begins and ends, so that the caller can keep off the terminal.
	OnPrompt func(asking bool)
	// OnState hears when a route comes up or goes down, and when one that is down begins to need a person. Calls come
	// one at a time, and must not use the pool.
	OnState func(State)

	// Holder lets the pool use logins that outlive a process. Without it, [Spec].KeepLogin has no effect.
	Holder *holder.Program
}

// Pool holds SSH logins. Routes share the logins of the hops that they have in common. It is safe for concurrent use.
type Pool struct {
	options Options
	log     *slog.Logger
	client  login.Client
	states  states

	// Tests change these.
	refusedPause backoff
	openTimeout  time.Duration

	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	mu     sync.Mutex
	closed atomic.Bool // set with mu held
	slots  map[[sha256.Size]byte]*slot
	links  map[*link]bool // those that work, whether or not a slot still has them
}

var errPoolClosed = fmt.Errorf("the SSH connections were shut down: %w", net.ErrClosed)

// NewPool returns an empty pool. It does no work until a route is used.
func NewPool(options Options) *Pool {
	p := &Pool{
		options: options,
		log:     cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
		slots:   map[[sha256.Size]byte]*slot{},
		links:   map[*link]bool{},

		states:       states{reported: map[[sha256.Size]byte]reportedState{}},
		refusedPause: refusedBackoff,
		openTimeout:  openTimeout,
	}
	p.client.Prompter = prompt.New(prompt.Options{
		Terminal: options.Terminal, ConfirmHostKey: options.ConfirmHostKey, OnPrompt: options.OnPrompt, Warn: func(message string) { p.log.Warn(message) },
	})
	p.ctx, p.stop = context.WithCancelCause(context.Background())
	return p
}

// Dial connects to address (HOST:PORT) from the route's last hop. It logs in where needed, also in place of a login
// that turns out to be dead, and otherwise costs one round trip.
//
// ctx bounds only the wait: a login goes on for other callers, and the connection outlives it. A deadline that passes
// during a login that has asked a person is ignored if [Options].Terminal is set.
//
// The connection has working deadlines and a CloseWrite method, and Close interrupts it at once. When the link is
// lost, Read returns an [*Error] instead of io.EOF.
func (p *Pool) Dial(ctx context.Context, route *Route, address string) (net.Conn, error) {
	var conn *channelConn
	err := p.use(ctx, route, login.StagePort, nil, func(ctx context.Context, l *link) (err error) {
		conn, err = l.forward(ctx, address)
		return err
	})
	if err != nil {
		return nil, err
	}
	return conn, nil
}

// use runs do on the route's login, and again on a new one if the link is lost; do must be harmless to repeat.
func (p *Pool) use(ctx context.Context, route *Route, stage login.Stage, steps *stepLog, do func(context.Context, *link) error) error {
	// A route can have a stale login at each hop, but a new login that is lost twice is a failure to report.
	for retries := 2; ; retries-- {
		steps.reset()
		l, pastDeadline, err := p.logIn(ctx, route, steps)
		if err == nil {
			if pastDeadline {
				ctx = context.WithoutCancel(ctx)
			}
			began := time.Now()
			if err = do(ctx, l); err != nil && ctx.Err() != nil && stageOf(err) == "" {
				return l.timeoutError(ctx, stage, began)
			}
		}
		if stageOf(err) != login.StageLink || retries == 0 || ctx.Err() != nil || p.closed.Load() {
			return err
		}
	}
}

// timeoutError names what a caller was waiting for when its context ended.
func (l *link) timeoutError(ctx context.Context, stage login.Stage, began time.Time) error {
	if l.attachment() != nil {
		return l.hop.Failure(stage, fmt.Errorf("still waiting: %w", ctx.Err()), "Check the network to that host, and what is behind it.")
	}
	if l.lastHeard().After(began) {
		return l.hop.Failure(stage, fmt.Errorf("still waiting: %w", ctx.Err()), "SSH works, but what is behind it does not answer.")
	}
	return l.firstSilentSince(began).hop.Failure(login.StageLink, fmt.Errorf("no answer yet: %w", ctx.Err()), "Check the network to that host.")
}

// logIn waits for the route's last login. pastDeadline tells that it waited past the deadline of ctx for a person.
func (p *Pool) logIn(ctx context.Context, route *Route, steps *stepLog) (l *link, pastDeadline bool, err error) {
	began := time.Now()
	a, err := p.attemptOn(ctx, route)
	if err != nil {
		if ctx.Err() == nil {
			p.noteState(route, nil, err)
		}
		return nil, false, err
	}
	defer steps.follow(route.target(), a, began)
	select {
	case <-a.done:
	case <-ctx.Done():
	}
	// Leaving would end the program under someone who is typing a password, or has just done so.
	pastDeadline = p.options.Terminal && errors.Is(ctx.Err(), context.DeadlineExceeded) && a.askedPersonSince(began)
	if !pastDeadline && !a.finished() {
		return nil, false, a.stillWaiting(ctx.Err())
	}
	<-a.done
	p.noteState(route, a.link, a.err)
	return a.link, pastDeadline, a.err
}

// attemptOn gives the route's login, or the attempt at one. Before a new attempt it resolves the route again.
func (p *Pool) attemptOn(ctx context.Context, route *Route) (*attempt, error) {
	select {
	case route.turn <- struct{}{}:
		defer func() { <-route.turn }()
	case <-ctx.Done():
		return nil, route.target().Failure(login.StageConnect, fmt.Errorf("still waiting: %w", ctx.Err()), "Check any `Match exec` command in ssh_config.")
	}
	p.EndUntrusted(ctx, route)
	latest := route.latest.Load()
	if !p.hasLogin(latest.target) && !p.closed.Load() && (latest.used || time.Since(latest.made) > maxResolutionAge || latest.config.Changed()) {
		var err error
		if latest, err = route.resolve(ctx); err != nil {
			return nil, asConfigError(err)
		}
		route.latest.Store(latest)
	}
	latest.used = true
	if latest.loop != nil {
		return nil, latest.loop
	}
	return p.attemptFor(latest.target, latest.keep, nil), nil
}
