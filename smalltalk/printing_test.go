package smalltalk_test

import (
	"strings"
)

func checkPrinting(s server) {
	s.scratch("Failing", "Object", "printOn: s ^1/0")
	s.scratch("Flooding", "Object", "printOn: s | text | text := String new: 5000. [s nextPutAll: text] repeat")
	s.scratch("Recursing", "Object", "printOn: s s nextPutAll: self printString")
	s.scratch("Hanging", "Object", "printOn: s Semaphore new wait", "fail ^1/0")
	for _, class := range []string{"Failing", "Flooding", "Recursing"} {
		for _, request := range []string{"EVAL " + class + " new", evalCall(class+" new", `,"unprintable":true`)} {
			if r := s.ok(request); !strings.Contains(r.Line, `"result":"<`+class+`>"`) || !strings.Contains(r.Line, "printFailure") {
				s.Errorf("%s gave %.400s", request, r.Line)
			}
		}
	}
	if r := s.fails("EXCEPTION", evalCall("Failing new", "")); !strings.Contains(r.Message, "the expression ran") {
		s.Errorf("got %.400s", r.Line)
	}
	s.fails("TIMEOUT", evalCall("Hanging new", `,"timeoutMs":300`))
	if got, _ := s.fails("EXCEPTION", "EVAL Hanging new fail").Failure.frame(">>fail"); got.Receiver != "<Hanging>" {
		s.Errorf("got %v", got)
	}
	s.gives(`CALL INSPECT {"expression":"Array with: Failing new with: Recursing new with: 3"}`, `{"class":"Array","print":"<Array>","slots":[
		{"name":"1","class":"Failing","print":"<Failing>"},{"name":"2","class":"Recursing","print":"<Recursing>"},
		{"name":"3","class":"SmallInteger","print":"3"}]}`)
}

func checkLongResultIsCut(s server) {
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
