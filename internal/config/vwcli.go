package config

import (
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"clibridge/tunnel"
)

// resolveTime bounds the search for SSH aliases, which may run ssh -G.
const resolveTime = 10 * time.Second

// targetEnvironment makes the default the image that VWCLI_HOST and VWCLI_PORT name, as scripts that call vwcli expect.
// If a profile leads to that address, its route, key and mode are used.
func (c *Config) targetEnvironment() error {
	target, err := ProfileFromVariables(os.Getenv)
	if err != nil {
		return err
	}
	at, err := c.IndexLeadingTo(target.Host, target.Port)
	switch {
	case err != nil:
		return err
	case at < 0:
		if _, taken := c.Profile(target.Name); taken == nil {
			target.Name = target.Address()
		}
		at, c.Profiles = len(c.Profiles), append(c.Profiles, target)
	case !c.Profiles[at].HasKey() && target.HasKey():
		c.Profiles[at].Key, c.Profiles[at].AllowCleartext = target.Key, true
	}
	c.Default = c.Profiles[at].Name
	return nil
}

// IndexLeadingTo finds the profile of the image that a direct connection to host and port would reach, or gives -1.
// Of several, it takes the default, and then one with SSH, which still works when the port is closed to the network.
func (c *Config) IndexLeadingTo(host string, port int) (int, error) {
	ctx, cancel := context.WithTimeout(context.Background(), resolveTime)
	defer cancel()
	found := -1
	var rival string
	for at, profile := range c.Profiles {
		switch {
		case profile.Port != port || !profile.isOn(ctx, host):
		case profile.Name == c.Default:
			return at, nil
		case found < 0 || (c.Profiles[found].SSH == nil && profile.SSH != nil):
			found = at
		case profile.SSH != nil && profile.Where() != c.Profiles[found].Where():
			rival = profile.Name
		}
	}
	if rival != "" {
		return -1, &Error{
			File: c.Source(), Problem: "both " + c.Profiles[found].Name + " and " + rival + " lead to " + host + ", by different routes",
			Advice: "name one with --image",
		}
	}
	return found, nil
}

// isOn reports whether the profile's bridge is on the machine that this one calls host.
func (p Profile) isOn(ctx context.Context, host string) bool {
	switch {
	case p.SSH == nil:
		return sameHost(p.Host, host)
	case Profile{Host: host}.IsLoopback():
		// Behind SSH, a loopback address is another machine's.
		return false
	case !p.IsLoopback():
		return sameHost(p.Host, host)
	case sameHost(BareHost(p.SSH.Host), host):
		return true
	}
	route, err := tunnel.Resolve(ctx, *p.SSH)
	return err == nil && sameHost(BareHost(route.String()), host)
}

func sameHost(a, b string) bool {
	plain := func(host string) string {
		if address, err := netip.ParseAddr(host); err == nil {
			return address.String()
		}
		return strings.ToLower(strings.TrimSuffix(host, "."))
	}
	a, b = plain(a), plain(b)
	isUsualLoopback := func(host string) bool { return slices.Contains([]string{"127.0.0.1", "::1"}, host) }
	return a == b || (a == "localhost" && isUsualLoopback(b)) || (b == "localhost" && isUsualLoopback(a))
}

// BareHost gives the host of the last [user@]host[:port] in a text.
func BareHost(destination string) string {
	host := strings.TrimPrefix(destination[strings.LastIndex(destination, "@")+1:], "ssh://")
	if name, _, err := net.SplitHostPort(host); err == nil {
		return name
	}
	return host
}
