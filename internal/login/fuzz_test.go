package login

import (
	"strings"
	"testing"
)

// FuzzKnownHosts holds that every key that is taken comes from a line of the file that has a key.
func FuzzKnownHosts(f *testing.F) {
	const key = " ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl\n"
	f.Add("[app]:2222,!other" + key + "@cert-authority *" + key + "@revoked x" + key + "|1|c2FsdA==|aGFzaA==" + key)
	f.Fuzz(func(t *testing.T, text string) {
		var known knownKeys
		known.read(&Hop{Config: Config{Host: "app", Port: 2222}}, "file", text)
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
