package smalltalk_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
)

// limit changes a limit for the length of the test.
func (s server) limit(name string, value int) {
	s.Helper()
	before := s.eval("CliBridgeServer current limits at: #" + name)
	s.eval(fmt.Sprintf("CliBridge limit: #%s put: %d", name, value))
	s.Cleanup(func() { s.eval("CliBridge limit: #" + name + " put: " + before) })
}

func checkSizeLimits(s server) {
	const limit = 4 << 20
	padded := func(size int) string {
		return `CALL PING {"a":"` + strings.Repeat("x", size-len(`CALL PING {"a":""}`)) + `"}`
	}
	s.ok(padded(limit))
	c := s.session()
	s.expect(c.ask(padded(limit+1)), "TOO_LARGE")
	c.expectEnd()

	nested := func(depth int) string {
		return `CALL PING {"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	s.ok(nested(32))
	s.fails("TOO_LARGE", nested(33))
	s.fails("TOO_LARGE", nested(100000))

	s.scratch("Scratch", "Object", "a ^1")
	s.limit("replyBytes", 3000)
	s.fails("TOO_LARGE", "CLASSES")
	s.fails("TOO_LARGE", call("EDIT", `{"class":"Scratch","source":%s}`, "a ^2"+strings.Repeat(" ", 4000)))
	s.evaluatesTo("Scratch new a", "1")
	s.fails("EXCEPTION", "EVAL nil error: (String new: 5000 withAll: $a)")
}

func checkConnectionLimits(s server) {
	first := s.session()
	var strangers []*connection
	for i := range 300 {
		strangers = append(strangers, s.dial())
		strangers[i].write("AUTH:"[:i%6])
	}
	s.ok("PING")
	s.expect(first.ask("PING"), "")
	strangers[0].expectEnd()

	// The refusal comes although the line has no end, so it was not buffered.
	for start, code := range map[string]string{"": "AUTH_REQUIRED", "AUTH:": "AUTH_FAILED", "AUTH:wrong EVAL 1": "AUTH_FAILED"} {
		c := s.dial()
		c.write(start + strings.Repeat("x", 2000))
		s.expect(c.read(), code)
	}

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

	s.eval("Smalltalk at: #Crowd put: 0; at: #Exit put: Semaphore new")
	var waiting []*connection
	for len(waiting) < 3 {
		waiting = append(waiting, s.dial())
		waiting[len(waiting)-1].send("EVAL Crowd := Crowd + 1. Exit wait")
		s.await(fmt.Sprint("Crowd = ", len(waiting)))
	}
	// With its next request there already, this one is not idle after it has lowered the limit.
	last, auth := s.session(), "AUTH:"+s.key+" "
	last.write(auth + "EVAL CliBridge limit: #connections put: 4\n" +
		auth + "EVAL (Delay forSeconds: 4) wait. CliBridge limit: #connections put: 128. 3 timesRepeat: [Exit signal]\n")
	s.expect(last.read(), "")
	s.fails("BUSY", "EVAL Smalltalk at: #Busy put: 1")
	for _, c := range append(waiting, last) {
		s.expect(c.read(), "")
	}
	s.evaluatesTo("Smalltalk includesKey: #Busy", "false")
}

func checkTimeLimits(s server) {
	for _, name := range []string{"firstRequestSeconds", "idleSeconds", "writeSeconds"} {
		s.limit(name, 2)
	}
	silent, idle, unfinished, deaf, slow := s.dial(), s.session(), s.dial(), s.session(), s.dial()
	unfinished.write("AUTH:" + s.key + " EVAL Smalltalk at: #Unfinished put: 1")
	for range 16 {
		deaf.send("EVAL String new: 900000 withAll: $a")
	}
	slow.send("EVAL (Delay forSeconds: 3) wait. 1")
	silent.expectEnd()
	idle.expectEnd()
	unfinished.expectEnd()
	s.expect(slow.read(), "")
	s.await("CliBridgeServer current connections clients size = 1")
	s.evaluatesTo("Smalltalk includesKey: #Unfinished", "false")
}

func checkKeys(s server) {
	if r := s.withKey("").fails("AUTH_REQUIRED", "PING"); r.Message != "Authentication required" {
		s.Error(r.Line)
	}
	for _, wrong := range []string{fullKey[1:], fullKey[:len(fullKey)-1], fullKey + fullKey, strings.ToUpper(fullKey), " "} {
		if r := s.withKey(wrong).fails("AUTH_FAILED", "PING"); r.Message != "Invalid API key" {
			s.Error(r.Line)
		}
	}
	c := s.session()
	c.write("PING\n")
	s.expect(c.read(), "AUTH_REQUIRED")
	c.expectEnd()

	for _, invalid := range []string{"''", "'a b'", "'é'", "3", "(String new: 257 withAll: $a)"} {
		s.fails("EXCEPTION", "EVAL CliBridge apiKey: "+invalid)
	}
	long := s.withKey(strings.Repeat("a", 256))
	s.eval("CliBridge apiKey: (String new: 256 withAll: $a)")
	old, shorter := s.ask("PING"), s.withKey(long.key[1:]).ask("PING")
	long.eval("CliBridge apiKey: '" + strings.ReplaceAll(fullKey, "'", "''") + "'")
	s.expect(old, "AUTH_FAILED")
	s.expect(shorter, "AUTH_FAILED")
}

func checkReadOnlyKey(s server) {
	s.scratch("Scratch", "Object", "a ^1")
	reader := s.withKey(readKey)
	for _, request := range strings.Split("EVAL 1|EVAL64 MQ==|EDIT Scratch a instance YSBeMg==|UNDO Scratch a|DELETE Scratch|CREATECLASS e30=|"+
		"COMMENT Scratch eA==|COMMENT Scratch |CALL EDIT|CALL UNDO|CALL DELETEMETHOD|CALL DELETECLASS|CALL CREATECLASS|CALL SETCOMMENT|"+
		"CALL eval|CALL INSPECT|CALL TESTS|CALL APPLY|CALL CANCEL", "|") {
		reader.fails("READ_ONLY", request)
	}
	for _, request := range []string{"COMMENT Scratch", "SOURCE Scratch a", "CALL ERRORS", "CALL PROCESSES", `CALL DIGEST {"pattern":"Scratch"}`} {
		reader.ok(request)
	}
	if !data[struct{ ReadOnly bool }](s, reader.ok("HELLO")).ReadOnly || data[struct{ ReadOnly bool }](s, s.ok("HELLO")).ReadOnly {
		s.Error("HELLO misreports the key")
	}
	c := s.session()
	c.key = readKey
	s.expect(c.ask("EVAL 1"), "READ_ONLY")
}

func checkDamagedRequests(s server) {
	s.scratch("Fuzzed", "Object", "a ^1")
	samples := []string{
		"PING", "CLASSES fuzz 2 1", "SOURCE Fuzzed a instance", "EDIT Fuzzed a instance " + b64("a ^'é'"), "COMMENT Fuzzed " + b64("text"),
		"MESSAGES Fuzzed a", "GLOBALS zz 3 0", "UNDO Fuzzed a", "EVAL | t | t := #(1 $a 'b'). [:x | x] value: t",
		`CALL EDIT {"class":"Fuzzed","source":"b: x | t | \"c\" ^[:y | x + 1.5e3] value: #(1 $a 'b')","expect":null,"protocol":"p"}`,
		`CALL EDIT {"class":"Fuzzed","side":"class","source":"+ x <tag: 1> ^x -> 16r1F","allowUndeclared":true}`,
		`CALL SOURCES {"methods":[{"class":"Fuzzed","selector":"a","side":"instance"}],"classes":["Fuzzed","\u00e9"]}`,
		`CALL INSPECT {"expression":"3 @ 4","path":["x"],"limit":10,"offset":0,"id":17,"timeoutMs":5000}`,
		`CALL APPLY {"changes":[{"class":"Fuzzed","source":"c ^2"}],"tests":[],"progress":true}`,
		`CALL CLASS {"class":"Smalltalk.Fuzzed","withMethods":true}`, `CALL METHODDIGEST {"classes":["Fuzzed"]}`,
		`CALL REFERENCES {"class":"Fuzzed","name":"slotFuzzed"}`, `CALL SETCOMMENT {"class":"Fuzzed","comment":"x","expect":"x"}`,
	}
	pieces := []string{" ", ".", "\"", "'", "\\", "{", "[", "]", ":", ",", "$", "#", "^", "|", "\x00", "\xff", "\xc3", "é", "😀",
		"null", "true", "-1", "99999999999999999999", `\u0000`, `""`, "[]", "{}"}
	random := rand.New(rand.NewPCG(4, 2))
	for range 800 {
		line := samples[random.IntN(len(samples))]
		for range 1 + random.IntN(2) {
			at := random.IntN(len(line) + 1)
			line = line[:at] + damage(random, line[at:], pieces)
		}
		c := s.dial()
		c.send(line)
		_ = c.socket.CloseWrite()
		r, err := c.next()
		if err != nil && !errors.Is(err, io.EOF) || r.Code == "INTERNAL" {
			s.Errorf("%q gave %.600s %v", line, r.Line, err)
		}
		_ = c.socket.Close()
	}
}

// damage cuts the text off, drops its start, or puts noise or a piece of syntax before it.
func damage(random *rand.Rand, text string, pieces []string) string {
	switch random.IntN(8) {
	case 0:
		return ""
	case 1:
		noise := make([]byte, random.IntN(40))
		for i := range noise {
			noise[i] = byte(random.IntN(256))
		}
		return string(noise)
	case 2, 3, 4:
		return text[min(len(text), random.IntN(4)):]
	default:
		return pieces[random.IntN(len(pieces))] + text
	}
}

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

// This comes last, so it also sees what every other check left.
func checkNothingIsLeftBehind(s server) {
	s.await("CliBridgeServer current connections clients size = 1")
	s.evaluatesTo("CliBridgeServer current jobs clients size -> CliBridgeServer current editors size", "1->0")
	s.awaitProcesses(func(names map[string]int) bool {
		return names["CliBridge listener"] == 1 && names["CliBridge job"] == 1 && names["CliBridge connection"] == 1 &&
			names["CliBridge ticker"] == 2 && names["CliBridge progress"] == 0
	})
	s.await(`(Smalltalk at: #ObjectMemory ifAbsent: [nil]) isNil
		ifTrue: [Smalltalk perform: #garbageCollect] ifFalse: [(Smalltalk at: #ObjectMemory) globalGarbageCollect].
		(CliBridgeConnection allInstances size + CliBridgeJob allInstances size + CliBridgeSocket subclasses asArray first allInstances size) < 12`)
}
