package smalltalk_test

import (
	"slices"
	"strings"

	"clibridge/internal/testrig"
)

func checkPlainReplies(s server) {
	s.gives("CREATECLASS "+b64(`{"name":"ZqLedger","instanceVariables":["a","b"],"classVariables":"Rate Base"}`),
		`{"created":true,"name":"ZqLedger","superclass":"Object","category":"CliBridge-Created"}`)
	defer s.ask("DELETE ZqLedger")
	s.scratch("ZqBankLedger", "ZqLedger")
	s.ok("EDIT ZqLedger zqTotal instance " + b64("zqTotal\r\t^'sum' zqSend"))
	s.ok("EDIT ZqLedger zqTotal class " + b64("zqTotal\r\n\t^self zqSend"))
	s.ok("EDIT ZqLedger zqOnly class " + b64("zqOnly ^1"))
	s.eval("Smalltalk at: #ZqA put: 1/3; at: #ZqB put: -2.5; at: #ZqC put: nil; at: #ZqD put: 'text'; at: #ZqE put: true. 1")

	for request, want := range map[string]string{
		"ping":                          `"pong"`,
		"QUIT":                          `"bye"`,
		"CLASSES zq*LEDGER":             `["ZqBankLedger","ZqLedger"]`,
		"CLASSES zq 1 1":                `["ZqLedger"]`,
		"CLASSES zq 5 9":                `[]`,
		"METHODS ZqLedger":              `["zqTotal"]`,
		"METHODS ZqLedger CLASS ":       `["zqOnly","zqTotal"]`,
		"SOURCE ZqLedger zqTotal":       `"zqTotal\n\t^'sum' zqSend"`,
		"SOURCE ZqLedger zqTotal class": `"zqTotal\n\t^self zqSend"`,
		"SOURCE ZqLedger zqOnly":        `"zqOnly ^1"`,
		"EVAL | a | a := 6. a * 7":      `{"result":"42","class":"SmallInteger"}`,
		"EVAL ^nil":                     `{"result":"nil","class":"UndefinedObject"}`,
		"EVAL64 " + b64("3\n+ 4. \n"):   `{"result":"7","class":"SmallInteger"}`,
		"SEARCH zqonly":                 `[{"type":"method","class":"ZqLedger class","selector":"zqOnly"}]`,
		"SEARCH zqbank":                 `[{"type":"class","name":"ZqBankLedger"}]`,
		"SENDERS zqSend":                `[{"class":"ZqLedger","selector":"zqTotal"},{"class":"ZqLedger class","selector":"zqTotal"}]`,
		"SENDERS zqNobodyKnows":         `[]`,
		"IMPLEMENTORS zqTotal":          `[{"class":"ZqLedger","side":"instance"},{"class":"ZqLedger","side":"class"}]`,
		"COMMENT ZqLedger":              `{"class":"ZqLedger","comment":""}`,
		"CLASS ZqLedger": `{"name":"ZqLedger","superclass":"Object","instanceVariables":["a","b"],
			"classVariables":["Base","Rate"],"category":"CliBridge-Created","comment":""}`,
		"FULLSOURCE ZqLedger": call("", "%s", "\"== ZqLedger ==\"\n\nSuperclass: Object\nInstance variables: a b\nClass variables: Base Rate\n\n"+
			"\"== Instance Methods ==\"\n\n--- ZqLedger >> zqTotal ---\nzqTotal\n\t^'sum' zqSend\n\n\"== Class Methods ==\"\n\n"+
			"--- ZqLedger class >> zqOnly ---\nzqOnly ^1\n\n--- ZqLedger class >> zqTotal ---\nzqTotal\n\t^self zqSend\n"),
		"GLOBALS zqa":    `{"items":[{"name":"ZqA","class":"Fraction","value":"` + s.eval("1/3") + `"}],"total":1,"offset":0,"limit":50}`,
		"GLOBALS zq 1 1": `{"items":[{"name":"ZqB","class":"` + s.eval("ZqB class") + `","value":-2.5}],"total":7,"offset":1,"limit":1}`,
		"GLOBALS zqc":    `{"items":[{"name":"ZqC","class":"UndefinedObject","value":null}],"total":1,"offset":0,"limit":50}`,
	} {
		s.gives(request, want)
	}
	s.eval("#(#ZqA #ZqB #ZqC #ZqD #ZqE) do: [:each | Smalltalk removeKey: each]")

	supers := map[bool]string{true: `["Object"]`, false: `["Object","ProtoObject"]`}[s.runtime == testrig.GNU]
	s.gives("HIERARCHY ZqLedger", `{"class":"ZqLedger","superclasses":`+supers+`,"subclasses":["ZqBankLedger"]}`)
	messages := data[struct{ Messages, Literals []string }](s, s.ok("MESSAGES ZqLedger zqTotal"))
	if !slices.Equal(messages.Messages, []string{"zqSend"}) || !slices.Contains(messages.Literals, s.eval("'' class")+": 'sum'") {
		s.Errorf("MESSAGES gave %v", messages)
	}
	if all := s.ok("CLASSES"); all.Total < 300 || len(data[[]string](s, all)) != all.Total || !slices.IsSorted(data[[]string](s, all)) {
		s.Errorf("CLASSES is cut or out of order: %.200s", all.Line)
	}
	if senders := s.ok("SENDERS at:put: 3"); senders.Total <= 100 {
		s.Errorf("SENDERS misses a special selector: %s", senders.Line)
	}
	for request, want := range map[string]string{
		"CLASS qLedger":                   "Class not found: qLedger",
		"SOURCE ZqLedger zqOnly instance": "Method not found: zqOnly",
		"frobnicate now":                  "Unknown command: FROBNICATE",
		"EVAL nil error: 'broken'":        "Evaluation error: broken",
	} {
		if got := s.ask(request); got.Message != want {
			s.Errorf("%s gave %.200s", request, got.Line)
		}
	}
	s.evaluatesTo("Symbol hasInterned: 'qLedger' ifTrue: [:symbol | symbol]", "false")
}

func checkPlainEdits(s server) {
	s.scratch("Scratch", "Object", "a ^1")
	method := `"class":"Scratch","selector":"a","side":"instance"`
	s.gives("EDIT Scratch a instance "+b64("a ^2"), `{`+method+`,"wasNew":false}`)
	s.fails("COMPILE_ERROR", "EDIT Scratch a instance "+b64("a ^("))
	s.gives("UNDO Scratch a", `{`+method+`,"restored":true}`)
	s.fails("NOT_FOUND", "UNDO Scratch a")
	s.gives("DELETE Scratch a", `{`+method+`,"deleted":"method"}`)
	s.ok("UNDO Scratch a instance")
	s.gives(`CALL METHODS {"class":"Scratch"}`, `[{"selector":"a","protocol":"scratch"}]`)
	s.evaluatesTo("Scratch new a", "1")
	s.ok("EDIT Scratch b instance " + b64("b ^2"))
	s.ok("UNDO Scratch b")
	s.fails("NOT_FOUND", "SOURCE Scratch b")
	s.gives("COMMENT Scratch "+b64("one\rtwo"), `{"class":"Scratch","comment":"one\ntwo","updated":true}`)
	for _, request := range []string{"DELETE Scratch ", "DELETE Scratch  class", "DELETE Scratch a both", "DELETE Scratch a instance x",
		"DELETE", "EDIT Scratch  instance " + b64("a ^3"), "EDIT Scratch a instance YSBeMw", "EDIT Scratch a instance YS*eMw==", "EVAL  ", "CLASSES a -1"} {
		s.fails("BAD_REQUEST", request)
	}
	s.gives("DELETE Scratch", `{"deleted":"class","name":"Scratch"}`)
}

func checkLineEndsOfRequests(s server) {
	prefix := "AUTH:" + s.key + " "
	for _, end := range []string{"\n", "\r", "\r\n", ""} {
		c := s.dial()
		c.write("\r\n" + prefix + "PING" + end)
		_ = c.socket.CloseWrite()
		if got := c.read().Line; got != `{"status":"ok","data":"pong"}`+"\n" {
			s.Errorf("after %q: %q", end, got)
		}
		c.expectEnd()
	}
}

func checkOneRequestWithoutHello(s server) {
	prefix := "AUTH:" + s.key + " "
	c := s.dial()
	c.write(prefix + "PING\n" + prefix + "EVAL Smalltalk at: #Second put: 1\n")
	c.read()
	c.expectEnd()
	s.evaluatesTo("Smalltalk includesKey: #Second", "false")
}

func checkPipelinedRequests(s server) {
	prefix := "AUTH:" + s.key + " "
	c := s.dial()
	for _, each := range prefix + "HELLO\r\n" {
		c.write(string(each))
	}
	c.write(prefix + "NOPE\r" + prefix + "EVAL (Delay forMilliseconds: 50) wait. String new: 900000 withAll: $a\n" + prefix + "QUIT\n" + prefix + "PING\n")
	_ = c.socket.CloseWrite()
	for _, code := range []string{"", "UNKNOWN_COMMAND", "", ""} {
		s.expect(c.read(), code)
	}
	c.expectEnd()
}

func checkNotARequest(s server) {
	s.scratch("Scratch", "Object")
	body := "\r\nHost: localhost\r\n\r\nAUTH:" + s.key + " DELETE Scratch\n"
	for _, first := range []string{"POST / HTTP/1.1", "AUTH:" + s.key + " DELETE Scratch HTTP/1.0"} {
		c := s.dial()
		c.write(first + body)
		c.expectEnd()
	}
	c := s.session()
	c.send("Host: localhost\nAUTH:" + s.key + " DELETE Scratch")
	s.expect(c.read(), "BAD_REQUEST")
	c.expectEnd()
	s.ok("CLASS Scratch")
}

func checkAnyText(s server) {
	s.scratch("Scratch", "Object")
	for _, text := range []string{"!", "!!a!", "  leading and trailing \n", "\"\\/\t\x01\x1f\x7f", "é ÿ λ 漢字 😀 \u2028 \ufeff", "]style[ ]lang[",
		strings.Repeat("long! é ", 4000)} {
		quoted := "'" + text + "'"
		source := "text\n\t^" + quoted + "  "
		s.ok(call("EDIT", `{"class":"Scratch","source":%s}`, source))
		if got := s.source("Scratch", "text"); got != source {
			s.Errorf("source %.80q came back as %.80q", source, got)
		}
		s.gives("COMMENT Scratch "+b64(text), call("", `{"class":"Scratch","comment":%s,"updated":true}`, text))
		s.evaluatesTo(quoted, quoted)
	}
	s.gives(`CALL EVAL {"expression":"'\ud83d\ude00\u00e9'","x":[1.5e3,{},null]}`,
		`{"result":"'😀é'","class":"`+s.eval("'😀' class")+`","size":4,"truncated":false}`)
	s.ok("EVAL String with: (Character value: 200)")
	s.fails("BAD_REQUEST", "EVAL '\xe9'")
	s.fails("BAD_REQUEST", `CALL EVAL {"expression":"'\ud83d'"}`)
}
