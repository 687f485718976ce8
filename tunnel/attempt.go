package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"clibridge/internal/holder"
	"clibridge/internal/login"
	"clibridge/internal/prompt"
)

// slot is the place of one hop's login in a pool. Only the attempt in progress touches what follows latest.
type slot struct {
	latest *attempt // guarded by Pool.mu

	failures    int
	notBefore   time.Time
	refusal     error  // set if the last failure was a refused login or host key
	refusedKeys string // the KeySummary at that time
	refusals    int
}

// attempt is one try at logging in to a hop, shared by everyone who wants that login meanwhile.
type attempt struct {
	login.Attempt
	keep     holder.Keep
	previous atomic.Pointer[attempt]        // for the hop before, once it is needed
	inHolder atomic.Pointer[login.Progress] // set while a holder does the work

	done  chan struct{}
	link  *link
	err   error
	ended atomic.Pointer[time.Time]
}

// usable reports whether the attempt is under way, or has a login that still works.
func (a *attempt) usable() bool {
	return a != nil && (!a.finished() || a.err == nil && a.link.ctx.Err() == nil)
}

func (p *Pool) hasLogin(h *login.Hop) bool { return p.usableAttempt(h) != nil }

func (p *Pool) usableAttempt(h *login.Hop) *attempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.slots[h.Key]; s != nil && s.latest.usable() {
		return s.latest
	}
	return nil
}

// attemptFor returns the usable attempt, and otherwise starts one. Its questions go to who, or if that is nil to the user
// of this process.
func (p *Pool) attemptFor(h *login.Hop, keep holder.Keep, who *prompt.Person) *attempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := cmp.Or(p.slots[h.Key], &slot{})
	last := s.latest
	if last.usable() && !p.closed.Load() {
		return last
	}
	a := &attempt{Attempt: login.Attempt{Hop: h, Person: who}, keep: keep, done: make(chan struct{})}
	if p.closed.Load() {
		a.err = errPoolClosed
		a.finish()
		return a
	}
	p.slots[h.Key], s.latest = s, a
	tryMaster := h.ControlPath != "" && (last == nil || !last.link.isSilentMaster())
	p.running.Go(func() {
		if a.Person == nil {
			a.Person = p.client.Prompter.Person()
		}
		if a.link, a.err = p.establish(s, a, tryMaster); a.err != nil {
			p.log.Debug("ssh login failed", "hop", h.Name(), "error", a.err)
		} else {
			p.log.Debug("ssh logged in", "hop", h.Name())
		}
		a.finish()
	})
	return a
}

// establish takes the first of these that it can have: a holder's login, a ControlMaster, a login of its own.
func (p *Pool) establish(s *slot, a *attempt, tryMaster bool) (*link, error) {
	// Servers lock out an address that keeps failing, so only new keys, or known hosts, may cut the pause after a refusal short.
	paused := s.refusal != nil && time.Now().Before(s.notBefore) && a.Hop.KeySummary(p.ctx) == s.refusedKeys
	if s.refusal == nil && !sleep(p.ctx, time.Until(s.notBefore)) {
		return nil, context.Cause(p.ctx)
	}
	l, err := p.joinHolder(a, !paused)
	if errors.Is(err, holder.ErrUnavailable) && a.keep.ForAll {
		return nil, a.Hop.Failure(login.StageLogin, err, "Other commands still log in by themselves.")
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
		var previous *link
		if previous, err = p.previousLogin(a); err != nil {
			return nil, err
		}
		l, err = p.handshakeWithRetries(a, previous)
	}
	p.noteOutcome(s, a.Hop, err)
	return l, err
}

func (p *Pool) previousLogin(a *attempt) (*link, error) {
	if a.Hop.Previous == nil {
		return nil, nil
	}
	before := p.attemptFor(a.Hop.Previous, holder.Keep{}, a.Person)
	a.previous.Store(before)
	<-before.done
	return before.link, before.err
}

func (p *Pool) handshakeWithRetries(a *attempt, previous *link) (*link, error) {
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
func (p *Pool) noteOutcome(s *slot, h *login.Hop, err error) {
	s.refusal = nil
	switch {
	case err == nil:
		s.failures, s.refusals, s.notBefore = 0, 0, time.Time{}
	case needsPerson(err):
		s.refusals++
		s.refusal, s.refusedKeys, s.notBefore = err, h.KeySummary(p.ctx), time.Now().Add(p.refusedPause.after(s.refusals))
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

func (a *attempt) finish() {
	a.ended.Store(new(time.Now()))
	close(a.done)
}

func (a *attempt) finished() bool { return a.ended.Load() != nil }

// progress is that of the earliest hop that holds the attempt up.
func (a *attempt) progress() login.Progress {
	if held := a.inHolder.Load(); held != nil {
		return *held
	}
	if before := a.previous.Load(); before != nil && !before.finished() {
		return before.progress()
	}
	return a.Progress()
}

func (a *attempt) stillWaiting(cause error) *login.Error {
	at := a.progress()
	if at.WaitingFor != "" {
		return &login.Error{Hop: at.Hop, Stage: at.Stage, Err: fmt.Errorf("still waiting for %s: %w", at.WaitingFor, cause),
			Advice: "A person has to see to that. The login goes on meanwhile, for up to two minutes; then try again."}
	}
	return &login.Error{Hop: at.Hop, Stage: at.Stage, Err: fmt.Errorf("still waiting: %w", cause), Advice: "Check the network to that host, or allow more time."}
}

func (a *attempt) endedBefore(moment time.Time) bool {
	return a.finished() && a.ended.Load().Before(moment)
}

// askedPersonSince counts the questions of earlier hops too.
func (a *attempt) askedPersonSince(moment time.Time) bool {
	return a != nil && !a.endedBefore(moment) && (a.Asked.Load() || a.previous.Load().askedPersonSince(moment))
}
