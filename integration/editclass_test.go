package integration

import (
	"testing"

	"clibridge/internal/testrig"
)

// The topics share an image, and each leaves its code as it found it.
func TestEditClass(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := localBank(t, runtime)
		shared := u.startAgent()
		shared.eval("Smalltalk at: #BankLive put: (BankSavings holding: 7). Smalltalk at: #BankSet put: (IdentitySet with: (Smalltalk at: #BankLive)). " +
			"(Smalltalk at: #BankLive) instVarAt: 2 put: 'Ann'")
		for _, topic := range []struct {
			name string
			test func(*agent)
		}{
			{"instances survive", instancesSurviveANewVariable},
			{"variable in use", variableInUseIsKept},
			{"values", valuesGoOnlyByForceAndComeBack},
			{"dry run", dryRunChangesNothing},
			{"bad arguments", badClassEditsAreRefused},
			{"shape", subclassInheritsItsShape},
			{"export", func(a *agent) { exportLoadsAfterAVariableMovedUp(a, u, runtime) }},
		} {
			t.Run(topic.name, func(t *testing.T) { topic.test(shared.in(t)) })
		}
	}, testrig.GNU, testrig.Squeak)
}

func (a *agent) wantLiveAccountUnchanged() {
	a.t.Helper()
	a.eval("(BankSet includes: BankLive) printString, BankLive balance printString, (BankLive instVarAt: 2), BankLive class instSize printString").has("'true7Ann2'")
}

func instancesSurviveANewVariable(a *agent) {
	a.call("edit_class", `{"class_name":"BankAccount","add_variables":["limit"],"category":"Bank-Core"}`).
		has("Redefined class BankAccount (added instance variable limit; category \"Bank-Core\") in bank")
	a.call("edit_class", `{"class_name":"BankAccount class","add_variables":"count"}`).has("added class-instance variable count")
	a.call("edit_class", `{"class_name":"BankAccount","add_variables":["Fee"],"kind":"class"}`).has("added class variable Fee")
	a.call("edit_method", `{"class_name":"BankSavings","selector":"all","source":"all ^Array with: balance with: owner with: limit with: Fee"}`)
	a.eval("(BankSet includes: BankLive) ifTrue: [BankLive all]").has("(7 'Ann' nil nil")
	for range 4 {
		a.call("revert", `{}`)
	}
	a.wantLiveAccountUnchanged()
}

func variableInUseIsKept(a *agent) {
	for _, force := range []string{"false", "true"} {
		a.refused("edit_class", `{"class_name":"BankAccount","remove_variables":["balance"],"force":`+force+`}`).has("BankAccount>>setBalance:", "BankAccount>>shareAmong:")
	}
	a.wantLiveAccountUnchanged()
}

func valuesGoOnlyByForceAndComeBack(a *agent) {
	a.refused("edit_class", `{"class_name":"BankAccount","remove_variables":["owner"]}`).has("owner", "1 ", "force")
	a.refused("apply_changes", `{"changes":[{"action":"edit_class","class_name":"BankAccount","remove_variables":["owner"],"force":true}],"tests":["BankAccountTest"]}`).
		has("testNobodyGetsNothing")
	a.wantLiveAccountUnchanged()
	a.call("edit_class", `{"class_name":"BankAccount","remove_variables":["owner"],"force":true}`)
	a.eval("BankLive class instSize").has("1 ")
	a.call("revert", `{}`)
	a.wantLiveAccountUnchanged()
}

func dryRunChangesNothing(a *agent) {
	a.call("edit_class", `{"class_name":"BankSavings","superclass":"BankTeller","force":true,"dry_run":true}`).
		has("Dry run in bank: nothing was changed", "-Superclass: BankAccount\n+Superclass: BankTeller", "Warning: ")
	a.wantLiveAccountUnchanged()
	a.call("changes", `{"limit":1}`).lacks("BankSavings")
}

func badClassEditsAreRefused(a *agent) {
	for arguments, want := range map[string]string{
		`"kind":"class"`:                 "nothing to change",
		`"add_variables":["owner"]`:      "has the instance variable owner already",
		`"remove_variables":["ownr"]`:    "did you mean owner?",
		`"remove_variables":["Rate"]`:    "it is of the kind class",
		`"add_variables":["a'b"]`:        "not a variable name",
		`"superclass":"BankSavings"`:     "its own superclass",
		`"superclass":"BankNowhere"`:     "BankNowhere",
		`"add_variables":["self"]`:       "self",
		`"add_variables":["one", "one"]`: "one already",
	} {
		a.refused("edit_class", `{"class_name":"BankAccount",`+arguments+`}`).has(want)
	}
	a.refused("edit_class", `{"class_name":"BankSavings","add_variables":["balance"]}`).has("balance")
	a.wantLiveAccountUnchanged()
}

func subclassInheritsItsShape(a *agent) {
	a.call("create_class", `{"name":"BankPile","superclass":"OrderedCollection","package":"Bank-Piles"}`)
	a.eval("(BankPile new add: 3; yourself) size printString, BankPile category").has("'1Bank-Piles'")
	a.call("revert", `{}`)
}

func exportLoadsAfterAVariableMovedUp(a *agent, u *user, runtime testrig.Runtime) {
	a.call("apply_changes", `{"changes":[{"action":"edit_class","class_name":"BankSavings","add_variables":["rate"]},
		{"class_name":"BankSavings","source":"rate: new rate := new. ^Array with: balance with: rate"}]}`)
	a.call("apply_changes", `{"changes":[{"action":"edit_class","class_name":"BankSavings","remove_variables":["rate"]},
		{"action":"edit_class","class_name":"BankAccount","add_variables":["rate"],"remove_variables":["owner"],"force":true},
		{"action":"create_class","name":"BankThing","instance_variables":["id"]},
		{"action":"edit_class","class_name":"BankAccount","superclass":"BankThing"}]}`)
	u = new(*u)
	u.t = a.t
	export, notes := u.exits(0, "changes", "--format", "filein")
	notes.has("loses the values", "rate of BankSavings, now in BankAccount").lacks("differ")
	fresh := newUser(a.t)
	fresh.write(configFile, directProfile("bank", testrig.StartImage(a.t, runtime, testrig.ImageOptions{FileIns: []string{bank, export.text}}).Port))
	fresh.run("eval", "((BankSavings holding: 5) rate: 2), ((BankAccount holding: 6) instVarAt: 2) printString asArray").has("(5 2 $6")
	fresh.run("fullsource", "BankAccount").is(a.call("fullsource", `{"class_name":"BankAccount"}`).text)
}
