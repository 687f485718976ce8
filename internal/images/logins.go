package images

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/holder"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

// defaultLoginTime is how long [Catalog.LogIn] keeps an unused login of a profile without keep_login.
const defaultLoginTime = time.Hour

// Login is an image's SSH login that a holder keeps for every process of this user.
type Login struct {
	Route string `json:"route"`
	PID   int    `json:"pid"`
	// Up is false if the link was lost. The next use logs in again.
	Up bool `json:"up"`
	// Users counts the processes that use it now. While there is none, Until is when it ends.
	Users int       `json:"users"`
	Until time.Time `json:"until,omitzero"`
}

func loginOf(held holder.Held) *Login {
	return &Login{Route: held.Route, PID: held.PID, Up: held.Up, Users: held.Users, Until: held.Until}
}

// Details says who has the login, and for how long.
func (l Login) Details() string {
	if l.Users > 0 {
		return fmt.Sprintf("kept by process %d; in use by %s", l.PID, text.Count(l.Users, "process"))
	}
	return fmt.Sprintf("kept by process %d; it ends in %v unless it is used", l.PID, time.Until(l.Until).Round(time.Second))
}

// SharedLogins gives the logins that this build could use, by the image's name. It neither reads ssh_config nor connects.
func (c *Catalog) SharedLogins(ctx context.Context) map[string]*Login {
	current, err := c.Config()
	if err != nil {
		return nil
	}
	logins := map[string]*Login{}
	for _, held := range heldBy(ctx, c.options.SSH.Holder) {
		for _, profile := range current.Profiles {
			if serves(held, profile) && (logins[profile.Name] == nil || held.Up) {
				logins[profile.Name] = loginOf(held)
			}
		}
	}
	return logins
}

func heldBy(ctx context.Context, program *holder.Program) []holder.Held {
	if program == nil {
		return nil
	}
	return slices.DeleteFunc(holder.List(ctx), func(held holder.Held) bool { return held.Version != program.Version })
}

func serves(held holder.Held, profile config.Profile) bool {
	return profile.SSH != nil && slices.Contains(held.Labels, profile.SSH.String())
}

// SharedLogin is nil unless a holder has a working login for the image.
func (i *Image) SharedLogin(ctx context.Context) *Login {
	for _, held := range heldBy(ctx, i.catalog.options.SSH.Holder) {
		if serves(held, i.Profile) && held.Up {
			return loginOf(held)
		}
	}
	return nil
}

// LogIn starts a login to an image with SSH, and returns how long that may go unused: idle or, if that is 0, the
// profile's time. Every process of this user with an equal route will use it.
func (c *Catalog) LogIn(ctx context.Context, image *Image, idle time.Duration) (time.Duration, error) {
	spec := *image.Profile.SSH
	spec.KeepLogin = cmp.Or(idle, spec.KeepLogin, defaultLoginTime)
	ctx, cancel := context.WithTimeout(ctx, image.Timeout)
	defer cancel()
	return spec.KeepLogin, c.pool.Hold(ctx, spec)
}

// LogOut ends the shared logins of these images, and gives their routes.
func LogOut(ctx context.Context, all []*Image) ([]string, error) {
	var names []string
	for _, image := range all {
		if image.Profile.SSH == nil {
			continue
		}
		names = append(names, image.Profile.SSH.String())
		// Another profile may have started the login. With ssh_config broken, this one's own can still be ended.
		if route, err := image.Route(ctx); err == nil {
			names = append(names, route.String())
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	return routesOf(holder.Release(ctx, names...))
}

// LogOutAll ends every shared login of this user, whatever configuration or build has started it, and gives their routes.
func LogOutAll(ctx context.Context) ([]string, error) { return routesOf(holder.Release(ctx)) }

func routesOf(all []holder.Held, err error) ([]string, error) {
	var routes []string
	for _, held := range all {
		routes = append(routes, held.Route)
	}
	slices.Sort(routes)
	return routes, err
}

// routesInUse closes the logins that no profile leads to any more.
type routesInUse struct {
	pool *tunnel.Pool

	mu     sync.Mutex
	routes map[string]*tunnel.Route // by their spec's String, so that an edit to another key costs no login
}

func (r *routesInUse) put(spec *tunnel.Spec, route *tunnel.Route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	replaced := r.routes[spec.String()]
	if r.routes[spec.String()] = route; replaced != nil {
		r.pool.CloseUnused(slices.Collect(maps.Values(r.routes)))
	}
}

func (r *routesInUse) keepOnly(profiles []config.Profile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	inUse := map[string]*tunnel.Route{}
	for _, profile := range profiles {
		if profile.SSH != nil && r.routes[profile.SSH.String()] != nil {
			inUse[profile.SSH.String()] = r.routes[profile.SSH.String()]
		}
	}
	r.routes = inUse
	r.pool.CloseUnused(slices.Collect(maps.Values(inUse)))
}
