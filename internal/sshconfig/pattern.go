package sshconfig

import "strings"

// MatchesList applies OpenSSH's rule for pattern lists: one must match, and none that begins with ! may.
func MatchesList(patterns []string, name string) bool {
	found := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if Matches(pattern, name) {
			if negated {
				return false
			}
			found = true
		}
	}
	return found
}

// Matches applies one pattern. It knows only * and ?; path.Match would take the brackets of [host]:port for a class.
func Matches(pattern, name string) bool {
	p, n, star, resume := 0, 0, -1, 0
	for n < len(name) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, n
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == name[n]):
			p++
			n++
		case star >= 0:
			resume++
			p, n = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
