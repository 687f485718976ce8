package tunnel

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// slot is the place of one hop's login in a pool. Only the attempt in progress touches what follows latest.
type slot struct {
	latest *attempt // guarded by Pool.mu

	failures    int
	notBefore   time.Time
	refusal     error  // set if the last failure was a refused login
	refusedKeys string // the keyring's summary then
	refusals    int
}

// attempt is one try at logging in to a hop, shared by everyone who wants that login meanwhile.
type attempt struct {
	hop      *hop
	previous atomic.Pointer[attempt] // for the hop before, once it is needed
	stage    atomic.Value
	asked    atomic.Bool

	mu    sync.Mutex
	steps []Step

	done  chan struct{}
	login *login
	err   error
	ended time.Time
}

// attemptFor returns the attempt that is under way or whose login still works, and otherwise starts one.
func (p *Pool) attemptFor(h *hop) *attempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.slots[h.key]
	if s == nil {
		s = &slot{}
		p.slots[h.key] = s
	}
	last := s.latest
	if last != nil && (!last.finished() || last.err == nil && last.login.ctx.Err() == nil) {
		return last
	}
	a := &attempt{hop: h, done: make(chan struct{})}
	a.stage.Store(StageConnect)
	if p.ctx.Err() != nil {
		a.err = errPoolClosed
		close(a.done)
		return a
	}
	s.latest = a
	tryMaster := h.controlPath != "" && !last.lostMasterToSilence()
	p.running.Go(func() {
		if tryMaster {
			a.login = p.joinMaster(h, a)
		}
		if a.login == nil {
			a.login, a.err = p.establish(s, a)
		}
		if a.err != nil {
			p.log.Debug("ssh login failed", "hop", h.name(), "error", a.err)
		} else {
			p.log.Debug("ssh logged in", "hop", h.name())
		}
		a.ended = time.Now()
		close(a.done)
	})
	return a
}

func (p *Pool) establish(s *slot, a *attempt) (*login, error) {
	var previous *login
	if a.hop.previous != nil {
		before := p.attemptFor(a.hop.previous)
		a.previous.Store(before)
		<-before.done
		if before.err != nil {
			return nil, before.err
		}
		previous = before.login
	}
	ring := a.hop.loadKeyring(p.ctx)
	defer ring.close()
	// Servers lock out an address that keeps failing, so only new keys may cut the pause after a refusal short.
	if s.refusal != nil && time.Now().Before(s.notBefore) && ring.summary() == s.refusedKeys {
		return nil, s.refusal
	}
	if s.refusal == nil && !sleep(p.ctx, time.Until(s.notBefore)) {
		return nil, context.Cause(p.ctx)
	}

	l, err := p.handshake(a.hop, previous, ring, a)
	for try, limit := 1, 0; errors.Is(err, errTurnedAway); try++ {
		if limit = max(limit, retriesWhenTurnedAway(err)); try > limit || !sleep(p.ctx, busyBackoff.after(try)) {
			break
		}
		l, err = p.handshake(a.hop, previous, ring, a)
	}
	s.refusal = nil
	switch failure, _ := errors.AsType[*Error](err); {
	case err == nil:
		s.failures, s.refusals, s.notBefore = 0, 0, time.Time{}
	case failure != nil && failure.refused:
		s.refusals++
		s.refusal, s.refusedKeys, s.notBefore = err, ring.summary(), time.Now().Add(p.refusedPause.after(s.refusals))
	default:
		s.failures++
		s.notBefore = time.Now().Add(redialBackoff.after(s.failures))
	}
	return l, err
}

// retriesWhenTurnedAway outlasts a server that turns away some of many simultaneous logins. It does not always say so.
func retriesWhenTurnedAway(err error) int {
	switch {
	case strings.Contains(err.Error(), "Exceeded MaxStartups"):
		return 40
	case strings.Contains(err.Error(), "Not allowed at this time"): // newer servers, which also say it to a blocked address
		return 12
	}
	return 4
}

func (a *attempt) finished() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

func (a *attempt) currentStage() Stage { return a.stage.Load().(Stage) }

// blockedOn is the attempt that this one is held up by, or itself.
func (a *attempt) blockedOn() *attempt {
	if before := a.previous.Load(); before != nil && !before.finished() {
		return before.blockedOn()
	}
	return a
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
