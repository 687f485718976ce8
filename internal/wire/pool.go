package wire

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	maxIdle    = 16
	maxIdleAge = 2 * time.Minute
)

// Pool holds the connections that wait for a request.
type Pool struct {
	dial func(context.Context) (net.Conn, error)
	// life ends when the pool is closed.
	life context.Context
	end  context.CancelFunc

	mu   sync.Mutex
	idle []*idleConn
	// opening has a channel for each dial ahead of need that nobody has claimed; it is closed when the dial ends.
	opening []chan struct{}
}

type idleConn struct {
	conn   *Conn
	since  time.Time
	maxAge time.Duration
	expiry *time.Timer
}

// NewPool gives an empty pool.
func NewPool(dial func(context.Context) (net.Conn, error)) *Pool {
	life, end := context.WithCancel(context.Background())
	return &Pool{dial: dial, life: life, end: end}
}

// Get gives an idle connection, or dials. A dial that is under way is waited for, as it ends sooner than a new one.
func (p *Pool) Get(ctx context.Context) (*Conn, error) {
	for ctx.Err() == nil {
		ready, coming := p.pop()
		if ready != nil {
			return ready, nil
		}
		if coming == nil {
			return p.Dial(ctx)
		}
		select {
		case <-coming:
		case <-ctx.Done():
		}
	}
	return nil, context.Cause(ctx)
}

// Dial gives a new connection. If there is none to be had, the idle ones go too: the server may have been stopped, and
// the original goes on serving the connections that it had accepted.
func (p *Pool) Dial(ctx context.Context) (*Conn, error) {
	socket, err := p.dial(ctx)
	if err != nil {
		p.Drop()
		return nil, err
	}
	return newConn(socket), nil
}

func (p *Pool) pop() (ready *Conn, coming chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		newest := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		newest.expiry.Stop()
		// The age is taken from the wall clock, because timers stand still while a laptop sleeps.
		if time.Since(newest.since) < newest.maxAge && newest.conn.usable() {
			return newest.conn, nil
		}
		newest.conn.Close()
	}
	if len(p.opening) > 0 {
		coming, p.opening = p.opening[0], p.opening[1:]
	}
	return nil, coming
}

// put keeps a connection for well under the server's idle time, so that no request crosses the server's close.
func (p *Pool) put(c *Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil || len(p.idle) >= maxIdle {
		c.Close()
		return
	}
	idle := &idleConn{conn: c, since: time.Now().Round(0), maxAge: maxIdleAge}
	if c.server != nil && c.server.IdleSeconds > 0 {
		idle.maxAge = min(maxIdleAge, time.Duration(c.server.IdleSeconds)*time.Second/2)
	}
	idle.expiry = time.AfterFunc(idle.maxAge, func() { p.expire(idle) })
	p.idle = append(p.idle, idle)
}

func (p *Pool) expire(idle *idleConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := slices.Index(p.idle, idle); at >= 0 {
		p.idle = slices.Delete(p.idle, at, at+1)
		idle.conn.Close()
	}
}

// OpenAhead dials in the background until count connections are idle.
func (p *Pool) OpenAhead(count int, timeout time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle)+len(p.opening) < count && p.life.Err() == nil {
		done := make(chan struct{})
		p.opening = append(p.opening, done)
		go func() {
			defer close(done)
			ctx, cancel := context.WithTimeout(p.life, timeout)
			defer cancel()
			if conn, err := p.Dial(ctx); err == nil {
				p.put(conn)
			}
			p.mu.Lock()
			defer p.mu.Unlock()
			p.opening = slices.DeleteFunc(p.opening, func(other chan struct{}) bool { return other == done })
		}()
	}
}

// Add dials one more idle connection in the background, and gives a function that waits for the outcome.
func (p *Pool) Add(timeout time.Duration) (wait func() error) {
	outcome := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		conn, err := p.Dial(ctx)
		if err == nil {
			p.put(conn)
		}
		outcome <- err
	}()
	return func() error { return <-outcome }
}

// Drop closes the idle connections, which are suspect once one of their kind has failed.
func (p *Pool) Drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.idle {
		idle.expiry.Stop()
		idle.conn.Close()
	}
	p.idle = nil
}

// Close closes the idle connections, and those that come back later.
func (p *Pool) Close() {
	p.end()
	p.Drop()
}
