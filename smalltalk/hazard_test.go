package smalltalk_test

import (
	"fmt"
	"strings"
	"time"

	"clibridge/internal/testrig"
)

func checkFailures(s server) {
	s.scratch("Scratch", "Object", "loop ^self loop + 1")
	s.scratch("ScratchSignal", "Exception")
	hazards := map[string]string{
		"1/0":                               "ZeroDivide",
		"nil foo":                           "MessageNotUnderstood",
		"nil halt":                          "",
		"3 ifTrue: [1] ifFalse: [2]":        "Boolean",
		"Warning signal: 'careful'":         "Warning",
		"ScratchSignal new signal":          "ScratchSignal",
		"Scratch new loop":                  "StackOverflow",
		"[1/0] ensure: [nil foo]":           "ZeroDivide",
		"Processor activeProcess terminate": "Terminated",
		"[Scratch new loop] on: Exception do: [:e | e retry]": "StackOverflow",
	}
	if s.runtime != testrig.GNU {
		hazards["nil confirm: 'Sure?'"] = "ProvideAnswerNotification"
		hazards["nil inform: 'Look'"] = "ProvideAnswerNotification"
		hazards["FillInTheBlank request: 'Name?'"] = "ProvideAnswerNotification"
		hazards["Compiler evaluate: '3 +'"] = "SyntaxErrorNotification"
		defer s.evaluatesTo("World submorphs anySatisfy: [:each | each isSystemWindow or: [each isKindOf: FillInTheBlankMorph]]", "false")
	}
	for expression, exception := range hazards {
		r := s.fails("EXCEPTION", "EVAL "+expression)
		if !strings.Contains(r.Failure.Exception, exception) || !strings.HasPrefix(r.Message, "Evaluation error: ") || len(r.Line) > 20000 {
			s.Errorf("%s gave %.400s", expression, r.Line)
		}
	}
	s.limit("growthMegabytes", 20)
	if r := s.fails("EXCEPTION", "EVAL | all | [all := Array with: all with: (ByteArray new: 10000)] repeat"); r.Failure.Exception != "OutOfMemory" {
		s.Errorf("got %.400s", r.Line)
	}
	for _, expression := range []string{"3 +", "Nowhere new", "nowhere", "1] value. [2", "'open", "\"open"} {
		s.fails("COMPILE_ERROR", "EVAL "+expression)
	}
	s.evaluatesTo("Undeclared includesKey: #Nowhere", "false")
	s.evaluatesTo("Notification signal: 'harmless'. 5", "5")
	s.evaluatesTo("[1/0] on: ZeroDivide do: [:e | e return: 6]", "6")
	s.evaluatesTo("Smalltalk at: #JustMade put: 8. JustMade", "8")
}

func checkFrames(s server) {
	s.scratch("Scratch", "Object", "printOn: s s nextPutAll: 'the scratch'",
		"fail: amount | rest | rest := String new: 5000 withAll: $x. ^self error: 'no ', amount printString")
	r := s.fails("EXCEPTION", evalCall("| n | n := 7. Transcript show: 'before'; cr. Scratch new fail: n", ""))
	got, _ := r.Failure.frame("Scratch>>fail:")
	if fmt.Sprint(got) != "{Scratch>>fail: the scratch [{amount 7} {rest '"+strings.Repeat("x", 199)+"...}]}" ||
		r.Failure.Message != "no 7" || r.Failure.Transcript != "before\n" {
		s.Errorf("got %s", r.Line)
	}
	last := r.Failure.Frames[len(r.Failure.Frames)-1]
	if fmt.Sprint(last) != "{UndefinedObject>>doIt nil [{n 7}]}" || strings.Contains(r.Line, "CliBridge") {
		s.Errorf("the stack should end at the expression: %s", r.Line)
	}
	flood := s.ok(evalCall("300 timesRepeat: [Transcript show: (String new: 100 withAll: $.)]", ""))
	if got := data[failure](s, flood).Transcript; got != strings.Repeat(".", 20003) {
		s.Errorf("a transcript of %d characters", len(got))
	}
}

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

	s.eval("CliBridge limit: #jobMilliseconds put: 300")
	plain := s.ask("EVAL Scratch new spin")
	s.ok(evalCall("CliBridge limit: #jobMilliseconds put: 30000", `,"timeoutMs":60000`))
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

func checkPrinting(s server) {
	s.scratch("Failing", "Object", "printOn: s ^1/0")
	s.scratch("Flooding", "Object", "printOn: s | text | text := String new: 5000. [s nextPutAll: text] repeat")
	s.scratch("Recursing", "Object", "printOn: s s nextPutAll: self printString")
	s.scratch("Hanging", "Object", "printOn: s Semaphore new wait", "fail ^1/0")
	for _, class := range []string{"Failing", "Flooding", "Recursing"} {
		s.fails("EXCEPTION", "EVAL "+class+" new")
	}
	s.fails("TIMEOUT", evalCall("Hanging new", `,"timeoutMs":300`))
	if got, _ := s.fails("EXCEPTION", "EVAL Hanging new fail").Failure.frame(">>fail"); got.Receiver != "<Hanging>" {
		s.Errorf("got %v", got)
	}
	s.gives(`CALL INSPECT {"expression":"Array with: Failing new with: Recursing new with: 3"}`, `{"class":"Array","print":"<Array>","slots":[
		{"name":"1","class":"Failing","print":"<Failing>"},{"name":"2","class":"Recursing","print":"<Recursing>"},
		{"name":"3","class":"SmallInteger","print":"3"}]}`)

	long := data[struct {
		Result    string
		Size      int
		Truncated bool
	}](s, s.ok(evalCall("String new: 1100000 withAll: $a", "")))
	if len(long.Result) != 1000000 || long.Size != 1100002 || !long.Truncated {
		s.Errorf("%d characters of %d", len(long.Result), long.Size)
	}
}

func checkInspect(s server) {
	const cycle = "| d a | d := Dictionary new. a := OrderedCollection new. a add: d; add: 5 @ 6. d at: #list put: a; at: 'x y' put: 1. d"
	s.gives(call("INSPECT", `{"expression":%s,"path":["#list",1,"list","2"],"offset":1}`, cycle),
		`{"class":"Point","print":"5@6","slots":[{"name":"y","class":"SmallInteger","print":"6"}]}`)
	s.gives(call("INSPECT", `{"expression":%s}`, cycle), `{"class":"Dictionary","print":"<Dictionary>","slots":[
		{"name":"#list","class":"OrderedCollection","print":"<OrderedCollection>"},{"name":"'x y'","class":"SmallInteger","print":"1"}]}`)
	s.fails("NOT_FOUND", call("INSPECT", `{"expression":%s,"path":["list","3"]}`, cycle))
	if r := s.ok(`CALL INSPECT {"expression":"Array new: 300000","limit":1,"offset":299999}`); r.Total != 300000 || !strings.Contains(r.Line, `"name":"300000"`) {
		s.Errorf("got %s", r.Line)
	}
}

func checkRecordedErrors(s server) {
	s.scratch("Scratch", "Object", "fail: n ^self error: 'number ', n printString",
		"work 1 to: 55 do: [:n | [self fail: n] on: Error do: [:e | CliBridge record: e]]. CliBridge record: nil; record: 3")
	s.eval("| done | done := Semaphore new. [Scratch new work. done signal] forkAt: Processor userSchedulingPriority. done wait")
	r := s.ok(`CALL ERRORS {"offset":2,"limit":1}`)
	newest := data[[]failure](s, r)[0]
	where, _ := newest.frame("Scratch>>fail:")
	when, err := time.Parse(time.RFC3339, newest.Time)
	if r.Total != 50 || newest.Message != "number 55" || fmt.Sprint(where.Variables) != "[{n 55}]" || err != nil || time.Since(when).Abs() > 10*time.Minute {
		s.Errorf("got %s", r.Line)
	}
}

// Each wait sets the virtual machine's one timer anew, now and then just as it goes off for the ticker.
func checkManyTimers(s server) {
	wait := map[bool]string{true: "(Delay forSeconds: 9) timedWaitOn: ready", false: "ready waitTimeoutMSecs: 9000"}[s.runtime == testrig.GNU]
	s.evaluatesTo("| ready end | ready := Semaphore new. end := Time millisecondClockValue + 1500. "+
		"[Time millisecondClockValue < end] whileTrue: [ready signal. "+wait+"]. 7", "7")
}

// The list is made from above the application, so it can meet a process in the middle of being forked.
func checkHalfMadeProcess(s server) {
	s.eval("Smalltalk at: #HalfMade put: (Process basicNew suspendedContext: thisContext copy; yourself). 1")
	defer s.eval("Smalltalk removeKey: #HalfMade. 1")
	if list := s.ok("CALL PROCESSES").Line; strings.Contains(list, `"priority":null`) {
		s.Errorf("got %s", list)
	}
}

// The application counts its turns during a search, and then hogs the processor.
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
