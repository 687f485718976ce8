package tunnel

import (
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"sync"
)

var errRetired = errors.New("the login was closed, as it is no longer needed")

// Close ends every login and connection, and returns when all child processes have been reaped. Each server is told,
// from the last hop to the first. A login that a holder has goes on.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.closed.Store(true)
	logins := slices.Collect(maps.Keys(p.logins))
	p.mu.Unlock()
	var closing sync.WaitGroup
	for _, l := range logins {
		closing.Go(func() {
			for _, next := range logins {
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
	needed := map[[sha256.Size]byte]bool{}
	for _, route := range routes {
		for _, h := range route.target().path() {
			needed[h.key] = true
		}
	}
	p.retireAllBut(needed)
}

// retireAllBut returns the attempts whose logins it has marked for closing.
func (p *Pool) retireAllBut(needed map[[sha256.Size]byte]bool) (retired []*attempt) {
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
	if <-a.done; a.login != nil {
		a.login.mu.Lock()
		a.login.retired = true
		a.login.mu.Unlock()
		a.login.countChannel(0)
	}
}

// close ends the login in good order.
func (l *login) close(why error) {
	if l.leaving.CompareAndSwap(nil, &why) && l.ctx.Err() == nil {
		l.transport.disconnect()
		l.end(why)
	}
	<-l.ctx.Done()
}
