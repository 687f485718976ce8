package changeset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"clibridge/internal/code"
)

// This file puts a net result in an order that loads.

// partChanges gives the methods that go, under their classes' first names, and the other comments and methods.
func (n *histories) partChanges() (removals, parts []code.Change) {
	for _, h := range n.all {
		for _, target := range slices.SortedFunc(maps.Keys(h.parts), CompareTargets) {
			change := code.Change{Target: target, Before: h.parts[target].first, After: h.parts[target].last}
			switch {
			case h.deleted() || isNoComment(change) || Same(change.Before, change.After):
			case change.After == nil:
				change.Class = h.firstName
				removals = append(removals, change)
			default:
				change.Class = h.name
				parts = append(parts, change)
			}
		}
	}
	return removals, parts
}

func (n *histories) survivors() []*history {
	return slices.DeleteFunc(slices.Clone(n.all), func(h *history) bool { return h.definition == nil || h.created() || h.deleted() })
}

// shrink takes out the variables that go, before any class gets new ones: a loader refuses a variable that a subclass
// still has. It also moves classes out from under those that are deleted. Interim has how that leaves each class.
func (n *histories) shrink() (changes []code.Change, interim map[*history]*code.State) {
	interim = map[*history]*code.State{}
	for _, h := range n.survivors() {
		class, last := h.definition.first.Class.Definition(), h.definition.last.Class
		class.InstanceVariables = common(class.InstanceVariables, last.InstanceVariables)
		class.ClassVariables = common(class.ClassVariables, last.ClassVariables)
		class.ClassInstanceVariables = common(class.ClassInstanceVariables, last.ClassInstanceVariables)
		for range n.all {
			at := slices.IndexFunc(n.all, func(other *history) bool {
				return other.deleted() && !other.created() && sameClassName(other.firstName, class.Superclass)
			})
			if at < 0 {
				break
			}
			class.Superclass = n.all[at].definition.first.Class.Superclass
		}
		if interim[h] = (&code.State{Class: class}); !Same(h.definition.first, interim[h]) {
			changes = append(changes, classChange(h.firstName, h.definition.first, interim[h]))
		}
	}
	return changes, interim
}

func common(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(others, name) })
}

// deletions come with subclasses first.
func (n *histories) deletions() (changes []code.Change) {
	doomed := slices.DeleteFunc(slices.Clone(n.all), func(h *history) bool { return !h.deleted() || h.created() })
	for _, h := range slices.Backward(superclassesFirst(doomed, func(h *history) (string, *code.State) { return h.firstName, h.definition.first })) {
		changes = append(changes, classChange(h.firstName, h.definition.first, nil))
	}
	return changes
}

// renames go by way of a temporary name where another class still has the new one.
func (n *histories) renames(interim map[*history]*code.State) (changes []code.Change) {
	names := map[*history]string{}
	move := func(h *history, name string) {
		from, renamed := cmp.Or(names[h], h.firstName), interim[h].Class.Definition()
		renamed.Name, renamed.FullName = code.ShortName(name), name
		changes = append(changes, classChange(from, interim[h], &code.State{Class: renamed}))
		names[h], interim[h] = name, &code.State{Class: renamed}
		for other, state := range interim {
			interim[other] = underRenamed(state, from, name)
		}
	}
	renamed := slices.DeleteFunc(n.survivors(), func(h *history) bool { return code.Path(h.name) == code.Path(h.firstName) })
	for at, h := range renamed {
		if slices.ContainsFunc(renamed, func(other *history) bool { return code.Path(other.name) == code.Path(h.firstName) }) {
			move(h, fmt.Sprintf("%sRenamed%d", h.firstName, at+1))
		}
	}
	for _, h := range renamed {
		move(h, h.name)
	}
	return changes
}

func (n *histories) definitions(interim map[*history]*code.State) (changes []code.Change) {
	defined := slices.DeleteFunc(slices.Clone(n.all), func(h *history) bool { return h.definition == nil || h.deleted() })
	for _, h := range superclassesFirst(defined, func(h *history) (string, *code.State) { return h.name, h.definition.last }) {
		if !Same(interim[h], h.definition.last) {
			changes = append(changes, classChange(h.name, interim[h], h.definition.last))
		}
	}
	return changes
}

// superclassesFirst keeps the order otherwise.
func superclassesFirst(classes []*history, describe func(*history) (name string, definition *code.State)) (sorted []*history) {
	byShortName := map[string][]*history{}
	for _, h := range classes {
		name, _ := describe(h)
		byShortName[code.ShortName(name)] = append(byShortName[code.ShortName(name)], h)
	}
	visited := map[*history]bool{}
	var visit func(*history)
	visit = func(h *history) {
		if visited[h] {
			return
		}
		visited[h] = true
		_, definition := describe(h)
		for _, candidate := range byShortName[code.ShortName(definition.Class.Superclass)] {
			if name, _ := describe(candidate); sameClassName(name, definition.Class.Superclass) {
				visit(candidate)
			}
		}
		sorted = append(sorted, h)
	}
	for _, h := range classes {
		visit(h)
	}
	return sorted
}
