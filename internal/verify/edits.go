package verify

import (
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
)

// awkward has what quoting, chunk format, JSON and encodings tend to break.
const awkward = "é ß € 日本 😀 ! !! \\ \\n { } $ % \t\x01"

var editChecks = []check{
	{name: "create a class", writes: true, run: func(p *probe) {
		p.ok(p.creationError)
		class, err := p.client.Class(p.ctx, p.class)
		p.ok(err)
		equal(p, "the definition", strings.Join(slices.Concat([]string{class.Superclass, class.Category}, class.InstanceVariables, class.ClassVariables), " "),
			"Object "+scratchCategory+" total items Shared")
		_, err = p.change(bridge.CreateClassStep(code.Class{Name: p.class}))
		p.refused("creating it again", err, bridge.CodeRefused)
	}},
	{name: "list a package", writes: true, ours: true, run: func(p *probe) {
		names, err := p.client.Classes(p.ctx, "", scratchCategory, everything)
		p.ok(err)
		includes(p, "the package", names.Items, p.class)
		p.expect(!slices.Contains(names.Items, "Object"), "only the package's classes")
	}},
	{name: "edit, run and undo a method", writes: true, run: func(p *probe) {
		p.expect(p.edit(p.newEdit("answer\n\t^6 * 7")).Before == nil, "a new method")
		p.evaluates("Scratch new answer", "42")
		p.install("answer\n\t^43")
		p.evaluates("Scratch new answer", "43")
		_, err := p.client.Undo(p.ctx, p.method("answer"), nil)
		p.ok(err)
		p.evaluates("Scratch new answer", "42")
		_, err = p.client.Undo(p.ctx, p.method("answer"), nil)
		p.expect(err != nil, "no second level of undo")
	}},
	{name: "undo a new method", writes: true, ours: true, run: func(p *probe) {
		p.install("fresh ^1")
		_, err := p.client.Undo(p.ctx, p.method("fresh"), nil)
		p.ok(err)
		p.evaluates("Scratch includesSelector: #fresh", "false")
	}},
	{name: "keep the sides apart", writes: true, run: func(p *probe) {
		classSide := code.MethodRef{Class: p.class, Side: code.ClassSide, Selector: "kind"}
		p.install("kind ^1001")
		p.edit(bridge.Edit{MethodRef: classSide, Source: "kind ^2002"})
		p.contains("the instance side", p.source(p.method("kind")).Source, "1001")
		p.contains("the class side", p.source(classSide).Source, "2002")
		_, err := p.change(bridge.DeleteMethodStep(classSide))
		p.ok(err)
		p.evaluates("Scratch new kind", "1001")
	}},
	{name: "keep a method's protocol", writes: true, ours: true, run: func(p *probe) {
		p.edit(bridge.Edit{MethodRef: p.method("total"), Source: "total ^total", Protocol: "sums and more"})
		p.install("total ^total ifNil: [0]")
		equal(p, "the protocol", p.source(p.method("total")).Protocol, "sums and more")
	}},
	{name: "keep any text", writes: true, ours: true, run: func(p *probe) {
		source := "text\n\t\"" + awkward + "\"\n\n\t^'it''s " + awkward + "'"
		p.install(source)
		if method := p.source(p.method("text")); !method.Decompiled {
			equal(p, "the source", method.Source, source)
		}
		p.evaluates("Scratch new text = 'it''s "+awkward+"'", "true")
		comment := "It's \"quoted\".\n" + awkward
		_, err := p.change(bridge.CommentStep(p.class, comment))
		p.ok(err)
		class, err := p.client.Class(p.ctx, p.class)
		p.ok(err)
		equal(p, "the comment", class.Comment, comment)
	}},
	{name: "change nothing on a bad edit", writes: true, ours: true, run: func(p *probe) {
		p.install("answer ^1", "answer ^2")
		for what, source := range map[string]string{"a syntax error": "answer ^(3 + ", "an undeclared variable": "answer ^noSuchVariable"} {
			_, err := p.change(bridge.EditStep(p.newEdit(source)))
			p.refused(what, err, bridge.CodeCompileError)
		}
		p.evaluates("Scratch new answer", "2")
		_, err := p.client.Undo(p.ctx, p.method("answer"), nil)
		p.ok(err)
		p.evaluates("Scratch new answer", "1")
	}},
	{name: "lose no update", writes: true, ours: true, run: func(p *probe) {
		p.install("answer ^1")
		_, err := p.changeGuarded(bridge.EditStep(p.newEdit("answer ^3")), func(code.Change) error {
			p.install("answer ^2002")
			return nil
		})
		conflict := p.refused("an edit over somebody else's", err, bridge.CodeConflict)
		p.expect(conflict.Current != nil && strings.Contains(*conflict.Current, "2002"), "the present source in the refusal")
		p.evaluates("Scratch new answer", "2002")
	}},
	{name: "find a new sender", writes: true, run: func(p *probe) {
		p.install(p.scratch("useScratch ^1"), p.scratch("caller ^#(1) collect: [:each | self useScratch]"))
		equal(p, "the senders", strings.Join(p.found(p.client.Find("", everything).Senders(p.ctx, p.scratch("useScratch"), 0)), " "), p.class+">>caller")
	}},
	{name: "find references", writes: true, needs: "references", run: func(p *probe) {
		p.install("total ^total", "total: aNumber total := aNumber", p.scratch("twin ^Scratch new"))
		equal(p, "the variable's users", strings.Join(p.found(p.client.Find("", everything).References(p.ctx, "total", p.class, "")), ", "),
			p.scratch("Scratch>>total read, Scratch>>total: write"))
		includes(p, "the class's users", p.found(p.client.Find("", everything).References(p.ctx, p.class, "", "")), p.class+">>twin")
	}},
	{name: "see a change in the hashes", writes: true, needs: "sources", run: func(p *probe) {
		var hashes []string
		for _, source := range []string{`answer "one" ^1`, `answer "two" ^1`} {
			p.install(source)
			hash, err := p.client.ClassHashes(p.ctx, p.class)
			p.ok(err)
			hashes = append(hashes, hash[p.class])
		}
		p.expect(hashes[0] != hashes[1], "another hash after a change to a comment")
	}},
	{name: "delete a class and bring it back", writes: true, ours: true, run: func(p *probe) {
		child := p.class + "Child"
		p.create(code.Class{Name: child, Superclass: p.class, ClassInstanceVariables: []string{"cache"}})
		p.edit(bridge.Edit{MethodRef: code.MethodRef{Class: child, Side: code.ClassSide}, Source: "cache ^cache ifNil: [7]", Protocol: "caching"})
		p.install("child ^" + child + " cache")
		_, err := p.change(bridge.DeleteClassStep(p.class))
		p.refused("deleting a class with a subclass", err, bridge.CodeRefused)
		_, err = p.changeGuarded(bridge.DeleteClassStep(child), func(code.Change) error {
			_, err := p.change(bridge.CommentStep(child, "A child."))
			return err
		})
		p.refused("deleting a class that somebody has just changed", err, bridge.CodeConflict)
		deletion, err := p.change(bridge.DeleteClassStep(child))
		if !p.ok(err) {
			return
		}
		_, err = p.client.Class(p.ctx, child)
		p.refused("reading the deleted class", err, bridge.CodeNotFound)
		_, err = p.change(bridge.CreateClassStep(*deletion.Before.Class))
		p.ok(err)
		class, err := p.client.ClassWithMethods(p.ctx, child)
		p.ok(err)
		p.expect(class.Comment == "A child." && len(class.Methods) == 1 && class.Methods[0].Protocol == "caching", "its comment and its method back")
		p.evaluates("Scratch new child", "7")
	}},
	{name: "roll back a set that does not compile", writes: true, ours: true, run: func(p *probe) {
		p.install("answer ^1")
		_, err := p.tryEdits(nil, p.newEdit("answer ^2"), p.newEdit("fresh ^3"), p.newEdit("broken ^("))
		p.refused("the set", err, bridge.CodeCompileError)
		p.evaluates("Scratch new answer", "1")
		p.evaluates("Scratch selectors size", "1")
	}},
	{name: "run tests, and roll back when they fail", writes: true, needs: "tests", run: func(p *probe) {
		tests := p.createTests()
		p.install("answer ^41")
		result, err := p.client.RunTests(p.ctx, bridge.Tests{Class: tests}, bridge.Job{})
		p.ok(err)
		equal(p, "run, passed and failed", [3]int{result.Run, result.Passed, result.Failed}, [3]int{2, 1, 1})
		_, err = p.tryEdits([]string{tests}, p.newEdit("answer ^40"))
		failed := p.refused("a wrong fix", err, bridge.CodeTestsFailed).Tests
		p.expect(failed != nil && len(failed.Failures) == 1 && strings.HasSuffix(failed.Failures[0].Test, "testAnswer"), "testAnswer to be named")
		p.evaluates("Scratch new answer", "41")
		_, err = p.tryEdits([]string{tests}, p.newEdit("answer ^42"))
		p.ok(err)
		p.evaluates("Scratch new answer", "42")
	}},
}

func (p *probe) createTests() string {
	// VisualWorks may have two classes of that name.
	superclass := p.firstClass("TestCase", "XProgramming.SUnit.TestCase", "SUnit.TestCase")
	name := p.class + "Test"
	p.create(code.Class{Name: name, Superclass: superclass})
	for _, source := range []string{"testAnswer self assert: Scratch new answer = 42", "testTruth self assert: true"} {
		p.edit(bridge.Edit{MethodRef: code.MethodRef{Class: name}, Source: p.scratch(source)})
	}
	return name
}
