package integration

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// startWorker defines a method of ShopWorker with VERSION 1, runs it in a process, and then edits it to VERSION 2.
func (a *agent) startWorker(selector, body string) debugged {
	a.t.Helper()
	edit := func(version int) output {
		source := fmt.Sprintf("%s marks\n| version job |\nversion := %d.\n%s", selector, version, body)
		return a.call("edit_method", `{"class_name":"ShopWorker","source":`+strconv.Quote(source)+`}`)
	}
	edit(1)
	a.eval("ShopMarks add: 0; add: 0; add: SharedQueue new. ShopWorker fork: #" + selector + " with: ShopMarks")
	worker := a.debugged(a.awaitProcesses(selector, "ShopWorker>>"+selector))
	edit(2).has("debug restart")
	return worker
}

func (a *agent) awaitTrue(expression string) {
	a.t.Helper()
	eventually(a.t, expression, func() bool { return a.eval(expression).text == "true (True)" })
}

// Each turn takes one from the second mark and gives it back later, so a turn that is cut short shows.
func restartBusyWorker(a *agent, _ testrig.Runtime) {
	const turn = `marks at: 2 put: (marks at: 2) - 1.
		1 to: 3 do: [:each | (Delay forMilliseconds: 5) wait].
		marks at: 2 put: (marks at: 2) + 1.
		marks at: 1 put: version * 100 + (marks at: 2)`
	for selector, loop := range map[string]string{
		"inlined:": "[true] whileTrue: [%s]", "repeated:": "job := [%s]. job repeat", "guarded:": "[[true] whileTrue: [%s]] ensure: [job := nil]",
	} {
		a.eval("ShopMarks := OrderedCollection new")
		worker := a.startWorker(selector, fmt.Sprintf(loop, turn))
		worker.do("restart").has("has begun ShopWorker>>" + selector + " again")
		a.awaitTrue("ShopMarks first > 150")
		a.eval("ShopMarks first").is("200 (SmallInteger)")
		worker.cannot("restart").has("runs no old code")
		a.call("processes", `{"pattern":"`+selector+`"}`).lacks("held", "old version")
		worker.do("terminate")
	}
}

func restartIdleWorker(a *agent, _ testrig.Runtime) {
	worker := a.startWorker("serve:", "[true] whileTrue: [job := marks last next.\nmarks at: 1 put: version * job]")
	worker.do("restart").has("has begun ShopWorker>>serve: again")
	a.eval("ShopMarks last nextPut: 21")
	a.awaitTrue("ShopMarks first = 42")
	worker.do("terminate")

	a.eval("ShopMarks := OrderedCollection new")
	worker = a.startWorker("doze:", "[true] whileTrue: [marks at: 1 put: version.\n(Delay forSeconds: 3000) wait]")
	worker.do("restart")
	a.awaitTrue("ShopMarks first = 2")
	worker.do("terminate")
}

// The block that a process was forked with outlives its method, so only the loop above it can begin again.
func restartWorkerOfAnEditedStarter(a *agent, _ testrig.Runtime) {
	edit := func(source string) output {
		return a.call("edit_method", `{"class_name":"ShopWorker","source":`+strconv.Quote(source)+`}`)
	}
	const loop = "mill [true] whileTrue: [ShopMarks at: 1 put: %d. (Delay forMilliseconds: 20) wait]"
	edit(fmt.Sprintf(loop, 1))
	edit("startMill [self mill] fork")
	a.eval("ShopMarks add: 0. ShopWorker new startMill")
	worker := a.debugged(a.awaitProcesses("mill", "ShopWorker>>mill"))
	edit("startMill ^[self mill] fork").lacks("debug restart")
	worker.cannot("restart").has("only in [] in ShopWorker>>startMill", "start another")
	edit(fmt.Sprintf(loop, 2))
	worker.do("restart").has("has begun ShopWorker>>mill again")
	a.awaitTrue("ShopMarks first = 2")
	worker.do("terminate")
}

func restartWorkerInTheMiddleOfItsWork(a *agent, _ testrig.Runtime) {
	worker := a.startWorker("slow:", "[true] whileTrue: [marks at: 1 put: version.\n(Delay forSeconds: 3000) wait.\nmarks at: 1 put: 0]")
	worker.cannot("restart", `"timeout_seconds":0.5`).has("did not finish a turn", "suspend it first")
	a.call("processes", `{"pattern":"slow:"}`).has("waiting for a delay", "old version")
	worker.do("terminate")
}

func TestRestartOfAWorkerTakesOneApproval(t *testing.T) {
	t.Parallel()
	u, _ := confirmingBank(t)
	const loop = "poll [true] whileTrue: [BankCounter := %d. (Delay forMilliseconds: 5) wait]"
	u.typing(fmt.Sprintf(loop, 1)).run("-i", "open", "edit", "BankTeller", "poll")
	u.run("-i", "open", "eval", "[BankTeller new poll] fork name: 'poller'. (Delay forMilliseconds: 10) wait")
	u.typing(fmt.Sprintf(loop, 2)).run("-i", "open", "edit", "BankTeller", "poll")

	asking := u.inTerminal("debug", "restart", u.run("processes").group(`process (\d+) "poller"`))
	asking.answer("Send that", "yes")
	asking.see("has begun BankTeller>>poll again")
	asking.ends(0)
	eventually(t, "the new code", func() bool { return strings.Contains(u.counter().text, "Result: 2\n") })
}
