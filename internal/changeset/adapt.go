package changeset

import (
	"slices"

	"clibridge/internal/code"
)

// Portable gives a change as another image can take it: with no undo token of the first one, and not forced.
func Portable(change code.Change) code.Change {
	change.Force, change.Irreversible = false, ""
	if change.Kind == code.KindRepair {
		return uncounted(change)
	}
	if change.After != nil {
		change.After = new(*change.After)
		change.After.UndoToken = ""
	}
	return change
}

// Restorable gives an irreversible change with as much of its earlier state as can be brought back.
// It reports false if that is nothing.
func Restorable(change code.Change) (code.Change, bool) {
	if change.Before == nil || change.Before.Unknown || change.Kind == code.KindRepair {
		return change, change.Before == nil
	}
	before := *change.Before
	before.Inexact, change.Irreversible, change.Before = "", "", &before
	if before.Class != nil {
		before.Class = new(*before.Class)
		before.Class.Inexact = ""
		before.Class.Methods = slices.DeleteFunc(slices.Clone(before.Class.Methods), func(method code.Method) bool { return method.Source == "" })
		for at := range before.Class.Methods {
			before.Class.Methods[at].Inexact = ""
		}
	}
	return change, true
}

// WithInheritedShapes completes changes whose outcome the image never reported. A class gets its shape from its
// superclass, so that is taken from the present state.
func WithInheritedShapes(changes []code.Change, present func(code.Change) *code.State) []code.Change {
	changes = slices.Clone(changes)
	for at, change := range changes {
		if now := present(change); now != nil && now.Class != nil && change.After != nil && change.After.Class.Shape == "" {
			after := *change.After
			after.Class = new(*after.Class)
			after.Class.Shape, changes[at].After = now.Class.Shape, &after
		}
	}
	return changes
}
