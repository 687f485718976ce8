package sshconfig

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

// Destination is a host as a person names it. An empty user and port 0 leave the choice to ssh_config.
type Destination struct {
	User, Host string
	Port       int
}

const destinationHint = "Write an ssh_config alias, or [user@]host[:port] with an IPv6 address in brackets."

// ParseDestination reads [user@]host[:port], or the same as an ssh:// URI.
func ParseDestination(text string) (Destination, error) {
	var to Destination
	rest, isURI := strings.CutPrefix(strings.TrimSpace(text), "ssh://")
	at := strings.LastIndex(rest, "@")
	if at >= 0 {
		to.User, rest = rest[:at], rest[at+1:]
	}
	if isURI {
		rest = strings.TrimSuffix(rest, "/")
		to.User, _ = url.PathUnescape(to.User)
	}
	var port string
	var hasPort bool
	switch {
	case strings.HasPrefix(rest, "[") && strings.HasSuffix(rest, "]"):
		to.Host = rest[1 : len(rest)-1]
	case strings.HasPrefix(rest, "["):
		if to.Host, port, hasPort = strings.Cut(rest[1:], "]:"); !hasPort {
			to.Host = ""
		}
	case strings.Count(rest, ":") == 1:
		to.Host, port, hasPort = strings.Cut(rest, ":")
	default:
		to.Host = rest
	}
	if hasPort {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return Destination{}, mistake(destinationHint, "SSH host %q has a bad port", text)
		}
		to.Port = int(number)
	}
	if !isHostName(to.Host) || at >= 0 && !IsUserName(to.User) {
		return Destination{}, mistake(destinationHint, "%q is not an SSH host", text)
	}
	return to, nil
}

// isHostName refuses what could be taken for an option, or do harm in a `Match exec` line.
func isHostName(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		name = strings.Replace(name, "%", "", 1) // The % begins an IPv6 zone.
	}
	return isShellWord(name) && !strings.Contains(name, "@")
}

// IsUserName refuses the same in a user name, much as ssh does on its command line.
func IsUserName(name string) bool {
	return name != "" && name[0] != '-' && !strings.Contains(name, " -") && !strings.HasSuffix(name, `\`) &&
		!strings.ContainsAny(name, "'`\";&<>|(){}") && !strings.Contains(strings.TrimSuffix(name, "$"), "$") &&
		!strings.ContainsFunc(name, unicode.IsControl)
}
