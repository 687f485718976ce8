package smalltalk_test

import (
	"fmt"
	"strings"

	"clibridge/internal/testrig"
)

func checkDeadlines(s server) {
	s.scratch("Scratch", "Object", "spin [true] whileTrue")
	s.eval("Smalltalk at: #Marks put: OrderedCollection new")
	for _, expression := range []string{
		"Scratch new spin",
		"Semaphore new wait",
		"(Delay forSeconds: 1000) wait",
		"Processor activeProcess suspend",
		map[bool]string{true: "##(Scratch new spin)", false: "Scratch new spin"}[s.runtime == testrig.GNU],
		"[Scratch new spin] on: Exception do: [:e | e return: nil]. Marks add: #survived",
		"[Scratch new spin] ensure: [Marks add: #unwound]",
		"[Scratch new spin] ensure: [nil foo]",
		"[Scratch new spin] ensure: [Scratch new spin]",
	} {
		// On a busy machine a short deadline can pass before the expression gets going.
		for milliseconds := 200; ; milliseconds *= 4 {
			r := s.fails("TIMEOUT", evalCall(expression, fmt.Sprintf(`,"timeoutMs":%d`, milliseconds)))
			if _, found := r.Failure.frame(map[bool]string{true: ">>spin", false: ">>doIt"}[strings.Contains(expression, "spin")]); found {
				break
			}
			if milliseconds > 10000 {
				s.Fatalf("%s: where was it? %s", expression, r.Line)
			}
		}
	}
	s.evaluatesTo("Marks asSet asArray = #(#unwound)", "true")
	if list := s.ok("CALL PROCESSES").Line; strings.Contains(list, ">>spin") {
		s.Errorf("a process lives on: %s", list)
	}
}

func checkDeadlineInOwnWork(s server) {
	for _, milliseconds := range []int{1, 2, 3, 5, 8} {
		r := s.ask(fmt.Sprintf(`CALL SEARCH {"pattern":"nowhere at all","inSource":true,"timeoutMs":%d}`, milliseconds))
		if len(s.expect(r, "TIMEOUT").Failure.Frames) > 0 {
			s.Errorf("it shows the system's frames: %.1000s", r.Line)
		}
	}
}

func checkDefaultDeadline(s server) {
	s.scratch("Scratch", "Object", "spin [true] whileTrue")
	s.eval("CliBridge limit: #jobMilliseconds put: 300")
	plain := s.ask("EVAL Scratch new spin")
	// The short deadline holds for this request too, until its own has been read.
	s.expect(s.askUntilInTime(evalCall("CliBridge limit: #jobMilliseconds put: 30000", `,"timeoutMs":60000`)), "")
	s.expect(plain, "TIMEOUT")
}

func checkCancel(s server) {
	s.eval("Smalltalk at: #Started put: false")
	busy := s.dial()
	busy.send(evalCall("Started := true. [true] whileTrue", `,"id":"first","timeoutMs":600000`))
	s.await("Started") // so an endless job starves no other
	if list := s.ok("CALL PROCESSES").Line; !strings.Contains(list, `"state":"ready"`) || !strings.Contains(list, "UndefinedObject>>doIt") {
		s.Errorf("the job is not listed: %s", list)
	}
	s.gives(`CALL CANCEL {"id":"other"}`, "false")
	s.gives(`CALL CANCEL {"id":"first"}`, "true")
	if r := s.expect(busy.read(), "CANCELLED"); len(r.Failure.Frames) == 0 {
		s.Errorf("no frames: %s", r.Line)
	}
	s.fails("CANCELLED", evalCall("Started := false", `,"id":"other"`))
	s.evaluatesTo("Started", "true")
}

// stopMidway sends a request that sets Started and then waits. The statements run, and it is cancelled, in one step.
func (s server) stopMidway(request, statements string) {
	s.Helper()
	s.eval("Smalltalk at: #Started put: false; at: #Finished put: false; at: #Gate put: Semaphore new")
	c := s.dial()
	c.send(request)
	s.await("Started and: [Gate isEmpty not or: [Lock isEmpty not]]")
	s.eval("CliBridgePlatform current atPriority: Processor lowIOPriority do: [" + statements + ". " +
		"CliBridgeServer current jobs clients do: [:each | each isActive ifFalse: [each cancel]]]")
	s.expect(c.read(), "CANCELLED")
}

func checkStoppingLosesNoLock(s server) {
	const locking, signals = "EVAL Started := true. Lock critical: [Gate wait]", "Lock instVarAt: 3"
	s.eval("Smalltalk at: #Lock put: Semaphore new")
	s.stopMidway(locking, "nil")
	s.evaluatesTo(signals, "0")
	// The job is given the lock, and has had no turn since.
	s.stopMidway(locking, "Lock signal")
	s.evaluatesTo(signals, "1")
}

func checkStoppingWaitsForUnsafeSteps(s server) {
	s.eval("Smalltalk at: #Lock put: Semaphore new")
	s.stopMidway("EVAL [1] ensure: [Started := true. Gate wait. Finished := true]", "Gate signal")
	s.evaluatesTo("Finished", "true")
	if s.runtime != testrig.GNU {
		s.stopMidway("EVAL Symbol allSymbolTablesDo: [:each | Started := true. Gate wait. ^Finished := true]", "Gate signal")
		s.evaluatesTo("Finished", "true")
	}
}

func checkUnwindBlocksRunUnderABusyApplication(s server) {
	s.eval("Smalltalk at: #Lock put: Semaphore new")
	// The application leaves nothing to lower priorities until the unwind block has run.
	s.stopMidway("EVAL Started := true. [Gate wait] ensure: [Finished := true]",
		"CliBridgeServer current fork: [[Finished] whileFalse] named: 'hog' at: Processor userSchedulingPriority")
}

func checkChangesAreWhole(s server) {
	s.eval("Smalltalk at: #Lock put: Semaphore new; at: #Started put: false; at: #Finished put: false; at: #Gate put: nil")
	s.scratch("Scratch", "Object")
	setter := map[bool]string{true: "comment: text", false: "comment: text stamp: stamp"}[s.runtime == testrig.GNU]
	s.ok(call("EDIT", `{"class":"Scratch","side":"class","source":%s}`,
		setter+" Started := true. Gate wait. super "+setter+". Finished := Processor activePriority > Processor userSchedulingPriority"))
	s.eval("Gate := Semaphore new. Gate signal")
	s.ok("COMMENT Scratch " + b64("first"))
	s.evaluatesTo("Finished", "true")                                    // so the application cannot come between
	s.stopMidway("COMMENT Scratch "+b64("whole"), "Gate signal; signal") // the second is for the rollback
	s.gives("COMMENT Scratch", `{"class":"Scratch","comment":"first"}`)
	s.ok(`CALL EDIT {"class":"Scratch","source":"a ^1"}`)

	// The deadline almost always passes during the search for references.
	s.ask(`CALL DELETECLASS {"class":"Scratch","timeoutMs":1}`)
	if s.ask("CLASS Scratch").Code != "NOT_FOUND" {
		s.ok("UNDO Scratch a")
	}
}
