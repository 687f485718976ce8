package integration

import (
	"fmt"
	"testing"

	"clibridge/internal/testrig"
)

func TestOriginalReadingToolsThroughTwoHops(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a := s.startAgent()
	address := fmt.Sprintf("127.0.0.1:%d via ssh bastion -> app", s.image.Port)

	a.call("list_images", `{}`).is("bank: " + address + " (key, default)")
	if s.bastion.Logins() != 0 {
		t.Fatal("logged in before the first use")
	}
	a.call("ping", `{"image":"bank"}`).has("Connected to CliBridge at "+address, "gnu 3.")
	a.call("classes", `{"pattern":"bankacc"}`).is("BankAccount\nBankAccountTest")
	a.call("class_info", `{"class_name":"BankAccount"}`).is(
		"Class: BankAccount\nSuperclass: Object\nInstance Variables: balance owner\nClass Variables: Rate\nCategory: Bank\nComment: Money that belongs to somebody.")
	a.call("methods", `{"class_name":"BankAccount"}`).is("[accessing]\n  balance\n  label\n  setBalance:\n[sharing]\n  -\n  shareAmong:")
	a.call("methods", `{"class_name":"BankAccount","side":"class"}`).is("[instance creation]\n  holding:\n  label")
	a.call("source", `{"class_name":"BankAccount","selector":"label"}`).is("label\n\t^'account'")
	a.call("source", `{"class_name":"BankAccount","selector":"label","side":"class"}`).is("label\n\t^'accounts'")
	a.call("fullsource", `{"class_name":"BankTeller"}`).has("Class: BankTeller\n", "--- BankTeller >> payOutTo: ---\npayOutTo: people\n", "--- BankTeller class >> float ---\nfloat\n\t^90")
	a.call("hierarchy", `{"class_name":"BankAccount"}`).is("Class: BankAccount\nSuperclasses:\n  Object\nSubclasses:\n  BankSavings")
	a.eval("| account | account := BankAccount holding: 84.\naccount shareAmong: #(1 2)").is("42 (SmallInteger)")
	a.call("namespaces", `{}`).has("Smalltalk", "Sockets")
	a.call("search", `{"pattern":"banksav"}`).is("[class] BankSavings")
	a.call("search", `{"pattern":"payout"}`).is("[method] BankTeller >> payOutTo:")
	a.call("senders", `{"selector":"setBalance:"}`).is("Senders of #setBalance::\n  BankAccount class >> holding:  | ^self new setBalance: anAmount")
	a.call("implementors", `{"selector":"shareAmong:"}`).is("Implementors of #shareAmong::\n  BankAccount >> shareAmong:")
	a.call("messages", `{"class_name":"BankTeller","selector":"payOutTo:"}`).has("Method: BankTeller >> payOutTo:", "  #holding:\n", "  #shareAmong:\n", "#failed")
	a.call("globals", `{"pattern":"BankCounter"}`).is("BankCounter (SmallInteger) = 0")

	a.eval("CliBridge apiKey").lacks(imageKey)
	s.read(bankJournal).has("apiKey").lacks(imageKey)
	a.output().is("")
	if s.bastion.Logins() != 1 || s.app.Logins() != 1 {
		t.Fatalf("%d and %d logins", s.bastion.Logins(), s.app.Logins())
	}
}

func TestOriginalEditingTools(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	a.call("create_class", `{"name":"BankLoan","superclass":"BankAccount","instance_variables":["due"],"class_variables":["Limit"],"class_instance_variables":["count"],"category":"Loans"}`).
		has("Created class ", "BankLoan in bank (change #")
	a.call("class_info", `{"class_name":"BankLoan"}`).is(
		"Class: BankLoan\nSuperclass: BankAccount\nInstance Variables: due\nClass Variables: Limit\nCategory: Loans\nClass Instance Variables: count\n" +
			"Inherited Instance Variables: balance owner (BankAccount)\nInherited Class Variables: Rate (BankAccount)")
	a.call("class_comment", `{"class_name":"BankLoan","comment":"Owed.\nIn € or ¥."}`).has("Updated the comment of ")
	a.call("class_comment", `{"class_name":"BankLoan"}`).is("Owed.\nIn € or ¥.")
	a.call("edit_method", `{"class_name":"BankLoan","selector":"due","source":"due\n\t^due ifNil: [1]"}`).has("Created ", "BankLoan>>due")
	a.call("edit_method", `{"class_name":"BankLoan","selector":"due","source":"due ^2"}`).has("Updated ")
	a.eval("BankLoan new due").is("2 (SmallInteger)")
	a.call("undo_edit", `{"class_name":"BankLoan","selector":"due"}`).has("Restored ")
	a.eval("BankLoan new due").is("1 (SmallInteger)")
	a.call("delete", `{"class_name":"BankLoan","selector":"due"}`).has("Deleted ", "BankLoan>>due")
	a.call("delete", `{"class_name":"BankLoan"}`).has("Deleted class ")
	a.refused("class_info", `{"class_name":"BankLoan"}`).has("bank: Class not found: BankLoan")
}

func TestDeleteNeverTakesMoreThanWasNamed(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	a.refused("delete", `{"class_name":"BankSavings","selector":""}`).has("the selector is empty")
	a.refused("delete", `{"class_name":"BankSavings","side":"class"}`).has("no selector")
	a.refused("delete", `{"class_name":"Savings"}`).has("Class not found: Savings")
	a.call("class_info", `{"class_name":"BankSavings"}`)
}

func TestFindingTheCause(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := localBank(t, runtime)
		a := u.startAgent()
		t.Run("searching", func(t *testing.T) {
			a := a.in(t)
			a.call("classes", `{"package":"bank"}`).is("BankAccount\nBankSavings\nBankTeller")
			a.call("search", `{"pattern":"EACH of them gets","in_source":true}`).is(`[method] BankAccount >> shareAmong:  | "What each of them gets."`)
			a.call("references", `{"name":"BankAccount"}`).has("  BankTeller >> payOutTo:", "  BankAccountTest >> testEqualShares")
			a.call("references", `{"name":"balance","class_name":"BankAccount"}`).has("BankAccount >> balance (read)", "BankAccount >> setBalance: (write)")
		})
		t.Run("inspecting", func(t *testing.T) {
			a := a.in(t)
			const knot = `"expression":"| a | a := Array new: 300. a at: 1 put: a; at: 2 put: (BankAccount holding: 5). a"`
			a.call("inspect", `{`+knot+`,"path":["1","1","2"]}`).has("  balance: 5 (SmallInteger)\n  owner: nil (UndefinedObject)")
			a.call("inspect", `{`+knot+`,"limit":2,"offset":297}`).has("  298: nil", "  299: nil", "of 300. Go on with offset 299.")
		})
		t.Run("processes", func(t *testing.T) {
			a := a.in(t)
			a.eval("[BankTeller new; yourself. Semaphore new wait] fork. Processor yield. (Delay forMilliseconds: 20) wait. 1")
			a.call("processes", `{}`).has("(priority ", "waiting")
		})
		t.Run("stack of an error", func(t *testing.T) {
			a := a.in(t)
			a.refused("eval_smalltalk", evaluation("(BankAccount holding: 7) shareAmong: #()")).has("ZeroDivide", "BankAccount>>shareAmong:", "self = a BankAccount")
		})
		t.Run("running tests", func(t *testing.T) {
			a := a.in(t)
			a.refused("run_tests", `{"package":"Bank-Tests"}`).has("2 run, 1 passed, 0 failed, 1 error", "ERROR in BankAccountTest>>testNobodyGetsNothing", "BankAccount>>shareAmong:")
			a.call("run_tests", `{"class_name":"BankAccountTest","selector":"testEqualShares"}`).is("1 run, 1 passed, 0 failed, 0 errors")
		})
	}, testrig.GNUFirst(testrig.Squeak)...)
}

func TestVerify(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, image := localBank(t, runtime)
		u.run("verify").has(" 0 failed", "ok    stop endless recursion", "ok    run tests, and roll back when they fail").lacks("read-only", "own server")
		u.run("classes", "Scratch").lacks("VerifyScratch")
		u.run("changes").is("")
		u.write(configFile, directProfile("bank", image.Port, "read_only = true"))
		u.run("verify").has(" 0 failed", "ok    show source", "skip  create a class")
	}, testrig.GNUFirst(testrig.SqueakDeployed)...) // TestVerifyExercisesEveryAdapterMethod has Squeak with its sources.
}
