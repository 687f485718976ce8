package tunnel

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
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
}

// Route is a resolved chain of SSH hops. It does not change, and may be used with any [Pool].
type Route struct {
	target   *hop
	settings settings
	loop     error // a loop among the jump hosts alone
}

// maxHops stops a ProxyJump whose tokens make a new name at every step.
const maxHops = 32

// Resolve reads ssh_config and works out every hop, without connecting. Where the files use more than plain Host
// blocks, it asks `ssh -G`. A mistake is a [*ConfigError].
//
// As with ssh, a loop of ProxyJump lines that does not lead back to the target leaves the target's settings readable:
// its ConfigError comes when the route is used.
func Resolve(ctx context.Context, spec Spec) (*Route, error) {
	to, err := spec.destination()
	if err != nil {
		return nil, err
	}
	config, err := loadSSHConfig(spec.ConfigFile)
	if err != nil {
		return nil, err
	}
	r := resolver{config: config, knownHosts: expandHome(spec.KnownHosts)}
	s, err := r.lookUp(ctx, to)
	if err != nil {
		return nil, err
	}
	spec.overrideTarget(s)
	target, err := r.chain(ctx, s, nil)
	if err != nil {
		return nil, err
	}
	return &Route{target: target, settings: s, loop: r.loop}, nil
}

// String gives the hops as "user@host:port -> user@host:port".
func (r *Route) String() string {
	var names []string
	for _, h := range r.target.path() {
		names = append(names, h.user+"@"+h.address())
	}
	return strings.Join(names, " -> ")
}

// Settings gives the last hop's settings that this package obeys, a line each, as `ssh -G` spells them.
func (r *Route) Settings() string { return r.settings.String() }

func (spec Spec) destination() (destination, error) {
	to, err := parseDestination(spec.Host)
	switch {
	case err != nil:
		return to, err
	case len(spec.Jump) > 0 && spec.ProxyCommand != "":
		return to, configError("Keep one. A jump host can have its own ProxyCommand in ssh_config.", "jump and proxy_command are both set")
	case spec.Port < 0 || spec.Port > 65535:
		return to, configError("Use a port from 1 to 65535.", "%d is not an SSH port", spec.Port)
	case spec.User != "" && !isUserName(spec.User):
		return to, configError("Leave out quotes and other characters that a shell interprets.", "%q is not an SSH user", spec.User)
	}
	to.user, to.port = cmp.Or(spec.User, to.user), cmp.Or(spec.Port, to.port)
	return to, nil
}

func (spec Spec) overrideTarget(s settings) {
	if spec.IdentityFile != "" {
		if s.usesDefaultKeys() {
			delete(s, "identityfile")
		}
		s["identityfile"] = slices.Insert(s["identityfile"], 0, strings.ReplaceAll(spec.IdentityFile, "%", "%%"))
	}
	if len(spec.Jump) > 0 {
		s.overrideProxy("proxyjump", spellJumps(strings.Join(spec.Jump, ",")))
	}
	if spec.ProxyCommand != "" {
		s.overrideProxy("proxycommand", spec.ProxyCommand)
	}
}

func (s settings) overrideProxy(keyword, value string) {
	if s.get(keyword) == value {
		return
	}
	// A master that ssh_config names took another way, on which the same address may be another machine.
	delete(s, "controlpath")
	delete(s, "proxyjump")
	delete(s, "proxycommand")
	if value != "none" {
		s.set(keyword, value)
	}
}

type resolver struct {
	config     *sshConfig
	knownHosts string
	loop       error
}

func (r *resolver) lookUp(ctx context.Context, to destination) (s settings, err error) {
	if r.config.notPlain == nil {
		if s, err = r.config.plainSettings(to); err == nil && isOddAddress(s.get("hostname")) {
			r.config.leaveToSSH("", 0, "the address "+s.get("hostname")+" is in a form that only ssh reads reliably")
		}
	}
	if r.config.notPlain != nil {
		s, err = r.config.askSSH(ctx, to)
	}
	if err == nil && r.knownHosts != "" {
		s.set("userknownhostsfile", r.knownHosts)
		delete(s, "controlpath") // its host key was checked against another file
	}
	return s, err
}

// isOddAddress spots forms such as 10.1, 010.0.0.0x1 and ::1.2.3.4, which C and Go read or spell differently.
func isOddAddress(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return strings.HasPrefix(host, "::") && !address.IsLoopback() && !address.Is4In6()
	}
	return strings.Contains(host, ":") || !slices.ContainsFunc(strings.Split(host, "."), func(label string) bool {
		return strings.Trim(label, "0123456789") != "" && !strings.HasPrefix(label, "0x")
	})
}

// chain builds the hop that s describes, with the hops before it. waiting are the hosts that are reached through it.
func (r *resolver) chain(ctx context.Context, s settings, waiting []string) (*hop, error) {
	if s.get("proxyjump") == "" {
		return r.hop(s, nil)
	}
	name := s.get("user") + "@" + s.get("host") + ":" + s.get("port")
	if start := slices.Index(waiting, name); start >= 0 || len(waiting) > maxHops {
		loop := configError("Exempt the jump host from its own ProxyJump, as in `Host * !bastion`.",
			"ProxyJump loop: %s", strings.Join(append(waiting, name), " needs "))
		if start <= 0 {
			return nil, loop
		}
		r.loop = loop
		return r.hop(s, nil)
	}
	jumps, err := s.routeTokens().expand("ProxyJump", s.get("proxyjump"), false)
	if err != nil {
		return nil, err
	}
	var previous *hop
	for text := range strings.SplitSeq(jumps, ",") {
		if words := splitWords(text); len(words) == 1 && strings.ContainsAny(text, `"'`) {
			text = words[0] // ssh hands the name to a shell, which takes its quotes off
		}
		to, err := parseDestination(text)
		if err != nil {
			return nil, err
		}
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

func (r *resolver) hop(s settings, previous *hop) (*hop, error) {
	h, err := newHop(s, previous)
	if mistake, ok := errors.AsType[*ConfigError](err); ok {
		return nil, configError(mistake.hint, "SSH host %s: %w", s.get("host"), mistake.Err)
	}
	return h, err
}
