package integration

import (
	"regexp"
	"strconv"
	"testing"
)

// What a package computes as it is loaded is paid for by every command, and stays in every MCP server.
func TestNoPackageDoesMuchAtTheStart(t *testing.T) {
	t.Parallel()
	_, trace := newUser(t).with("GODEBUG=inittrace=1").exits(0, "version")
	for _, match := range regexp.MustCompile(`init (clibridge/\S+|main) .* (\d+) bytes`).FindAllStringSubmatch(trace.has("init clibridge/").text, -1) {
		if must(strconv.Atoi(match[2])) > 400_000 {
			t.Errorf("%s allocates %s bytes; use lazy.Compile for its patterns, and sync.OnceValue for its tables", match[1], match[2])
		}
	}
}
