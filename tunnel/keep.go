package tunnel

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"time"

	"clibridge/internal/login"
)

// Keep holds the route logged in until ctx ends or the pool is closed. It never gives up, and waits longer after each
// failure; much longer when only a person can help. If the server keeps closing the login for being unused, Keep leaves
// the next login to the next use. [Options].OnState hears how it goes.
func (p *Pool) Keep(ctx context.Context, route *Route) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	closedUnused := 0
	for failures := 1; ctx.Err() == nil; failures++ {
		l, _, err := p.logIn(ctx, route, nil)
		pause := keepBackoff
		switch {
		case err == nil:
			since := time.Now()
			select {
			case <-l.ctx.Done():
			case <-ctx.Done():
			}
			if time.Since(since) > keepBackoff.longest {
				failures = 1
			}
			if failure, ok := errors.AsType[*login.Error](l.lost()); ok && failure.Unused {
				closedUnused++
			} else {
				closedUnused = 0
			}
		case needsPerson(err):
			pause = keepRefusedBackoff
		}
		// The first time, it may have been a restart of the server.
		for closedUnused > 1 && !p.hasLogin(route.target()) && ctx.Err() == nil {
			sleep(ctx, time.Second)
		}
		sleep(ctx, pause.after(failures))
	}
}

func needsPerson(err error) bool {
	failure, ok := errors.AsType[*login.Error](err)
	return ok && (failure.Refused || failure.Stage == login.StageHostKey)
}

// State says whether a route is logged in.
type State struct {
	Route  string // as [Route.String] gives it
	Err    error  // why it is down; nil if it is up
	Unused bool   // It was closed by [Pool.CloseUnused].
}

// states remembers what Options.OnState was last told about each route.
type states struct {
	mu       sync.Mutex
	reported map[[sha256.Size]byte]reportedState
}

type reportedState struct {
	link        *link // nil when down
	needsPerson bool
}

func (p *Pool) noteState(route *Route, l *link, err error) {
	if p.options.OnState == nil {
		return
	}
	p.states.mu.Lock()
	defer p.states.mu.Unlock()
	if p.closed.Load() {
		return
	}
	key := route.target().Key
	tell := func(state reportedState, err error) {
		p.states.reported[key] = state
		p.options.OnState(State{Route: route.String(), Err: err, Unused: errors.Is(err, errRetired)})
	}
	last, known := p.states.reported[key]
	if last.link != nil {
		lost := last.link.lost()
		if lost == nil {
			return // The reported login still works, so this outcome is from before it.
		}
		last = reportedState{}
		tell(last, lost)
	}
	switch {
	case l != nil && l.ctx.Err() == nil:
		tell(reportedState{link: l}, nil)
		context.AfterFunc(l.ctx, func() { p.noteState(route, nil, nil) })
	case err != nil && (!known || needsPerson(err) && !last.needsPerson):
		tell(reportedState{needsPerson: needsPerson(err)}, err)
	}
}
