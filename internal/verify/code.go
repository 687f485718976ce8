package verify

import (
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/smalltalk"
)

// codeChecks are about the ways in which the dialects differ in keeping code: packages, shapes, names and tests.
var codeChecks = []check{
	{name: "add a method to a clean package", writes: true, command: "CHANGESET", run: func(p *probe) {
		// Store asks before the first change to a package. No package but the scratch one may be marked as unchanged.
		if p.packageOfClass() == scratchCategory {
			p.evaluates(scratchPackage+" markNotModified; hasItselfBeenModified", "false")
		}
		p.install("answer ^42")
		p.evaluates("Scratch new answer", "42")
		equal(p, "the method's package", p.source(p.method("answer")).Package, p.packageOfClass())
	}},
	{name: "keep an extension in its package", writes: true, command: "CHANGESET", run: func(p *probe) {
		if p.packageOfClass() == "" {
			p.skipped = "the image has no Store"
			return
		}
		equal(p, "the class's package", p.packageOfClass(), scratchCategory)
		p.edit(bridge.Edit{MethodRef: p.method("answer"), Source: "answer ^1", Package: extensionPackage})
		p.install("answer ^2")
		equal(p, "its package after an edit", p.source(p.method("answer")).Package, extensionPackage)
		moved := bridge.Edit{MethodRef: p.method("answer"), Source: "answer ^3", Package: scratchCategory}
		_, err := p.tryEdits(nil, moved, p.newEdit("broken ^("))
		p.refused("the set", err, bridge.CodeCompileError)
		equal(p, "its package after a rollback", p.source(p.method("answer")).Package, extensionPackage)
	}},
	{name: "subclass a collection", writes: true, command: "CHANGESET", run: func(p *probe) {
		p.create(code.Class{Name: p.class + "Pile", Superclass: p.firstClass("Core.OrderedCollection", "OrderedCollection")})
		p.evaluates("(ScratchPile new add: 3; add: 4; yourself) inject: 0 into: [:sum :each | sum + each]", "7")
	}},
	{name: "keep a class's shape", writes: true, ours: true, run: func(p *probe) {
		shape := p.traits().SampleShape
		p.create(code.Class{Name: p.class + "Shaped", Shape: shape})
		p.create(code.Class{Name: p.class + "Root", Superclass: "nil"})
		shaped, err := p.client.Class(p.ctx, p.class+"Shaped")
		p.ok(err)
		equal(p, "the shape", shaped.Shape, shape)
		p.evaluates("(ScratchShaped new: 3) basicSize", "3")
		p.evaluates("ScratchRoot superclass", "nil")
	}},
	{name: "refuse a mistyped name, and forget it", writes: true, command: "FAULTS", run: func(p *probe) {
		for _, name := range []string{"ScratchTypo", "Smalltalk.ScratchTypo"} {
			_, err := p.change(bridge.EditStep(p.newEdit(p.scratch("answer ^" + name))))
			p.refused(p.scratch(name), err, bridge.CodeCompileError)
		}
		p.evaluates("Undeclared includesKey: 'ScratchTypo' asSymbol", "false")
	}},
	{name: "decompile a method", writes: true, ours: true, run: func(p *probe) {
		p.install("answer ^total + 1234")
		value, err := p.client.Eval(p.ctx, p.scratch(platform+" decompile: (Scratch compiledMethodAt: #answer) as: #answer in: Scratch"), bridge.Job{})
		if p.ok(err) && p.traits().NoDecompiler {
			p.skipped = "this Smalltalk has no decompiler"
			return
		}
		p.contains("the source", value.Result, "total + 1234")
	}},
	{name: "search source", writes: true, ours: true, run: func(p *probe) {
		p.install(p.scratch("answer ^'needle of Scratch'"))
		includes(p, "the matches", p.found(p.client.Find(scratchCategory, everything).SearchSource(p.ctx, p.scratch("NEEDLE of Scratch"))), p.class+">>answer")
	}},
	{name: "list and read a package", writes: true, command: "PACKAGE", run: func(p *probe) {
		p.install("answer ^42")
		packages, err := p.client.Packages(p.ctx, scratchCategory, everything)
		p.ok(err)
		p.expect(slices.ContainsFunc(packages.Items, func(each bridge.Package) bool { return each.Name == scratchCategory }), "the scratch package")
		contents, err := p.client.PackageContents(p.ctx, scratchCategory)
		p.ok(err)
		p.expect(slices.ContainsFunc(contents.Classes, func(each code.Class) bool { return each.Name == p.class && len(each.Methods) == 1 }),
			"the scratch class with its method")
	}},
	{name: "find what a rename would touch", writes: true, command: "USES", run: func(p *probe) {
		p.install(p.scratch("ofScratch ^1"), p.scratch("sender ^[self ofScratch]"), p.scratch("holder ^#(1 #(#ofScratch))"), "other ^2")
		uses, err := p.client.Uses(p.ctx, code.UseQuery{Kind: "selector", Name: p.scratch("ofScratch")})
		p.ok(err)
		equal(p, "the number of methods", len(uses.Inside), 3)
	}},
	{name: "make a name space, and take it back", writes: true, needs: "namespaces", command: "CHANGESET", run: func(p *probe) {
		class := code.Class{Name: p.class + "Inner", FullName: p.scratch("Smalltalk.ScratchSpace.ScratchInner"), Category: scratchCategory}
		p.created = append(p.created, class.FullName)
		target := code.Target{Kind: code.KindClass, Class: class.FullName}
		applied := p.applySet(bridge.ExactStep(code.Change{Target: target, After: &code.State{Class: &class}, MakeNameSpace: true}))
		p.evaluates("ScratchSpace.ScratchInner new isNil", "false")
		p.takeBack(applied)
		p.evaluates("Smalltalk includesKey: 'ScratchSpace' asSymbol", "false")
	}},
	{name: "roll back a new class", writes: true, command: "CHANGESET", run: func(p *probe) {
		_, err := p.trySet(bridge.CreateClassStep(code.Class{Name: p.class + "New", Category: scratchCategory}), bridge.EditStep(p.newEdit("broken ^(")))
		p.created = append(p.created, p.class+"New")
		p.refused("the set", err, bridge.CodeCompileError)
		_, err = p.client.Class(p.ctx, p.class+"New")
		p.refused("reading the class", err, bridge.CodeNotFound)
	}},
	{name: "run a test that has a resource", writes: true, needs: "tests", command: "CHANGESET", run: func(p *probe) {
		superclass := p.firstClass("TestResource", "XProgramming.SUnit.TestResource", "SUnit.TestResource")
		if _, err := p.client.Class(p.ctx, superclass); err != nil {
			p.skipped = "the image has no TestResource"
			return
		}
		p.install("answer ^Shared", "prepare Shared := 42")
		p.create(code.Class{Name: p.class + "Resource", Superclass: superclass})
		p.edit(bridge.Edit{MethodRef: code.MethodRef{Class: p.class + "Resource"}, Source: p.scratch("setUp Scratch new prepare")})
		tests := code.MethodRef{Class: p.createTests(), Side: code.ClassSide}
		p.edit(bridge.Edit{MethodRef: tests, Source: p.scratch("resources ^Array with: ScratchResource")})
		result, err := p.client.RunTests(p.ctx, bridge.Tests{Class: tests.Class}, bridge.Job{})
		p.ok(err)
		equal(p, "run and passed", [2]int{result.Run, result.Passed}, [2]int{2, 2})
	}},
	{name: "run a test that a pragma marks", writes: true, needs: "tests", command: "CHANGESET", run: func(p *probe) {
		if _, err := p.client.Class(p.ctx, sunitToo); err != nil {
			p.skipped = "the image has no SUnitToo"
			return
		}
		tests := p.class + "Test"
		p.create(code.Class{Name: tests, Superclass: sunitToo})
		for _, source := range []string{"holds\n\t<test>\n\tself assert: true", "fails\n\t<test>\n\tself assert: false", "helper ^1 / 0"} {
			p.edit(bridge.Edit{MethodRef: code.MethodRef{Class: tests}, Source: source})
		}
		result, err := p.client.RunTests(p.ctx, bridge.Tests{Class: tests}, bridge.Job{})
		p.ok(err)
		equal(p, "run, passed and failed", [3]int{result.Run, result.Passed, result.Failed}, [3]int{2, 1, 1})
		p.expect(slices.ContainsFunc(result.Failures, func(each bridge.TestFailure) bool { return strings.HasSuffix(each.Test, ">>fails") }), "fails to be named")
	}},
}

const (
	sunitToo         = "SUnit.TestCase"
	extensionPackage = scratchCategory + "-Extensions"
	scratchPackage   = "(Store.Registry packageNamed: '" + scratchCategory + "')"
)

func (p *probe) traits() *smalltalk.Traits { return smalltalk.Dialect(p.server.Dialect).Traits() }

func (p *probe) packageOfClass() string {
	class, err := p.client.Class(p.ctx, p.class)
	p.ok(err)
	return class.Package
}
