package integration

import (
	"strconv"
	"testing"

	"clibridge/internal/testrig"
)

// TestRehearsal runs on a stand-in, not on VisualWorks. It shows that the core copes with that dialect's known habits.
func TestRehearsal(t *testing.T) {
	inShop(t, []shopTopic{
		{"the stand-in has the habits", rehearsalHasHabits},
		{"an expression has its line and no compiler", rehearsalExpression},
		{"SUnitToo", rehearsalSUnitToo},
		{"line ends in a literal", rehearsalLineEnds},
		{"evaluating in a frame", debugEvaluating},
	}, testrig.Rehearsal)
}

func TestVerifyPassesInTheRehearsal(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.Rehearsal)
	u.run("verify").has(" 0 failed", "ok    run a test that a pragma marks", "ok    find both sides of a deadlock",
		"ok    give an expression's line", "ok    resume a test past a halt", "ok    keep the line ends in a literal")
}

func rehearsalHasHabits(a *agent, _ testrig.Runtime) {
	a.eval("[self printString. thisContext receiver class] value").has("BlockClosure")
	a.eval("thisContext method selector").has("#unboundMethod")
	a.refused("eval_smalltalk", evaluation("self halt")).has("HaltInterrupt")
	for _, write := range []string{"#(#(1)) first at: 1 put: 2", "'a' at: 1 put: $b", "#[1] replaceFrom: 1 to: 1 with: #[2] startingAt: 1"} {
		a.refused("eval_smalltalk", evaluation(write)).has("read-only")
	}
}

func rehearsalExpression(a *agent, _ testrig.Runtime) {
	a.refused("eval_smalltalk", evaluation("| none |\nnone missing.\n3")).
		has("UndefinedObject>>unboundMethod line 2: none missing.").lacks("Compiler", "inject:into:", "3. ")
	a.refused("eval_smalltalk", evaluation("nil missing")).has("line 1: nil missing").lacks("]")
}

func rehearsalSUnitToo(a *agent, _ testrig.Runtime) {
	a.call("create_class", `{"name":"TooTest","superclass":"SUnit.TestCase"}`)
	for _, source := range []string{`holds <test> self halt. self assert: true`, `fails <test> self assert: false`} {
		a.call("edit_method", `{"class_name":"TooTest","source":"`+source+`"}`)
	}
	a.refused("run_tests", `{"class_name":"TooTest","selector":"fails"}`).
		has("1 failed, 0 errors", "FAILURE in TooTest>>fails: FailedAssertion", "1. TooTest>>fails").lacks("doTestCycle")
	a.debugged(a.call("debug", `{"action":"start","test":"TooTest>>holds"}`)).do("resume").has("#passed")
}

func rehearsalLineEnds(a *agent, _ testrig.Runtime) {
	const (
		crlf = "', (String with: Character cr with: Character nl), '"
		lf   = "', (String with: Character nl), '"
	)
	for index, each := range []struct {
		sevenCharacters string
		isRecovered     bool
	}{
		{"''it''''s" + crlf + "b''", true},
		{"#(#(''a" + crlf + "'')) first first, #''" + crlf + "'', ''" + lf + "x''", true},
		{"''a" + crlf + "b'', ''a" + lf + "b''", false},
	} {
		selector := "greeting" + strconv.Itoa(index)
		size, edit := "ShopWorker new "+selector+" size", `"class_name":"ShopWorker","source":"`+selector+` ^0"`
		a.eval("ShopWorker compile: '" + selector + " [ ^" + each.sevenCharacters + " ]'")
		a.refused("apply_changes", `{"changes":[{`+edit+`}],"tests":["ShopOrderTest>>testWrongTotal"]}`).has("no change was kept")
		a.eval(size).is("7 (SmallInteger)")
		edited := a.call("edit_method", "{"+edit+"}")
		if !each.isRecovered {
			edited.has("cannot be reverted", "line end")
			a.refused("revert", `{}`).has("cannot be reverted")
			continue
		}
		edited.lacks("cannot be reverted")
		a.call("revert", `{}`)
		a.eval(size).is("7 (SmallInteger)")
	}
}
