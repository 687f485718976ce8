package integration

import (
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// shopTopic is one subject of a test whose subjects share an image.
type shopTopic struct {
	name string
	run  func(*agent, testrig.Runtime)
}

func inShop(t *testing.T, topics []shopTopic, runtimes ...testrig.Runtime) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, image := newUser(t), startShop(t, runtime)
		u.write(configFile, "default = 'shop'\n"+directProfile("shop", image.Port)+directProfile("watched", image.Port, "read_only = true")+
			directProfile("guarded", image.Port, "confirm = true")+fmt.Sprintf("[images.reader]\nport = %d\napi_key = %q\n", image.Port, readOnlyKey))
		a := u.startAgent()
		for _, topic := range topics {
			t.Run(topic.name, func(t *testing.T) {
				a := a.in(t)
				a.eval("ShopMarks := OrderedCollection new")
				defer func() {
					if t.Failed() {
						a.eval("CliBridgeServer current debugger releaseAll")
					}
				}()
				topic.run(a, runtime)
			})
		}
		a.call("processes", `{"pattern":"debugged"}`).has("No processes")
	}, runtimes...)
}

func TestDebugger(t *testing.T) {
	inShop(t, []shopTopic{
		{"an expression that does not stop", debugWithoutStop},
		{"halts", debugHalts},
		{"the fields in a stack", debugFields},
		{"evaluating in a frame", debugEvaluating},
		{"steps through blocks", debugBlocks},
		{"steps into an error", debugStepIntoError},
		{"restart runs unwind blocks", debugRestartUnwinds},
		{"restart of a busy worker", restartBusyWorker},
		{"block that begins with a block", debugBlockInABlock},
		{"restart of an idle worker", restartIdleWorker},
		{"restart of a worker whose starter was edited", restartWorkerOfAnEditedStarter},
		{"restart of a worker in the middle of its work", restartWorkerInTheMiddleOfItsWork},
		{"a missing method", debugMissingMethod},
		{"a test", debugTest},
		{"deadlines", debugDeadlines},
		{"steps reach the end", debugStepsToTheEnd},
		{"an endless unwind block", debugEndlessUnwind},
		{"a deep stack", debugDeepStack},
		{"a process that waits", debugWaitingProcess},
		{"a process that the application suspended", debugSuspendedProcess},
		{"leases", debugLeases},
		{"the limit", debugLimit},
		{"the bridge and the system are refused", debugRefusedProcesses},
		{"bad requests", debugBadRequests},
		{"read-only and confirm", debugGuards},
	}, testrig.GNU, testrig.Squeak)
}

func debugWithoutStop(a *agent, _ testrig.Runtime) {
	a.debug("Transcript show: 'said'. 3 + 4", "has finished: 7 (SmallInteger)", "said")
	a.debug("[1 / 0] on: ZeroDivide do: [:error | error return: 8]", "has finished: 8")
}

func debugHalts(a *agent, _ testrig.Runtime) {
	held := a.debug("ShopWorker new audit: ShopMarks", "is held at Halt", "1. [] in ShopWorker>>audit: line 4", "it is terminated")
	held.do("frames").has("2. ShopWorker>>audit: line").lacks("line 3", "ensure: line")
	held.do("resume").has("is held at Halt", "audit: line 6", "step = 2")
	held.do("resume").has("has finished: 2")
	held = a.debug("ShopWorker new audit: ShopMarks")
	held.do("step_over").has("1. [] in ShopWorker>>audit: line 5: step := step + 1.")
	held.do("terminate").has("was terminated")
	a.eval("ShopMarks asArray = #(#closed #closed)").has("true")
}

func debugFields(a *agent, _ testrig.Runtime) {
	a.call("edit_method", `{"class_name":"ShopWorker","source":"weigh: anOrder into: aStream\n\t| unused |\n\tunused := ShopOrder of: #(99).\n\t^self check: anOrder"}`)
	a.call("edit_method", `{"class_name":"ShopWorker","source":"check: theOrder\n\tlog := Array new: 50.\n\t^self halt"}`)
	held := a.debug("ShopWorker new weigh: (ShopOrder of: #(77)) into: ((Array new: 9) at: 1 put: 5; yourself)",
		"theOrder = a ShopOrder {prices = ", "anOrder = a ShopOrder;", ") and 8 nils")
	stack := held.do("frames").lacks("log =", "nil nil", "unused = a ShopOrder {").text
	if strings.Count(stack, "prices = ") != 1 || strings.Count(stack, "self = a ShopWorker") != 1 {
		a.t.Errorf("an object is shown twice:\n%s", stack)
	}
	held.do("terminate")
}

func debugEvaluating(a *agent, _ testrig.Runtime) {
	held := a.debug("ShopWorker new audit: ShopMarks")
	held.evalIn(1, "| twice | twice := step * 20. step := twice. log := #seen. marks == ShopMarks").has("true")
	held.do("frames").has("step = 20", "log = #seen")
	held.cannot("eval", `"expression":"step foo"`).has("MessageNotUnderstood", "line 1: step foo").lacks("frameValues")
	held.cannot("eval", `"expression":"nowhere"`).has("variable", "nowhere")
	held.cannot("eval", `"expression":"3 +"`)
	held.cannot("eval", `"expression":"[true] whileTrue","timeout_seconds":0.5`).has("Timed out")
	held.cannot("eval", `"expression":"1","frame":99`).has("has no frame 99")
	held.do("resume")
	held.do("resume").has("has finished: 21")
}

func debugBlocks(a *agent, _ testrig.Runtime) {
	held := a.debug("self halt.\n(ShopOrder of: #(3 4))\n\ttotal")
	for steps := 0; !strings.Contains(held.do("step_into").text, "1. [] in ShopOrder>>total line 5"); steps++ {
		if steps > 30 {
			a.t.Fatal("the steps never came to the block")
		}
	}
	held.evalIn(1, "each + sum + discount").is("5 (SmallInteger)")
	method := held.do("frames").group(`(\d+)\. ShopOrder>>total line 4`)
	held.do("step_over", `"frame":`+method).has("1. ShopOrder>>total line 6: ^sum - discount", "sum = 7")
	held.do("resume").has("has finished: 5")
}

func debugStepIntoError(a *agent, _ testrig.Runtime) {
	held := a.debug("self halt.\n(ShopOrder of: #(3)) average.\n9")
	held.do("step_over").has("line 2")
	held.do("step_over").has("is held at ZeroDivide", "2. ShopOrder>>average line 5")
	held.do("terminate")

	held = a.debug("self halt.\n[(ShopOrder of: #(3)) average] on: ZeroDivide do: [:error | error return: 0].\n9")
	held.do("step_over")
	held.do("step_over").has("after a step", "line 3: 9")
	held.do("resume").has("has finished: 9")

	held = a.debug("Error new signal: 'final'", "cannot go on from this error")
	held.cannot("resume").has("not resumable")
	held.cannot("step_over").has("not resumable")
	held.do("terminate")
}

func debugBlockInABlock(a *agent, _ testrig.Runtime) {
	a.call("edit_method", `{"class_name":"ShopWorker","source":"nested\n#(1) do: [:each |\n[each halt] ensure: [each yourself]]"}`)
	held := a.debugged(a.call("debug", `{"action":"start","expression":"ShopWorker new nested"}`))
	held.do("frames").has("2. [] in ShopWorker>>nested line 3").lacks("nested line 1")
	held.do("terminate")
}

func debugRestartUnwinds(a *agent, _ testrig.Runtime) {
	held := a.debug("ShopWorker new audit: ShopMarks")
	held.do("restart").has("1. ShopWorker>>audit: line 3: step := 1.")
	a.eval("ShopMarks size").is("1 (SmallInteger)")
	held.do("resume").has("is held at Halt")
	held.do("restart", `"frame":3`).has("UndefinedObject>>doIt line 1")
	held.do("resume").has("is held at Halt")
	held.do("terminate")
	a.eval("ShopMarks size").is("3 (SmallInteger)")
}

func debugMissingMethod(a *agent, _ testrig.Runtime) {
	a.call("edit_method", `{"class_name":"ShopOrder","selector":"gross","source":"gross\n\t^self total + self tax"}`)
	held := a.debug("(ShopOrder of: #(12)) gross", "MessageNotUnderstood", "2. ShopOrder>>gross line 2")
	a.call("edit_method", `{"class_name":"ShopOrder","selector":"tax","source":"tax ^5"}`)
	held.do("restart", `"frame":2`)
	held.do("resume").has("has finished: 15")
}

func debugTest(a *agent, _ testrig.Runtime) {
	start := func(test string) string { return `{"action":"start","test":"` + test + `"}` }
	a.call("debug", start("ShopOrderTest>>testTotal")).has("has finished: #passed")
	held := a.debugged(a.call("debug", start("ShopOrderTest >> #testWrongTotal")).
		has("1. ShopOrderTest>>testWrongTotal line 4: self assert: total = 12", "total = 10", "{order = a ShopOrder").lacks("TestCase>>", "CliBridge"))
	held.evalIn(1, "order setPrices: #(14)")
	held.do("restart").has("line 3")
	held.do("resume").has("has finished: #passed")
	a.debugged(a.call("debug", start("ShopOrderTest>>testAverage"))).do("terminate")
	a.eval("ShopMarks size").is("3 (SmallInteger)")
	a.debugged(a.call("debug", start("ShopOrderTest>>testWrongTotal"))).do("resume").has("has finished: #failed")
	a.refused("debug", start("ShopOrderTest")).has("name one")
	a.refused("debug", start("ShopOrderTest>>testNothing")).has("not found")
}

func debugStepsToTheEnd(a *agent, _ testrig.Runtime) {
	held := a.debug("self halt. 3 + 4")
	held.do("step_over").has("has finished: 7")
	held.cannot("step_over").has("it has ended")
	a.call("processes", `{"pattern":"debugged"}`).lacks("process " + held.number + " ")
}

func debugEndlessUnwind(a *agent, _ testrig.Runtime) {
	held := a.debug("[[self halt] ensure: [[true] whileTrue]] ensure: [ShopMarks add: 1]")
	held.do("terminate", `"timeout_seconds":0.5`).has("was terminated", "cut short")
	a.eval("[[(ShopMarks add: Semaphore new) wait] ensure: [[true] whileTrue]] newProcess name: 'stubborn'; resume. (Delay forMilliseconds: 50) wait")
	a.debugged(a.awaitProcesses("stubborn", "waiting")).do("terminate").has("was terminated", "cut short")
	a.eval("3 + 4").is("7 (SmallInteger)")
}

func debugDeadlines(a *agent, _ testrig.Runtime) {
	const brief = `"timeout_seconds":0.5`
	held := a.debug("self halt.\n[ShopMarks isEmpty] whileTrue: [ShopWorker new checksum].\nShopMarks first")
	held.do("step_over")
	held.do("step_over", brief).has("still running at the deadline")
	held.do("resume", brief).has("still running at the deadline")
	a.eval("ShopMarks add: 6")
	held.do("resume").has("has finished: 6")

	held = a.debug("| gate | gate := ShopMarks add: Semaphore new. self halt.\ngate wait.\n7")
	held.do("step_over")
	held.do("step_over", brief).has("still running at the deadline")
	a.eval("ShopMarks last signal")
	held.do("resume").has("has finished: 7")
}

func debugDeepStack(a *agent, _ testrig.Runtime) {
	a.call("edit_method", `{"class_name":"ShopWorker","selector":"down:","source":"down: n\n\tn = 0 ifTrue: [^self halt].\n\t^self down: n - 1"}`)
	held := a.debug("ShopWorker new down: 40", "(and more frames)")
	held.do("frames").has("Go on with frame 31")
	held.do("frames", `"frame":31`).has("31. ShopWorker>>down: line 3", "42. UndefinedObject>>doIt").lacks("more frames")
	held.evalIn(41, "n").is("40 (SmallInteger)")
	held.do("terminate")
	a.refused("eval_smalltalk", evaluation("ShopWorker new down: 40")).has("(frames 5-30 are at the same place)")
	a.refused("debug", `{"action":"start","expression":"ShopWorker new down: -1"}`).has("has failed: StackOverflow", "are at the same place")
}

func debugWaitingProcess(a *agent, _ testrig.Runtime) {
	awaitVersion := func(version string) {
		eventually(a.t, "version "+version, func() bool { return a.eval("ShopMarks first").text == version+" (SmallInteger)" })
	}
	a.eval("ShopMarks add: 0. ShopWorker fork: #poll: with: ShopMarks")
	poller := a.debugged(a.awaitProcesses("poll:", "waiting for a delay, in ShopWorker>>poll:"))
	poller.cannot("step_over").has("suspend it first")
	poller.cannot("resume").has("is not suspended")
	poller.do("suspend")
	a.eval("ShopMarks at: 1 put: 0. (Delay forMilliseconds: 200) wait. ShopMarks first").is("0 (SmallInteger)")
	a.call("processes", `{"pattern":"poll:"}`).has("held")
	poller.do("resume")
	awaitVersion("1")

	const source = `poll: aCollection\n\t[true] whileTrue: [\n\t\taCollection at: 1 put: 2.\n\t\t(Delay forMilliseconds: 10) wait]`
	a.call("edit_method", `{"class_name":"ShopWorker","selector":"poll:","source":"`+source+`"}`).has("process " + poller.number + ` "poll:" is still inside`)
	frame := poller.do("suspend").group(`(\d+)\. ShopWorker>>poll: \(old version\)`)
	poller.do("restart", `"frame":`+frame).has("1. ShopWorker>>poll: line")
	for range 4 {
		poller.do("step_over").has("after a step", "1. ShopWorker>>poll: line")
	}
	awaitVersion("2")
	poller.do("terminate")
	a.call("processes", `{"pattern":"poll:"}`).has("No processes")
}

func debugSuspendedProcess(a *agent, _ testrig.Runtime) {
	a.eval("ShopMarks add: ([ShopMarks size. Processor activeProcess suspend. ShopMarks add: #woken] newProcess name: 'sleeper'; resume; yourself)")
	sleeper := a.debugged(a.awaitProcesses("sleeper", "suspended"))
	a.eval("CliBridge limit: #holdSeconds put: 1")
	defer a.eval("CliBridge limit: #holdSeconds put: 600")
	sleeper.do("suspend").has("stays suspended")
	a.awaitProcesses("sleeper", "suspended)")
	a.eval("ShopMarks size").is("1 (SmallInteger)")
	sleeper.do("resume")
	a.awaitProcesses("sleeper", "No processes")
	a.eval("ShopMarks last").has("#woken")
}

func debugLeases(a *agent, _ testrig.Runtime) {
	a.eval("CliBridge limit: #holdSeconds put: 1. Smalltalk at: #ShopSlot put: (Array new: 1). ShopWorker fork: #poll: with: ShopSlot")
	defer a.eval("CliBridge limit: #holdSeconds put: 600")
	poller := a.debugged(a.awaitProcesses("poll:", "poll:"))
	poller.do("suspend").has("for 1 second, it is resumed")
	held := a.debug("ShopWorker new audit: ShopMarks")
	a.awaitProcesses("debugged", "No processes")
	a.eval("ShopMarks first").has("#closed")
	held.cannot("resume").has("its lease ran out")
	a.awaitProcesses("poll:", "waiting for a delay")
	poller.do("terminate")
}

func debugLimit(a *agent, _ testrig.Runtime) {
	a.eval("CliBridge limit: #heldProcesses put: 2")
	defer a.eval("CliBridge limit: #heldProcesses put: 16")
	first, second := a.debug("self halt"), a.debug("self halt")
	a.refused("debug", `{"action":"start","expression":"ShopMarks add: 1"}`).has("process "+first.number, "process "+second.number)
	a.eval("ShopMarks size").is("0 (SmallInteger)")
	first.do("terminate")
	a.debug("1", "has finished")
	second.do("terminate")
}

func debugRefusedProcesses(a *agent, runtime testrig.Runtime) {
	a.call("processes", `{}`).lacks("CliBridge")
	all := a.call("processes", `{"all":true}`)
	for _, action := range []string{"frames", "suspend", "terminate"} {
		debugged{a, all.group(`process (\d+) "CliBridge listener`)}.cannot(action).has("part of the bridge")
		debugged{a, all.group(`process (\d+) .*the system's own`)}.cannot(action).has("vital")
	}
	if runtime == testrig.GNU {
		script := debugged{a, all.group(`process (\d+) "call-in process"`)}
		script.cannot("resume").has("vital")
		script.cannot("terminate").has("cannot do without")
	} else {
		a.debugged(a.call("processes", `{"pattern":"doOneCycle"}`)).cannot("terminate").has("cannot do without")
	}
}

func debugBadRequests(a *agent, _ testrig.Runtime) {
	for arguments, message := range map[string]string{
		`{"action":"jump"}`:  "step_into",
		`{"action":"start"}`: "either an expression or a test",
		`{"action":"start","expression":"1","test":"A>>b"}`: "either an expression or a test",
		`{"action":"start","expression":"1 +"}`:             "Evaluation error",
		`{"action":"resume"}`:                               "needs the number of a process",
		`{"action":"resume","process":"process 99999"}`:     "There is no process 99999",
		`{"action":"resume","process":1,"expression":"5"}`:  "takes no expression",
		`{"action":"eval","process":1}`:                     "expression",
	} {
		a.refused("debug", arguments).has(message)
	}
	a.call("debug", `{"action":"START","expression":"1","test":"","process":0,"frame":0,"timeout_seconds":0}`).has("has finished")
}

func debugGuards(a *agent, _ testrig.Runtime) {
	held := a.debug("self halt")
	for _, image := range []string{`"image":"watched"`, `"image":"reader"`} {
		for _, action := range []string{"frames", "terminate"} {
			held.cannot(action, image).has("read-only")
		}
		a.refused("profile", `{`+image+`,"expression":"1"}`).has("read-only")
		a.refused("instances", `{`+image+`,"class_name":"ShopCart","holders":true}`).has("read-only")
	}
	held.cannot("terminate", `"image":"guarded"`).has("approv")
	for _, image := range []string{`"image":"watched"`, `"image":"reader"`, `"image":"guarded"`} {
		a.call("profile", `{`+image+`,"seconds":0.05}`).has("sample")
		a.call("instances", `{`+image+`,"class_name":"ShopCart"}`).has("0 instances")
		a.call("transcript", `{`+image+`}`).has("since")
	}
	held.do("terminate").has("was terminated")
}

func TestDebuggingFromTheCommandLine(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, directProfile("shop", startShop(t, testrig.GNU).Port))
	number := u.typing("ShopWorker new bill: #(12)").run("debug", "start", "-").group(`process (\d+)`)
	u.run("debug", "eval", number, "total", "-", "1", "--frame", "2").is("9 (SmallInteger)")
	u.run("debug", "eval", "--process", number, "--expression", "-3 abs", "--json").has(`"state":"held"`, `"result":"3"`)
	u.run("processes", "debugged").has("process "+number, "held")
	u.fails(2, "debug", "frames", "first").has("not the number of a process")
	u.fails(2, "debug", "start", "1", "--expression", "2").has("not both")
	u.run("debug", "terminate", number).has("was terminated")
	u.run("debug", "start", "--test", "ShopOrderTest>>testTotal").has("#passed")
	u.run("test", "--tests", "ShopOrderTest>>testTotal").has("1 run, 1 passed")
	failed, _ := u.exits(1, "test", "--tests", "ShopOrderTest>>testTotal", "--tests", "ShopOrderTest>>testWrongTotal")
	failed.has("2 run, 1 passed, 1 failed")
	u.run("profile", "--seconds", "0.1").has("sample")
	u.run("profile", "3", "+", "4").has("Value: 7")
	u.run("instances", "ShopCart", "--holders").is("ShopCart has 0 instances")
	stdout, stderr := u.exits(0, "transcript")
	stdout.has("billing")
	u.run("transcript", "--since", stderr.group(`--since (\d+)`)).is("")
	u.fails(1, "test", "ShopSlowTest", "--timeout", "2s").has("--start-at 'ShopSlowTest>>test3'")
}

func TestOlderServersNeedAnUpgradeForDebugging(t *testing.T) {
	t.Parallel()
	u, _ := releasedBank(t, testrig.GNU, testrig.FirstRelease)
	u.write(configFile, u.read(configFile).text+directProfile("old", startOriginal(t).Port))
	a := u.startAgent()
	for _, image := range []string{"bank", "old"} {
		for _, call := range [][2]string{
			{"debug", `"action":"start","expression":"1"`}, {"profile", `"seconds":1`}, {"profile", `"expression":"1"`},
			{"instances", `"class_name":"BankAccount"`}, {"instances", `"class_name":"BankAccount","holders":true`}, {"transcript", `"since":"0"`},
			{"processes", `"pattern":"x"`}, {"run_tests", `"class_name":"BankAccountTest","start_at":"BankAccountTest>>testEqualShares"`},
		} {
			a.refused(call[0], `{"image":"`+image+`",`+call[1]+`}`).has("upgrade")
		}
	}
	a.call("processes", `{"image":"bank"}`).has("(priority ").lacks("CliBridge")
	a.call("processes", `{"image":"bank","all":true}`).has("CliBridge listener")
}
