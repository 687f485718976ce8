package changeset

import (
	"cmp"
	"maps"
	"slices"

	"clibridge/internal/code"
)

// span is the first state of something and its last.
type span struct{ first, last *code.State }

// history follows one class through its renames.
type history struct {
	firstName, name string
	// definition is nil while only the class's comment and methods have changed.
	definition *span
	parts      map[code.Target]*span
	lastStep   int
	// displaced is the deleted class whose name this one has taken.
	displaced *history
}

func (h *history) stepPart(target code.Target, before, after *code.State) {
	if h.parts[target] == nil {
		h.parts[target] = &span{first: before}
	}
	h.parts[target].last = after
}

func (h *history) created() bool { return h.definition != nil && h.definition.first == nil }
func (h *history) deleted() bool { return h.definition != nil && h.definition.last == nil }

func classChange(name string, before, after *code.State) code.Change {
	return code.Change{Target: code.Target{Kind: code.KindClass, Class: name}, Before: before, After: after}
}

type histories struct {
	all    []*history
	byName map[string]*history
	steps  int
	// initializers are in the order in which they ran.
	initializers []initializer
}

func historiesOf(changes []code.Change) *histories {
	n := &histories{byName: map[string]*history{}}
	for _, change := range changes {
		n.add(change)
	}
	return n
}

// add takes a class apart, so that deleting it and bringing it back comes to nothing.
func (n *histories) add(change code.Change) {
	h := n.byName[code.Path(change.Class)]
	if h == nil {
		h = &history{firstName: change.Class, name: change.Class, parts: map[code.Target]*span{}}
		n.all, n.byName[code.Path(change.Class)] = append(n.all, h), h
	}
	if change.Kind == code.KindInitializer {
		n.initializers = append(n.initializers, initializer{h, change})
	}
	if !change.Kind.IsCode() {
		return
	}
	if change.Kind != code.KindClass {
		h.stepPart(partOf(change.Target), change.Before, change.After)
		return
	}
	if h.definition == nil {
		h.definition = &span{first: n.withFirstNames(definitionOf(change.Before))}
	}
	n.steps++
	h.definition.last, h.lastStep = definitionOf(change.After), n.steps
	if change.Redefines() {
		n.rename(h, NewName(change))
		return
	}
	before, after := Parts("", change.Before), Parts("", change.After)
	// An earlier class of this name may have gone without the journal's knowing, as in a restart.
	for _, target := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)), slices.Collect(maps.Keys(h.parts))) {
		h.stepPart(target, before[target], after[target])
	}
}

// withFirstNames names a class's superclass as that was named before any rename.
func (n *histories) withFirstNames(definition *code.State) *code.State {
	for _, other := range n.all {
		if definition != nil && other.name != other.firstName && !other.deleted() && sameClassName(other.name, definition.Class.Superclass) {
			return underRenamed(definition, other.name, other.firstName)
		}
	}
	return definition
}

func definitionOf(state *code.State) *code.State {
	if state == nil {
		return nil
	}
	return &code.State{Class: state.Class.Definition()}
}

func (n *histories) rename(h *history, name string) {
	if code.Path(name) == code.Path(h.name) {
		return
	}
	for _, other := range n.all {
		if other.definition != nil {
			other.definition.last = underRenamed(other.definition.last, h.name, name)
		}
	}
	n.byName[code.Path(h.name)] = h.displaced
	h.displaced, n.byName[code.Path(name)], h.name = n.byName[code.Path(name)], h, name
}

// netOfCode is [Net] for changes that have no repair. Initializers come last.
func netOfCode(changes []code.Change) []code.Change {
	n := historiesOf(changes)
	slices.SortStableFunc(n.all, func(a, b *history) int { return cmp.Compare(a.lastStep, b.lastStep) })
	removals, parts := n.partChanges()
	shrunk, interim := n.shrink()
	return slices.Concat(removals, shrunk, n.deletions(), n.renames(interim), n.definitions(interim), parts, n.lastInitializers())
}
