package tunnel

import (
	"errors"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	keepaliveRequest = "keepalive@openssh.com"
	// maxProbeTimeout bounds the wait for a sign of life while a caller is held up, whatever ServerAliveInterval says.
	maxProbeTimeout = 10 * time.Second
)

func (l *login) keepAlive() {
	quiet := min(l.hop.aliveInterval, l.hop.silenceLimit/2)
	for {
		if wait := quiet - time.Since(l.wire.lastHeard()); wait > 0 {
			if !sleep(l.ctx, wait) {
				return
			}
		} else if l.verify(l.hop.silenceLimit-quiet) != nil {
			return
		}
	}
}

func (l *login) probeTimeout() time.Duration { return min(l.hop.silenceLimit, maxProbeTimeout) }

// verify waits for a sign of life. Without one it ends the first hop that is silent, which may be an earlier one.
func (l *login) verify(timeout time.Duration) error {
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
		if l.wire.lastHeard().After(asked) {
			return nil
		}
		for earlier := l.previous; earlier != nil && half == 0; earlier = earlier.previous {
			earlier.sendProbe()
		}
	}
	silent := l.firstSilentSince(asked)
	silent.end(timeoutError(time.Since(silent.wire.lastHeard()).Round(100 * time.Millisecond)))
	return l.lost()
}

// firstSilentSince is the hop to blame when l has been silent since then.
func (l *login) firstSilentSince(moment time.Time) *login {
	for l.previous != nil && !l.previous.wire.lastHeard().After(moment) {
		l = l.previous
	}
	return l
}

func (l *login) sendProbe() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.probe != nil {
		return l.probe
	}
	answered := make(chan struct{})
	l.probe = answered
	go func() {
		if err := l.roundTrip(); err != nil {
			<-l.ctx.Done()
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.probe = nil
		close(answered)
	}()
	return answered
}

// roundTrip counts a refusal as an answer.
func (l *login) roundTrip() error {
	if !l.throughMaster {
		_, _, err := l.conn.SendRequest(keepaliveRequest, true, nil)
		return err
	}
	// A ControlMaster hangs up on a keepalive, but passes a request for a channel on.
	channel, requests, err := l.conn.OpenChannel("session", nil)
	if err == nil {
		go ssh.DiscardRequests(requests)
		return channel.Close()
	}
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return nil
	}
	return err
}
