package sshconfig

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"os"
	"strings"
	"unicode"

	"clibridge/internal/localfile"
)

// tokens maps the letter after % to its text.
type tokens map[byte]string

// routeTokens are those that ProxyCommand and ProxyJump take.
func (s Settings) routeTokens() tokens {
	return tokens{'%': "%", 'h': s.Get("hostname"), 'n': s.Get("host"), 'p': s.Get("port"), 'r': s.Get("user"),
		'k': cmp.Or(s.Get("hostkeyalias"), s.Get("host"))}
}

func (s Settings) pathTokens() tokens {
	t := s.routeTokens()
	account := localfile.Account()
	t['d'], t['u'], t['i'] = localfile.Home(), account.Username, account.Uid
	t['l'], _ = os.Hostname()
	t['L'], _, _ = strings.Cut(t['l'], ".")
	jumps := s.Get("proxyjump")
	lastJump, _ := ParseDestination(jumps[strings.LastIndex(jumps, ",")+1:])
	t['j'] = lastJump.Host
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
				return "", mistake("Set the variable for clibridge; an MCP client passes on only some of its own.",
					"%s uses ${%s}, which is not set", keyword, name)
			}
			out.WriteString(value)
			i += len(name) + 2
		case text[i] == '%':
			i++
			if i == len(text) || t[text[i]] == "" && text[i] != 'j' {
				return "", mistake("Write %% for a percent sign.", "%s has the unknown token %q", keyword, text[i-1:min(i+1, len(text))])
			}
			out.WriteString(t[text[i]])
		default:
			out.WriteByte(text[i])
		}
	}
	return out.String(), nil
}

// Paths gives a keyword's values with ~, tokens and variables replaced.
func (s Settings) Paths(keyword string) (paths []string, err error) {
	if len(s[keyword]) == 0 {
		return nil, nil
	}
	t := s.pathTokens()
	for _, path := range s[keyword] {
		home, rest := localfile.SplitHome(path)
		if rest, err = t.expand(keyword, rest, true); err != nil {
			return nil, err
		}
		paths = append(paths, home+rest)
	}
	return paths, nil
}

// Jumps gives the hosts of ProxyJump, from the first to the last.
func (s Settings) Jumps() (jumps []Destination, err error) {
	list, err := s.routeTokens().expand("ProxyJump", s.Get("proxyjump"), false)
	if err != nil {
		return nil, err
	}
	for text := range strings.SplitSeq(list, ",") {
		if words := splitWords(text); len(words) == 1 && strings.ContainsAny(text, `"'`) {
			text = words[0] // ssh hands the name to a shell, which takes its quotes off.
		}
		to, err := ParseDestination(text)
		if err != nil {
			return nil, err
		}
		jumps = append(jumps, to)
	}
	return jumps, nil
}

// KnownHostsCommand gives that command's words for the call that ssh labels ORDER, in which no key is known yet.
func (s Settings) KnownHostsCommand(knownName string) (words []string, err error) {
	if words = splitWords(s.Get("knownhostscommand")); words == nil {
		return nil, nil
	}
	t := s.pathTokens()
	t['H'], t['I'], t['f'], t['K'], t['t'] = knownName, "ORDER", "NONE", "NONE", "NONE"
	for i, word := range words {
		if words[i], err = t.expand("KnownHostsCommand", word, true); err != nil {
			return nil, err
		}
	}
	return words, nil
}

// ProxyCommand gives that command with its tokens replaced. Like ssh, it adds no quotes, as a token may stand inside the
// user's own. So it refuses a name that the shell would split or run.
func (s Settings) ProxyCommand() (string, error) {
	command, t := s.Get("proxycommand"), s.routeTokens()
	var quote byte
	for i := 0; i < len(command)-1; i++ {
		switch c := command[i]; {
		case c == '\\' && quote != '\'' && command[i+1] != '%':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '%':
			i++
			if value, known := t[command[i]]; known && !isSafeInCommand(command[i], value, quote != 0) {
				return "", mistake("Put the token in single quotes, or write the name into the command yourself.",
					"%q is not safe to put into ProxyCommand for %%%c", value, command[i])
			}
		}
	}
	return t.expand("ProxyCommand", command, false)
}

// isSafeInCommand allows a Windows domain (CORP\pat) in a user name, and inside quotes any user name that ssh takes.
func isSafeInCommand(token byte, value string, quoted bool) bool {
	if token == 'r' {
		return IsUserName(value) && (quoted || isShellWord(strings.ReplaceAll(value, `\`, "")))
	}
	return token == '%' || isShellWord(value) || isHostName(value)
}

func isShellWord(text string) bool {
	return text != "" && text[0] != '-' && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@:+/", r)
	})
}
