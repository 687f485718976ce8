package tunnel

import (
	"time"

	"clibridge/internal/login"
)

// maxProbeTimeout bounds the wait for a sign of life while a caller is held up, whatever ServerAliveInterval says.
const maxProbeTimeout = 10 * time.Second

// quietTime is how long a silence lasts before a keepalive is sent.
func (l *link) quietTime() time.Duration { return min(l.hop.AliveInterval, l.hop.SilenceLimit/2) }

func (l *link) keepAlive() {
	quiet := l.quietTime()
	for {
		if wait := quiet - time.Since(l.lastHeard()); wait > 0 {
			if !sleep(l.ctx, wait) {
				return
			}
		} else if l.verify(l.hop.SilenceLimit-quiet) != nil {
			return
		}
	}
}

func (l *link) probeTimeout() time.Duration { return min(l.hop.SilenceLimit, maxProbeTimeout) }

// verify waits for a sign of life. Without one it ends the first hop that is silent, which may be an earlier one.
func (l *link) verify(timeout time.Duration) error {
	asked := time.Now()
	answered := l.sendProbe()
	for half := range 2 {
		select {
		case <-answered:
			return l.lost()
		case <-l.ctx.Done():
			return l.lost()
		case <-time.After(timeout / 2):
		}
		// Any data will do: the answer may be queued behind a large transfer.
		if l.lastHeard().After(asked) {
			return nil
		}
		for earlier := l.previous; earlier != nil && half == 0; earlier = earlier.previous {
			earlier.sendProbe()
		}
	}
	silent := l.firstSilentSince(asked)
	silent.end(login.TimeoutError(time.Since(silent.lastHeard()).Round(100 * time.Millisecond)))
	return l.lost()
}

// firstSilentSince is the hop to blame when l has been silent since then.
func (l *link) firstSilentSince(moment time.Time) *link {
	for l.previous != nil && !l.previous.lastHeard().After(moment) {
		l = l.previous
	}
	return l
}

func (l *link) sendProbe() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.probe != nil {
		return l.probe
	}
	answered := make(chan struct{})
	l.probe = answered
	go func() {
		if err := l.transport.roundTrip(); err != nil {
			<-l.ctx.Done()
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.probe = nil
		close(answered)
	}()
	return answered
}
