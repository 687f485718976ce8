package tunnel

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
		to, err := parseDestination(text)
		if err == nil && (to.host == "" || to.host[0] == '-' || strings.HasPrefix(to.user, "-") || strings.ContainsAny(to.host, " \t\n;&|$`'\"<>()\\*")) {
			t.Fatalf("%q gave %+v", text, to)
		}
	})
}

// FuzzKnownHosts holds that every key that is taken comes from a line of the file that has a key.
func FuzzKnownHosts(f *testing.F) {
	const key = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl\n"
	f.Add("[app]:2222,!other" + key + "@cert-authority *" + key + "@revoked x" + key + "|1|c2FsdA==|aGFzaA==" + key)
	f.Fuzz(func(t *testing.T, text string) {
		var known knownKeys
		known.read(&hop{hopConfig: hopConfig{host: "app", port: 2222}}, "file", text)
		lines := strings.Split(text, "\n")
		for _, list := range [][]knownKey{known.pinned, known.authorities, known.revoked, known.portless} {
			for _, found := range list {
				if len(strings.Fields(lines[found.line-1])) < 3 {
					t.Fatalf("%q gave a key from line %d", text, found.line)
				}
			}
		}
	})
}

// FuzzConfigText holds that the library finds a value on every line of a plain text, and on the line that it stands on.
func FuzzConfigText(f *testing.F) {
	f.Add("Host a !b # c\r\n\tPort=22\nInclude x\n\nIdentityAgent \"$a\"\nProxyCommand nc '%h'\nSendEnv a")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		for _, block := range parseConfigText(text).blocks {
			for _, line := range block.lines {
				keyword, rest := splitLine(lines[line.Pos().Line-1])
				if line.Value == "" || !strings.Contains(rest, line.Value) || line.Key != keyword && line.Key != includeKeyword {
					t.Fatalf("%q gave %q %q for line %d", text, line.Key, line.Value, line.Pos().Line)
				}
			}
		}
	})
}
