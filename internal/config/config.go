// Package config finds and reads the profiles of the images: config.toml, the original's servers.json, or VWCLI_*.
package config

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"clibridge/internal/text"
	"clibridge/tunnel"
)

// Where a bridge listens unless a profile says otherwise.
const (
	DefaultHost = "127.0.0.1"
	DefaultPort = 9999
)

// RedactedKey is what `claude mcp get` prints for a key. The set-up of release d349c1f saved it as the key.
const RedactedKey = "[REDACTED]"

// Config is a set of profiles.
type Config struct {
	// Path is the file that was read; empty when the profile comes from the environment.
	Path string
	// Legacy is true of servers.json and VWCLI_*.
	Legacy bool
	// Default is a profile's name, or empty when there are several and none is the default.
	Default  string
	Profiles []Profile
	Warnings []string
}

// Profile says how to reach one image. Paths are kept as they were written.
type Profile struct {
	Name     string
	Host     string
	Port     int
	ReadOnly bool
	// Confirm has a person approve each change and evaluation. ReadOnly is stronger.
	Confirm bool
	// ReadData lets objects and frames be read in spite of those two.
	ReadData       bool
	AllowCleartext bool
	Timeout        time.Duration
	Listen         string
	Key            KeySource
	// SSH is nil for an image that is dialled directly.
	SSH *tunnel.Spec
}

// KeySource says where the API key comes from. At most one member is set.
type KeySource struct {
	Value      string
	Env        string
	File       string
	RemoteFile string
	Command    []string
}

// Names gives the config keys of the members that are set.
func (k KeySource) Names() []string {
	var names []string
	for _, source := range []struct {
		name string
		set  bool
	}{
		{"api_key", k.Value != ""},
		{"api_key_env", k.Env != ""},
		{"api_key_file", k.File != ""},
		{"api_key_remote_file", k.RemoteFile != ""},
		{"api_key_command", len(k.Command) > 0},
	} {
		if source.set {
			names = append(names, source.name)
		}
	}
	return names
}

// HasKey reports whether the profile names a key.
func (p Profile) HasKey() bool {
	return len(p.Key.Names()) > 0
}

// Address is the bridge's host and port, as the last SSH hop sees them.
func (p Profile) Address() string {
	return net.JoinHostPort(p.Host, strconv.Itoa(p.Port))
}

// Where describes the address and the way there, as the profile writes them.
func (p Profile) Where() string {
	if p.SSH == nil {
		return p.Address()
	}
	return p.Address() + " via ssh " + strings.Join(append(append([]string{}, p.SSH.Jump...), p.SSH.Host), " -> ")
}

// IsLoopback reports whether the bridge is on the last SSH hop itself, or with no SSH on this machine.
func (p Profile) IsLoopback() bool {
	address, err := netip.ParseAddr(p.Host)
	return strings.EqualFold(p.Host, "localhost") || (err == nil && address.IsLoopback())
}

// Names gives the profiles' names in the file's order.
func (c *Config) Names() []string {
	names := make([]string, len(c.Profiles))
	for i, profile := range c.Profiles {
		names[i] = profile.Name
	}
	return names
}

// Source names where the profiles come from.
func (c *Config) Source() string {
	return cmp.Or(c.Path, "the environment (VWCLI_HOST, VWCLI_PORT, VWCLI_API_KEY)")
}

// Profile finds a profile by name, in any case where that is unambiguous. An empty name means the default.
func (c *Config) Profile(name string) (Profile, error) {
	name = cmp.Or(strings.TrimSpace(name), c.Default)
	if name == "" {
		return Profile{}, &Error{
			File: c.Source(), Problem: "there are several images and no default",
			Advice: "name one, or set `default`; " + text.Suggest("", c.Names()),
		}
	}
	var alike []Profile
	for _, profile := range c.Profiles {
		if profile.Name == name {
			return profile, nil
		}
		if strings.EqualFold(profile.Name, name) {
			alike = append(alike, profile)
		}
	}
	if len(alike) == 1 {
		return alike[0], nil
	}
	return Profile{}, &Error{File: c.Source(), Problem: fmt.Sprintf("there is no image %.80q", name), Advice: text.Suggest(name, c.Names())}
}

// Matching gives the names that match a shell pattern, or one of several with commas between, in the file's order.
// Letter case does not count. Each pattern must match something, so that a misspelt one is not passed over.
func (c *Config) Matching(patterns string) ([]string, error) {
	// To path.Match, a slash is special.
	plain := func(name string) string {
		return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "/", "\x00")
	}
	matched := map[string]bool{}
	for pattern := range strings.SplitSeq(patterns, ",") {
		found := false
		for _, name := range c.Names() {
			matches, err := path.Match(plain(pattern), plain(name))
			if err != nil {
				return nil, &Error{Problem: fmt.Sprintf("%.80q is not a pattern", pattern), Advice: "a pattern has *, ? and [a-z], as in a shell"}
			}
			if matches {
				matched[name], found = true, true
			}
		}
		if !found {
			return nil, &Error{
				File: c.Source(), Problem: fmt.Sprintf("no image's name matches %.80q", pattern),
				Advice: "the whole name must match, as with 'prod-*' (in quotes); " + text.Suggest("", c.Names()),
			}
		}
	}
	return slices.DeleteFunc(c.Names(), func(name string) bool { return !matched[name] }), nil
}

// Error is a fault in the configuration. It never quotes a value that could be a secret.
type Error struct {
	File, Key, Problem, Advice string
}

func (e *Error) Error() string {
	parts := slices.DeleteFunc([]string{e.File, e.Key, e.Problem}, func(part string) bool { return part == "" })
	return strings.Join(parts, ": ")
}

// Hint says how to fix the fault.
func (e *Error) Hint() string { return e.Advice }
