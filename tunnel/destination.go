package tunnel

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

// destination is a host as a person names it. An empty user and port 0 leave the choice to ssh_config.
type destination struct {
	user, host string
	port       int
}

const destinationHint = "Write an ssh_config alias, or [user@]host[:port] with an IPv6 address in brackets."

func parseDestination(text string) (destination, error) {
	var to destination
	rest, isURI := strings.CutPrefix(strings.TrimSpace(text), "ssh://")
	at := strings.LastIndex(rest, "@")
	if at >= 0 {
		to.user, rest = rest[:at], rest[at+1:]
	}
	if isURI {
		rest = strings.TrimSuffix(rest, "/")
		to.user, _ = url.PathUnescape(to.user)
	}
	var port string
	var hasPort bool
	switch {
	case strings.HasPrefix(rest, "[") && strings.HasSuffix(rest, "]"):
		to.host = rest[1 : len(rest)-1]
	case strings.HasPrefix(rest, "["):
		if to.host, port, hasPort = strings.Cut(rest[1:], "]:"); !hasPort {
			to.host = ""
		}
	case strings.Count(rest, ":") == 1:
		to.host, port, hasPort = strings.Cut(rest, ":")
	default:
		to.host = rest
	}
	if hasPort {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return destination{}, configError(destinationHint, "SSH host %q has a bad port", text)
		}
		to.port = int(number)
	}
	if !isHostName(to.host) || at >= 0 && !isUserName(to.user) {
		return destination{}, configError(destinationHint, "%q is not an SSH host", text)
	}
	return to, nil
}

// isHostName and isUserName refuse what could be taken for an option, or do harm in a `Match exec` line.
func isHostName(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		name = strings.Replace(name, "%", "", 1) // an IPv6 zone
	}
	return isShellWord(name) && !strings.Contains(name, "@")
}

func isUserName(name string) bool {
	return name != "" && name[0] != '-' && !strings.Contains(name, " -") && !strings.HasSuffix(name, `\`) &&
		!strings.ContainsAny(name, "'`\";&<>|(){}") && !strings.Contains(strings.TrimSuffix(name, "$"), "$") &&
		!strings.ContainsFunc(name, unicode.IsControl)
}
