package sshconfig

import (
	"strings"
	"testing"
)

// FuzzDestination holds that a host which is accepted is neither an option nor more than a word to a shell.
func FuzzDestination(f *testing.F) {
	for _, seed := range []string{"app", "ops@gate:2201", "ssh://a%40b@[fe80::1%eth0]:22/", "-oProxyCommand=x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		to, err := ParseDestination(text)
		if err == nil && (to.Host == "" || to.Host[0] == '-' || strings.HasPrefix(to.User, "-") || strings.ContainsAny(to.Host, " \t\n;&|$`'\"<>()\\*")) {
			t.Fatalf("%q gave %+v", text, to)
		}
	})
}

// FuzzConfigText holds that the library finds a value on every line of a plain text, and on the line that it stands on.
func FuzzConfigText(f *testing.F) {
	f.Add("Host a !b # c\r\n\tPort=22\nInclude x\n\nIdentityAgent \"a b\"\nProxyCommand nc '%h'\nSendEnv a")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, lines := parse(text), strings.Split(text, "\n")
		if parsed.notPlain != "" {
			return
		}
		for _, block := range parsed.blocks {
			for _, line := range block.lines {
				written := lines[line.Pos().Line-1]
				hasKey := line.Key == includeKeyword || strings.Contains(strings.ToLower(written), line.Key)
				if line.Value == "" || !strings.Contains(written, line.Value) || !hasKey {
					t.Fatalf("%q gave %q %q for line %d", text, line.Key, line.Value, line.Pos().Line)
				}
			}
		}
	})
}
