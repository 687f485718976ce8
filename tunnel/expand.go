package tunnel

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"os"
	"strings"
	"unicode"
)

// tokens maps the letter after % to its text.
type tokens map[byte]string

// routeTokens are those that ProxyCommand and ProxyJump take.
func (s settings) routeTokens() tokens {
	return tokens{'%': "%", 'h': s.get("hostname"), 'n': s.get("host"), 'p': s.get("port"), 'r': s.get("user"),
		'k': cmp.Or(s.get("hostkeyalias"), s.get("host"))}
}

func (s settings) pathTokens() tokens {
	t := s.routeTokens()
	account := localAccount()
	t['d'], t['u'], t['i'] = homeDir(), account.Username, account.Uid
	t['l'], _ = os.Hostname()
	t['L'], _, _ = strings.Cut(t['l'], ".")
	jumps := s.get("proxyjump")
	lastJump, _ := parseDestination(jumps[strings.LastIndex(jumps, ",")+1:])
	t['j'] = lastJump.host
	hash := sha1.Sum([]byte(t['l'] + t['h'] + t['p'] + t['r'] + t['j']))
	t['C'] = hex.EncodeToString(hash[:])
	return t
}

// expand replaces tokens, and ${NAME} if asked to, in one pass: what it puts in is not looked at again.
func (t tokens) expand(keyword, text string, variables bool) (string, error) {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		switch {
		case variables && strings.HasPrefix(text[i:], "${"):
			name, _, closed := strings.Cut(text[i+2:], "}")
			value, set := os.LookupEnv(name)
			if !closed || !set {
				return "", configError("Set the variable for clibridge; an MCP client passes on only some of its own.",
					"%s uses ${%s}, which is not set", keyword, name)
			}
			out.WriteString(value)
			i += len(name) + 2
		case text[i] == '%':
			i++
			if i == len(text) || t[text[i]] == "" && text[i] != 'j' {
				return "", configError("Write %% for a percent sign.", "%s has the unknown token %q", keyword, text[i-1:min(i+1, len(text))])
			}
			out.WriteString(t[text[i]])
		default:
			out.WriteByte(text[i])
		}
	}
	return out.String(), nil
}

func (s settings) expandedPaths(keyword string) (paths []string, err error) {
	if len(s[keyword]) == 0 {
		return nil, nil
	}
	t := s.pathTokens()
	for _, path := range s[keyword] {
		home, rest := splitHome(path)
		if rest, err = t.expand(keyword, rest, true); err != nil {
			return nil, err
		}
		paths = append(paths, home+rest)
	}
	return paths, nil
}

// expandedProxyCommand refuses a name that the shell would interpret. Quoting it is no remedy, because the token may
// stand inside the user's own quotes.
func (s settings) expandedProxyCommand() (string, error) {
	command := s.get("proxycommand")
	t := s.routeTokens()
	for letter, value := range t {
		used := letter != '%' && strings.Contains(strings.ReplaceAll(command, "%%", ""), "%"+string(letter))
		if used && !isShellWord(value) {
			return "", configError("Use a name of letters, digits and . _ - @ : only, or write it into the command yourself.",
				"%q is not safe to put into ProxyCommand for %%%c", value, letter)
		}
	}
	return t.expand("ProxyCommand", command, false)
}

func isShellWord(text string) bool {
	return text != "" && text[0] != '-' && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@:+/", r)
	})
}
