package syntax

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"clibridge/smalltalk"
)

var dialects = []smalltalk.Dialect{smalltalk.VisualWorks, smalltalk.GNU, smalltalk.Squeak}

func mustParse(t *testing.T, source string, dialect smalltalk.Dialect) *Method {
	t.Helper()
	method, err := ParseMethod(source, dialect)
	if err != nil {
		t.Fatalf("%s: %q: %v", dialect, source, err)
	}
	return method
}

func sendsOf(method *Method) string {
	var selectors []string
	for _, send := range method.Sends {
		selectors = append(selectors, send.Selector)
	}
	return strings.Join(selectors, " ")
}

func TestHeaderGivesTheSelector(t *testing.T) {
	for source, want := range map[string]string{
		"size ^3": "size", "size": "size", "\n\t\"first\" size\"second\" ^3": "size",
		"at: i put: v ^self basicAt: i put: v": "at:put:", "at:i\n\tput:v\n\tv foo: 1": "at:put:",
		"x: aNumber\n\tx:=aNumber": "x:", "reset total:=0": "reset", "run | a | a := 1": "run",
		"+ other ^1": "+", "->value ^1": "->", "| aBoolean | t | ^t": "|", "× other ^1": "×", "größe ^1": "größe",
		"broken ^(": "broken",
		"^3":        "", "at: ^3": "", "\"only a comment\"": "", "3 + 4": "", "": "",
	} {
		header, err := ReadHeader(source)
		if header.Selector != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q (%v), want %q", source, header.Selector, err, want)
		}
	}
}

func TestHeaderTellsABracketedBody(t *testing.T) {
	for body, want := range map[string]bool{
		" [ ^1 ]": true, ` [ ^1 ] "note"`: true, " [ ^1 ].": true, `[ "]" ^']' ] "a" "b" `: true,
		"\n\"why\" [\n<category: 'a]'> ^[$]] value ]\n": true,
		" [self step] repeat":                           false, " [a] ensure: [b]": false, " ^[1]": false, " ^$]": false, "": false, " [ ^1": false,
	} {
		if header, err := ReadHeader("w" + body); err != nil || header.IsBracketed != want {
			t.Errorf("%q: got %+v, %v", body, header, err)
		}
	}
}

func TestSendsOfEveryDialect(t *testing.T) {
	for body, want := range map[string]string{
		"^a at: (b at: 1 put: 2) put: c d + e f": "at:put: d f + at:put:",
		"a b; c: 1; + 2; d e":                    "b c: + d e",
		"^3@-4 - -5 -6":                          "@ - -",
		"1to:3do:[:i|i even]":                    "even to:do:",
		"^16r1F + 1.5e-3 + 3s2 + 2r101 e":        "+ + e +",
		"^1. ":                                   "",
		`^#(a b: $) 'c)' (d) "e)" #f) size`:      "size",
		"<primitive: 1> |a| <b: #> c: 'd>'> a e": "e",
		"[:a || t | t := a | t] value. [:a] x":   "| value x",
		"|| ^{a b. c} , #[1 2]":                  "b ,",
		"^$' , $\" , $  , 'it''s'":               ", , ,",
		"a _ b c. a ← b × 2":                     "c ×",
	} {
		for _, dialect := range dialects {
			if got := sendsOf(mustParse(t, "m "+body, dialect)); got != want {
				t.Errorf("%s: %q sends %q, want %q", dialect, body, got, want)
			}
		}
	}
}

func TestSendsThatDependOnTheDialect(t *testing.T) {
	for _, c := range []struct {
		dialect    smalltalk.Dialect
		body, want string
	}{
		{smalltalk.Squeak, "a_b c.D e", "c e"},
		{smalltalk.Squeak, "<cdecl: long 'f' (char* long) module: 'c'> ^self failed", "failed"},
		{smalltalk.GNU, "^A.B a_b: ##(1 + 2) with: $<13> with: 1_000", "+ a_b:with:with:"},
		{smalltalk.VisualWorks, "<C: int f(char *a, struct b *c)> ^#{A.B} value: 1.0d", "value:"},
	} {
		if got := sendsOf(mustParse(t, "m "+c.body, c.dialect)); got != c.want {
			t.Errorf("%s: %q sends %q, want %q", c.dialect, c.body, got, c.want)
		}
	}
}

func TestVariablesKnowTheirScope(t *testing.T) {
	method := mustParse(t, "m: a | t | [:b | | u | u := b + x]. b := t := Bank.Rate + self + a", smalltalk.GNU)
	var got []string
	for _, variable := range method.Variables {
		scope := map[bool]string{true: "", false: "!"}[variable.IsLocal]
		got = append(got, []string{"", "=", "|"}[variable.Access]+method.Source[variable.Start:variable.End]+scope)
	}
	if want := "|a |t |b |u =u b x! =b! =t Bank.Rate! a"; strings.Join(got, " ") != want {
		t.Fatalf("got %v, want %s", got, want)
	}
}

func TestLiteralsHaveTheirValues(t *testing.T) {
	var got []string
	for _, literal := range mustParse(t, "m ^#(at:put: #+ nil (#'a b')) , 'it''s' , #{A.B}", smalltalk.VisualWorks).Literals {
		if literal.Kind != Array {
			got = append(got, literal.Value)
		}
	}
	if want := []string{"at:put:", "+", "a b", "it's", "A.B"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestSyntaxErrorNamesItsLine(t *testing.T) {
	for source, want := range map[string]string{
		"m\n\t^(1 + 2":                       "line 2: expected ), but the text ends",
		"m\r\n\r\n\t^'open\r\n":              "line 3: this string has no closing quote",
		"m\r\t\"open\r\r":                    "line 2: this comment has no closing quote",
		"m\n\t1 + .":                         `line 2: expected an expression before "."`,
		"m ^1 ]":                             `line 1: expected the end of the statement before "]"`,
		"m a b; ":                            "line 1: expected a message, but the text ends",
		"m ^" + strings.Repeat("(", 1000000): "line 1: this is nested more than 500 deep",
	} {
		if _, err := ParseMethod(source, smalltalk.GNU); err == nil || err.Error() != want {
			t.Errorf("%.30q: got %v, want %s", source, err, want)
		}
	}
}

// FuzzMethod holds that any text gives an error with a line in it, or places that spell what they stand for.
func FuzzMethod(f *testing.F) {
	f.Add("at: i \"c\" put: v <p: #(1 $a)> | t | t := [:x | x + -1.5e3; y] value: {#a:b:. 'it''s'}. ^A.B c: ##(1) d: #{E}")
	f.Add("× x x _ 16r1F")
	f.Fuzz(func(t *testing.T, source string) {
		if header, err := ReadHeader(source); err == nil && !IsSelector(header.Selector) {
			t.Fatalf("%q has the selector %q", source, header.Selector)
		}
		for _, dialect := range dialects {
			method, err := ParseMethod(source, dialect)
			if err != nil {
				lines, _ := LineAt(source, len(source))
				if fault := new(*Error); !errors.As(err, fault) || (*fault).Line < 1 || (*fault).Line > lines {
					t.Fatalf("%q: %v", source, err)
				}
				continue
			}
			checkPlaces(t, method)
		}
	})
}

func checkPlaces(t *testing.T, method *Method) {
	t.Helper()
	for _, message := range append(method.Sends, method.Signature) {
		spelled := ""
		for _, part := range message.Parts {
			spelled += method.Source[part.Start:part.End]
		}
		if spelled != message.Selector || !IsSelector(spelled) {
			t.Fatalf("%q: %q is spelled %q", method.Source, message.Selector, spelled)
		}
	}
	for _, variable := range method.Variables {
		if method.Source[variable.Start:variable.End] != variable.Name {
			t.Fatalf("%q: %+v is elsewhere", method.Source, variable)
		}
	}
}
