package integration

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// changeID finds the number of the change that a result reports.
func (o output) changeID() string {
	o.t.Helper()
	return regexp.MustCompile(`change #(\d+)`).FindStringSubmatch(o.has("change #").text)[1]
}

// setUp has `clibridge setup` add an image behind the two hops, and register the server with Claude Code.
func (s *site) setUp(name string, port int, flags ...string) {
	s.t.Helper()
	s.withClaude().run(append([]string{"setup", "--yes", "--image", name, "--ssh", "app", "--jump", "bastion", "--port", strconv.Itoa(port)}, flags...)...).has("Ready.")
}

func TestClaudeCode(t *testing.T) {
	t.Parallel()
	// An image that is to be saved needs a file of its own.
	s, home := newHops(t), testrig.NewImageHome(t, testrig.GNU)
	image, _ := startFromFile(home, home.LoadSUnit(), home.LoadBridge(), home.Load(bank), home.Load(bankTests))
	port := image.AwaitPort()
	s.setUp("bank", port)
	s.setUp("other", startBank(t, testrig.GNU).Port, "--register=false")
	s.setUp("guarded", port, "--confirm", "--register=false")
	s.answerForms()
	c := s.converse("/mcp__visualworks__triage bank orders are very slow")

	t.Run("the model gets the instructions and a prompt's whole line", func(t *testing.T) {
		c.in(t).sent().has("These tools browse, edit and evaluate", "bank orders are very slow", `Image: bank\nSymptom: orders (with any further words`)
	})
	t.Run("every tool works", func(t *testing.T) { callEveryTool(t, c.in(t)) })
	t.Run("only a ticked form approves", func(t *testing.T) {
		const call = `{"image":"guarded","expression":"BankCounter := BankCounter + 1"}`
		c.in(t).call("eval_smalltalk", evaluation("BankCounter := 0"))
		c.refused("eval_smalltalk", call).has("dismissed with no answer; nothing was sent")
		for answer, want := range map[string]string{
			`"action":"decline"`: "the user declined", `"action":"accept","content":{}`: "not approved", `"action":"accept","content":{"approve":false}`: "box not ticked",
		} {
			s.willAnswer(answer)
			c.refused("eval_smalltalk", call).has(want, "nothing was sent")
		}
		s.willAnswer(`"action":"accept","content":{"approve":true}`)
		c.call("eval_smalltalk", call).is("1 (SmallInteger)")
		c.call("run_tests", `{"image":"guarded","class_name":"BankAccountTest","selector":"testEqualShares"}`).has("1 run, 1 passed")
		s.read("forms.log").has("Evaluate this in guarded", "BankCounter := BankCounter + 1", `"required":["approve"]`)
	})
	t.Run("no failure of a long run is lost", func(t *testing.T) {
		const count = 57
		c.in(t).call("create_class", `{"name":"ManyTest","superclass":"TestCase"}`)
		tests := numbered(count, func(number int) string {
			return fmt.Sprintf(`{"class_name":"ManyTest","source":"test%d BankCounter := BankCounter + 1. self error: 'cause %[1]d. %s'"},`, number, strings.Repeat("x", 150))
		})
		c.call("apply_changes", `{"changes":[`+strings.TrimSuffix(tests, ",")+`]}`)
		for tool, arguments := range map[string]string{
			"run_tests": `"class_name":"ManyTest"`, "apply_changes": `"tests":["ManyTest"],"changes":[{"class_name":"ManyTest","source":"helper ^1"}]`,
		} {
			c.call("eval_smalltalk", evaluation("BankCounter := 0"))
			whole, pages := c.readAllOfAFailure(tool, arguments)
			for number := range count {
				whole.has(fmt.Sprintf("cause %d. ", number))
			}
			if whole.lacks("truncated"); pages < 2 {
				t.Errorf("%s took one page", tool)
			}
			c.call("eval_smalltalk", evaluation("BankCounter")).is("57 (SmallInteger)")
		}
	})
	t.Run("failures beyond those that are described are named", func(t *testing.T) {
		const count = 104
		c.in(t).call("create_class", `{"name":"MoreTest","superclass":"TestCase"}`)
		tests := numbered(count, func(number int) string {
			return fmt.Sprintf(`{"class_name":"MoreTest","source":"test%03d self error: 'no'"},`, number)
		})
		c.call("apply_changes", `{"changes":[`+strings.TrimSuffix(tests, ",")+`]}`)
		whole, _ := c.readAllOfAFailure("run_tests", `"class_name":"MoreTest"`)
		for number := range count {
			whole.has(fmt.Sprintf("MoreTest>>test%03d", number))
		}
		whole.has("4 more did not pass")
	})
	c.end()
}

var onward = regexp.MustCompile(`(?s)\n\nShowing characters .*Go on with offset (\d+)\..*`)

// readAllOfAFailure follows the offsets as a model would. Arguments are the members of an object.
func (c *conversation) readAllOfAFailure(tool, arguments string) (whole output, pages int) {
	c.t.Helper()
	whole = output{t: c.t, what: tool}
	for next := []string{"", "0"}; next != nil; pages++ {
		page := c.refused(tool, fmt.Sprintf(`{%s,"offset":%s}`, arguments, next[1])).text
		whole.text, next = whole.text+onward.ReplaceAllString(page, ""), onward.FindStringSubmatch(page)
	}
	return whole, pages
}
