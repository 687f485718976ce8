package holder

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"clibridge/internal/login"
)

// sharedRoute is a route that a holder keeps. It outlives the loss of its login, so that the hops before that stay open.
type sharedRoute struct {
	target  *login.Hop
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

// enter counts a caller as a user of its route, and gives the hops to log in with. It gives nil if the route is not held
// for this caller, with a warning if only its variables are the reason.
func (s *server) enter(asked *attachRequest) (shared *sharedRoute, target *login.Hop, warning string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	target = asked.Target
	if target == nil || s.ctx.Err() != nil {
		return nil, nil, ""
	}
	shared = s.routes[target.Key]
	sameVariables := asked.Environment == nil || maps.Equal(asked.Environment, s.environment)
	differing := asked.Environment.NotIn(s.environment)
	if asked.HasAllVariables {
		differing = slices.Compact(slices.Sorted(slices.Values(append(differing, s.environment.NotIn(asked.Environment)...))))
	}
	switch {
	case shared == nil && asked.MayAdd:
		shared = &sharedRoute{target: target, version: asked.Version, cache: routeCache{ready: map[readyKey]*readyConns{}, files: map[string][]byte{}}}
		shared.ctx, shared.end = context.WithCancelCause(s.ctx)
		s.routes[target.Key] = shared
	case shared == nil, asked.Keep.For == 0 && !shared.forAll, !asked.MayLogIn && !shared.isUp():
		return nil, nil, ""
	case asked.MayAdd: // This is the caller's own holder.
	case agentOf(target) != "" && agentOf(target) != agentOf(shared.target):
		return nil, nil, ""
	// Any variable may choose a ProxyCommand's host. Only `clibridge login` speaks for a process that has lost some.
	case !sameVariables && (!asked.Stripped || !shared.forAll):
		return nil, nil, ""
	case len(differing) > 0:
		return nil, nil, "the login of `clibridge login` is not used: its ProxyCommand ran with another " + strings.Join(differing, ", ")
	default:
		target = shared.target // The caller may lack the agent that this one has.
	}
	shared.users++
	return shared, target, ""
}

// register notes a login that works, and returns what undoes the attachment.
func (s *server) register(id string, u *user, keep Keep) (unregister func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shared := u.route
	// The profile's latest setting counts, but does not cut short what `clibridge login` has asked for.
	if shared.forAll && !keep.ForAll {
		keep.For = max(keep.For, shared.keepFor)
	}
	shared.login, shared.keepFor, shared.forAll = u.login, keep.For, shared.forAll || keep.ForAll
	if !slices.Contains(shared.labels, keep.Label) {
		shared.labels = append(shared.labels, keep.Label)
	}
	u.keepFor = shared.keepFor
	s.users[id] = u
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.users, id)
	}
}

// leave starts the route's idle time when its last user has gone.
func (s *server) leave(shared *sharedRoute) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if shared.users--; shared.users > 0 {
		return
	}
	shared.until = time.Now().Add(shared.keepFor)
	if shared.expiry != nil {
		shared.expiry.Stop()
	}
	shared.expiry = time.AfterFunc(shared.keepFor, func() {
		s.drop(ErrGone, func(each *sharedRoute) bool { return each.users == 0 && !time.Now().Before(each.until) })
	})
}

// drop ends the chosen routes, then the logins that no other needs, and the holder itself if no route is left.
func (s *server) drop(why error, chosen func(*sharedRoute) bool) (wait func(context.Context)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var remaining []*login.Hop
	for key, shared := range s.routes {
		if chosen(shared) {
			shared.end(why)
			delete(s.routes, key)
		} else {
			remaining = append(remaining, shared.target)
		}
	}
	if len(remaining) == 0 {
		defer s.stop()
	}
	return s.pool.CloseAllBut(remaining)
}

// release returns once the servers have been told, or have had the time for that.
func (s *server) release(names []string) (released []Held) {
	wait := s.drop(ErrReleased, func(shared *sharedRoute) bool {
		chosen := len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
			return name == shared.target.RouteName() || slices.Contains(shared.labels, name)
		})
		if chosen && shared.login != nil {
			released = append(released, shared.describe())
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
	for _, shared := range s.routes {
		if shared.login != nil {
			logins = append(logins, shared.describe())
		}
	}
	return logins
}

func (r *sharedRoute) isUp() bool { return r.login != nil && r.login.Err() == nil }

func (r *sharedRoute) describe() Held {
	held := Held{Route: r.target.RouteName(), Labels: slices.Clone(r.labels), Version: r.version, PID: os.Getpid(), Up: r.isUp(), Users: r.users}
	if r.users == 0 {
		held.Until = r.until
	}
	return held
}
