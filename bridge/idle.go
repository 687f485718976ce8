package bridge

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	maxIdle = 16
	// A read of the original server with its checks takes three requests at once, and the spares that replace them
	// come too late for the next two.
	spareCount = 9
	spareDelay = 15 * time.Millisecond
	maxIdleAge = 2 * time.Minute
)

// idleConns holds the connections that wait for a request: greeted ones, and unused spares for the original server.
type idleConns struct {
	// life ends when the client is closed.
	life context.Context
	end  context.CancelFunc

	mu      sync.Mutex
	waiting []*idleConn
	// opening has a channel for each spare on its way that nobody has claimed; it is closed when the dial ends.
	opening []chan struct{}
}

type idleConn struct {
	conn   *conn
	since  time.Time
	maxAge time.Duration
	expiry *time.Timer
}

func newIdleConns() *idleConns {
	life, end := context.WithCancel(context.Background())
	return &idleConns{life: life, end: end}
}

// take gives a waiting connection, or nil. A spare on its way is waited for, as it comes sooner than a new one.
func (p *idleConns) take(ctx context.Context) *conn {
	for {
		ready, coming := p.pop()
		if coming == nil {
			return ready
		}
		select {
		case <-coming:
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *idleConns) pop() (ready *conn, coming chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.waiting) > 0 {
		newest := p.waiting[len(p.waiting)-1]
		p.waiting = p.waiting[:len(p.waiting)-1]
		newest.expiry.Stop()
		// The age is taken from the wall clock, because timers stand still while a laptop sleeps.
		if time.Since(newest.since) < newest.maxAge && newest.conn.quiet() {
			return newest.conn, nil
		}
		newest.conn.close()
	}
	if len(p.opening) > 0 {
		coming, p.opening = p.opening[0], p.opening[1:]
	}
	return nil, coming
}

// put keeps a connection for well under the server's idle time, so that no request crosses the server's close.
func (p *idleConns) put(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil || len(p.waiting) >= maxIdle {
		c.close()
		return
	}
	idle := &idleConn{conn: c, since: time.Now().Round(0), maxAge: maxIdleAge}
	if c.server != nil && c.server.IdleSeconds > 0 {
		idle.maxAge = min(maxIdleAge, time.Duration(c.server.IdleSeconds)*time.Second/2)
	}
	idle.expiry = time.AfterFunc(idle.maxAge, func() { p.expire(idle) })
	p.waiting = append(p.waiting, idle)
}

func (p *idleConns) expire(idle *idleConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := slices.Index(p.waiting, idle); at >= 0 {
		p.waiting = slices.Delete(p.waiting, at, at+1)
		idle.conn.close()
	}
}

// openAhead dials in the background until there are enough spares.
func (p *idleConns) openAhead(dial func(context.Context) (net.Conn, error), timeout time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.waiting)+len(p.opening) < spareCount && p.life.Err() == nil {
		done := make(chan struct{})
		p.opening = append(p.opening, done)
		go func() {
			defer close(done)
			ctx, cancel := context.WithTimeout(p.life, timeout)
			defer cancel()
			if socket, err := dial(ctx); err == nil {
				p.put(newConn(socket))
			}
			p.mu.Lock()
			defer p.mu.Unlock()
			p.opening = slices.DeleteFunc(p.opening, func(other chan struct{}) bool { return other == done })
		}()
	}
}

// drop closes the waiting connections, which are suspect once one of their kind has failed.
func (p *idleConns) drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.waiting {
		idle.expiry.Stop()
		idle.conn.close()
	}
	p.waiting = nil
}

func (p *idleConns) close() {
	p.end()
	p.drop()
}
