package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"clibridge/internal/holder"
	"clibridge/internal/prompt"
)

// slot is the place of one hop's login in a pool. Only the attempt in progress touches what follows latest.
type slot struct {
	latest *attempt // guarded by Pool.mu

	failures    int
	notBefore   time.Time
	refusal     error  // set if the last failure was a refused login
	refusedKeys string // the keySummary at that time
	refusals    int
}

// attempt is one try at logging in to a hop, shared by everyone who wants that login meanwhile.
type attempt struct {
	hop        *hop
	previous   atomic.Pointer[attempt] // for the hop before, once it is needed
	stage      atomic.Value
	asked      atomic.Bool // the login has waited for a person
	person     *prompt.Person
	waitingFor atomic.Pointer[string]          // what that person has to do, if it is not to answer a question
	inHolder   atomic.Pointer[holder.Progress] // set while a holder does the work

	mu    sync.Mutex
	steps []Step

	done  chan struct{}
	login *login
	err   error
	ended time.Time
}

// usable reports whether the attempt is under way, or has a login that still works.
func (a *attempt) usable() bool {
	return a != nil && (!a.finished() || a.err == nil && a.login.ctx.Err() == nil)
}

func (p *Pool) hasLogin(h *hop) bool { return p.usableAttempt(h) != nil }

func (p *Pool) usableAttempt(h *hop) *attempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.slots[h.key]; s != nil && s.latest.usable() {
		return s.latest
	}
	return nil
}

// attemptFor returns the usable attempt, and otherwise starts one. Its questions go to who, or if that is nil to the user
// of this process.
func (p *Pool) attemptFor(h *hop, who *prompt.Person) *attempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := cmp.Or(p.slots[h.key], &slot{})
	last := s.latest
	if last.usable() && !p.closed.Load() {
		return last
	}
	a := &attempt{hop: h, person: who, done: make(chan struct{})}
	a.stage.Store(StageConnect)
	if p.closed.Load() {
		a.err = errPoolClosed
		close(a.done)
		return a
	}
	p.slots[h.key], s.latest = s, a
	tryMaster := h.ControlPath != "" && (last == nil || !last.login.isSilentMaster())
	p.running.Go(func() {
		if a.person == nil {
			a.person = p.prompter.Person()
		}
		if a.login, a.err = p.establish(s, a, tryMaster); a.err != nil {
			p.log.Debug("ssh login failed", "hop", h.name(), "error", a.err)
		} else {
			p.log.Debug("ssh logged in", "hop", h.name())
		}
		a.ended = time.Now()
		close(a.done)
	})
	return a
}

// establish takes the first of these that it can have: a holder's login, a ControlMaster, a login of its own.
func (p *Pool) establish(s *slot, a *attempt, tryMaster bool) (*login, error) {
	// Servers lock out an address that keeps failing, so only new keys may cut the pause after a refusal short.
	paused := s.refusal != nil && time.Now().Before(s.notBefore) && a.hop.keySummary(p.ctx) == s.refusedKeys
	if s.refusal == nil && !sleep(p.ctx, time.Until(s.notBefore)) {
		return nil, context.Cause(p.ctx)
	}
	l, err := p.joinHolder(a, !paused)
	if errors.Is(err, holder.ErrUnavailable) && a.hop.keep.ForAll {
		return nil, a.hop.failure(StageLogin, err, "Other commands still log in by themselves.")
	}
	if errors.Is(err, holder.ErrUnavailable) {
		if tryMaster {
			if l = p.joinMaster(a); l != nil {
				return l, nil
			}
		}
		if paused {
			return nil, s.refusal
		}
		var previous *login
		if previous, err = p.previousLogin(a); err != nil {
			return nil, err
		}
		l, err = p.handshakeWithRetries(a, previous)
	}
	p.noteOutcome(s, a.hop, err)
	return l, err
}

func (p *Pool) previousLogin(a *attempt) (*login, error) {
	if a.hop.previous == nil {
		return nil, nil
	}
	before := p.attemptFor(a.hop.previous, a.person)
	a.previous.Store(before)
	<-before.done
	return before.login, before.err
}

func (p *Pool) handshakeWithRetries(a *attempt, previous *login) (*login, error) {
	l, err := p.handshake(a, previous)
	for try, limit := 1, 0; errors.Is(err, errTurnedAway); try++ {
		if limit = max(limit, retriesWhenTurnedAway(err)); try > limit || !sleep(p.ctx, busyBackoff.after(try)) {
			break
		}
		l, err = p.handshake(a, previous)
	}
	return l, err
}

// noteOutcome sets the pause before the slot's next attempt.
func (p *Pool) noteOutcome(s *slot, h *hop, err error) {
	s.refusal = nil
	switch failure, _ := errors.AsType[*Error](err); {
	case err == nil:
		s.failures, s.refusals, s.notBefore = 0, 0, time.Time{}
	case failure != nil && failure.refused:
		s.refusals++
		s.refusal, s.refusedKeys, s.notBefore = err, h.keySummary(p.ctx), time.Now().Add(p.refusedPause.after(s.refusals))
	default:
		s.failures++
		s.notBefore = time.Now().Add(redialBackoff.after(s.failures))
	}
}

// retriesWhenTurnedAway outlasts a server that turns away some of many simultaneous logins. It does not always say so.
func retriesWhenTurnedAway(err error) int {
	switch {
	case strings.Contains(err.Error(), "Exceeded MaxStartups"):
		return 40
	case strings.Contains(err.Error(), notAllowed): // Newer servers say this when busy, and also to a blocked address.
		return 12
	}
	return 4
}

func (a *attempt) finished() bool { return isClosed(a.done) }

func (a *attempt) currentStage() Stage { return a.stage.Load().(Stage) }

// progress is that of the earliest hop that holds the attempt up.
func (a *attempt) progress() holder.Progress {
	if held := a.inHolder.Load(); held != nil {
		return *held
	}
	if before := a.previous.Load(); before != nil && !before.finished() {
		return before.progress()
	}
	return holder.Progress{Hop: a.hop.name(), Stage: string(a.currentStage()), WaitingFor: *cmp.Or(a.waitingFor.Load(), new(string))}
}

func (a *attempt) stillWaiting(cause error) *Error {
	at := a.progress()
	if at.WaitingFor != "" {
		return &Error{Hop: at.Hop, Stage: Stage(at.Stage), Err: fmt.Errorf("still waiting for %s: %w", at.WaitingFor, cause),
			hint: "A person has to see to that. The login goes on meanwhile, for up to two minutes; then try again."}
	}
	return &Error{Hop: at.Hop, Stage: Stage(at.Stage), Err: fmt.Errorf("still waiting: %w", cause), hint: "Check the network to that host, or allow more time."}
}

func (a *attempt) endedBefore(moment time.Time) bool { return a.finished() && a.ended.Before(moment) }

// askedPersonSince counts the questions of earlier hops too.
func (a *attempt) askedPersonSince(moment time.Time) bool {
	return a != nil && !a.endedBefore(moment) && (a.asked.Load() || a.previous.Load().askedPersonSince(moment))
}

func (a *attempt) record(step Step) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.steps = append(a.steps, step)
}

func (a *attempt) passedSteps() []Step {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.steps)
}
