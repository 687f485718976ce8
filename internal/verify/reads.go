package verify

import (
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
)

var everything bridge.Page

// readChecks ask about what every Smalltalk has.
var readChecks = []check{
	{name: "list classes", run: func(p *probe) {
		names, err := p.client.Classes(p.ctx, "rderedcoll", "", everything)
		p.ok(err)
		includes(p, "the list", names.Items, "OrderedCollection")
		p.expect(!slices.Contains(names.Items, "Object"), "only names that match")
	}},
	{name: "page a list", run: func(p *probe) {
		all, err := p.client.Classes(p.ctx, "Collection", "", everything)
		p.ok(err)
		page, err := p.client.Classes(p.ctx, "Collection", "", bridge.Page{Limit: 2, Offset: 1})
		p.ok(err)
		equal(p, "the total", page.Total, len(all.Items))
		p.expect(len(all.Items) > 3 && slices.Equal(page.Items, all.Items[1:3]), "the second and third names")
	}},
	{name: "show a class", run: func(p *probe) {
		class, err := p.client.Class(p.ctx, "Point")
		p.ok(err)
		equal(p, "the name", class.Name, "Point")
		equal(p, "its variables", strings.Join(class.InstanceVariables, " "), "x y")
	}},
	{name: "take only exact names", run: func(p *probe) {
		_, err := p.client.Class(p.ctx, "deredCollection")
		p.refused("the end of a name", err, bridge.CodeNotFound)
	}},
	{name: "show a hierarchy", run: func(p *probe) {
		tree, err := p.client.Hierarchy(p.ctx, "Integer")
		p.ok(err)
		p.expect(len(tree.Superclasses) > 0 && tree.Superclasses[0] == "Number", "Number as the nearest superclass of Integer")
		includes(p, "the superclasses", tree.Superclasses, "Object")
		includes(p, "the subclasses", tree.Subclasses, "SmallInteger")
	}},
	{name: "list methods of both sides", run: func(p *probe) {
		for side, selector := range map[code.Side]string{code.InstanceSide: "x", code.ClassSide: "x:y:"} {
			methods, err := p.client.Methods(p.ctx, "Point", side)
			p.ok(err)
			p.expect(slices.ContainsFunc(methods, func(m bridge.MethodEntry) bool { return m.Selector == selector }), selector+" on Point's "+string(side)+" side")
		}
	}},
	{name: "show source", run: func(p *probe) {
		method := p.source(code.MethodRef{Class: "Collection", Selector: "addAll:"})
		if method.Source != "" || !p.server.Quirks.MayLackSource {
			// The text stays out of the report, as an application may have changed it.
			p.expect(strings.Contains(method.Source, "addAll:") && strings.Contains(method.Source, "add:"), "addAll: and add: in the source")
		}
		_, err := p.client.Source(p.ctx, code.MethodRef{Class: "Point", Selector: "noSuchSelector"})
		p.refused("a missing method", err, bridge.CodeNotFound)
	}},
	{name: "show what a method sends", run: func(p *probe) {
		method, err := p.client.Messages(p.ctx, code.MethodRef{Class: "Collection", Selector: "addAll:"})
		p.ok(err)
		includes(p, "the messages", method.Messages, "add:")
	}},
	{name: "find implementors and senders", run: func(p *probe) {
		includes(p, "the implementors", p.found(p.client.Find("", everything).Implementors(p.ctx, "addAll:")), "Collection>>addAll:")
		p.expect(len(p.found(p.client.Find("", everything).Senders(p.ctx, "addAll:", 0))) > 0, "senders of addAll:")
	}},
	{name: "search names", run: func(p *probe) {
		includes(p, "the matches", p.found(p.client.Find("", everything).Search(p.ctx, "ADDall:")), "Collection>>addAll:")
		includes(p, "the matches", p.found(p.client.Find("", everything).Search(p.ctx, "smallinteger")), "SmallInteger")
	}},
	{name: "list name spaces", needs: "namespaces", run: func(p *probe) {
		names, err := p.client.Namespaces(p.ctx)
		p.ok(err)
		includes(p, "the name spaces", names, "Smalltalk")
	}},
	{name: "list globals", run: func(p *probe) {
		globals, err := p.client.Globals(p.ctx, "", bridge.Page{Limit: 1})
		p.ok(err)
		p.expect(len(globals.Items) == 1 && globals.Total > 1, "one global of several")
	}},
	{name: "list processes", needs: "processes", run: func(p *probe) {
		processes, err := p.client.FindProcesses(p.ctx, bridge.ProcessQuery{}, everything)
		p.ok(err)
		p.expect(slices.ContainsFunc(processes.Items, func(process bridge.Process) bool { return len(process.Frames) > 0 }), "a process with a stack")
	}},
	{name: "hash classes", ours: true, run: func(p *probe) {
		first, err := p.client.ClassHashes(p.ctx, "Point")
		p.ok(err)
		second, err := p.client.ClassHashes(p.ctx, "Point")
		p.ok(err)
		p.expect(first["Point"] != "" && first["Point"] == second["Point"], "the same hash for Point twice")
	}},
}
