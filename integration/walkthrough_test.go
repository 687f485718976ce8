package integration

import (
	_ "embed"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

//go:embed testdata/branch.st
var branch string

// docs/walkthrough.md tells this story.
func TestWalkthroughInClaudeCode(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	start := func() *testrig.Image {
		return testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Key: imageKey, SUnit: true, FileIns: []string{branch}})
	}
	staging, production := start(), start()
	s.setUp("staging", staging.Port)
	s.setUp("production", production.Port, "--confirm", "--register=false")
	ask(t, production.Addr, "AUTH:"+imageKey+" EVAL Branch main totalInterest\n").has("#failed")
	s.answerForms()
	s.willAnswer(`"action":"accept","content":{"approve":true}`)
	c := s.converse("Why does the interest run fail in production? Fix it in staging, with a test, and promote the fix.")

	c.call("recent_errors", `{"image":"production"}`).has("MessageNotUnderstood", "BranchAccount>>interest", "rate = nil", "kind = #junior")
	c.call("senders", `{"selector":"rate:"}`).has("open:for:deposit:")
	source := c.call("source", `{"class_name":"Branch","selector":"open:for:deposit:"}`).has("kind = #savings ifTrue:").text
	fix := func(condition string) string {
		return `{"tests":["BranchTest"],"changes":[{"class_name":"Branch","source":` + quoted(strings.Replace(source, "kind = #savings", condition, 1)) + `},` +
			`{"class_name":"BranchTest","source":"testJunior\n\tself assert: (Branch new open: #junior for: 'Ann' deposit: 100) interest = 3"}]}`
	}
	c.refused("apply_changes", fix("kind = #junior")).has("ERROR in BranchTest>>testSavings")
	id := c.call("apply_changes", fix("kind ~= #current")).has("3 run, 3 passed").changeID()
	c.call("promote", `{"ids":[`+id+`],"to":["production"],"tests":["BranchTest"]}`).has("production: applied", "3 run, 3 passed")
	c.end()
	s.read("forms.log").has("Make 2 changes in production", `+\tkind ~= #current`)
	s.run("diff", "production", "staging", "Branch*").has("No differences")
}
