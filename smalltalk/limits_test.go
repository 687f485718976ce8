package smalltalk_test

import (
	"fmt"
	"strings"
)

// limit changes a limit for the length of the test.
func (s server) limit(name string, value int) {
	s.Helper()
	before := s.eval("CliBridgeServer current limits at: #" + name)
	s.eval(fmt.Sprintf("CliBridge limit: #%s put: %d", name, value))
	s.Cleanup(func() { s.eval("CliBridge limit: #" + name + " put: " + before) })
}

func checkRequestSizeLimit(s server) {
	const limit = 4 << 20
	padded := func(size int) string {
		return `CALL PING {"a":"` + strings.Repeat("x", size-len(`CALL PING {"a":""}`)) + `"}`
	}
	s.ok(padded(limit))
	c := s.session()
	s.expect(c.ask(padded(limit+1)), "TOO_LARGE")
	c.expectEnd()
}

func checkJSONDepthLimit(s server) {
	nested := func(depth int) string {
		return `CALL PING {"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	s.ok(nested(32))
	s.fails("TOO_LARGE", nested(33))
	s.fails("TOO_LARGE", nested(100000))
}

func checkReplySizeLimit(s server) {
	s.scratch("Scratch", "Object", "a ^1")
	s.limit("replyBytes", 3000)
	s.fails("TOO_LARGE", "CLASSES")
	s.fails("TOO_LARGE", call("EDIT", `{"class":"Scratch","source":%s}`, "a ^2"+strings.Repeat(" ", 4000)))
	s.evaluatesTo("Scratch new a", "1")
	s.fails("EXCEPTION", "EVAL nil error: (String new: 5000 withAll: $a)")
}

func checkStrangersKeepNobodyOut(s server) {
	first := s.session()
	var strangers []*connection
	for i := range 300 {
		strangers = append(strangers, s.dial())
		strangers[i].write("AUTH:"[:i%6])
	}
	s.ok("PING")
	s.expect(first.ask("PING"), "")
	strangers[0].expectEnd()
	s.expect(first.ask("QUIT"), "")
}

func checkKeyIsCheckedBeforeTheLineIsRead(s server) {
	// The refusal comes although the line has no end, so it was not buffered.
	for start, code := range map[string]string{"": "AUTH_REQUIRED", "AUTH:": "AUTH_FAILED", "AUTH:wrong EVAL 1": "AUTH_FAILED"} {
		c := s.dial()
		c.write(start + strings.Repeat("x", 2000))
		s.expect(c.read(), code)
	}
}

func checkIdlestConnectionMakesWay(s server) {
	first := s.session()
	sessions := []*connection{first}
	for len(sessions) < 128 {
		sessions = append(sessions, s.session())
	}
	// The one that has been idle longest makes way.
	sessions = append(sessions[1:], s.session())
	first.expectEnd()
	for _, c := range sessions {
		c.ask("QUIT")
		c.expectEnd()
	}
}

func checkTooManyBusyConnections(s server) {
	s.eval("Smalltalk at: #Crowd put: 0; at: #Exit put: Semaphore new")
	var waiting []*connection
	for len(waiting) < 3 {
		waiting = append(waiting, s.dial())
		waiting[len(waiting)-1].send(evalCall("Crowd := Crowd + 1. Exit wait", `,"timeoutMs":600000`))
		s.await(fmt.Sprint("Crowd = ", len(waiting)))
	}
	// With the start of its next request there already, this one is not idle after it has lowered the limit.
	last, auth := s.session(), "AUTH:"+s.key+" "
	last.write(auth + "EVAL CliBridge limit: #connections put: 4\n" + auth + "EVAL ")
	s.expect(last.read(), "")
	refused := s.ask("EVAL Smalltalk at: #Busy put: 1")
	last.write("CliBridge limit: #connections put: 128. 3 timesRepeat: [Exit signal]\n")
	s.expect(refused, "BUSY")
	for _, c := range append(waiting, last) {
		s.expect(c.read(), "")
	}
	s.evaluatesTo("Smalltalk includesKey: #Busy", "false")
}

// No connection that must survive has to beat a short limit: each is open before, or sends all that it has at once.
func checkTimeLimits(s server) {
	control, auth := s.session(), "AUTH:"+s.key+" "
	s.expect(control.ask("EVAL CliBridge limit: #firstRequestSeconds put: 1"), "")
	s.dial().expectEnd()
	s.expect(control.ask("EVAL CliBridge limit: #firstRequestSeconds put: 30"), "")
	s.expect(control.ask("QUIT"), "")

	s.limit("idleSeconds", 1)
	s.limit("writeSeconds", 1)
	idle, unfinished, deaf, slow := s.session(), s.dial(), s.dial(), s.dial()
	unfinished.write(auth + "EVAL Smalltalk at: #Unfinished put: 1")
	deaf.write(auth + "HELLO\n" + strings.Repeat(auth+"EVAL String new: 900000 withAll: $a\n", 16))
	slow.send("EVAL (Delay forSeconds: 2) wait. 1")
	idle.expectEnd()
	unfinished.expectEnd()
	s.expect(slow.read(), "")
	s.await("CliBridgeServer current connections clients size = 1")
	s.evaluatesTo("Smalltalk includesKey: #Unfinished", "false")
}
