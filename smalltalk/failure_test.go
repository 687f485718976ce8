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
}

func checkEndlessAllocationIsStopped(s server) {
	s.limit("growthMegabytes", 20)
	if r := s.fails("EXCEPTION", "EVAL | all | [all := Array with: all with: (ByteArray new: 10000)] repeat"); r.Failure.Exception != "OutOfMemory" {
		s.Errorf("got %.400s", r.Line)
	}
}

func checkExpressionsThatDoNotCompile(s server) {
	for _, expression := range []string{"3 +", "Nowhere new", "nowhere", "1] value. [2", "'open", "\"open"} {
		s.fails("COMPILE_ERROR", "EVAL "+expression)
	}
	s.evaluatesTo("Undeclared includesKey: #Nowhere", "false")
}

func checkHarmlessExceptionsGoOn(s server) {
	s.evaluatesTo("Notification signal: 'harmless'. 5", "5")
	s.evaluatesTo("[1/0] on: ZeroDivide do: [:e | e return: 6]", "6")
}

func checkExpressionMayDefineAName(s server) {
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
}

func checkTranscriptOfAnEvaluationIsCut(s server) {
	flood := s.ok(evalCall("300 timesRepeat: [Transcript show: (String new: 100 withAll: $.)]", ""))
	if got := data[failure](s, flood).Transcript; got != strings.Repeat(".", 20003) {
		s.Errorf("a transcript of %d characters", len(got))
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

func checkErrorInRecordedFrames(s server) {
	s.scratch("Scratch", "Object", "printOn: s self fail: 'inner'. s nextPutAll: 'printed'",
		"fail: text [self error: text] on: Error do: [:e | CliBridge record: e]")
	s.evaluatesTo("Scratch new fail: 'outer'. CliBridgeServer current jobs clients size", "1")
	r := s.ok(`CALL ERRORS {"limit":2}`)
	if newest := data[[]failure](s, r); newest[0].Message != "outer" || strings.Contains(r.Line, "inner") {
		s.Errorf("got %.1000s", r.Line)
	}
}
