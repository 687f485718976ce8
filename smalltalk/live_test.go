package smalltalk_test

import (
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// The checks are of changes that could harm the application or its virtual machine.
func TestLiveCode(t *testing.T) {
	t.Parallel()
	checks := []struct {
		name string
		run  func(server)
	}{
		{"rollback keeps variables that a process will write", checkRollbackKeepsAddedVariables},
		{"rollback keeps a variable of a superclass", checkRollbackKeepsSuperclassVariable},
		{"rollback appends a variable that cannot have its place", checkRollbackAppendsRemovedVariable},
		{"set stays if no rollback is safe", checkSetStaysWithoutSafeRollback},
		{"rollback is exact once the code has left", checkRollbackWaitsForCode},
		{"block of a replaced method keeps its variables", checkBlockOfReplacedMethod},
		{"held process keeps its variables", checkHeldProcessKeepsItsVariables},
		{"class change waits for code to leave", checkClassChangeWaitsForCode},
		{"code that uses no moved variable is not in the way", checkUnaffectedCodeIsNotInTheWay},
		{"class side is guarded too", checkClassSideIsGuarded},
		{"revert does the safe part", checkRevertDoesTheSafePart},
		{"urgent process sees no moved variable", checkUrgentProcessSeesNoMovedVariable},
		{"urgent process sees no half of a set", checkUrgentProcessSeesNoHalfSet},
		{"code entered during a repair keeps its variables", checkCodeEnteredDuringRepair},
		{"class change sends instances nothing", checkClassChangeSendsNothing},
		{"class change moves proxies", checkClassChangeMovesProxies},
		{"class with a name method keeps its methods", checkClassWithANameMethod},
		{"anonymous subclass is in the way", checkAnonymousSubclass},
		{"deleted class in use keeps its methods", checkDeletedClassInUse},
		{"deleted class in use keeps what it sends", checkDeletedClassKeepsWhatItSends},
		{"extracted superclass is taken back", checkExtractedSuperclassIsTakenBack},
		{"class variables keep their bindings", checkClassVariablesKeepTheirBindings},
		{"constants that are made anew are named", checkCompileTimeConstants},
		{"new superclass hides no class variable in silence", checkSuperclassWithANamesake},
		{"pool keeps the variables that are used", checkPoolKeepsItsVariables},
		{"inherited method that live code sends", checkInheritedMethodOfLiveCode},
		{"set stays for a method of its new superclass", checkSetStaysForItsSuperclass},
		{"class that live code reaches", checkClassThatLiveCodeReaches},
		{"stored message keeps its method", checkStoredMessage},
		{"continuation keeps its variables", checkContinuation},
		{"rollback leaves a held instance its methods", checkRollbackOfAHeldClass},
		{"objects made without a variable", checkObjectsMadeWithoutAVariable},
		{"edit does not walk the heap", checkEditWalksNoHeap},
		{"warning names every old method on a stack", checkWarningNamesEveryOldMethod},
		{"warning names a version that was replaced earlier", checkWarningNamesEarlierVersion},
		{"warning tells a block from its method", checkWarningTellsABlock},
		{"warning names a process in a deleted class", checkWarningNamesDeletedClass},
		{"warning outlasts a process that is being forked", checkWarningDuringAFork},
		{"code that is too deep to compile is refused", checkDeepCodeIsRefused},
		{"code that could not run is refused", checkUnrunnableCodeIsRefused},
		{"large flat code compiles", checkFlatCodeCompiles},
		{"too many instances are refused", checkTooManyInstancesAreRefused},
		{"code that comes back keeps its stamp", checkCodeThatComesBackKeepsItsStamp},
		{"methods of the image keep their stamps", checkMethodsOfTheImageKeepTheirStamps},
	}
	onEach(t, dialects, func(t *testing.T, runtime testrig.Runtime) {
		options := testrig.ImageOptions{SUnit: true}
		if runtime == testrig.Squeak {
			options.FileIns = []string{signed}
		}
		image := testrig.StartImage(t, runtime, options)
		for _, check := range checks {
			t.Run(check.name, func(t *testing.T) {
				s := serverAt(t, runtime, image.Port, "")
				s.openLedger()
				check.run(s)
			})
		}
	})
}

// openLedger makes a ledger with the variables slotBook, ticks and balance. The test Entering lets it settle in a
// process of its own, and fails.
func (s server) openLedger() {
	s.eval("Smalltalk at: #Kept put: nil; at: #Hook put: nil; at: #Gate put: Semaphore new; at: #Settled put: false; at: #Finished put: false")
	s.eval("CliBridge limit: #liveCodeMilliseconds put: 100")
	s.scratch("Book", "Object")
	s.scratch("Ledger", "Book")
	s.ok(changeSet("", redefine("Ledger", `"instanceVariables":["ticks","balance"]`),
		setMethod("Ledger", "open ticks := 0. balance := 100"),
		setMethod("Ledger", "state ^ticks printString, ' ', balance printString"),
		setMethod("Ledger", "counter ^[ticks := ticks + 1]"),
		setMethod("Ledger", "settle Gate wait. ticks := ticks + 1"),
		setMethod("Ledger", "start ([self settle. Settled := true] newProcess name: 'settler'; priority: Processor userInterruptPriority; yourself) resume. "+
			"(Delay forMilliseconds: 1) wait")))
	s.scratch("Entering", "TestCase", "testEnters Kept start. self assert: false")
	s.eval("Kept := Ledger new open")
	s.Cleanup(func() { s.ask(evalCall("Finished := true. Gate signal; signal. Hook := Kept := nil", "")) })
}

func (s server) finishSettling() {
	s.Helper()
	s.eval("Gate signal")
	s.await("Settled")
}

func (s server) ledgerIs(variables, state string) {
	s.Helper()
	s.evaluatesTo("(Kept class allInstVarNames inject: '' into: [:all :each | all, each, ' ']), Kept state", "'"+variables+" "+state+"'")
}

const (
	entering  = `,"tests":["Entering"]`
	bePatient = "CliBridge limit: #liveCodeMilliseconds put: 15000"
)

var variableInFront = redefine("Book", `"instanceVariables":["slotBook","note"]`)

func checkRollbackKeepsAddedVariables(s server) {
	s.says(s.fails("TESTS_FAILED", changeSet(entering, redefine("Ledger", `"instanceVariables":["ticks","balance","fee","tax"]`),
		setMethod("Ledger", "settle fee := 1. Gate wait. tax := fee + 1. ticks := tax"))),
		"rolled back, except that Ledger keeps the variables fee, tax", `\"settler\" in Ledger>>settle`, `"rolledBack":true`)
	s.finishSettling()
	s.ledgerIs("slotBook ticks balance fee tax", "2 100")
	s.gives("SOURCE Ledger settle", `"settle Gate wait. ticks := ticks + 1"`)
}

func checkRollbackKeepsSuperclassVariable(s server) {
	s.says(s.fails("TESTS_FAILED", changeSet(entering, variableInFront)), "Book keeps the variable note", "Ledger>>settle")
	s.finishSettling()
	s.eval("Kept counter value")
	s.ledgerIs("slotBook note ticks balance", "2 100")
}

func checkRollbackAppendsRemovedVariable(s server) {
	s.says(s.fails("TESTS_FAILED", changeSet(entering, forced(redefine("Ledger", `"instanceVariables":["balance"]`)),
		setMethod("Ledger", "open"), setMethod("Ledger", "state"), setMethod("Ledger", "counter"),
		setMethod("Ledger", "settle Gate wait. balance := balance + 5"))), "Ledger keeps its variables in another order")
	s.finishSettling()
	s.ledgerIs("slotBook balance ticks", "0 105")
}

func checkSetStaysWithoutSafeRollback(s server) {
	r := s.fails("TESTS_FAILED", changeSet(entering, redefine("Book", `"instanceVariables":[]`)))
	s.says(r, "STILL IN PLACE", "Ledger>>settle", `"rolledBack":false`)
	if strings.Contains(r.Message, "no change was kept") {
		s.Error(r.Message)
	}
	s.finishSettling()
	s.ledgerIs("ticks balance", "1 100")
}

func checkRollbackWaitsForCode(s server) {
	s.eval(bePatient)
	s.ok(changeSet("", setMethod("Ledger", "settle (Delay forMilliseconds: 50) wait. ticks := ticks + 1")))
	s.fails("TESTS_FAILED", changeSet(entering, variableInFront))
	s.ledgerIs("slotBook ticks balance", "1 100")
}

func checkBlockOfReplacedMethod(s server) {
	s.eval("Hook := Kept counter")
	s.ok(changeSet("", setMethod("Ledger", `counter "Counts." ^[ticks := ticks + 1]`)))
	s.says(s.fails("REFUSED", changeSet("", forced(variableInFront))), "a stored block of Ledger>>counter, held by Hook")
	s.eval("Hook value. Hook := nil")
	s.ok(changeSet("", variableInFront))
	s.ledgerIs("slotBook note ticks balance", "1 100")
}

func checkHeldProcessKeepsItsVariables(s server) {
	s.ok(changeSet("", setMethod("Ledger", "pause self halt. ticks := ticks + 1")))
	held := data[struct{ Process int }](s, s.ok(`CALL DEBUG {"action":"start","expression":"Kept pause"}`))
	s.ok(changeSet("", setMethod("Ledger", "pause ticks := ticks + 1")))
	s.says(s.fails("REFUSED", changeSet("", variableInFront)), fmt.Sprint("process ", held.Process), "Ledger>>pause")
	s.ok(fmt.Sprintf(`CALL DEBUG {"action":"resume","process":%d}`, held.Process))
	s.ledgerIs("slotBook ticks balance", "1 100")
}

func checkClassChangeWaitsForCode(s server) {
	s.eval(bePatient)
	// The process leaves only once the set has been tried and is waiting.
	s.ok(changeSet("", setMethod("Ledger", "settle [CliBridgeServer current editors isEmpty] whileTrue: [(Delay forMilliseconds: 5) wait]. "+
		"(Delay forMilliseconds: 100) wait. ticks := ticks + 1")))
	s.eval("Kept start")
	s.ok(changeSet("", variableInFront, redefine("Ledger", `"instanceVariables":["balance","ticks"]`)))
	s.ledgerIs("slotBook note balance ticks", "1 100")
}

func checkUnaffectedCodeIsNotInTheWay(s server) {
	s.ok(changeSet("", setMethod("Ledger", "counter balance := balance + 0. ^[ticks := ticks + 1]")))
	s.eval("Hook := Kept counter. Kept start")
	s.ok(changeSet("", redefine("Ledger", `"instanceVariables":["ticks","fee","balance"]`)))
	s.finishSettling()
	s.eval("Hook value")
	s.ledgerIs("slotBook ticks fee balance", "2 100")
}

func checkClassSideIsGuarded(s server) {
	s.ok(changeSet("", redefine("Book", `"instanceVariables":["slotBook"],"classInstanceVariables":["count"]`),
		`{"kind":"method","class":"Book","side":"class","after":{"text":"counter count := 7. ^[count]"}}`))
	s.eval("Hook := Ledger counter")
	s.says(s.fails("REFUSED", changeSet("", redefine("Book", `"instanceVariables":["slotBook"],"classInstanceVariables":["first","count"]`))),
		"Book class>>counter, held by Hook")
	s.evaluatesTo("Hook value", "7")
}

func checkRevertDoesTheSafePart(s server) {
	s.ok(changeSet("", variableInFront, setMethod("Ledger", "settle Gate wait. note := 3. ticks := ticks + note")))
	s.eval("Kept start")
	s.says(s.ok(changeSet(`,"takesBack":true`, setMethod("Ledger", "settle ^#old"), redefine("Book", `"instanceVariables":["slotBook"]`))),
		"Book keeps the variable note", `\"settler\" in Ledger>>settle`)
	s.finishSettling()
	s.ledgerIs("slotBook note ticks balance", "3 100")
	s.evaluatesTo("Kept settle", "#old")
}

func checkUrgentProcessSeesNoMovedVariable(s server) {
	s.eval(bePatient)
	s.ok(changeSet("", setMethod("Ledger", "tick ticks := ticks + 1")))
	s.eval("[[Finished] whileFalse: [Kept tick. (Delay forMilliseconds: 1) wait]] forkAt: Processor lowIOPriority + 1")
	swapped := redefine("Ledger", `"instanceVariables":["balance","ticks"]`)
	for range 2 {
		s.ok(changeSet(`,"dryRun":true`, swapped))
		s.fails("COMPILE_ERROR", changeSet("", swapped, setMethod("Ledger", "broken ^(")))
		s.ok(changeSet("", swapped))
		s.ok(changeSet("", redefine("Ledger", `"instanceVariables":["ticks","balance"]`)))
	}
	s.evaluatesTo("Kept instVarAt: 3", "100")
}

func checkUrgentProcessSeesNoHalfSet(s server) {
	s.ok(changeSet("", setMethod("Ledger", "tick ^self")))
	s.eval("[[Finished] whileFalse: [[Kept tick] on: Error do: [:error | Hook := error messageText]. (Delay forMilliseconds: 1) wait]] " +
		"forkAt: Processor lowIOPriority + 1")
	changes := []string{setMethod("Ledger", "tick ^self tock")}
	for number := range 150 {
		changes = append(changes, setMethod("Ledger", fmt.Sprintf("filler%d ^ticks", number)))
	}
	changes = append(changes, setMethod("Ledger", "tock ^self"))
	s.fails("TESTS_FAILED", changeSet(entering, changes...))
	s.ok(changeSet("", changes...))
	s.evaluatesTo("Hook", "nil")
}

// The whole set leaves ticks in its place, but it is elsewhere during the repair.
func checkCodeEnteredDuringRepair(s server) {
	repair := `{"kind":"repair","selector":"note","after":{"text":"1","repair":{"id":"entered","objects":"Kept start. Array with: Kept"}}}`
	s.says(s.fails("REFUSED", changeSet("", variableInFront, repair, forced(redefine("Book", `"instanceVariables":["note"]`)))),
		"Book keeps the variable note", "Ledger>>settle")
	s.finishSettling()
	s.ledgerIs("slotBook note ticks balance", "1 100")
}

// Every walk begins with someInstance, or with the adapter's copy of that primitive.
func checkEditWalksNoHeap(s server) {
	if s.runtime != testrig.GNU {
		return
	}
	s.eval("Kept start. Behavior addSelector: #firstInstance withMethod: Behavior >> #someInstance. " +
		"Behavior compile: 'someInstance [Hook := self. ^self firstInstance]'")
	defer s.eval("Behavior addSelector: #someInstance withMethod: Behavior >> #firstInstance")
	s.eval("CliBridgeGnuPlatform compile: 'firstInstanceOf: aClass [Hook := aClass. ^self primitiveFirstOf: aClass]'")
	defer s.eval("CliBridgeGnuPlatform compile: 'firstInstanceOf: aClass [^self primitiveFirstOf: aClass]'")
	s.says(s.ok(changeSet("", setMethod("Ledger", "settle ^self"))), "still inside the old Ledger>>settle")
	s.ok(changeSet("", setMethod("Ledger", "audit ^balance"), setMethod("Ledger", "state ^self audit")))
	s.evaluatesTo("Hook", "nil")
	s.ok(changeSet("", redefine("Ledger", `"instanceVariables":["ticks","balance","fee"]`)))
	s.evaluatesTo("Hook isNil", "false")
}

func checkWarningNamesEveryOldMethod(s server) {
	s.ok(changeSet("", setMethod("Ledger", "run [Finished] whileFalse: [self settle]")))
	s.eval("[Kept run] forkAt: Processor userInterruptPriority. (Delay forMilliseconds: 1) wait")
	s.says(s.ok(changeSet("", setMethod("Ledger", "run ^self"), setMethod("Ledger", "settle ^self"))),
		"still inside the old Ledger>>run", "still inside the old Ledger>>settle")
}

func checkWarningNamesEarlierVersion(s server) {
	s.eval("Kept start")
	for _, source := range []string{"settle ^1", "settle ^2"} {
		s.says(s.ok(changeSet("", setMethod("Ledger", source))), `\"settler\" is still inside the old Ledger>>settle, and runs`)
	}
	if r := s.ok(changeSet("", setMethod("Ledger", "settle Gate wait. ticks := ticks + 1"))); strings.Contains(r.Line, "still inside") {
		s.Errorf("the process has this very code: %s", r.Line)
	}
}

func checkWarningTellsABlock(s server) {
	s.eval("Kept start")
	s.says(s.ok(changeSet("", setMethod("Ledger", "start ^self"))), "still inside the old Ledger>>start, in a block")
}

func checkWarningNamesDeletedClass(s server) {
	s.scratch("Waiter", "Object", "start [self linger] forkAt: Processor userInterruptPriority", "linger Gate wait")
	s.eval("Waiter new start. (Delay forMilliseconds: 1) wait")
	deletion := call("", `{"kind":"class","class":"Waiter","before":%s}`, raw(anyState))
	s.says(s.ok(changeSet("", deletion)), "still inside Waiter>>linger, whose class is gone")
}

// GNU adds each new process to a set with no lock. One that is preempted there leaves the set's size wrong for a while.
func checkWarningDuringAFork(s server) {
	if s.runtime != testrig.GNU {
		return
	}
	s.eval("Kept start. Object finalizableObjects incrementTally")
	defer s.eval("Object finalizableObjects decrementTally")
	s.says(s.ok(changeSet("", setMethod("Ledger", "settle ^self"))), "still inside the old Ledger>>settle")
}
