package verify

import (
	"slices"

	"clibridge/bridge"
	"clibridge/internal/code"
)

// liveChecks are for the code and the variables that an application holds on to while it is changed.
var liveChecks = []check{
	{name: "move no variable under running or stored code", writes: true, command: "OBJECTS", needs: "classChanges", run: func(p *probe) {
		p.install("keep Shared := [total := 1]", "drop Shared := nil", "linger (Delay forSeconds: 20) wait. total := 2")
		p.evaluates("Scratch new keep. 1", "1")
		running := p.fork("linger")
		_, err := p.trySet(p.setVariables(false, "items", "total"))
		running.release()
		refusal := p.refused("moving the variable", err, bridge.CodeRefused).Message
		p.contains("the refusal", refusal, " in "+p.class+">>linger")
		p.contains("the refusal", refusal, "a stored block of "+p.class+">>keep")
		p.evaluates("Scratch new drop. 1", "1")
		p.applySet(p.setVariables(false, "items", "total"))
	}},
	{name: "rename a shared variable under a stored block", writes: true, command: "OBJECTS", needs: "classChanges", run: func(p *probe) {
		p.install("keep Shared := Array with: [Shared := 7]", "use Shared first value. ^Shared")
		p.evaluates("Scratch new keep. 1", "1")
		before, err := p.client.Class(p.ctx, p.class)
		if !p.ok(err) {
			return
		}
		after := before.Definition()
		after.ClassVariables = []string{"Renamed"}
		p.applySet(bridge.ExactStep(code.Change{
			Target: code.Target{Kind: code.KindClass, Class: before.FullName}, Renamed: code.Renaming{From: "Shared", To: "Renamed"},
			Before: &code.State{Class: before.Definition()}, After: &code.State{Class: after},
		}), bridge.DeleteMethodStep(p.method("keep")), bridge.EditStep(p.newEdit("use Renamed first value. ^Renamed")))
		p.evaluates("Scratch new use", "7")
	}},
	{name: "run a variable's initializer", writes: true, command: "OBJECTS", needs: "initializers", run: func(p *probe) {
		p.install("mark ^Shared")
		target := code.Target{Kind: code.KindInitializer, Class: p.class, Selector: "Shared"}
		p.applySet(bridge.ExactStep(code.Change{Target: target, After: &code.State{Text: "Shared := 3 + 4"}}))
		p.evaluates("Scratch new mark", "7")
	}},
	{name: "describe a shared variable", writes: true, command: "BINDINGS", run: func(p *probe) {
		bindings, err := p.client.Bindings(p.ctx, []string{p.class})
		if !p.ok(err) || !p.traits().HasBindings {
			return
		}
		if len(bindings) == 0 {
			p.skipped = "the image cannot write XML file-outs"
			return
		}
		p.expect(slices.ContainsFunc(bindings, func(each code.Binding) bool { return each.Name == "Shared" && each.IsPlain() }), "the variable Shared")
	}},
}
