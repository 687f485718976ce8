package syntax

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"clibridge/smalltalk"
)

const squeakChangeSet = `'From Squeak on 1 May 2020'!
"Change Set: Loans"!
Smalltalk renameClassNamed: #Credit as: #Loan!
Object variableSubclass: #Loan
	instanceVariableNames: 'due rate'
	classVariableNames: 'Rates'
	poolDictionaries: ''
	category: 'Bank'!

!Loan commentStamp: 'a 1/1/2020' prior: 0!
It's due!!!
]style[(8)f1!

!Loan methodsFor: 'accessing' stamp: 'a 1/1/2020'!
due
	^'now!!'!
+ other ^1! !

Loan class
	instanceVariableNames: 'count'!
Loan initialize. Loan class removeSelector: #at:put:.
Loan count!
!Loan reorganize!
('sums' + due)
!
Smalltalk removeClassNamed: #Debt!
`

const visualWorksChunks = `Smalltalk.Bank defineClass: #Loan
	superclass: #{Core.Object}
	indexedType: #none
	private: false
	instanceVariableNames: 'due '
	classInstanceVariableNames: 'count '
	imports: '
		private Smalltalk.*'
	category: 'Bank'
	attributes: #(#(#package 'Loans'))!
Bank.Loan defineSharedVariable: #Rates private: false constant: false category: 'a' initializer: nil!
Bank.Loan comment: 'It''s due'!
!Bank.Loan class methodsFor: 'making'!
new ^super new! !
`

const visualWorksXML = `<?xml version="1.0"?>
<st-source>
<time-stamp>From VisualWorks</time-stamp>
<class>
<name>Loan</name> <environment>Bank</environment> <super>Core.Object</super> <private>false</private>
<indexed-type>objects</indexed-type> <inst-vars>due </inst-vars> <class-inst-vars></class-inst-vars> <imports></imports>
<category>Bank</category> <attributes><package>Loans</package></attributes>
</class>
<shared-variable><name>Rate</name><environment>Bank.Loan</environment><category>a</category><initializer>3</initializer></shared-variable>
<methods><class-id>Bank.Loan class</class-id> <category>comparing</category>
<body package="Extras" selector="&lt;">&lt; other
	^'é` + "\f" + `'</body>
</methods>
<remove-selector><class-id>Bank.Loan</class-id> <selector>old</selector></remove-selector>
<initialize><class-id>Bank.Loan</class-id></initialize>
<do-it>"Imported Classes:"</do-it>
<class><name>Foreign</name></class>
</st-source>
`

const gnuBrackets = `Namespace current: Bank [
Object subclass: Loan [
    | due |
    <comment: 'It''s due!'>
    <shape: #byte>
    Rates := nil.
    Rate := 3 + 4.
    Loan class [ | count | ]
    Loan class >> new [ <category: 'making'> ^super new ]
    | other [
        "Brackets ] in a comment"
        <category: 'logic'>
        ^$]
    ]
]
Eval [ total := Loan new ]
]
String extend [ | extra | ]
x := 3.
x printNl!
!Bank.Loan methodsFor: 'old'!
shout ^'hi!'! !
`

// outline spells each declaration on a line, with only the parts that it has.
func outline(file *File) string {
	var lines []string
	for _, d := range file.Declarations {
		parts := []string{fmt.Sprint(d.Line), strings.Fields("class method shared comment classify remove-method remove-class rename evaluate initialize name-space remove-shared")[d.Kind]}
		definition := d.Definition
		for _, part := range []string{d.NameSpace, d.Class, map[bool]string{true: "class"}[d.ClassSide], d.Name, d.Protocol, d.Package, definition.Superclass} {
			if part != "" {
				parts = append(parts, part)
			}
		}
		for i, names := range []Names{definition.InstanceVariables, definition.ClassVariables, definition.ClassInstanceVariables} {
			if len(names.List) > 0 {
				parts = append(parts, fmt.Sprint("icx"[i:i+1], map[bool]string{true: "=", false: "+"}[names.Replaces], names.List))
			}
		}
		if len(definition.Shape) > 0 {
			parts = append(parts, fmt.Sprint(definition.Shape))
		}
		if d.Kind == DefineMethod || d.Kind == SetComment || d.Kind == RenameClass || d.Kind == Evaluate || d.Kind == Initialize {
			parts = append(parts, fmt.Sprintf("%q", d.Text))
		}
		if d.Binding.Initializer != "" {
			parts = append(parts, ":= "+d.Binding.Initializer)
		}
		lines = append(lines, strings.Join(parts, " "))
	}
	return strings.Join(lines, "\n")
}

var files = []struct {
	name, source string
	dialect      smalltalk.Dialect
	want         string
}{
	{"Squeak change set", squeakChangeSet, smalltalk.Squeak, `3 rename Credit "Loan"
4 class Loan Object i=[due rate] c=[Rates] map[indexed:variable]
11 comment Loan "It's due!"
15 method Loan due accessing "due\n\t^'now!'"
17 method Loan + accessing "+ other ^1"
19 class Loan x=[count]
21 remove-method Loan class at:put:
21 evaluate "Loan initialize. \nLoan count"
24 classify Loan + sums
24 classify Loan due sums
26 remove-class Debt`},
	{"VisualWorks chunks", visualWorksChunks, smalltalk.VisualWorks,
		`1 class Smalltalk.Bank Loan Loans Core.Object i=[due] x=[count] map[imports:private Smalltalk.* indexed: private:]
11 shared Bank.Loan Rates
12 comment Bank.Loan "It's due"
14 method Bank.Loan class new making "new ^super new"`},
	{"VisualWorks XML", visualWorksXML, smalltalk.VisualWorks, `4 class Bank Loan Loans Core.Object i=[due] map[imports: indexed:objects private:]
9 shared Bank.Loan Rate := 3
11 method Bank.Loan class < comparing Extras "< other\n\t^'é\f'"
14 remove-method Bank.Loan old
15 evaluate "Bank.Loan initialize"`},
	{"GNU brackets", gnuBrackets, smalltalk.GNU, `2 class Bank Loan Object
3 class Bank Loan i=[due]
4 comment Bank Loan "It's due!"
5 class Bank Loan map[indexed:byte]
6 class Bank Loan c+[Rates]
7 class Bank Loan c+[Rate]
7 initialize Bank Loan Rate "Rate := 3 + 4"
8 class Bank Loan x=[count]
9 method Bank Loan class new making "new ^super new"
10 method Bank Loan | logic "| other\n        \"Brackets ] in a comment\"\n        ^$]"
16 evaluate Bank "| total |  total := Loan new "
18 class String i+[extra]
19 evaluate "| x | x := 3. \nx printNl"
22 method Bank.Loan shout old "shout ^'hi!'"`},
}

func mustRead(t *testing.T, content string, dialect smalltalk.Dialect) *File {
	t.Helper()
	source, err := Decode([]byte(content), "")
	if err != nil {
		t.Fatal(err)
	}
	file, err := ReadFile(Place{}, source, dialect)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestEachFormatGivesItsDeclarations(t *testing.T) {
	for _, c := range files {
		if got := outline(mustRead(t, c.source, c.dialect)); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestLineEndsAndByteOrderMarksMakeNoDifference(t *testing.T) {
	for _, c := range files {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(c.source)
		for _, saved := range []string{strings.ReplaceAll(c.source, "\n", "\r"), "\uFEFF" + strings.ReplaceAll(c.source, "\n", "\r\n"), wide} {
			if got := mustRead(t, saved, c.dialect); len(got.OddEnds) > 0 || !reflect.DeepEqual(got.Declarations, mustRead(t, c.source, c.dialect).Declarations) {
				t.Errorf("%s as %.20q: got\n%s", c.name, saved, outline(got))
			}
		}
	}
}

func TestFormatIsToldWhateverTheImage(t *testing.T) {
	methods := func(file *File) (sources []string) {
		for _, d := range file.Declarations {
			if d.Kind == DefineMethod {
				sources = append(sources, d.Text)
			}
		}
		return sources
	}
	for _, c := range files {
		source, _, _ := strings.Cut(c.source, "x := 3.") // GNU's own chunks look like Squeak's.
		for _, dialect := range dialects {
			if got, want := methods(mustRead(t, source, dialect)), methods(mustRead(t, source, c.dialect)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s in %s: got %q, want %q", c.name, dialect, got, want)
			}
		}
	}
}

func TestEncodingIsDeclaredOrGivenAndNeverGuessed(t *testing.T) {
	for _, c := range []struct{ content, encoding, want string }{
		{"café", "", "café"},
		{"caf\x8e", "macintosh", "café"},
		{"caf\x8e", "Mac-Roman", "café"},
		{"caf\xe9", " Latin-1", "café"},
		{"\x80", "cp1252", "€"},
		{"\uFEFFcafé", "latin1", "café"},
		{"<?xml version='1.0' encoding='ISO-8859-1'?>\xe9", "", "?>é"},
		{"größe\n\ncaf\xe9", "", "line 3: this is not UTF-8; give its encoding"},
		{"\uFEFFgröße\rcaf\xe9", "", "line 2: this is not UTF-8"},
		{"<?xml version='1.0' encoding='US-ASCII'?>\ngröße", "", "line 2: this is not US-ASCII"},
		{"a\ngr\xf6\xff", "shift_jis", "line 2: this is not shift_jis"},
		{"\xff\xfea\x00\n\x00\x00\xd8b\x00", "", "line 2: this is not"},
		{"a \uFFFD that is meant", "ascii", "line 1: this is not ascii"},
		{"a \uFFFD that is meant", "utf8", "a \uFFFD that is meant"},
		{"a", "klingon", `the encoding "klingon" is unknown`},
	} {
		got, err := Decode([]byte(c.content), c.encoding)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q as %q: got %q", c.content, c.encoding, got)
		}
	}
}

func TestBrokenFileNamesItsLine(t *testing.T) {
	for source, want := range map[string]string{
		"'From'!\n!A methodsFor: 'a' stamp: ''!\nm\n\t^1":        "line 3: the file ends inside this method",
		"'From Squeak'!\n!A methodsFor: 'a'!\nm ^1!\n\n^2! !":    "line 5: expected a method's signature",
		"'From Squeak'!\nA foo.\nA bar: (1!":                     "line 3: expected )",
		"!A methodsFor: 'a'!\nm ^1!\nn ^2":                       "line 3: the file ends inside this method",
		"Object subclass: A [\n m [ ^1 ]\n":                      "line 1: this bracket is never closed",
		"Object subclass: A [\n m [ ^1 ]\n ^2 ]":                 "line 3: expected a method with its body in brackets",
		"A extend [ ]\nEval [\n 1 + \n]":                         "line 3: expected an expression",
		"A extend [ ]\n]":                                        "line 2: expected a definition or a statement",
		"<st-source>\n<methods>\n</st-source>":                   "line 3: this is not well-formed XML",
		"<st-source>\n<class></class>\n<novelty/>\n</st-source>": "line 3: <novelty> is not a known part",
		"<st-source>\n<do-it>A b</do-it>\n":                      "line 3: this is not well-formed XML",
		"<html>":                                                 "line 1: a VisualWorks file-out begins with <st-source>",
	} {
		if _, err := ReadFile(Place{}, source, smalltalk.GNU); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestLineOfAMethodSkipsItsCategory(t *testing.T) {
	method := mustRead(t, "A extend [\n m [\n  <category: 'a'>\n  1.\n  ^2\n ]\n]", smalltalk.GNU).Declarations[0]
	if method.Text != "m\n  1.\n  ^2" || method.FileLine(1) != 2 || method.FileLine(3) != 5 {
		t.Fatalf("%q has its lines 1 and 3 at %d and %d", method.Text, method.FileLine(1), method.FileLine(3))
	}
}

// FuzzFile holds that any bytes give an error with a line, or methods that have the selectors that they claim.
func FuzzFile(f *testing.F) {
	for _, c := range files {
		f.Add([]byte(c.source))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, dialect := range dialects {
			source, _ := Decode(content, "")
			file, err := ReadFile(Place{}, source, dialect)
			if err != nil {
				if fault, ok := errors.AsType[*Error](err); !ok || fault.Line < 1 {
					t.Fatalf("%q: %v", content, err)
				}
				continue
			}
			for _, d := range file.Declarations {
				if d.Line < 1 || (d.Kind == DefineMethod && !IsSelector(d.Name)) {
					t.Fatalf("%q gave %+v", content, d)
				}
			}
		}
	})
}
