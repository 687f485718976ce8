package integration

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

const readOnlyKey = "integration-read-only-key"

var (
	//go:embed testdata/orders.st
	orders string
	//go:embed testdata/orders-tests.st
	ordersTests string
)

func startShop(t testing.TB, runtime testrig.Runtime) *testrig.Image {
	return testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, ReadOnlyKey: readOnlyKey, SUnit: true, FileIns: []string{orders, ordersTests}})
}

// group gives the first group of the pattern's first match.
func (o output) group(pattern string) string {
	o.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(o.text)
	if match == nil {
		o.t.Fatalf("%s does not match %s:\n%.3000s", o.what, pattern, o.text)
	}
	return match[1]
}

// debugged is a process as an agent names it.
type debugged struct {
	*agent
	number string
}

func (a *agent) debugged(said output) debugged {
	a.t.Helper()
	return debugged{a, said.group(`process (\d+)`)}
}

// debug starts an expression, which must stop with all the parts in its report.
func (a *agent) debug(expression string, parts ...string) debugged {
	a.t.Helper()
	return a.debugged(a.call("debug", `{"action":"start","expression":`+quoted(expression)+`}`).has(parts...))
}

// awaitProcesses polls until the list for a pattern has a part.
func (a *agent) awaitProcesses(pattern, part string) (list output) {
	a.t.Helper()
	eventually(a.t, part+" among the processes", func() bool {
		list = a.call("processes", `{"pattern":`+quoted(pattern)+`}`)
		return strings.Contains(list.text, part)
	})
	return list
}

// arguments takes further members of the JSON object.
func (d debugged) arguments(action string, more ...string) string {
	return "{" + strings.Join(append(more, fmt.Sprintf(`"action":%q,"process":%s`, action, d.number)), ",") + "}"
}

func (d debugged) do(action string, more ...string) output {
	d.t.Helper()
	return d.call("debug", d.arguments(action, more...))
}

func (d debugged) cannot(action string, more ...string) output {
	d.t.Helper()
	return d.refused("debug", d.arguments(action, more...))
}

func (d debugged) evalIn(frame int, expression string) output {
	d.t.Helper()
	return d.do("eval", fmt.Sprintf(`"frame":%d`, frame), `"expression":`+quoted(expression))
}

// docs/debugging.md tells these stories.
func TestDebuggingAnImageOverSSH(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		s, image := newHops(t), startShop(t, runtime)
		s.write(configFile, "default = 'shop'\n"+remoteProfile("shop", image.Port)+remoteProfile("watched", image.Port, "read_only = true"))
		a := s.startAgent()
		t.Run("background error", func(t *testing.T) { fixBackgroundError(s, a.in(t)) })
		t.Run("runaway loop", func(t *testing.T) { endRunawayLoop(a.in(t)) })
		t.Run("deadlock", func(t *testing.T) { findDeadlock(a.in(t)) })
		t.Run("leak", func(t *testing.T) { findLeak(a.in(t)) })
		t.Run("lost reply", func(t *testing.T) { loseReplyToStart(s, a.in(t)) })
	}, testrig.GNUFirst(testrig.Squeak)...)
}

func fixBackgroundError(s *site, a *agent) {
	a.call("recent_errors", `{}`).has("CliBridge recordUnhandledErrors")
	a.eval("CliBridge recordUnhandledErrors. ShopWorker fork: #bill: with: #(12)")
	eventually(a.t, "the error", func() bool { return strings.Contains(a.call("recent_errors", `{}`).text, "ZeroDivide") })
	a.call("recent_errors", `{"image":"watched"}`).has(`in the process "bill:"`,
		"2. ShopOrder>>average line 5: ^total / count", "total = 10; count = 0", "discount = 2").lacks(". CliBridge", "Process>>")
	a.call("transcript", `{"image":"watched"}`).has("billing")

	held := a.debug("ShopWorker new bill: #(12)", "is held at ZeroDivide", "2. ShopOrder>>average line 5")
	held.evalIn(2, "total + discount + prices size").is("13 (SmallInteger)")
	held.do("restart", `"frame":2`).has("1. ShopOrder>>average line 3: total := self total.", "total = nil")

	s.link.Cut()
	eventually(a.t, "the link", func() bool { _, failed, _ := a.try(a.t.Context(), "ping", `{}`); return !failed })
	held.do("step_over").has("1. ShopOrder>>average line 4: count := self count.", "total = 10")
	s.run("debug", "step_into", held.number).has("1. ShopOrder>>count line 4: count := prices size - 1.", "2. ShopOrder>>average line 4")
	held.do("step_over").has("1. ShopOrder>>count line 5: ^count", "count = 0")

	a.call("edit_method", `{"class_name":"ShopOrder","selector":"count","source":"count\n\t^prices size"}`).
		has("process " + held.number + ` "debugged expression" is still inside the old ShopOrder>>count`)
	held.do("frames").has("1. ShopOrder>>count (old version) line 5: ^count")
	held.do("restart").has("1. ShopOrder>>count line 2: ^prices size")
	held.do("step_out").has("The frame answered 1", "1. ShopOrder>>average line 4")
	held.do("resume").has("has finished: 10 (SmallInteger)")
	held.cannot("frames").has("There is no process " + held.number)

	var journalled []string
	for _, item := range s.journal() {
		journalled = append(journalled, item.Text)
	}
	output{a.t, "the journal", strings.Join(journalled, "\n")}.has("start: ShopWorker new bill: #(12)",
		"eval process "+held.number+" frame 2: total + discount", "step_into process "+held.number, "resume process "+held.number)
}

func endRunawayLoop(a *agent) {
	a.eval("ShopWorker fork: #spin: with: ShopMarks")
	loop := a.debugged(a.awaitProcesses("spin:", "checksum"))
	a.refused("eval_smalltalk", `{"expression":"ShopMarks add: #late","timeout_seconds":1}`).
		has("Nothing was run within 1000 ms", "process "+loop.number+` "spin:" has the processor`, "ShopWorker>>").lacks("unknown")
	a.call("source", `{"class_name":"ShopWorker","selector":"version"}`).has("^1")
	profile := a.call("profile", `{"image":"watched","seconds":0.5}`).has("% process " + loop.number)
	output{a.t, "the top method", profile.group(`Top methods.*\n.*% (.*)`)}.is("ShopWorker>>checksum")

	loop.do("frames").has("is ready, and not held", "ShopWorker>>spin:")
	loop.do("suspend").has("is suspended and held", "it is resumed")
	loop.evalIn(1, "self class").has("ShopWorker")
	a.eval("ShopMarks size").is("0 (SmallInteger)")
	loop.do("resume").has("was resumed")
	loop.do("terminate").has("was terminated")
	a.eval("ShopMarks asArray = #(#unwound)").has("true")
	a.call("processes", `{"pattern":"spin:"}`).has("No processes")
}

func findDeadlock(a *agent) {
	a.eval("ShopWorker deadlock")
	list := a.awaitProcesses("ShopWorker", "Deadlock: ").lacks("CliBridge")
	pack, ship := debugged{a, list.group(`process (\d+) "pack:"`)}, debugged{a, list.group(`process (\d+) "ship:"`)}
	list.has("waiting for a lock that process "+ship.number+" holds, in [] in ShopWorker>>pack:",
		"waiting for a lock that process "+pack.number+" holds, in [] in ShopWorker>>ship:", "line 4: locks last critical: [log := #packed]]")
	pack.do("terminate")
	a.awaitProcesses("ship:", "No processes")
}

func findLeak(a *agent) {
	a.eval("ShopWorker leak: 300")
	a.call("instances", `{"image":"watched","class_name":"ShopCart"}`).is("ShopCart has 300 instances")
	a.refused("instances", `{"image":"watched","class_name":"ShopCart","holders":true}`).has("read-only")
	held := a.debug("| cart | cart := ShopCart new. self halt. cart")
	a.call("instances", `{"class_name":"ShopCart","holders":true}`).
		has("301 instances", "300 held by ShopWorker.Sessions -> ShopSession.cart", "1 held by process "+held.number)
	held.do("terminate")
}

// loseReplyToStart shows that the request is not sent again, and that its process can still be found.
func loseReplyToStart(s *site, a *agent) {
	a.eval("Smalltalk at: #ShopGate put: Semaphore new; at: #ShopStarts put: 0")
	answered := make(chan string)
	go func() {
		text, _, _ := a.try(a.t.Context(), "debug", `{"action":"start","expression":"ShopStarts := ShopStarts + 1. ShopGate wait. self halt. 5"}`)
		answered <- text
	}()
	held := a.debugged(a.awaitProcesses("debugged", "waiting for a semaphore"))
	s.link.Cut()
	output{a.t, "the start", <-answered}.has("outcome unknown", `"debugged"`)
	eventually(a.t, "the link", func() bool { _, failed, _ := a.try(a.t.Context(), "ping", `{}`); return !failed })
	a.eval("ShopGate signal. ShopStarts").is("1 (SmallInteger)")
	a.awaitProcesses("debugged", "held")
	held.do("resume").has("has finished: 5")
}
