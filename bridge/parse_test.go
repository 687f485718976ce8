package bridge

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"
	"testing/iotest"
)

func TestSelectorOf(t *testing.T) {
	for source, want := range map[string]string{
		"size ^3":                              "size",
		"size":                                 "size",
		"\n\t\"first\" size\"second\" ^3":      "size",
		"at: i put: v ^self basicAt: i put: v": "at:put:",
		"at:i\n\tput:v\n\tv foo: 1":            "at:put:",
		"x: aNumber x := aNumber":              "x:",
		"x: aNumber\n\tx:=aNumber":             "x:",
		"reset total:=0":                       "reset",
		"+ other ^1":                           "+",
		"->value ^1":                           "->",
		"| aBoolean | t | ^t":                  "|",
		"größe ^1":                             "größe",
		"run | a | a := 1":                     "run",
		"^3":                                   "",
		"at: ^3":                               "",
		"\"only a comment\"":                   "",
		"3 + 4":                                "",
	} {
		if got, _, _ := splitSignature(source); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestBracketedBody(t *testing.T) {
	for body, want := range map[string]bool{
		" [ ^1 ]": true, "\n\"why\" [\n<category: 'a]'> ^[$]] value ]\n": true,
		" [self step] repeat": false, " [a] ensure: [b]": false, " ^[1]": false, " ^$]": false, "": false,
	} {
		if isBracketed(body) != want {
			t.Errorf("%q: got %v", body, !want)
		}
	}
}

func TestReadLineTakesEveryLineEnd(t *testing.T) {
	reader := bufio.NewReader(iotest.OneByteReader(strings.NewReader("a\rb\n\r\nc\r\nd")))
	var got []string
	for next, err := readLine(reader, 1); err == nil; next, err = readLine(reader, 1) {
		got = append(got, string(next.text)+string(rune(next.end)))
	}
	if strings.Join(got, "|") != "a\r|b\n|c\r|d\x00" {
		t.Fatalf("got %q", got)
	}
}

// FuzzRequest holds that what is sent on is one line, and is of the same kind as the line that was judged.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{"PING", "auth:k eval 1", "CALL EDIT {\"class\":\"A\"}", "COMMENT A eA==", "CREATECLASS e30=", "GET / HTTP/1.1", "CALL  CALL x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parseRequest(text)
		if err != nil {
			return
		}
		_, _ = intentOf(r, len(text)%2 == 0)
		again, err := parseRequest(strings.TrimSuffix(r.line("key"), "\n"))
		if err != nil || again.command != r.command || again.call != r.call || again.rest != r.rest || again.reads() != r.reads() {
			t.Fatalf("%q became %q (%v)", text, r.line("key"), err)
		}
	})
}

// FuzzReply holds that no reply crashes the decoder, and that mending leaves valid JSON as it is.
func FuzzReply(f *testing.F) {
	for _, seed := range []string{pong, `{"data":{"value":(1/3)},"status":"ok"}`, "{\"message\":\"\x01\xe9\\\"\",\"status\":\"error\"}", `{"a":1.5 , "b":[true]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, fromOriginal := range []bool{false, true} {
			if answer, err := decodeReply(line{text: text, end: '\n'}, fromOriginal); (answer == nil) == (err == nil) {
				t.Fatalf("%q gave %v and %v", text, answer, err)
			}
		}
		if mended := repairJSON(text); json.Valid(text) && string(mended) != string(text) {
			t.Fatalf("%q became %q", text, mended)
		}
	})
}

// FuzzSelector holds that whatever is taken for a signature is a selector that is safe on a protocol line.
func FuzzSelector(f *testing.F) {
	f.Add("at: i \"c\" put: v ^1")
	f.Add("+ x")
	f.Fuzz(func(t *testing.T, source string) {
		if selector, _, err := splitSignature(source); err == nil && !selectorName().MatchString(selector) {
			t.Fatalf("%q gave %q", source, selector)
		}
	})
}
