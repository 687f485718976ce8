package tunnel

import (
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"sync"

	"clibridge/internal/login"
)

var errRetired = errors.New("the login was closed, as it is no longer needed")

// Close ends every login and connection, and returns when all child processes have been reaped. Each server is told,
// from the last hop to the first. A login that a holder has goes on.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.closed.Store(true)
	links := slices.Collect(maps.Keys(p.links))
	p.mu.Unlock()
	var closing sync.WaitGroup
	for _, l := range links {
		closing.Go(func() {
			for _, next := range links {
				if next.previous == l {
					<-next.ctx.Done()
				}
			}
			l.close(errPoolClosed)
		})
	}
	closing.Wait()
	p.stop(errPoolClosed)
	p.running.Wait()
	return nil
}

// CloseUnused closes the logins that none of the routes needs, each as soon as its last connection has been closed.
func (p *Pool) CloseUnused(routes []*Route) {
	var targets []*login.Hop
	for _, route := range routes {
		targets = append(targets, route.target())
	}
	p.retireAllBut(targets)
}

// retireAllBut returns the attempts whose logins it has marked for closing.
func (p *Pool) retireAllBut(targets []*login.Hop) (retired []*attempt) {
	needed := map[[sha256.Size]byte]bool{}
	for _, target := range targets {
		for _, h := range target.Path() {
			needed[h.Key] = true
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, s := range p.slots {
		if needed[key] || p.closed.Load() {
			continue
		}
		delete(p.slots, key)
		p.running.Go(s.latest.retire)
		retired = append(retired, s.latest)
	}
	return retired
}

func (a *attempt) retire() {
	if <-a.done; a.link != nil {
		a.link.mu.Lock()
		a.link.retired = true
		a.link.mu.Unlock()
		a.link.countChannel(0)
	}
}

// close ends the login in good order.
func (l *link) close(why error) {
	if l.leaving.CompareAndSwap(nil, &why) && l.ctx.Err() == nil {
		l.transport.disconnect()
		l.end(why)
	}
	<-l.ctx.Done()
}
