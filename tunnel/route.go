package tunnel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"clibridge/internal/holder"
	"clibridge/internal/localfile"
	"clibridge/internal/login"
	"clibridge/internal/sshconfig"
)

// Spec names a route. Only Host is required; what is set here is stronger than ssh_config. ~ in a path is $HOME.
type Spec struct {
	Host string   // an ssh_config alias, or [user@]host[:port]
	Jump []string // as with ssh -J; "none" turns a configured jump off

	// For the last hop only.
	User         string
	Port         int
	IdentityFile string // tried first, as with ssh -i
	ProxyCommand string // cannot be combined with Jump

	// For every hop.
	KnownHosts string // replaces UserKnownHostsFile
	ConfigFile string // as with ssh -F

	// KeepLogin lets the login outlive this process, until no process has used it for that long. It needs [Options].Holder.
	KeepLogin time.Duration
	forAll    bool // set by Pool.Hold
}

// Route is a resolved chain of SSH hops, which may be used with any [Pool]. A pool resolves it again before each new
// login, as ssh would: ssh_config may have changed, and a `Match exec` line may have to push a key.
type Route struct {
	spec   Spec
	first  [sha256.Size]byte // the last hop's key as Resolve found it
	latest atomic.Pointer[resolution]
	turn   chan struct{} // held while a login is chosen or the route is resolved again
}

// resolution is one reading of ssh_config.
type resolution struct {
	target   *login.Hop
	keep     holder.Keep
	config   *sshconfig.Config
	settings sshconfig.Settings
	loop     error // a loop among the jump hosts alone
	made     time.Time
	used     bool // a login has begun from it; guarded by Route.turn
}

// maxResolutionAge is how long the first login may follow Resolve without resolving an unchanged ssh_config again.
const maxResolutionAge = 5 * time.Second

// maxHops stops a ProxyJump whose tokens make a new name at every step.
const maxHops = 32

// Resolve reads ssh_config and works out every hop, without connecting. Where the files use more than plain Host
// blocks, it asks `ssh -G`. A mistake is a [*ConfigError].
//
// As with ssh, a loop of ProxyJump lines that does not lead back to the target leaves the target's settings readable:
// its ConfigError comes when the route is used.
func Resolve(ctx context.Context, spec Spec) (*Route, error) {
	spec.Jump = slices.Clone(spec.Jump)
	route := &Route{spec: spec, turn: make(chan struct{}, 1)}
	first, err := route.resolve(ctx)
	if err != nil {
		return nil, asConfigError(err)
	}
	route.first = first.target.Key
	route.latest.Store(first)
	return route, nil
}

func (r *Route) resolve(ctx context.Context) (*resolution, error) {
	spec := r.spec
	to, err := spec.destination()
	if err != nil {
		return nil, err
	}
	config, err := sshconfig.Load(spec.ConfigFile)
	if err != nil {
		return nil, err
	}
	hops := resolver{config: config, knownHosts: localfile.ExpandHome(spec.KnownHosts)}
	s, err := hops.lookUp(ctx, to)
	if err != nil {
		return nil, err
	}
	spec.overrideTarget(s)
	target, err := hops.chain(ctx, s, nil)
	if err != nil {
		return nil, err
	}
	keep := holder.Keep{For: spec.KeepLogin, ForAll: spec.forAll, Label: spec.String()}
	// The age goes by the wall clock, because the other one stands still while a laptop sleeps.
	return &resolution{target: target, keep: keep, config: config, settings: s, loop: asConfigError(hops.loop), made: time.Now().Round(0)}, nil
}

// ID is equal for routes that were resolved to the same hops and settings.
func (r *Route) ID() string { return string(r.first[:]) }

// HasMoved reports whether a later login has found other hops or settings than [Resolve] did.
func (r *Route) HasMoved() bool { return r.target().Key != r.first }

// Outdated reports whether ssh_config has been edited so that [Resolve] would now give another route, or fail. It costs a
// reading of the files, and resolves again only if they have changed.
func (r *Route) Outdated(ctx context.Context) bool {
	latest := r.latest.Load()
	if r.HasMoved() {
		return true
	}
	if !latest.config.Changed() {
		return false
	}
	now, err := r.resolve(ctx)
	if err != nil || now.target.Key != r.first {
		return true
	}
	r.latest.CompareAndSwap(latest, now)
	return false
}

// String gives every member that bears on the route, which KeepLogin does not.
func (spec Spec) String() string {
	return fmt.Sprintf("host=%q jump=%q user=%q port=%d identity_file=%q proxy_command=%q known_hosts=%q config_file=%q",
		spec.Host, spec.Jump, spec.User, spec.Port, spec.IdentityFile, spec.ProxyCommand, spec.KnownHosts, spec.ConfigFile)
}

func (r *Route) target() *login.Hop { return r.latest.Load().target }

// String gives the hops, as last resolved, as "user@host:port -> user@host:port".
func (r *Route) String() string { return r.target().RouteName() }

// Settings gives the last hop's settings that this package obeys, a line each, as `ssh -G` spells them.
func (r *Route) Settings() string { return r.latest.Load().settings.String() }

func (spec Spec) destination() (sshconfig.Destination, error) {
	to, err := sshconfig.ParseDestination(spec.Host)
	switch {
	case err != nil:
		return to, err
	case len(spec.Jump) > 0 && spec.ProxyCommand != "":
		return to, login.ConfigErrorf("Keep one. A jump host can have its own ProxyCommand in ssh_config.", "jump and proxy_command are both set")
	case spec.Port < 0 || spec.Port > 65535:
		return to, login.ConfigErrorf("Use a port from 1 to 65535.", "%d is not an SSH port", spec.Port)
	case spec.User != "" && !sshconfig.IsUserName(spec.User):
		return to, login.ConfigErrorf("Leave out quotes and other characters that a shell interprets.", "%q is not an SSH user", spec.User)
	}
	to.User, to.Port = cmp.Or(spec.User, to.User), cmp.Or(spec.Port, to.Port)
	return to, nil
}

func (spec Spec) overrideTarget(s sshconfig.Settings) {
	if spec.IdentityFile != "" {
		s.PreferKey(spec.IdentityFile)
	}
	if len(spec.Jump) > 0 {
		s.OverrideProxy("proxyjump", strings.Join(spec.Jump, ","))
	}
	if spec.ProxyCommand != "" {
		s.OverrideProxy("proxycommand", spec.ProxyCommand)
	}
}

type resolver struct {
	config     *sshconfig.Config
	knownHosts string
	loop       error
}

func (r *resolver) lookUp(ctx context.Context, to sshconfig.Destination) (sshconfig.Settings, error) {
	s, err := r.config.Lookup(ctx, to)
	if err == nil && r.knownHosts != "" {
		s.Set("userknownhostsfile", r.knownHosts)
		delete(s, "controlpath") // its host key was checked against another file
	}
	return s, err
}

// chain builds the hop that s describes, with the hops before it. waiting are the hosts that are reached through it.
func (r *resolver) chain(ctx context.Context, s sshconfig.Settings, waiting []string) (*login.Hop, error) {
	if s.Get("proxyjump") == "" {
		return r.hop(s, nil)
	}
	name := s.Get("user") + "@" + s.Get("host") + ":" + s.Get("port")
	if start := slices.Index(waiting, name); start >= 0 || len(waiting) > maxHops {
		loop := login.ConfigErrorf("Exempt the jump host from its own ProxyJump, as in `Host * !bastion`.",
			"ProxyJump loop: %s", strings.Join(append(waiting, name), " needs "))
		if start <= 0 {
			return nil, loop
		}
		r.loop = loop
		return r.hop(s, nil)
	}
	jumps, err := s.Jumps()
	if err != nil {
		return nil, err
	}
	var previous *login.Hop
	for _, to := range jumps {
		jump, err := r.lookUp(ctx, to)
		if err != nil && strings.Contains(err.Error(), "jumphost loop") { // ssh -G saw it first
			r.loop = err
			return r.hop(s, nil)
		}
		if err != nil {
			return nil, err
		}
		// As with ssh -J, only the first of a list is reached by its own ProxyJump or ProxyCommand.
		if previous == nil {
			previous, err = r.chain(ctx, jump, append(slices.Clip(waiting), name))
		} else {
			delete(jump, "proxycommand")
			previous, err = r.hop(jump, previous)
		}
		if err != nil {
			return nil, err
		}
	}
	return r.hop(s, previous)
}

func (r *resolver) hop(s sshconfig.Settings, previous *login.Hop) (*login.Hop, error) {
	h, err := login.NewHop(s, previous)
	if err != nil {
		return nil, fmt.Errorf("SSH host %s: %w", s.Get("host"), err)
	}
	return h, nil
}
