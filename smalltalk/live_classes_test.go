package smalltalk_test

import (
	"strings"

	"clibridge/internal/testrig"
)

func setClassMethod(class, source string) string {
	return strings.Replace(setMethod(class, source), "{", `{"side":"class",`, 1)
}

func deleteClass(class string) string {
	return call("", `{"kind":"class","class":%s,"before":%s}`, class, raw(anyState))
}

func deleteMethod(class, selector string) string {
	return call("", `{"kind":"method","class":%s,"selector":%s,"before":%s}`, class, selector, raw(anyState))
}

// plant defines a class as an application's own files would, and removes it at the end.
func (s server) plant(name, superclass, variables, classVariables, pools string) {
	s.eval(superclass + " subclass: #" + name + " instanceVariableNames: '" + variables + "' classVariableNames: '" + classVariables +
		"' poolDictionaries: '" + pools + "' category: 'Scratch'")
	s.Cleanup(func() { s.ask("DELETE " + name) })
}

func checkClassChangeSendsNothing(s server) {
	s.scratch("Sly", "Ledger", "nextInstance Hook := #next", "instVarAt: index Hook := #at", "instVarAt: index put: value Hook := #put",
		"become: another Hook := #become", "isReadOnly Hook := #readOnly")
	s.eval("Kept := Array with: Sly new open with: Sly new open")
	s.ok(changeSet("", setClassMethod("Sly", "someInstance ^nil"), setClassMethod("Sly", "allInstances ^#()"), setClassMethod("Sly", "allInstancesDo: aBlock")))
	s.ok(changeSet("", variableInFront))
	s.fails("TESTS_FAILED", changeSet(entering, forced(redefine("Ledger", `"instanceVariables":["balance"]`)), setMethod("Ledger", "start"),
		setMethod("Ledger", "open"), setMethod("Ledger", "state"), setMethod("Ledger", "counter"), setMethod("Ledger", "settle")))
	s.evaluatesTo("Kept first state, ', ', Kept last state, ', ', Hook printString", "'0 100, 0 100, nil'")
}

func checkClassChangeMovesProxies(s server) {
	if s.runtime != testrig.GNU {
		return
	}
	s.plant("Stand", "nil", "target", "", "")
	s.ok(changeSet("", setMethod("Stand", "for: anObject target := anObject"),
		setMethod("Stand", "doesNotUnderstand: aMessage Settled := aMessage selector. ^aMessage sendTo: target")))
	s.eval("Hook := Stand new for: Kept counter. 0")
	inFront := redefine("Stand", `"instanceVariables":["first","target"]`)
	s.ok(changeSet(`,"dryRun":true`, inFront))
	s.ok(changeSet("", inFront))
	s.says(s.fails("REFUSED", changeSet("", variableInFront)), "held by Hook -> Stand.target")
	s.evaluatesTo("Settled", "false")
	s.evaluatesTo("Hook value", "1")
}

func checkClassWithANameMethod(s server) {
	s.scratch("Monthly", "Ledger", "total ^balance")
	s.ok(changeSet("", setClassMethod("Monthly", "name ^'Monthly report'")))
	s.eval("Kept := Monthly new open")
	s.ok(changeSet("", variableInFront))
	s.evaluatesTo("Kept total", "100")
	s.gives("SOURCE Monthly total", `"total ^balance"`)
	s.ok(changeSet("", deleteMethod("Monthly", "total"), `{"side":"class",`+deleteMethod("Monthly", "name")[1:]))
}

func checkAnonymousSubclass(s server) {
	made := "Behavior new superclass: Ledger methodDictionary: MethodDictionary new format: Ledger format"
	if s.runtime == testrig.GNU {
		made = "Behavior new superclass: Ledger; yourself"
	}
	s.eval("Hook := (" + made + ") new open. 0")
	s.says(s.fails("REFUSED", changeSet("", forced(variableInFront))), "Book has an anonymous subclass")
	s.evaluatesTo("Hook state", "'0 100'")
	s.eval("Hook := nil")
	s.ok(changeSet("", variableInFront))
}

func checkDeletedClassInUse(s server) {
	s.scratch("Gone", "Ledger", "total ^balance")
	s.scratch("Going", "Ledger", "total ^balance")
	s.eval("Hook := Array with: Gone new open with: Going new open. 0")
	s.ok(changeSet("", deleteClass("Gone")))
	s.ok(changeSet("", variableInFront, deleteClass("Going")))
	s.evaluatesTo("Hook first total + Hook last total", "200")
}

func checkDeletedClassKeepsWhatItSends(s server) {
	s.ok(changeSet("", setMethod("Ledger", "bump ^7")))
	s.scratch("Gone", "Ledger", "turn ^self bump")
	s.eval("Hook := Gone new. 0")
	s.ok(changeSet("", deleteClass("Gone")))
	s.says(s.ok(changeSet("", setMethod("Ledger", "raise ^7"), deleteMethod("Ledger", "bump"))), "Ledger>>bump stays", "a method of Gone")
	s.evaluatesTo("Hook turn", "7")
	s.eval("Hook := nil")
	s.ok(changeSet("", deleteMethod("Ledger", "bump")))
}

func checkExtractedSuperclassIsTakenBack(s server) {
	const guarded = "critical: aBlock ^Gate critical: aBlock"
	s.ok(changeSet("", setMethod("Ledger", guarded)))
	s.eval("Hook := [:each | each critical: [1]]. 0")
	extraction := []string{
		`{"kind":"class","class":"Locked","after":{"definition":{"name":"Locked","superclass":"Book","category":"Scratch"}}}`,
		under("Locked"), setMethod("Locked", guarded), deleteMethod("Ledger", "critical:"),
	}
	if r := s.fails("TESTS_FAILED", changeSet(entering, extraction...)); strings.Contains(r.Message, "except") {
		s.Error(r.Message)
	}
	s.finishSettling()
	s.ok(changeSet("", extraction...))
	if back := s.ok(changeSet(`,"takesBack":true`, setMethod("Ledger", guarded), under("Book"), deleteClass("Locked"))); strings.Contains(back.Line, "inherits") {
		s.Error(back.Line)
	}
}

func checkClassVariablesKeepTheirBindings(s server) {
	withRate := redefine("Ledger", `"instanceVariables":["ticks","balance"],"classVariables":["Rate"]`)
	if s.runtime == testrig.GNU {
		s.eval("'Ledger extend [ Rate := nil. ]' readStream fileIn")
	} else {
		s.ok(changeSet("", withRate))
	}
	s.ok(changeSet("", setMethod("Ledger", "reader ^[Rate]")))
	s.eval("Hook := Kept reader")
	s.ok(changeSet("", redefine("Ledger", `"instanceVariables":["ticks","balance"]`), redefine("Book", `"instanceVariables":["slotBook"],"classVariables":["Rate"]`)))
	s.evaluatesTo("Book classPool at: #Rate put: 5. Hook value", "5")

	s.eval("Book classPool at: #Rate put: nil")
	removed := s.ok(changeSet("", redefine("Book", `"instanceVariables":["slotBook"]`), deleteMethod("Ledger", "reader")))
	s.ok(changeSet("", s.withValuesOf(removed, redefine("Book", `"instanceVariables":["slotBook"],"classVariables":["Rate"]`))))
	s.evaluatesTo("Book classPool at: #Rate put: 9. Hook value", "9")
}

// withValuesOf makes a class change bring back what the first change of a set took away, as a revert does.
func (s server) withValuesOf(removal reply, change string) string {
	removed := data[struct {
		Changes []struct{ Before struct{ UndoToken string } }
	}](s, removal)
	return strings.Replace(change, `"after":{`, `"after":{"undoToken":"`+removed.Changes[0].Before.UndoToken+`",`, 1)
}

func checkCompileTimeConstants(s server) {
	if s.runtime != testrig.GNU {
		return
	}
	s.ok(changeSet("", setMethod("Ledger", "memo ^##(OrderedCollection new) add: balance")))
	s.says(s.ok(changeSet("", variableInFront)), "Ledger>>memo is compiled again, so its compile-time constants are made anew")
}

// under gives Ledger a superclass that has a variable in the place of Book's.
func under(superclass string) string {
	return redefine("Ledger", `"superclass":"`+superclass+`","instanceVariables":["ticks","balance"]`)
}

func (s server) plantFolder(classVariables string) {
	s.plant("Folder", "Object", "slotBook", classVariables, "")
	s.Cleanup(func() {
		s.ask(evalCall("Finished := true. Gate signal; signal. Hook := nil", ""))
		s.ask(changeSet("", forced(under("Book"))))
	})
}

func checkSuperclassWithANamesake(s server) {
	s.plantFolder("Rate")
	s.ok(changeSet("", redefine("Book", `"instanceVariables":["slotBook"],"classVariables":["Rate"]`), setMethod("Ledger", "rate ^Rate")))
	s.says(s.fails("REFUSED", changeSet("", under("Folder"))), "In Ledger>>rate, Rate means another class variable", `"needsForce":true`)
	s.ok(changeSet("", forced(under("Folder"))))
}

func checkPoolKeepsItsVariables(s server) {
	s.plant("Rates", map[bool]string{true: "Object", false: "SharedPool"}[s.runtime == testrig.GNU], "", "Rate Unused", "")
	s.plant("Rated", "Object", "", "", "Rates")
	s.ok(changeSet("", setMethod("Rated", "rate ^Rate")))
	s.says(s.fails("REFUSED", changeSet("", redefine("Rates", `"classVariables":["Unused"]`))), "Rate is still used by Rated>>rate")
	s.ok(changeSet("", redefine("Rates", `"classVariables":["Rate"]`)))
	s.says(s.ok(changeSet(`,"dryRun":true`, deleteClass("Rates"))), "still used, as a pool, by Rated>>rate")
}

func checkInheritedMethodOfLiveCode(s server) {
	s.plantFolder("")
	s.ok(changeSet("", setMethod("Book", "shelve ^self"), setMethod("Ledger", "tidy self shelve"), setMethod("Ledger", "settle Gate wait. self tidy")))
	s.eval("Kept start")
	s.says(s.fails("REFUSED", changeSet("", forced(under("Folder")))), "need #shelve of the old superclass", `\"settler\" in Ledger>>settle`)
	s.finishSettling()
	s.says(s.ok(changeSet("", under("Folder"))), "Ledger no longer inherits #shelve, which it sends in tidy")
}

func checkSetStaysForItsSuperclass(s server) {
	s.plantFolder("")
	s.ok(changeSet("", setMethod("Folder", "fold ^self")))
	s.says(s.fails("TESTS_FAILED", changeSet(entering, under("Folder"), setMethod("Ledger", "settle Gate wait. self fold"))),
		"STILL IN PLACE", "methods of the new superclass", "Ledger>>settle")
	s.finishSettling()
}

func checkClassThatLiveCodeReaches(s server) {
	s.scratch("Helper", "Object")
	for _, way := range []string{"self help", "(Smalltalk at: #Helper) new"} {
		s.ok(changeSet("", setMethod("Ledger", "help ^Helper new"), setMethod("Ledger", "settle Gate wait. "+way)))
		s.eval("Settled := false. Kept start")
		s.says(s.fails("REFUSED", changeSet("", deleteClass("Helper"))), `\"settler\" in Ledger>>settle`)
		s.finishSettling()
	}
	s.ok(changeSet("", deleteClass("Helper")))
}

func checkStoredMessage(s server) {
	s.ok(changeSet("", setMethod("Ledger", "ring ^1")))
	class := map[bool]string{true: "DirectedMessage", false: "MessageSend"}[s.runtime == testrig.GNU]
	s.eval("Hook := " + class + " receiver: Kept selector: #ring")
	s.says(s.fails("REFUSED", changeSet("", deleteMethod("Ledger", "ring"))), "a stored message to Ledger>>ring, held by Hook")
	s.eval("Hook := nil")
	s.ok(changeSet("", deleteMethod("Ledger", "ring")))
}

func checkContinuation(s server) {
	if s.runtime != testrig.GNU {
		return
	}
	s.ok(changeSet("", setMethod("Ledger", "settle Hook := Continuation current. ticks := ticks + 1")))
	s.eval("Kept start")
	s.says(s.fails("REFUSED", changeSet("", variableInFront)), "a stored continuation in Ledger>>settle")
	s.eval("Hook := nil")
	s.ok(changeSet("", variableInFront))
}

func checkRollbackOfAHeldClass(s server) {
	created := `{"kind":"class","class":"Handler","after":{"definition":{"name":"Handler","category":"Scratch","instanceVariables":["count"]}}}`
	set := func(use string) string {
		return changeSet(entering, created, setMethod("Handler", "handle count := 6. ^count + Kept one"), setMethod("Ledger", "one ^1"), setMethod("Ledger", "start "+use))
	}
	s.fails("TESTS_FAILED", set("Handler new handle"))
	s.fails("NOT_FOUND", "SOURCE Ledger one")
	s.says(s.fails("TESTS_FAILED", set("Hook := Handler new")), "Handler keeps its methods, but not its name, for an instance held by Hook")
	s.evaluatesTo("Hook handle", "7")
}

func checkObjectsMadeWithoutAVariable(s server) {
	set := func(start string) string {
		return changeSet(entering, forced(redefine("Ledger", `"instanceVariables":["ticks"]`)), setMethod("Ledger", "start "+start),
			setMethod("Ledger", "open ticks := 0"), setMethod("Ledger", "state ^ticks printString"))
	}
	s.says(s.fails("TESTS_FAILED", set("Ledger new open")), "no change was kept")
	s.ledgerIs("slotBook ticks balance", "0 100")
	s.says(s.fails("TESTS_FAILED", set("Hook := Ledger new open")), "STILL IN PLACE", "made objects without balance")
	s.ledgerIs("slotBook ticks", "0")

	s.eval("Hook := nil")
	removed := s.ok(changeSet("", forced(redefine("Ledger", `"instanceVariables":[]`)),
		setMethod("Ledger", "open"), setMethod("Ledger", "state"), setMethod("Ledger", "counter"), setMethod("Ledger", "settle")))
	s.eval("Hook := Ledger new. 0")
	s.says(s.ok(changeSet("", s.withValuesOf(removed, redefine("Ledger", `"instanceVariables":["ticks"]`)))), "made while ticks was gone have nil in it")
}
