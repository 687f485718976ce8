package integration

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"clibridge/internal/testrig"
)

//go:embed testdata/branch.st
var branch string

// startBranches gives the images of docs/walkthrough.md. Production has recorded its error.
func startBranches(t testing.TB) (staging, production *testrig.Image) {
	options := testrig.ImageOptions{Key: imageKey, SUnit: true, FileIns: []string{branch}}
	staging, production = testrig.StartImage(t, testrig.GNU, options), testrig.StartImage(t, testrig.GNU, options)
	ask(t, production.Addr, "AUTH:"+imageKey+" EVAL Branch main totalInterest\n").has("#failed")
	return staging, production
}

// playWalkthrough gives what the model sent and received.
func playWalkthrough(t testing.TB) []turn {
	s := newHops(t)
	staging, production := startBranches(t)
	s.setUp("staging", staging.Port)
	s.setUp("production", production.Port, "--confirm", "--read-data", "--register=false")
	s.answerForms()
	s.willAnswer(`"action":"accept","content":{"approve":true}`)
	c := s.converse("Why does the interest run fail in production? Fix it in staging with a test, repair the data, and promote both.")

	c.call("recent_errors", `{"image":"production"}`).has("MessageNotUnderstood", "BranchAccount>>interest line 2", "kind = #junior", "rate = nil")
	c.call("senders", `{"selector":"rate:"}`).has("open:for:deposit:")
	c.call("source", `{"class_name":"Branch","selector":"open:for:deposit:"}`).has("kind = #savings ifTrue:")
	fix := func(newText string) string {
		return `{"tests":["BranchTest"],"changes":[{"class_name":"Branch","selector":"open:for:deposit:","old_text":"= #savings","new_text":"` + newText + `"},` +
			`{"class_name":"BranchTest","source":"testJunior\n\tself assert: (Branch new open: #junior for: 'Ann' deposit: 100) interest = 3"}]}`
	}
	c.refused("apply_changes", fix("= #junior")).has("no change was kept", "ERROR in BranchTest>>testSavings", "kind = #savings")
	fixed := c.call("apply_changes", fix("~= #current")).has("3 run, 3 passed").changeID()

	const damaged = `{"image":"production","class_name":"BranchAccount","where":{"rate":null}}`
	c.call("objects", damaged).has("(2)", "owner: 'Ben', kind: #junior, balance: 200", "owner: 'Dev', kind: #junior, balance: 100")
	repaired := c.call("repair", `{"objects":"Branch main accounts select: [:each | each rate isNil]","variable":"rate","value":"3"}`).has("in 2 objects").changeID()
	c.call("promote", `{"ids":[`+fixed+`,`+repaired+`],"to":["production"],"tests":["BranchTest"]}`).has("production: applied", "repaired rate in 2 objects", "3 run, 3 passed")
	c.call("objects", damaged).has("(0)")
	c.end()

	// Nothing of this machine may count. Times have one length, and each image numbers its changes from 1.
	for _, each := range c.turns {
		if found := ofTheMachine.FindString(timeOfDay.ReplaceAllString(each.Result, "")); found != "" {
			t.Errorf("%s answered %q, whose length depends on the machine:\n%s", each.Tool, found, each.Result)
		}
	}
	forms := s.read("forms.log").has("Make 3 changes in production", `+\tkind ~= #current`, "rate in 2 objects", "nil -> 3").text
	if count := strings.Count(forms, `"requested_schema"`); count != 2 {
		t.Errorf("%d forms, want one for the dry run and one for the change:\n%s", count, forms)
	}
	s.run("diff", "production", "staging", "Branch*").has("No differences")
	ask(t, production.Addr, "AUTH:"+imageKey+" EVAL Branch main totalInterest\n").has(`"result":"159"`)
	return c.turns
}

// releasedWalkthrough is the same work with the last release, which had to send whole methods and to evaluate.
func releasedWalkthrough(t testing.TB) (turns []turn) {
	for line := range strings.Lines(testrig.LastRelease.File(t, "walkthrough.jsonl")) {
		var each turn
		check(t, json.Unmarshal([]byte(line), &each))
		turns = append(turns, each)
	}
	return turns
}

func charactersOf(turns []turn) (count int) {
	for _, each := range turns {
		count += utf8.RuneCountInString(each.Tool + string(each.Arguments) + each.Result)
	}
	return count
}

var (
	timeOfDay = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z`)
	// ofTheMachine finds user@host, an address, a path, a port or process ID, and a duration.
	ofTheMachine = regexp.MustCompile(`\w@\w|localhost|\d\.\d|[/\\]\w|\d{4}|\d ?m?s\b`)
	oneWord      = regexp.MustCompile(`\w+`)
)

func wordsOfResults(turns []turn) (words []string) {
	for _, each := range turns {
		words = append(words, oneWord.FindAllString(timeOfDay.ReplaceAllString(each.Result, ""), -1)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

func TestWalkthroughInClaudeCode(t *testing.T) {
	t.Parallel()
	now, before := playWalkthrough(t), releasedWalkthrough(t)
	if count, earlier := charactersOf(now), charactersOf(before); count*10 > earlier*7 {
		t.Errorf("%d characters are not 30%% fewer than the release's %d:\n%s", count, earlier, now)
	}
	// These told nothing: where the system signals, that a block is a block, a label, "0 failed, 0 errors", and the class of a count.
	kept := append(wordsOfResults(now), "12", "signal", "BlockClosure", "fields", "failed", "errors", "SmallInteger")
	for _, word := range wordsOfResults(before) {
		if !slices.Contains(kept, word) {
			t.Errorf("the release's results had %q, and these do not", word)
		}
	}
}

func BenchmarkWalkthrough(b *testing.B) {
	now, before := charactersOf(playWalkthrough(b)), charactersOf(releasedWalkthrough(b))
	row("Characters that the walkthrough sends and receives", ratio(now, before), "of d349c1f", "at most 0.7", fmt.Sprintf("%d, d349c1f %d", now, before))
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	// consoleTurn is a command with its continuation lines, and then what it prints.
	consoleTurn = regexp.MustCompile(`(?m)^\$ (.*\n(?:> .*\n)*)((?:[^$].*\n)*)`)
)

func TestWalkthroughPageShowsWhatItsCommandsPrint(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	staging, production := startBranches(t)
	u.install("clibridge", binary)
	u.write(configFile, "default = 'staging'\n"+directProfile("staging", staging.Port)+directProfile("production", production.Port))
	page, commands := string(must(os.ReadFile(filepath.Join(testrig.Root(), "docs", "walkthrough.md")))), 0
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, shown := range consoleTurn.FindAllStringSubmatch(block[1], -1) {
			commands++
			printed := u.running(u.path("bin/sh")).run("-c", "exec 2>&1; "+strings.ReplaceAll(shown[1], "\n> ", "\n")+"true")
			for line := range strings.Lines(shown[2]) {
				printed.has(strings.Split(strings.TrimSpace(line), "…")...)
			}
		}
	}
	if want := strings.Count(page, "\n$ "); commands != want || want == 0 {
		t.Errorf("ran %d of %d commands", commands, want)
	}
}
