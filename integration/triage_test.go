package integration

import (
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestTriage(t *testing.T) {
	inShop(t, []shopTopic{
		{"a request waits for a busy application", triageWaitForApplication},
		{"equal failures are told once", triageEqualFailures},
		{"choosing tests", triageChoosingTests},
		{"expected failures", triageExpectedFailures},
		{"tests past the deadline", triageSlowTests},
		{"an unprintable result", triageUnprintable},
		{"no window opens", triageNoWindow},
		{"a page costs no more than a page", triageCostOfAPage},
		{"a class in a name space", triageQualifiedName},
		{"transcript", triageTranscript},
		{"profile of an expression", triageProfile},
		{"instances", triageInstances},
		{"holders of finished frames", triageHoldersOfFinishedFrames},
		{"unhandled errors", triageUnhandledErrors},
	}, testrig.GNU, testrig.Squeak)
}

// The default deadline is short here, and the request's own is the one that counts.
func triageWaitForApplication(a *agent, _ testrig.Runtime) {
	a.eval("CliBridge limit: #jobMilliseconds put: 1000. ShopWorker fork: #spin: with: ShopMarks")
	loop := a.debugged(a.awaitProcesses("spin:", "checksum"))
	answered := make(chan string)
	go func() {
		text, _, _ := a.try(a.t.Context(), "eval_smalltalk", `{"expression":"CliBridge limit: #jobMilliseconds put: 30000. ShopMarks first","timeout_seconds":80}`)
		answered <- text
	}()
	a.call("profile", `{"seconds":1.5}`)
	loop.do("terminate")
	output{a.t, "the evaluation", <-answered}.has("#unwound")
}

func triageEqualFailures(a *agent, _ testrig.Runtime) {
	said := a.refused("run_tests", `{"class_name":"ShopOrderTest","alone":true}`).
		has("4 run, 1 passed, 1 failed, 2 errors", "The same error in 1 more test: ShopOrderTest>>testAverageAgain",
			"1. ShopOrderTest>>testWrongTotal line 4: self assert: total = 12", "{prices = ").
		lacks("TestCase>>", "TestAsserter>>", "CliBridge", "ensure:", "testSelector")
	if count := strings.Count(said.text, "ShopOrder>>average"); count != 1 {
		a.t.Errorf("the stack is told %d times:\n%s", count, said.text)
	}
}

func triageChoosingTests(a *agent, _ testrig.Runtime) {
	a.refused("run_tests", `{"class_name":"ShopOrderTest"}`).has("5 run, 2 passed")
	a.refused("run_tests", `{"package":"shop-tests"}`).has("5 run")
	a.call("run_tests", `{"package":"*Refunds"}`).has("1 run")
	a.call("run_tests", `{"class_name":"ShopOrderTest","selector":"testTotal"}`).has("1 run, 1 passed")
	a.call("run_tests", `{"class_name":"ShopRefundTest>>testRefund"}`).has("1 run, 1 passed")
	a.refused("run_tests", `{"package":"Nowhere*"}`).has("No tests in Nowhere*")
}

func triageSlowTests(a *agent, _ testrig.Runtime) {
	a.refused("run_tests", `{"class_name":"ShopSlowTest","timeout_seconds":2}`).has("Timed out", "2 run, 1 passed, 1 failed",
		"stopped in ShopSlowTest>>test3, with 2 still to run", "FAILURE in ShopSlowTest>>test1", "start_at 'ShopSlowTest>>test3'", "'ShopSlowTest>>test4' to skip")
	a.call("run_tests", `{"class_name":"ShopSlowTest","start_at":"ShopSlowTest>>test4"}`).has("1 run, 1 passed")
	a.refused("run_tests", `{"class_name":"ShopSlowTest","start_at":"ShopSlowTest>>test9"}`).has("is not among these tests")
}

func triageUnprintable(a *agent, _ testrig.Runtime) {
	a.call("create_class", `{"name":"ShopSecret","superclass":"Object"}`)
	for body, cause := range map[string]string{"^1 / 0": "ZeroDivide", "Semaphore new wait": "Timeout"} {
		a.call("edit_method", `{"class_name":"ShopSecret","selector":"printOn:","source":"printOn: aStream `+body+`"}`)
		a.call("eval_smalltalk", `{"expression":"ShopMarks add: 1. ShopSecret new","timeout_seconds":1.5}`).has("<ShopSecret> (ShopSecret)", "The expression ran", cause)
	}
	a.eval("ShopMarks size").is("2 (SmallInteger)")
}

func triageNoWindow(a *agent, runtime testrig.Runtime) {
	if runtime == testrig.GNU {
		return // It has no windows.
	}
	const windows = "World submorphs size"
	before := a.eval(windows).text
	a.refused("eval_smalltalk", evaluation("'x' displayProgressAt: 0@0 from: 0 to: 1 during: [:bar | 1/0]")).has("ZeroDivide")
	a.eval("'x' displayProgressAt: 0@0 from: 0 to: 1 during: [:bar | bar value: 1. 5]").has("5")
	a.refused("eval_smalltalk", evaluation("(ReadWriteStream with: '3 + !') reset; fileIn")).has("SyntaxError").lacks("Timed out")
	a.refused("eval_smalltalk", evaluation("(ReadWriteStream with: '!ShopCart methodsFor: ''x''! broken ^) ! !') reset; fileIn")).has("SyntaxError").lacks("Timed out")
	a.eval(windows).is(before)
}

func triageCostOfAPage(a *agent, _ testrig.Runtime) {
	a.call("create_class", `{"name":"ShopKey","superclass":"Object","instance_variables":["number"]}`)
	for selector, source := range map[string]string{
		"number:": "number: anInteger number := anInteger", "hash": "hash ^number", "printOn:": "printOn: aStream ShopMarks add: self. aStream nextPutAll: 'key'",
	} {
		a.call("edit_method", `{"class_name":"ShopKey","selector":"`+selector+`","source":"`+source+`"}`)
	}
	a.eval(`Smalltalk at: #ShopIndex put: (Dictionary new: 8000). 1 to: 5000 do: [:each | ShopIndex at: (ShopKey new number: each) put: each].
		ShopIndex at: 'a name' put: 3 @ 4; at: 77 put: 5 @ 6. 0`)
	a.call("inspect", `{"expression":"ShopIndex","path":["a name"]}`).has("x: 3")
	a.call("inspect", `{"expression":"ShopIndex","path":["77"]}`).has("x: 5")
	slot := a.call("inspect", `{"expression":"ShopIndex","offset":3000,"limit":3}`).has("of 5002").group(`(key \(\d+\)):`)
	a.call("inspect", `{"expression":"ShopIndex","path":["`+slot+`"]}`).has("SmallInteger")
	a.eval("ShopIndex := nil. ShopMarks size < 10").has("true")

	a.eval("Smalltalk at: #ShopHuge put: (1 bitShift: 8000000). 0")
	a.call("globals", `{"pattern":"ShopHuge"}`).has("<LargePositiveInteger>")
	a.eval("ShopHuge := nil")
}

func triageQualifiedName(a *agent, runtime testrig.Runtime) {
	if runtime != testrig.GNU {
		return // It has one name space.
	}
	a.call("hierarchy", `{"class_name":"SystemExceptions.InvalidValue"}`).has("EmptyCollection")
	a.refused("eval_smalltalk", evaluation("EmptyCollection new")).has("write SystemExceptions.EmptyCollection")
	a.eval("SystemExceptions.EmptyCollection name")
}

func triageTranscript(a *agent, _ testrig.Runtime) {
	const cursor = `since (\d+)\.$`
	after := func(since string, more string) output { return a.call("transcript", `{"since":`+since+more+`}`) }
	start := a.call("transcript", `{}`).group(cursor)
	after(start, "").has("Nothing has been written")
	a.eval("[Transcript show: 'größe'; cr; show: 'two'; cr. ShopMarks add: 1] fork. [ShopMarks isEmpty] whileTrue: [Processor yield]")
	after(start, "").has("größe\ntwo\n")
	rest := after(start, `,"limit":8`).has("There is more").group(cursor)
	after(rest, "").has("o\n").lacks("größe")

	a.eval("CliBridge limit: #transcriptLogCharacters put: 1000. 1 to: 1500 do: [:each | Transcript show: each printString, (String new: 80 withAll: $.); cr]")
	if kept := after(start, "").has("no longer has", "1500...").lacks("größe").text; len(kept) > 2500 {
		a.t.Errorf("%d characters are kept", len(kept))
	}
	a.refused("transcript", `{"since":"99999999999"}`).has("not from this Transcript")
	a.refused("transcript", `{"since":"yesterday"}`).has("is not a cursor")
}

func triageProfile(a *agent, _ testrig.Runtime) {
	const work = "| end | end := Time millisecondClockValue + 600. [Time millisecondClockValue < end] whileTrue: [20 timesRepeat: [ShopWorker new checksum]]. 42"
	said := a.call("profile", evaluation(work)).has("UndefinedObject>>doIt", "Value: 42").lacks("CliBridge")
	output{a.t, "the top method", said.group(`Top methods.*\n.*% (.*)`)}.is("ShopWorker>>checksum")
	a.refused("profile", `{"expression":"[ShopWorker new checksum] repeat","timeout_seconds":1}`).has("Timed out", "Top methods", "% ShopWorker>>checksum")
	a.refused("profile", evaluation("1 / 0")).has("ZeroDivide")
	a.refused("profile", `{"expression":"1","seconds":1}`).has("not both")
	a.refused("profile", `{"seconds":301}`).has("at most 300 seconds")
}

func triageInstances(a *agent, runtime testrig.Runtime) {
	a.eval("ShopMarks add: (Array with: ShopRefundTest new with: ShopRefundTest new). 100 timesRepeat: [ShopRefundTest new]")
	a.call("instances", `{"class_name":"ShopOrderTest"}`).has("Its subclass ShopRefundTest has 2 instances")
	a.call("instances", `{"class_name":"ShopRefundTest","holders":true}`).has("2 held by ShopMarks")
	if runtime == testrig.GNU { // Its collections shrink by becoming a smaller object.
		a.eval("| large small | large := Array new: 300000. small := Array new: 1. Smalltalk at: #ShopSwapped put: large; at: #ShopOther put: small. " +
			"[[(Smalltalk at: #ShopSwapped) isNil] whileFalse: [large become: small. (Delay forMilliseconds: 1) wait]] forkAt: Processor userInterruptPriority. nil")
		for range 3 {
			a.call("instances", `{"class_name":"ShopRefundTest","holders":true}`).has("2 held by ShopMarks")
		}
		a.eval("Smalltalk at: #ShopSwapped put: nil")
	}
	a.call("instances", `{"class_name":"Object"}`).has("subclasses are not counted")
	a.refused("instances", `{"class_name":"Nowhere"}`).has("Class not found")
}

func triageUnhandledErrors(a *agent, runtime testrig.Runtime) {
	// GNU Smalltalk ends a process that fails, and Squeak suspends it in its debugger.
	fail := func(statement string) {
		a.eval("| process | process := [" + statement + ". ShopMarks add: #survived] newProcess. process name: 'failing'; resume. " +
			"[#('terminated' 'suspended') includes: (CliBridgePlatform current stateOf: process)] whileFalse: [(Delay forMilliseconds: 10) wait]")
	}
	a.eval("CliBridge recordUnhandledErrors; recordUnhandledErrors")
	a.eval("[[nil foo] on: Error do: [:error | error return: 0]] fork. Processor yield")
	a.call("recent_errors", `{}`).lacks("Evaluate `CliBridge recordUnhandledErrors`")
	fail("(ShopOrder of: #(1)) average")
	fail("(ShopOrder of: #(1)) average")
	a.call("recent_errors", `{}`).has(`(in the process "failing") (2 times`, "ShopOrder>>average line 5").lacks("foo")
	a.eval("CliBridge recordUnhandledErrors: false")
	fail("nil error: 'unrecorded'")
	a.call("recent_errors", `{}`).lacks("unrecorded")
	a.eval("ShopMarks size").is("0 (SmallInteger)")
	if runtime != testrig.GNU {
		a.call("processes", `{"pattern":"failing"}`).has("2. ShopOrder>>average line 5")
	}
}

// A stored block keeps the finished frames around it, whose slots above the top of the stack are no objects.
func triageHoldersOfFinishedFrames(a *agent, _ testrig.Runtime) {
	a.call("edit_method", `{"class_name":"ShopWorker","selector":"keep:","source":"keep: n\n\t| kept |\n\tkept := ShopSlowTest new.\n\t`+
		`(Array with: n printString with: 1 / n with: (Array new: n) with: Object new) size.\n\t^[kept]"}`)
	a.eval("1 to: 200 do: [:each | ShopMarks add: (ShopWorker new keep: each)]. " +
		"Smalltalk at: #ShopHidden put: (CliBridgeVariable named: 'out of sight' value: ShopSlowTest new)")
	for range 3 {
		a.call("instances", `{"class_name":"ShopSlowTest","holders":true}`).has("200 held by ShopMarks", "held in other ways")
	}
	a.call("inspect", `{"expression":"thisContext"}`).has("Context)")
	a.eval("Smalltalk removeKey: #ShopHidden. 0")
}

func triageExpectedFailures(a *agent, _ testrig.Runtime) {
	a.call("create_class", `{"name":"KnownFaultTest","superclass":"TestCase","category":"Known-Faults"}`)
	edit := func(source string) string { return `{"class_name":"KnownFaultTest","source":"` + source + `"}` }
	tested := func(source string) string { return `{"tests":["KnownFaultTest"],"changes":[` + edit(source) + `]}` }
	a.call("edit_method", edit("shouldPass ^testSelector ~~ #testKnown"))
	a.call("edit_method", edit("testPlain self assert: true"))
	a.call("apply_changes", tested("testKnown self assert: false")).has("1 expected failure")
	a.call("run_tests", `{"tests":["KnownFaultTest>>testKnown","Known-Faults"]}`).is("2 run, 1 passed, 0 failed, 0 errors, 1 expected failure")
	a.refused("apply_changes", tested("testKnown self assert: true")).has("no change was kept", "listed as an expected failure")
	a.call("edit_method", edit("testKnown self assert: true"))
	a.refused("run_tests", `{"class_name":"KnownFaultTest"}`).
		has("2 run, 1 passed, 0 failed, 0 errors, 1 unexpected pass", "UNEXPECTED PASS in KnownFaultTest>>testKnown")
}
