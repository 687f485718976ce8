package smalltalk_test

import (
	"fmt"
	"strings"
)

func checkTests(s server) {
	s.scratch("ScratchTest", "TestCase", "setUp slotScratchTest := 1", "tearDown Smalltalk at: #TornDown put: true",
		"testGood self assert: slotScratchTest = 1", "testBad self assert: false", "testBroken ^nil foo", "testDeep ^self testDeep + 1",
		"testHalt self halt", "testWith: argument ^1/0")
	c := s.dial()
	c.send(`CALL TESTS {"package":"scratch","progress":true}`)
	r, lines := c.read(), 0
	for ; r.Status == "progress"; r = c.read() {
		lines++
	}
	result := data[testResult](s, s.expect(r, ""))
	summary := fmt.Sprint(result.Run, result.Passed, result.Failed, result.Errors, lines)
	for _, each := range result.Failures {
		_, found := each.frame(each.Test)
		summary += fmt.Sprint(" ", each.Test, " ", each.Kind, " ", found)
	}
	if summary != "5 1 1 3 5 ScratchTest>>testBad failure true ScratchTest>>testBroken error true ScratchTest>>testDeep error true ScratchTest>>testHalt error true" {
		s.Errorf("got %s", summary)
	}
	s.eval("TornDown := false")
	s.ok(`CALL TESTS {"class":"ScratchTest","selector":"testBroken"}`)
	s.evaluatesTo("TornDown", "true")
	s.fails("NOT_FOUND", `CALL TESTS {"class":"ScratchTest","selector":"testNone"}`)
	s.fails("BAD_REQUEST", `CALL TESTS {"class":"Bag"}`)
}

func checkApply(s server) {
	s.eval("Smalltalk at: #Started put: false; at: #Gate put: Semaphore new")
	s.scratch("Scratch", "Object", "answer ^41")
	s.scratch("ScratchTest", "TestCase", "testAnswer self assert: Scratch new answer = 42")
	const describe = `CALL CLASS {"class":"Scratch","withMethods":true}`
	before := string(s.ok(describe).Data)
	apply := func(answer, more string) string {
		return call("APPLY", `{"changes":[{"class":"Scratch","source":"added ^1"},{"class":"Scratch","source":%s,"protocol":"moved"}],"tests":["ScratchTest"]%s}`,
			"answer "+answer, raw(more))
	}
	unchanged := func() {
		s.Helper()
		s.gives(describe, before)
		s.evaluatesTo("Started := false. Scratch new answer", "41")
		s.fails("NOT_FOUND", "UNDO Scratch answer")
	}

	if r := s.fails("TESTS_FAILED", apply("^43", "")); r.Tests.Failed != 1 || !strings.Contains(r.Message, "ScratchTest>>testAnswer") {
		s.Errorf("got %s", r.Line)
	}
	unchanged()
	if r := s.fails("COMPILE_ERROR", apply("^(", "")); !strings.HasPrefix(r.Message, "Scratch>>answer: ") {
		s.Errorf("got %s", r.Line)
	}
	unchanged()
	// Deadlines that fall before, among and after the compilations.
	for _, milliseconds := range []int{1, 25, 45, 70, 400} {
		s.expectStopped(s.ask(apply("[true] whileTrue", fmt.Sprintf(`,"timeoutMs":%d`, milliseconds))))
		unchanged()
	}

	waiting := s.dial()
	waiting.send(apply("Started := true. Gate wait", `,"id":"apply","timeoutMs":600000`))
	s.await("Started")
	s.expect(s.askUntilInTime(`CALL EDIT {"class":"Scratch","source":"other ^1","timeoutMs":100}`), "BUSY")
	s.gives(`CALL CANCEL {"id":"apply"}`, "true")
	s.expect(waiting.read(), "CANCELLED")
	unchanged()

	lost := s.dial()
	lost.send(apply("Started := true. Gate wait. ^0", `,"progress":true,"timeoutMs":600000`))
	s.await("Started")
	_ = lost.socket.SetLinger(0)
	_ = lost.socket.Close()
	s.eval("Gate signal")
	s.await("CliBridgeServer current editors isEmpty")
	unchanged()

	s.ok(apply("^42", ""))
	s.evaluatesTo("Scratch new answer + Scratch new added", "43")
	s.ok("UNDO Scratch answer")
	s.evaluatesTo("Scratch new answer", "41")
}

func (s server) expectStopped(r reply) {
	s.Helper()
	if r.Code != "BUSY" {
		s.expect(r, "TIMEOUT")
	}
}
