package holder

import (
	"context"
	"os"
	"slices"
	"time"
)

// keptRoute is a route that a holder keeps. It outlives the loss of its login, so that the hops before that stay open.
type keptRoute struct {
	route   Route
	version string
	ctx     context.Context
	end     context.CancelCauseFunc

	// These are guarded by server.mu.
	login   Login // the latest; nil until one has worked
	forAll  bool
	labels  []string
	users   int
	until   time.Time
	keepFor time.Duration
	expiry  *time.Timer

	cache routeCache
}

// enter counts a caller as a user of its route, and gives the hops to log in with. It gives nil if the route is not held.
func (s *server) enter(asked *attachRequest) (*keptRoute, Route) {
	s.mu.Lock()
	defer s.mu.Unlock()
	route := asked.Route
	if len(route) == 0 || s.ctx.Err() != nil {
		return nil, nil
	}
	kept := s.routes[route.key()]
	switch {
	case kept == nil && asked.MayAdd:
		kept = &keptRoute{route: route, version: asked.Version, cache: routeCache{ready: map[readyKey]*readyConns{}, files: map[string][]byte{}}}
		kept.ctx, kept.end = context.WithCancelCause(s.ctx)
		s.routes[route.key()] = kept
	case kept == nil, asked.Keep.For == 0 && !kept.forAll, !asked.MayLogIn && !kept.isUp():
		return nil, nil
	case !asked.MayAdd:
		route = kept.route // The caller may lack the agent that this one has.
	}
	kept.users++
	return kept, route
}

// register notes a login that works, and returns what undoes the attachment.
func (s *server) register(id string, u *user, keep Keep) (unregister func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := u.route
	// The profile's latest wish counts, but does not cut short what `clibridge login` has asked for.
	if kept.forAll && !keep.ForAll {
		keep.For = max(keep.For, kept.keepFor)
	}
	kept.login, kept.keepFor, kept.forAll = u.login, keep.For, kept.forAll || keep.ForAll
	if !slices.Contains(kept.labels, keep.Label) {
		kept.labels = append(kept.labels, keep.Label)
	}
	u.keepFor = kept.keepFor
	s.users[id] = u
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.users, id)
	}
}

// leave starts the route's idle time when its last user has gone.
func (s *server) leave(kept *keptRoute) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if kept.users--; kept.users > 0 {
		return
	}
	kept.until = time.Now().Add(kept.keepFor)
	if kept.expiry != nil {
		kept.expiry.Stop()
	}
	kept.expiry = time.AfterFunc(kept.keepFor, func() {
		s.drop(ErrGone, func(each *keptRoute) bool { return each.users == 0 && !time.Now().Before(each.until) })
	})
}

// drop ends the chosen routes, then the logins that no other needs, and the holder itself if no route is left.
func (s *server) drop(why error, chosen func(*keptRoute) bool) (wait func(context.Context)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var remaining []Route
	for key, kept := range s.routes {
		if chosen(kept) {
			kept.end(why)
			delete(s.routes, key)
		} else {
			remaining = append(remaining, kept.route)
		}
	}
	if len(remaining) == 0 {
		defer s.stop()
	}
	return s.pool.CloseAllBut(remaining)
}

// release returns once the servers have been told, or have had the time for that.
func (s *server) release(names []string) (released []Held) {
	wait := s.drop(ErrReleased, func(kept *keptRoute) bool {
		chosen := len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
			return name == kept.route.String() || slices.Contains(kept.labels, name)
		})
		if chosen && kept.login != nil {
			released = append(released, kept.describe())
		}
		return chosen
	})
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	wait(ctx)
	return released
}

func (s *server) list() (logins []Held) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kept := range s.routes {
		if kept.login != nil {
			logins = append(logins, kept.describe())
		}
	}
	return logins
}

func (r *keptRoute) isUp() bool { return r.login != nil && r.login.Err() == nil }

func (r *keptRoute) describe() Held {
	held := Held{Route: r.route.String(), Labels: slices.Clone(r.labels), Version: r.version, PID: os.Getpid(), Up: r.isUp(), Users: r.users}
	if r.users == 0 {
		held.Until = r.until
	}
	return held
}
