package smalltalk_test

import (
	"errors"
	"io"
	"math/rand/v2"
)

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
