package holder

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"time"
)

const (
	// readyCount is two, so that the next command finds a connection while the last one's is still being replaced.
	readyCount = 2
	// maxReadyAge is half the time that the server in an image waits for a connection's first request.
	maxReadyAge = 15 * time.Second
	// readyDelay lets the caller's request leave first. If sshd answered the new channel just before that request,
	// Nagle's algorithm would hold the reply back.
	readyDelay = 15 * time.Millisecond

	maxCachedFiles = 64
)

// routeCache is what a holder has ready for the next command on a route.
type routeCache struct {
	mu    sync.Mutex
	ready map[readyKey]*readyConns
	files map[string][]byte
}

type readyKey struct {
	login   Login
	address string
}

// readyConns are the connections to one address that are opened ahead of need.
type readyConns struct {
	offered chan readyConn
	// These are guarded by routeCache.mu.
	openers     int
	wantedUntil time.Time
}

type readyConn struct {
	conn   net.Conn
	opened time.Time  // by the wall clock, which goes on while a laptop sleeps
	read   chan error // the outcome of a Read that waits for the far end to speak or close
}

// takeReady gives a connection that is sound as far as can be known without a round trip, or nil.
func (u *user) takeReady(address string) net.Conn {
	cache, l := &u.route.cache, u.login
	cache.mu.Lock()
	ready := cache.ready[readyKey{l, address}]
	cache.mu.Unlock()
	// If a keepalive is overdue, a request could be lost in a dead link. Opening a channel finds that out first.
	if ready == nil || l.Overdue() {
		return nil
	}
	for {
		select {
		case next := <-ready.offered:
			_ = next.conn.SetReadDeadline(time.Now())
			if errors.Is(<-next.read, os.ErrDeadlineExceeded) && time.Since(next.opened) < maxReadyAge {
				_ = next.conn.SetReadDeadline(time.Time{})
				return next.conn
			}
			next.conn.Close()
		default:
			return nil
		}
	}
}

// openAhead keeps connections to the address ready, for as long as the login would be kept.
func (u *user) openAhead(address string) {
	cache, key := &u.route.cache, readyKey{u.login, address}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.ready[key] == nil {
		cache.ready[key] = &readyConns{offered: make(chan readyConn)}
	}
	ready := cache.ready[key]
	ready.wantedUntil = time.Now().Add(u.keepFor)
	for ; ready.openers < readyCount; ready.openers++ {
		go func() {
			for wanted := true; wanted; {
				worked := sleep(u.route.ctx, readyDelay) && ready.offerOne(u.route.ctx, key)
				cache.mu.Lock()
				if wanted = worked && time.Now().Before(ready.wantedUntil); !wanted {
					if ready.openers--; ready.openers == 0 {
						delete(cache.ready, key)
					}
				}
				cache.mu.Unlock()
			}
		}()
	}
}

// offerOne opens a connection, and waits until it is taken or too old. It reports whether another is worth opening.
func (r *readyConns) offerOne(ctx context.Context, key readyKey) bool {
	conn, err := key.login.Dial(ctx, key.address)
	if err != nil {
		return false
	}
	next := readyConn{conn, time.Now().Round(0), make(chan error, 1)}
	go func() {
		_, err := conn.Read(make([]byte, 1))
		next.read <- err
	}()
	select {
	case r.offered <- next:
		return true
	case <-time.After(maxReadyAge - rand.N(maxReadyAge/4)): // The connections should not all be replaced at once.
		conn.Close()
		return true
	case <-next.read:
	case <-ctx.Done():
	}
	conn.Close()
	return false
}

// useFile keeps what it reads in memory, for callers that take a cached file.
func (u *user) useFile(file FileRequest) ([]byte, error) {
	cache := &u.route.cache
	cache.mu.Lock()
	known, isKnown := cache.files[file.Path]
	cache.mu.Unlock()
	if isKnown && file.Cached {
		return known, nil
	}
	data, err := u.login.UseFile(u.ctx, file)
	cache.mu.Lock()
	defer cache.mu.Unlock()
	switch {
	case file.Write: // The file may be cached under another spelling of its path.
		clear(cache.files)
	case err != nil:
		delete(cache.files, file.Path)
	case isKnown || file.Cached && len(cache.files) < maxCachedFiles:
		cache.files[file.Path] = data
	}
	return data, err
}
