package changeset

import (
	"maps"
	"slices"

	"clibridge/internal/code"
)

// Results gives, for each target that a series of changes touches, one change from its first state to its last, under
// its class's last name. A new class's comment and methods are targets of their own; a deleted class has none.
func Results(changes []code.Change) (results []code.Change) {
	n := historiesOf(changes)
	for _, h := range n.all {
		if n.byName[code.Path(h.name)] != h {
			continue // It was deleted, and another class has its name.
		}
		if h.definition != nil {
			results = append(results, classChange(h.name, h.definition.first, h.definition.last))
		}
		for _, target := range slices.SortedFunc(maps.Keys(h.parts), CompareTargets) {
			result := code.Change{Target: target, Before: h.parts[target].first, After: h.parts[target].last}
			if result.Class = h.name; !h.deleted() && !isNoComment(result) {
				results = append(results, result)
			}
		}
	}
	return results
}

// isNoComment is true of the empty comment that comes with a new class.
func isNoComment(change code.Change) bool {
	return change.Kind == code.KindComment && (change.After == nil || (change.Before == nil && change.After.Text == ""))
}

// Expand gives a change and, if it creates or deletes a class, a change for that class's comment and for each method.
func Expand(change code.Change) []code.Change {
	all := []code.Change{change}
	before, after := Parts(change.Class, change.Before), Parts(change.Class, change.After)
	if before != nil && after != nil {
		return all
	}
	for _, parts := range []map[code.Target]*code.State{before, after} {
		for _, target := range slices.SortedFunc(maps.Keys(parts), CompareTargets) {
			if target.Kind == code.KindMethod || parts[target].Text != "" {
				all = append(all, code.Change{Target: target, Before: before[target], After: after[target]})
			}
		}
	}
	return all
}

// Renames are renames of classes, oldest first.
type Renames []code.Renaming

// RenamesIn gives those of a set.
func RenamesIn(changes []code.Change) (renames Renames) {
	for _, change := range changes {
		if name := NewName(change); name != change.Class {
			renames = append(renames, code.Renaming{From: change.Class, To: name})
		}
	}
	return renames
}

// Follow gives an earlier change with the class names that hold after the renames.
func (r Renames) Follow(change code.Change) code.Change {
	for _, rename := range r {
		if code.Path(change.Class) == code.Path(rename.From) {
			change.Class = rename.To
		}
		if change.Kind == code.KindClass {
			change.After = underRenamed(change.After, rename.From, rename.To)
		}
	}
	return change
}
