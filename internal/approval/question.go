package approval

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/text"
)

// Question is a request that is about to be sent.
type Question struct {
	Image, Address string
	Entry          code.Entry
}

var actions = map[string]string{
	"EVAL": "Evaluate this", "EVAL64": "Evaluate this", "INSPECT": "Evaluate and inspect this", "TESTS": "Run these tests",
	"DEBUG": "Do this in the debugger", "PROFILEEVAL": "Evaluate and profile this", "HOLDERS": "Search the memory for the holders of this class",
}

var invisible = regexp.MustCompile(`\p{Cf}`)

// String shows the image and then all of the request, with control and invisible characters spelled out.
// The heading counts the lines, so that blank ones cannot push code out of sight unnoticed.
func (q Question) String() string {
	action, body := cmp.Or(actions[q.Entry.Command], "Run this "+strings.ToLower(q.Entry.Command)+" request"), q.Entry.Text
	if changes := q.Entry.Changes; len(changes) > 0 {
		action = "Make " + text.Count(len(changes), "change")
		body = strings.ToLower(q.Entry.Command) + " " + body + "\n" + changeset.Diff(changes)
	}
	if len(q.Entry.Tests) > 0 {
		body = "with the tests " + strings.Join(q.Entry.Tests, ", ") + "\n" + body
	}
	if q.Entry.DryRun {
		action = "Try " + text.Count(len(q.Entry.Changes), "change") + " as a dry run"
	}
	body = invisible.ReplaceAllStringFunc(strings.TrimSuffix(body, "\n"), func(char string) string { return strings.Trim(strconv.QuoteToASCII(char), `"`) })
	lines := text.Count(strings.Count(body, "\n")+1, "line")
	return text.Inert(fmt.Sprintf("%s in %s, at %s? (%s)\n\n%s", action, q.Image, q.Address, lines, body))
}
