package verify

import (
	"strings"

	"clibridge/bridge"
	"clibridge/internal/changeset"
)

var dataChecks = []check{
	{name: "read objects without sending them a message", writes: true, command: "OBJECTS", needs: "objects", run: func(p *probe) {
		p.install("total: aNumber total := aNumber", "printOn: aStream Shared := nil", "instVarAt: index Shared := nil",
			`stock
	Shared := OrderedCollection with: (self class new total: 1) with: self.
	total := 2.5.
	items := Array with: (Dictionary new at: 'key' put: #value; yourself) with: (IdentityDictionary new at: #a put: $b; yourself)
		with: (Set with: 1 / 2) with: (Array with: self with: (Time fromSeconds: 3725) with: 3 @ 4)`)
		p.evaluates("Scratch new stock. 1", "1")
		shown := p.objects(bridge.ObjectQuery{Name: p.scratch("Scratch.Shared"), Path: []string{"2"}, Depth: 3})
		for _, part := range []string{
			"total: 2.5", "a Dictionary ('key' -> #value)", "an IdentityDictionary (#a -> $b)", "1/2", p.scratch("<cycle: a Scratch>"), "01:02:05", "3@4",
		} {
			p.contains("the object", shown, part)
		}
		equal(p, "the instances with total 1", p.objects(bridge.ObjectQuery{Class: p.class, Where: []bridge.Condition{{Slot: "total", Literal: "1"}}}),
			p.scratch("1: a Scratch {total: 1, items: nil}\n"))
		equal(p, "a path", p.objects(bridge.ObjectQuery{Name: p.scratch("Scratch.Shared"), Path: []string{"2", "items", "1"}}), "'key': #value\n")
	}},
	{name: "repair a variable, and put it back", writes: true, command: "OBJECTS", needs: "repair", run: func(p *probe) {
		p.install("total: aNumber total := aNumber", "total ^total", "hash ^total", "= another ^self == another", "all ^Shared",
			"stock Shared := (1 to: 20) inject: Set new into: [:all :each | all add: (self class new total: each); yourself]")
		const sumOfFound = "Scratch new all inject: 0 into: [:sum :each | (Scratch new all includes: each) ifTrue: [sum + each total] ifFalse: [sum]]"
		p.evaluates("Scratch new stock. 1", "1")
		repair := bridge.RepairStep(p.scratch("Scratch new all"), "total", "total * 7 + self total")
		applied, err := p.trySet(repair)
		if !p.ok(err) {
			return
		}
		p.evaluates(sumOfFound, "1680")
		back := changeset.Inverse(applied.Changes)[0]
		p.applySet(bridge.ExactStep(back))
		p.evaluates(sumOfFound, "210")
		p.applySet(bridge.RepairStep(p.scratch("Scratch new all"), "items", "total"))
	}},
}

// objects gives a line for each slot.
func (p *probe) objects(query bridge.ObjectQuery) string {
	found, err := p.client.Objects(p.ctx, query, everything)
	p.ok(err)
	var lines strings.Builder
	for _, slot := range found.Slots {
		lines.WriteString(slot.Name + ": " + slot.Value + "\n")
	}
	return lines.String()
}
