package smalltalk_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

// Each caller gets its own answers, and of all who race for one guarded edit exactly one wins.
func checkConcurrentCallers(s server) {
	s.scratch("Scratch", "Object", "winner ^0")
	var group sync.WaitGroup
	codes := make(chan string, 64)
	for caller := range 64 {
		c := s.session()
		group.Go(func() {
			c.send(call("EDIT", `{"class":"Scratch","source":"winner ^%d + 1","expect":"winner ^0"}`, caller))
			r, _ := c.next()
			codes <- r.Status + r.Code
			// Jobs end while others' requests arrive, which is when a scheduler's races show.
			for i := range 30 {
				c.send(fmt.Sprintf("EVAL Processor yield. %d * 100 + %d", caller, i))
				if r, err := c.next(); !strings.Contains(r.Line, `"result":"`+strconv.Itoa(caller*100+i)+`"`) {
					s.Errorf("caller %d got %.300s %v", caller, r.Line, err)
				}
			}
		})
	}
	group.Wait()
	counts := map[string]int{}
	for range 64 {
		counts[<-codes]++
	}
	if counts["ok"] != 1 || counts["errorCONFLICT"] != 63 {
		s.Errorf("outcomes: %v", counts)
	}
}

// With the next request always there, the image is never idle, and a process of low priority may get no turn.
func checkSteadyLoadLeavesNoProcesses(s server) {
	const requests = 50
	c, auth := s.session(), "AUTH:"+s.key+" "
	c.write(strings.Repeat(auth+"EVAL 1\n", requests) + auth + "CALL PROCESSES\n")
	for range requests {
		s.expect(c.read(), "")
	}
	if names := processCounts(s, c.read()); names["CliBridge job"] != 1 {
		s.Errorf("only the job that lists them should be there: %v", names)
	}
}

// Each wait sets the virtual machine's one timer anew, now and then just as it goes off for the ticker.
func checkManyTimers(s server) {
	wait := map[bool]string{true: "(Delay forSeconds: 9) timedWaitOn: ready", false: "ready waitTimeoutMSecs: 9000"}[s.runtime == testrig.GNU]
	s.evaluatesTo("| ready end | ready := Semaphore new. end := Time millisecondClockValue + 1500. "+
		"[Time millisecondClockValue < end] whileTrue: [ready signal. "+wait+"]. 7", "7")
}

// GNU Smalltalk loses about one SIGIO (29) in some thousands. This image ignores them all, for good.
func TestLostSignals(t *testing.T) {
	t.Parallel()
	s := serverAt(t, testrig.GNU, testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{}).Port, "")
	s.ok(call("EDIT", `{"class":"Bag","source":%s}`, "on: number do: action <cCall: 'signal' returning: #void args: #(#int #long)>"))
	s.eval("DLD addLibrary: 'libc.so.6'. Bag new on: 29 do: 1")
	for range 3 {
		s.expect(s.session().ask("EVAL 1"), "")
	}
}

// The list is made from above the application, so it can meet a process in the middle of being forked.
func checkHalfMadeProcess(s server) {
	s.eval("Smalltalk at: #HalfMade put: (Process basicNew suspendedContext: thisContext copy; yourself). 1")
	defer s.eval("Smalltalk removeKey: #HalfMade. 1")
	if list := s.ok("CALL PROCESSES").Line; strings.Contains(list, `"priority":null`) {
		s.Errorf("got %s", list)
	}
}

// The application counts its turns during a search.
func checkApplicationKeepsRunning(s server) {
	s.eval(`Smalltalk at: #Turns put: 0. Smalltalk at: #Application put: ([
		[(Delay forMilliseconds: 5) wait.
		(CliBridgeServer current jobs clients anySatisfy: [:job | job allowed = 88000]) ifTrue: [Turns := Turns + 1]] repeat]
			forkAt: Processor userSchedulingPriority)`)
	found := s.ok(`CALL SEARCH {"pattern":"zerodivide","inSource":true,"timeoutMs":88000}`)
	s.evaluatesTo("Application terminate. Turns > 5", "true")
	hits := data[[]struct{ Line string }](s, found)
	if len(hits) < 3 {
		s.Errorf("too few: %s", found.Line)
	}
	for _, hit := range hits {
		if !strings.Contains(strings.ToLower(hit.Line), "zerodivide") {
			s.Errorf("not the line: %q", hit.Line)
		}
	}
}

func checkStatusAnswersUnderABusyApplication(s server) {
	// The hog ends when it sees a cancellation, which it can only if the bridge gets a turn.
	s.scratch("Scratch", "Object", "hog [(CliBridgeServer current instVarAt: (CliBridgeServer allInstVarNames findFirst: "+
		"[:each | each asString = 'cancelledIds'])) includes: 'hog'] whileFalse")
	starter := s.dial()
	starter.send("EVAL [Scratch new hog] forkAt: Processor userSchedulingPriority")
	for end := time.Now().Add(patience); !strings.Contains(s.ok("CALL PROCESSES").Line, "Scratch>>hog"); {
		if time.Now().After(end) {
			s.Fatal("the hog never ran")
		}
	}
	s.ok("PING")

	// Refused connections must end although the hog leaves nothing to lower priorities.
	for i := range 400 {
		c := s.dial()
		c.write([]string{"PING\n", "AUTH:" + s.key + " ?\n"}[i%2])
		s.expect(c.read(), []string{"AUTH_REQUIRED", "BAD_REQUEST"}[i%2])
		_ = c.socket.Close()
	}
	s.awaitProcesses(func(names map[string]int) bool { return names["CliBridge connection"] <= 2 })
	s.ok(`CALL CANCEL {"id":"hog"}`)
	starter.read()
}

// This comes last, so it also sees what every other check left.
func checkNothingIsLeftBehind(s server) {
	s.await("CliBridgeServer current connections clients size = 1")
	tickers := map[bool]int{true: 3, false: 2}[s.runtime == testrig.GNU]
	s.evaluatesTo("CliBridgeServer current jobs clients size -> CliBridgeServer current editors size", "1->0")
	s.awaitProcesses(func(names map[string]int) bool {
		return names["CliBridge listener"] == 1 && names["CliBridge job"] == 1 && names["CliBridge connection"] == 1 &&
			names["CliBridge ticker"] == tickers && names["CliBridge progress"] == 0
	})
	s.await(`(Smalltalk at: #ObjectMemory ifAbsent: [nil]) isNil
		ifTrue: [Smalltalk perform: #garbageCollect] ifFalse: [(Smalltalk at: #ObjectMemory) globalGarbageCollect].
		(CliBridgeConnection allInstances size + CliBridgeJobRunner allInstances size + CliBridgeSocket subclasses asArray first allInstances size) < 12`)
}
