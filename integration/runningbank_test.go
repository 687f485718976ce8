package integration

import (
	_ "embed"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"clibridge/bridge"
	"clibridge/internal/testrig"
)

var (
	bankOperations = flag.Int("bank.operations", 0, "operations on each running bank; by default each kind once")
	bankSeed       = flag.Uint64("bank.seed", 1, "the seed of TestRunningBank")
	bankOnly       = flag.String("bank.only", "", "a pattern for the kinds of operations on the running bank")

	//go:embed testdata/running-bank.st
	runningBankCode string
	//go:embed testdata/running-audit.st
	runningAuditCode string
)

// TestRunningBank changes and looks at an application that never stops, in a seeded random order, with failing tests,
// time-outs and cut links. After each operation the image must live, the invariants hold, all workers advance, and
// each value be in its own variable.
func TestRunningBank(t *testing.T) {
	eachRuntime(t, runBank, testrig.GNU, testrig.Squeak, testrig.Rehearsal)
}

// runningBank is an agent that works on the bank through a link, and an auditor that has a connection of its own.
type runningBank struct {
	*agent
	user    *user
	random  *rand.Rand
	link    *testrig.Link
	auditor *bridge.Client
	classes bankClasses

	// unsettled says that a call may have done anything that it was asked to, or may still do it.
	unsettled bool
	made      int
	recent    []string
	outcomes  map[string]*bankOutcomes
	current   *bankOutcomes
}

type bankOutcomes struct {
	done, failed int
	took         time.Duration
}

func runBank(t *testing.T, runtime testrig.Runtime) {
	u := newUser(t)
	image := startRunningBank(t, runtime)
	b := &runningBank{
		random: rand.New(rand.NewPCG(*bankSeed, 0)), link: testrig.StartLink(t, image.Addr), auditor: clientOf(t, image.Addr),
		user: u, outcomes: map[string]*bankOutcomes{},
	}
	staging := testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, FileIns: []string{runningAuditCode}})
	u.write(configFile, "default = 'bank'\n"+directProfile("bank", b.link.Port)+directProfile("staging", staging.Port))
	if upgradesFirst(runtime) {
		u.write("direct.toml", directProfile("bank", image.Port))
		u.run("--config", "direct.toml", "upgrade", "--yes", "--save=false").has("Upgraded bank")
	}
	b.agent = u.startAgent()
	t.Cleanup(b.report)
	b.evaluateAside("CliBridge limit: #liveCodeMilliseconds put: 100")
	b.audit()

	wanted := regexp.MustCompile(*bankOnly)
	deck := slices.Concat(bankChanges, bankLooks)
	if runtime != testrig.Squeak {
		b.evaluateAside("(File name: 'bank.im') touch. Smalltalk at: #ImageFileName put: 'bank.im'")
		deck = append(deck, bankOperation{"save", func(b *runningBank) { b.risk("save_image", bankArguments{}) }})
	}
	deck = slices.DeleteFunc(deck, func(each bankOperation) bool { return !wanted.MatchString(each.name) })
	for count := range max(*bankOperations, len(deck)) {
		if count%len(deck) == 0 {
			b.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		b.perform(deck[count%len(deck)])
		if count%500 == 499 {
			t.Log(count+1, "operations")
		}
	}
	// Nearly half of the changes are meant to fail, so one turn is too few to tell that a kind never works.
	for _, operation := range slices.Repeat(deck, 2) {
		if b.outcomes[operation.name].done == 0 {
			b.perform(operation)
		}
	}
	b.wantProgress()
	output{t, "the image", image.Output()}.lacks("error:", "This is a bug", "CliBridge: could not")
}

// startRunningBank begins a soak with the last release's server, which is then upgraded under the workers.
func startRunningBank(t *testing.T, runtime testrig.Runtime) *testrig.Image {
	options := testrig.ImageOptions{Key: imageKey, SUnit: true, FileIns: []string{
		runningAuditCode, runningBankCode, "RunAudit open: RunBank new open workers: RunWorker!\n",
	}}
	if upgradesFirst(runtime) {
		options.Release = testrig.LastRelease
	}
	return testrig.StartImage(t, runtime, options)
}

func upgradesFirst(runtime testrig.Runtime) bool {
	return *bankOperations >= 1000 && runtime != testrig.Rehearsal
}

func (b *runningBank) evaluateAside(expression string) {
	_, err := b.auditor.Eval(b.t.Context(), expression, bridge.Job{Timeout: time.Minute})
	check(b.t, err)
}

func (b *runningBank) perform(operation bankOperation) {
	if b.outcomes[operation.name] == nil {
		b.outcomes[operation.name] = &bankOutcomes{}
	}
	b.current = b.outcomes[operation.name]
	b.current.took += timed(func() {
		operation.run(b)
		b.audit()
	})
}

// wantProgress keeps a bridge that refuses everything from passing.
func (b *runningBank) wantProgress() {
	working := 0
	for name, outcomes := range b.outcomes {
		if outcomes.done > 0 {
			working++
		} else if outcomes.failed >= 40 {
			b.t.Errorf("%s never worked", name)
		}
	}
	if working*3 < len(b.outcomes)*2 {
		b.t.Errorf("only %d of %d kinds of operations worked", working, len(b.outcomes))
	}
}

func (b *runningBank) report() {
	if b.t.Failed() {
		b.t.Logf("seed %d; the last calls:\n%s", *bankSeed, strings.Join(b.recent[max(0, len(b.recent)-12):], "\n"))
	}
	if *bankOperations > 0 {
		var table strings.Builder
		for _, name := range slices.Sorted(maps.Keys(b.outcomes)) {
			each := b.outcomes[name]
			fmt.Fprintf(&table, "\n%-32s %5d calls done %5d failed %7.1f s", name, each.done, each.failed, each.took.Seconds())
		}
		b.t.Log(table.String())
	}
}

func (b *runningBank) audit() {
	b.t.Helper()
	answer, err := b.auditor.Eval(b.t.Context(), "RunAudit report", bridge.Job{Timeout: time.Minute})
	if err != nil || strings.Contains(answer.Result, "PROBLEMS") {
		b.t.Fatalf("the audit: %v %s", err, answer.Result)
	}
	b.classes = parseBankClasses(strings.Trim(answer.Result, "'"))
}

var (
	// bankDefect is what no call may answer, whatever the application does.
	bankDefect = regexp.MustCompile(`INTERNAL|[Ii]nternal error|Not all was put back|unknown argument|\d\. (\[\] in )?CliBridge\w+( class)?>>`)
	// bankLeftover is how a failure says that it has left something.
	bankLeftover = regexp.MustCompile(`except that|STILL IN PLACE`)
)

// ask makes a call that may be refused.
func (b *runningBank) ask(tool string, arguments bankArguments) (text string, ok bool) {
	b.t.Helper()
	text, failed, err := b.try(b.t.Context(), tool, arguments.String())
	b.recent = append(b.recent[max(0, len(b.recent)-50):], fmt.Sprintf("%s %.600s\n    -> %.700s", tool, arguments, text))
	if testing.Verbose() && failed && *bankOnly != "" {
		b.t.Log(b.recent[len(b.recent)-1])
	}
	if err != nil || (failed && bankDefect.MatchString(text)) {
		b.t.Fatalf("%s: %v %s", tool, err, text)
	}
	if failed {
		b.current.failed++
	} else {
		b.current.done++
	}
	return text, !failed
}

// risk makes a call that may also lose its link, or have too little time.
func (b *runningBank) risk(tool string, arguments bankArguments) (text string, ok bool) {
	b.t.Helper()
	wasUnsettled := b.unsettled
	b.unsettled = false
	switch fault := b.random.IntN(12); {
	case fault == 0:
		b.unsettled = true
		b.link.CutAfter(int64(1 + b.random.IntN(1500)))
		defer b.link.Restore()
	case fault == 1:
		b.unsettled = true
		defer time.AfterFunc(time.Duration(b.random.IntN(40))*time.Millisecond, b.link.Cut).Stop()
	case fault == 2 && slices.Contains(toolsWithDeadline, tool):
		arguments["timeout_seconds"] = float64(1+b.random.IntN(30)) / 1000
	}
	before := b.classes
	text, ok = b.ask(tool, arguments)
	if (!ok || arguments["dry_run"] == true) && !b.unsettled && !wasUnsettled && !bankLeftover.MatchString(text) {
		if b.audit(); b.classes.text != before.text {
			b.t.Fatalf("%s should have changed nothing, but the classes went from\n%s\nto\n%s", tool, before.text, b.classes.text)
		}
	} else {
		b.audit()
	}
	return text, ok
}

var toolsWithDeadline = []string{"apply_changes", "edit_class", "rename", "revert", "file_in", "instances", "inspect", "promote", "repair", "replay", "run_tests"}

// change sends a set: as a dry run, alone, or with a test that passes, fails or never ends.
func (b *runningBank) change(tool string, arguments bankArguments) {
	b.t.Helper()
	switch kind := b.random.IntN(10); {
	case kind == 0:
		arguments["dry_run"] = true
	case kind < 3:
		arguments["tests"] = []string{"RunTest>>" + b.oneOf("testPasses", "testPassesSlowly")}
	case kind < 5:
		arguments["tests"] = []string{"RunTest>>" + b.oneOf("testFails", "testFailsSlowly", "testFailsSlowly")}
	case kind < 6:
		arguments["tests"] = []string{"RunTest>>" + b.oneOf("testHangs", "testHangsInTheLock", "testSpins")}
		arguments["timeout_seconds"] = 0.2
	}
	b.risk(tool, arguments)
}

func (b *runningBank) apply(changes ...bankArguments) {
	b.t.Helper()
	b.change("apply_changes", bankArguments{"changes": changes})
}

func (b *runningBank) oneOf(choices ...string) string { return pick(b.random, choices) }
