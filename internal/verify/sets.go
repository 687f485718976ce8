package verify

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
)

// setChecks are about change sets. Those that need a live instance keep it in a class variable
// of the scratch class.
var setChecks = []check{
	{name: "add a variable under live instances", writes: true, needs: "classChanges", run: func(p *probe) {
		p.keepChildInstance()
		p.applySet(p.setVariables(false, "first", "items", "total"), bridge.EditStep(p.newEdit("first ^first")))
		p.evaluates("Scratch kept first", "nil")
		p.instanceIsIntact()
	}},
	{name: "guard a variable, and restore its values", writes: true, needs: "classChanges", run: func(p *probe) {
		p.keepChildInstance()
		_, err := p.trySet(p.setVariables(true, "items"))
		p.contains("the refusal", p.refused("removing a variable in use", err, bridge.CodeRefused).Message, p.class+">>total")
		dropUsers := []bridge.Step{bridge.DeleteMethodStep(p.method("total")), bridge.DeleteMethodStep(p.method("total:"))}
		_, err = p.trySet(append(dropUsers, p.setVariables(false, "items"))...)
		p.expect(p.refused("removing a variable with a value", err, bridge.CodeRefused).NeedsForce, "the refusal to ask for force")
		p.instanceIsIntact()
		p.takeBack(p.applySet(append(dropUsers, p.setVariables(true, "items"))...))
		p.instanceIsIntact()
	}},
	{name: "change a superclass, and class-side variables", writes: true, needs: "classChanges", run: func(p *probe) {
		p.keepChildInstance()
		p.create(code.Class{Name: p.class + "Base", InstanceVariables: []string{"base"}})
		// A superclass is removed after its subclasses.
		p.created = slices.Insert(p.created[:len(p.created)-1], 0, p.class+"Base")
		applied := p.applySet(bridge.RedefineStep(p.class, false, func(class *code.Class) error {
			class.Superclass, class.ClassVariables, class.ClassInstanceVariables = p.class+"Base", []string{"Other", "Shared"}, []string{"cache"}
			return nil
		}))
		p.evaluates("Scratch kept isKindOf: ScratchBase", "true")
		p.instanceIsIntact()
		p.takeBack(applied)
		p.evaluates("Scratch superclass == Object", "true")
		p.instanceIsIntact()
	}},
	{name: "move a variable to a superclass", writes: true, needs: "classChanges", run: func(p *probe) {
		p.keepChildInstance()
		dropOwn := bridge.RedefineStep(p.class+"Child", false, func(class *code.Class) error {
			class.InstanceVariables = nil
			return nil
		})
		applied := p.applySet(p.setVariables(false, "total", "items", "own"), dropOwn)
		p.instanceIsIntact()
		p.takeBack(applied)
		p.instanceIsIntact()
	}},
	{name: "rename a class", writes: true, needs: "classChanges", run: func(p *probe) {
		p.keepChildInstance()
		p.created = append(p.created, p.class+"Heir")
		rename := bridge.RedefineStep(p.class+"Child", false, func(class *code.Class) error {
			class.Name, class.FullName = p.class+"Heir", strings.TrimSuffix(class.FullName, "Child")+"Heir"
			return nil
		})
		p.install(p.scratch("user ^ScratchChild"))
		_, err := p.trySet(rename)
		p.contains("the refusal", p.refused("a rename that leaves a user behind", err, bridge.CodeRefused).Message, p.class+">>user")
		applied := p.applySet(rename, bridge.DeleteMethodStep(p.method("user")))
		p.evaluates("Scratch kept class == ScratchHeir", "true")
		p.takeBack(applied)
		p.instanceIsIntact()
	}},
	{name: "roll back a change to a class", writes: true, needs: "classChanges", run: func(p *probe) {
		p.keepChildInstance()
		_, err := p.trySet(p.setVariables(true, "other"), bridge.CommentStep(p.class, "Changed."), bridge.DeleteClassStep(p.class+"Child"),
			bridge.DeleteMethodStep(p.method("total:")), bridge.EditStep(p.newEdit("total ^(")))
		p.expect(p.refused("the set", err, bridge.CodeCompileError).RolledBack, "the image to say that it rolled back")
		p.instanceIsIntact()
	}},
	{name: "revert a deletion, or say why not", writes: true, command: "CHANGESET", run: func(p *probe) {
		p.keepChildInstance()
		applied := p.applySet(bridge.DeleteClassStep(p.class + "Child"))
		p.contains("the warnings", strings.Join(applied.Warnings, " "), "1 live instance")
		if applied.Changes[0].WhyIrreversible() == "" {
			p.takeBack(applied)
			p.instanceIsIntact()
		}
	}},
	{name: "list compile errors, and warn in a dry run", writes: true, command: "CHANGESET", run: func(p *probe) {
		_, err := p.trySet(bridge.EditStep(p.newEdit("one\n\t^1 + )")), bridge.EditStep(p.newEdit("two\n\t2 printString.\n\t^nowhere")))
		var lines []string
		for _, problem := range p.refused("the set", err, bridge.CodeCompileError).Problems {
			lines = append(lines, fmt.Sprint(problem.Line, strings.TrimSpace(problem.Text)))
		}
		equal(p, "the lines", strings.Join(lines, ", "), "2^1 + ), 3^nowhere")

		var steps []bridge.Step
		// The image looks for the senders of many selectors in another way than for those of a few.
		for number := range 5 {
			p.install(p.scratch(fmt.Sprintf("part%dOfScratch ^1", number)))
			steps = append(steps, bridge.DeleteMethodStep(p.method(p.scratch(fmt.Sprintf("part%dOfScratch", number)))))
		}
		steps = append(steps, bridge.EditStep(p.newEdit(p.scratch("caller ^self part0OfScratch + self typoOfScratch"))))
		applied, err := p.client.ApplySet(p.ctx, bridge.ChangeSet{Steps: steps, DryRun: true}, bridge.Job{})
		p.ok(err)
		p.contains("the warnings", strings.Join(applied.Warnings, " "), p.scratch("#part0OfScratch is still sent by Scratch>>caller"))
		p.contains("the warnings", strings.Join(applied.Warnings, " "), p.scratch("#typoOfScratch"))
		p.evaluates("Scratch selectors size", "5")
	}},
	{name: "revert exactly", writes: true, command: "CHANGESET", run: func(p *probe) {
		const codes = "Scratch new text asArray inject: 0 into: [:sum :each | sum * 1000 + each asInteger]"
		target := code.Target{Kind: code.KindMethod, Class: p.class, Side: code.InstanceSide, Selector: "text"}
		p.applySet(bridge.ExactStep(code.Change{Target: target, After: &code.State{Text: "text ^'\né'", Exact: "latin1 crlf=1"}}))
		p.evaluates(codes, "13010233")
		p.takeBack(p.applySet(bridge.EditStep(p.newEdit("text ^''"))))
		p.evaluates(codes, "13010233")
	}},
	{name: "roll back many methods", writes: true, command: "CHANGESET", needs: "tests", run: func(p *probe) {
		set := bridge.ChangeSet{Tests: []string{p.createTests()}}
		for number := range 101 {
			set.Steps = append(set.Steps, bridge.EditStep(p.newEdit(fmt.Sprintf("method%d ^1", number))))
		}
		_, err := p.client.ApplySet(p.ctx, set, bridge.Job{})
		p.refused("the set", err, bridge.CodeTestsFailed)
		p.evaluates("Scratch selectors size", "0")
	}},
	{name: "fence off a change", writes: true, command: "FENCE", run: func(p *probe) {
		request := rand.Text()
		p.ok(p.client.Fence(p.ctx, request))
		running, err := p.client.IsRunning(p.ctx, request)
		p.ok(err)
		p.expect(!running, "the change not to be running")
	}},
}

func (p *probe) trySet(steps ...bridge.Step) (bridge.Applied, error) {
	return p.client.ApplySet(p.ctx, bridge.ChangeSet{Steps: steps}, bridge.Job{})
}

func (p *probe) applySet(steps ...bridge.Step) bridge.Applied {
	applied, err := p.trySet(steps...)
	p.ok(err)
	return applied
}

func (p *probe) takeBack(applied bridge.Applied) {
	var steps []bridge.Step
	for _, change := range changeset.Inverse(applied.Changes) {
		steps = append(steps, bridge.ExactStep(change))
	}
	p.applySet(steps...)
}

func (p *probe) setVariables(force bool, names ...string) bridge.Step {
	return bridge.RedefineStep(p.class, force, func(class *code.Class) error {
		class.InstanceVariables = names
		return nil
	})
}

// keepChildInstance makes a subclass with one instance, which has a value in an inherited variable and in its own.
func (p *probe) keepChildInstance() {
	child := code.MethodRef{Class: p.class + "Child"}
	p.create(code.Class{Name: child.Class, Superclass: p.class, InstanceVariables: []string{"own"}})
	classSide := code.MethodRef{Class: p.class, Side: code.ClassSide}
	p.applySet(
		bridge.EditStep(p.newEdit("total ^total")), bridge.EditStep(p.newEdit("total: aNumber total := aNumber")),
		bridge.EditStep(bridge.Edit{MethodRef: child, Source: "own ^own"}),
		bridge.EditStep(bridge.Edit{MethodRef: child, Source: "own: aNumber own := aNumber"}),
		bridge.EditStep(bridge.Edit{MethodRef: classSide, Source: "kept ^Shared"}),
		bridge.EditStep(bridge.Edit{MethodRef: classSide, Source: "keep: anObject Shared := anObject"}),
	)
	p.evaluates("Scratch keep: (ScratchChild new total: 3; own: 4; yourself). Scratch kept total", "3")
}

func (p *probe) instanceIsIntact() {
	p.evaluates("Scratch kept class == ScratchChild ifTrue: [Scratch kept total * 10 + Scratch kept own]", "34")
}
