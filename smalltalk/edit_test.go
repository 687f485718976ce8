package smalltalk_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/testrig"
)

type method struct {
	Class, Selector, Side, Source, Protocol string
	Decompiled                              bool
}

func (s server) digest(pattern string) string {
	s.Helper()
	return fmt.Sprint(data[map[string]string](s, s.ok(call("DIGEST", `{"pattern":%s}`, pattern))))
}

func checkRefusedEdits(s server) {
	s.scratch("Scratch", "Object", "a ^1", "b ^2")
	s.scratch("ScratchChild", "Scratch")
	before := s.digest("Scratch")
	for _, source := range []string{"", "^1", "b ^3", "a ^(", "a ^Nowhere", "a nowhere := 1", "a ^1] b [^3", "a: ^1", "a ^'open"} {
		s.fails("COMPILE_ERROR", call("EDIT", `{"class":"Scratch","selector":"a","source":%s}`, source))
	}
	for source, line := range map[string]string{"a ^(": "Line 1: ", "a\n\t^1 +": "Line 2: ", "a\n\t^1 + ;\n\tfoo": "Line 2: "} {
		if r := s.fails("COMPILE_ERROR", call("EDIT", `{"class":"Scratch","source":%s}`, source)); !strings.HasPrefix(r.Message, line) {
			s.Errorf("%q gave %s", source, r.Message)
		}
	}
	if s.runtime != testrig.GNU {
		var source strings.Builder
		for number := range 300 {
			fmt.Fprintf(&source, "self at: %d. ", 1000+number)
		}
		s.says(s.fails("COMPILE_ERROR", call("EDIT", `{"class":"Scratch","source":%s}`, "a "+source.String())), "More than 256 literals")
	}
	for request, code := range map[string]string{
		"DELETE Scratch":                                         "REFUSED",
		"DELETE CliBridge":                                       "REFUSED",
		"DELETE CliBridgeKeys key":                               "REFUSED",
		"COMMENT CliBridgeKeys eA==":                             "REFUSED",
		"EDIT CliBridge start class " + b64("start ^1"):          "REFUSED",
		`CALL CREATECLASS {"name":"Scratch"}`:                    "REFUSED",
		`CALL CREATECLASS {"name":"Transcript"}`:                 "REFUSED",
		`CALL CREATECLASS {"name":"scratch"}`:                    "BAD_REQUEST",
		`CALL CREATECLASS {"name":"Scratch X"}`:                  "BAD_REQUEST",
		`CALL CREATECLASS {"name":"Nowhere.Scratch2"}`:           "NOT_FOUND",
		`CALL CREATECLASS {"name":"Scratch2","superclass":"No"}`: "NOT_FOUND",
	} {
		s.fails(code, request)
	}
	for members, code := range map[string]string{
		`"superclass":"Scratch","instanceVariables":["slotScratch"]`: "BAD_REQUEST",
		`"instanceVariables":["a'. Smalltalk quit. '"]`:              "BAD_REQUEST",
		`"classInstanceVariables":["name"]`:                          "BAD_REQUEST",
		`"shape":"indexed: nonsense"`:                                "BAD_REQUEST",
		`"shape":"pools: Nowhere"`:                                   "BAD_REQUEST",
		`"methods":[{"source":"a ^1"},{"source":"b ^("}]`:            "COMPILE_ERROR",
	} {
		s.fails(code, `CALL CREATECLASS {"name":"Scratch2",`+members+`}`)
	}
	if after := s.digest("Scratch"); after != before {
		s.Errorf("the classes changed from %s to %s", before, after)
	}
	s.evaluatesTo("(Undeclared includesKey: #Nowhere) or: [Object subclasses anySatisfy: [:each | each name == #Scratch2]]", "false")
	s.fails("NOT_FOUND", "UNDO Scratch a")
}

func checkGuardedEdits(s server) {
	s.scratch("Scratch", "Object", "a\n\t^slotScratch", "set slotScratch := 5")
	for _, request := range []string{
		`CALL EDIT {"class":"Scratch","source":"a ^2","expect":"a ^0"}`,
		`CALL EDIT {"class":"Scratch","source":"a ^2","expect":null}`,
		`CALL DELETEMETHOD {"class":"Scratch","selector":"a","expect":""}`,
	} {
		if r := s.fails("CONFLICT", request); r.Current == nil || *r.Current != "a\n\t^slotScratch" {
			s.Errorf("got %s", r.Line)
		}
	}
	if r := s.fails("CONFLICT", `CALL EDIT {"class":"Scratch","source":"b ^2","expect":"b ^1"}`); !strings.Contains(r.Line, `"current":null`) {
		s.Errorf("got %s", r.Line)
	}
	s.fails("CONFLICT", `CALL SETCOMMENT {"class":"Scratch","comment":"new","expect":"old"}`)
	s.ok(`CALL EDIT {"class":"Scratch","source":"a ^Missing","expect":"a\r\n\t^slotScratch","allowUndeclared":true}`)
	s.fails("CONFLICT", `CALL UNDO {"class":"Scratch","selector":"a","expect":"a ^1"}`)

	// The old method must not come back with the old position of its variable.
	s.eval(`Object subclass: #Scratch instanceVariableNames: 'first slotScratch' classVariableNames: '' poolDictionaries: '' category: 'Scratch'`)
	s.ok(`CALL UNDO {"class":"Scratch","selector":"a"}`)
	s.evaluatesTo("Scratch new set; a", "5")
}

// Every method of some of the image's own classes is compiled again, in a class of the same shape.
func checkShownSourceIsAccepted(s server) {
	c := s.session()
	for _, class := range []string{"Fraction", "Interval", "Association"} {
		original := data[struct{ Methods []method }](s, s.ok(call("CLASS", `{"class":%s,"withMethods":true}`, class)))
		s.scratch("Copy"+class, class)
		if s.runtime != testrig.GNU {
			original.Methods = original.Methods[:min(12, len(original.Methods))] // each edit takes its tools a while
		}
		for _, m := range original.Methods {
			r := s.expect(c.ask(call("EDIT", `{"class":%s,"side":%s,"selector":%s,"source":%s}`, "Copy"+class, m.Side, m.Selector, m.Source)), "")
			if got := data[struct{ After method }](s, r).After.Source; got != m.Source || strings.Contains(got, "<category:") {
				s.Errorf("%q came back as %q", m.Source, got)
			}
		}
	}
}

func checkClassComesBackWhole(s server) {
	name, shape := "Whole", "indexed: variable; pools: TextConstants"
	if s.runtime == testrig.GNU {
		s.eval("Smalltalk addSubspace: #Vault")
		name, shape = "Vault.Whole", "indexed: pointer; pools: SystemExceptions"
	}
	s.ok(call("CREATECLASS",
		`{"name":%s,"shape":%s,"category":"Kept","comment":"Two\nlines","instanceVariables":["a"],"classVariables":["V"],"classInstanceVariables":["c"],`+
			`"methods":[{"source":"a ^V","protocol":"one"},{"source":"make c := 3. ^Whole new: c","side":"class","protocol":"two"}]}`, name, shape))
	defer s.ask("DELETE Whole")
	s.scratch("Scratch", "Object", "use ^"+name+" make basicSize")
	s.evaluatesTo("Scratch new use", "3")
	const describe = `CALL CLASS {"class":"Whole","withMethods":true}`
	definition, digest := string(s.ok(describe).Data), s.digest("Whole")
	if !strings.Contains(definition, shape) {
		s.Errorf("no shape in %s", definition)
	}
	s.ok("DELETE Whole")
	s.fails("COMPILE_ERROR", call("CREATECLASS", `{"name":%s,"methods":[{"source":"a ^("}]}`, name))
	s.fails("EXCEPTION", "EVAL Scratch new use")
	s.gives(`CALL REFERENCES {"name":"Whole"}`, `[{"class":"Scratch","side":"instance","selector":"use"}]`)
	s.ok("CALL CREATECLASS " + definition)
	s.gives(describe, definition)
	s.evaluatesTo("Scratch new use", "3")
	if got := s.digest("Whole"); got != digest {
		s.Errorf("the digest changed from %s to %s", digest, got)
	}
}

func checkNameSpaces(s server) {
	s.scratch("Twin", "Object", "where ^0")
	s.ok("CLASS Smalltalk.Twin")
	s.fails("NOT_FOUND", "CLASS Nowhere.Twin")
	if s.runtime != testrig.GNU {
		s.gives("NAMESPACES", `["Smalltalk"]`)
		return
	}
	s.eval("(Smalltalk addSubspace: #Bank) addSubspace: #Branch")
	s.ok(`CALL CREATECLASS {"name":"Elsewhere.Twin","fullName":"Bank.Branch.Twin","superclass":"Twin","methods":[{"source":"where ^Twin"}]}`)
	defer s.ask("DELETE Bank.Branch.Twin")
	if r := s.fails("AMBIGUOUS", "DELETE Twin"); !strings.Contains(r.Message, "Bank.Branch.Twin, Smalltalk.Twin") {
		s.Errorf("got %s", r.Line)
	}
	s.gives("CLASSES twin", `["Bank.Branch.Twin","Smalltalk.Twin"]`)
	s.gives("HIERARCHY Smalltalk.Bank.Branch.Twin", `{"class":"Bank.Branch.Twin","superclasses":["Smalltalk.Twin","Object"],"subclasses":[]}`)
	s.gives(`CALL REFERENCES {"name":"Bank.Branch.Twin"}`, `[{"class":"Bank.Branch.Twin","side":"instance","selector":"where"}]`)
	s.gives(`CALL REFERENCES {"name":"Smalltalk.Twin"}`, `[]`)
	s.fails("NOT_FOUND", "CLASS Bank.Twin")
	if names := data[[]string](s, s.ok("NAMESPACES")); !slices.Contains(names, "Bank.Branch") {
		s.Errorf("got %v", names)
	}
}

func checkReferences(s server) {
	s.ok(`CALL CREATECLASS {"name":"Base","instanceVariables":["a"],"classVariables":["Shared"],"classInstanceVariables":["c"],"methods":[` +
		`{"source":"get ^a"},{"source":"set ^[a := Shared]"},{"source":"count c := c + 1","side":"class"}]}`)
	s.Cleanup(func() { s.ask("DELETE Base") })
	s.scratch("Scratch", "Base", "both a := a + 1. ^[Base]")
	entry := func(class, side, selector, more string) string {
		return call("", `{"class":%s,"side":%s,"selector":%s%s}`, class, side, selector, raw(more))
	}
	s.gives(`CALL REFERENCES {"class":"Scratch","name":"a"}`, "["+entry("Base", "instance", "get", `,"access":"read"`)+","+
		entry("Base", "instance", "set", `,"access":"write"`)+","+entry("Scratch", "instance", "both", `,"access":"read/write"`)+"]")
	s.gives(`CALL REFERENCES {"class":"Base","name":"c"}`, "["+entry("Base", "class", "count", `,"access":"read/write"`)+"]")
	s.gives(`CALL REFERENCES {"class":"Base","name":"Shared"}`, "["+entry("Base", "instance", "set", "")+"]")
	s.gives(`CALL REFERENCES {"name":"Base"}`, "["+entry("Scratch", "instance", "both", "")+"]")
	s.fails("NOT_FOUND", `CALL REFERENCES {"class":"Base","name":"b"}`)
	s.gives(`CALL CLASSES {"package":"SCRATCH"}`, `["Scratch"]`)
}

func checkDigests(s server) {
	s.scratch("Scratch", "Object", `a "Aa" ^1`)
	first := s.digest("Scratch")
	seen := map[string]bool{first: true}
	for _, change := range []string{
		`CALL EDIT {"class":"Scratch","source":"a \"BB\" ^1"}`,
		`CALL EDIT {"class":"Scratch","source":"a \"BB\" ^1","side":"class"}`,
		"DELETE Scratch a",
		"COMMENT Scratch eA==",
		"EVAL Scratch addInstVarName: 'b'",
		"EVAL Scratch class instanceVariableNames: 'b'",
		"EVAL Scratch addClassVarName: 'ScratchVariable'",
		"EVAL Scratch category: 'Other'",
	} {
		s.ok(change)
		digest := s.digest("Scratch")
		if seen[digest] {
			s.Errorf("%s did not change the digest", change)
		}
		seen[digest] = true
	}
	s.ok("DELETE Scratch")
	s.scratch("Scratch", "Object", `a "Aa" ^1`)
	if again := s.digest("Scratch"); again != first {
		s.Errorf("the same class has the digests %s and %s", first, again)
	}

	// Built-in methods have fingerprints in place of hashes of their text.
	const methods = `CALL METHODDIGEST {"classes":["Bag","Nowhere"]}`
	before, bag := data[map[string]map[string]map[string]string](s, s.ok(methods)), s.digest("Bag")
	s.ok(call("EDIT", `{"class":"Bag","source":%s}`, s.source("Bag", "size")+` "remark"`))
	after := data[map[string]map[string]map[string]string](s, s.ok(methods))
	if len(after) != 1 || s.digest("Bag") == bag {
		s.Errorf("got %v", after)
	}
	for selector, hash := range before["Bag"]["instance"] {
		if (after["Bag"]["instance"][selector] != hash) != (selector == "size") {
			s.Errorf("the hash of %s is wrong", selector)
		}
	}
	s.ok("UNDO Bag size")
}

func checkSources(s server) {
	deployed := s.runtime == testrig.SqueakDeployed
	capabilities := data[struct{ Capabilities []string }](s, s.ok("HELLO")).Capabilities
	want := map[testrig.Runtime]string{testrig.GNU: " sources namespaces", testrig.Squeak: " sources"}[s.runtime]
	if strings.Join(capabilities, " ") != "tests processes references transcript stacks"+want+" lines frameEvaluation stepping unhandledErrors classChanges stateFolder initializers objects repair" {
		s.Errorf("capabilities: %v", capabilities)
	}
	r := s.ok(`CALL SOURCES {"methods":[{"class":"Bag","selector":"add:"},{"class":"Bag","selector":"no"},{"class":"No","selector":"a"}],"classes":["No"]}`)
	got := data[struct {
		Methods []*method
		Classes []json.RawMessage
	}](s, r)
	if len(got.Methods) != 3 || got.Methods[1] != nil || got.Methods[2] != nil || string(got.Classes[0]) != "null" ||
		got.Methods[0].Decompiled != deployed || !strings.Contains(got.Methods[0].Source, "withOccurrences: 1") {
		s.Errorf("got %s", r.Line)
	}
	if s.ok("SOURCE Bag add:").Decompiled != deployed || strings.Contains(s.ok("FULLSOURCE Bag").Line, "Decompiled:") != deployed {
		s.Error("decompiled source is not marked")
	}
}
