package changeset

import (
	"fmt"
	"maps"
	"slices"

	"clibridge/internal/code"
)

// CarriedVariables names the variables that the changes rename, or move to another class. A change set carries their
// values along, which a file cannot do: a loader sees one variable go, and another come.
func CarriedVariables(changes []code.Change) (names []string) {
	type place struct{ class, variable string }
	var lost, gained []place
	for _, change := range changes {
		switch {
		case !change.Redefines():
		case change.Renamed.From != "":
			names = append(names, fmt.Sprintf("%s of %s, now %s", change.Renamed.From, code.Path(change.Class), change.Renamed.To))
		default:
			before, after := variablesOf(change.Before.Class), variablesOf(change.After.Class)
			for _, variable := range slices.Concat(before, after) {
				if !slices.Contains(after, variable) {
					lost = append(lost, place{code.Path(change.Class), variable})
				} else if !slices.Contains(before, variable) {
					gained = append(gained, place{code.Path(change.Class), variable})
				}
			}
		}
	}
	for _, from := range lost {
		if at := slices.IndexFunc(gained, func(to place) bool { return to.variable == from.variable && to.class != from.class }); at >= 0 {
			names = append(names, fmt.Sprintf("%s of %s, now in %s", from.variable, from.class, gained[at].class))
		}
	}
	return names
}

func variablesOf(class *code.Class) []string {
	return slices.Concat(class.InstanceVariables, class.ClassVariables, class.ClassInstanceVariables)
}

// ChangeIndexing reports whether a class becomes indexed, or stops being so. Its subclasses follow, with no change of their own.
func ChangeIndexing(changes []code.Change) bool {
	return slices.ContainsFunc(changes, func(change code.Change) bool {
		return change.Redefines() && change.Before.Class.ShapeParts()["indexed"] != change.After.Class.ShapeParts()["indexed"]
	})
}

// WithIndexingOf gives a class's state with the indexing that another state has.
func WithIndexingOf(state, other *code.State) *code.State {
	if state == nil || other == nil || state.Class == nil || other.Class == nil {
		return state
	}
	parts, otherParts := state.Class.ShapeParts(), other.Class.ShapeParts()
	delete(parts, "indexed")
	delete(otherParts, "indexed")
	if !maps.Equal(parts, otherParts) {
		return state
	}
	class := *state.Class
	class.Shape = other.Class.Shape
	return &code.State{Class: &class}
}
