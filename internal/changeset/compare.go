// Package changeset computes with lists of changes: their inverse, their net result, how they fit an image, and their
// diff. It does no I/O.
package changeset

import (
	"maps"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/text"
)

// Normalized is code without what images and file-ins change by themselves: line ends, and white space around it.
// A line end that matters is told by [code.State.Exact].
func Normalized(source string) string {
	return strings.TrimSpace(text.WithLF(source))
}

// Key gives a target in the one spelling that every server's name for it comes to.
func Key(target code.Target) code.Target {
	target.Class = code.Path(target.Class)
	return target
}

// IsNamed reports whether a name that a person has typed, with or without its name spaces, can mean this class.
func IsNamed(class, typed string) bool {
	return code.Path(class) == code.Path(typed) || strings.HasSuffix(class, "."+typed)
}

// sameClassName allows for the short name that a server gives where that is unique.
func sameClassName(a, b string) bool {
	return code.Path(a) == code.Path(b) || a == code.ShortName(b) || b == code.ShortName(a)
}

func sameWhereKnown(a, b string) bool { return a == b || a == "" || b == "" }

func sameDefinition(a, b *code.Class) bool {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	return code.ShortName(a.Name) == code.ShortName(b.Name) && sameClassName(a.Superclass, b.Superclass) &&
		a.Category == b.Category && a.Shape == b.Shape && sameWhereKnown(a.Package, b.Package) &&
		slices.Equal(a.InstanceVariables, b.InstanceVariables) &&
		slices.Equal(sorted(a.ClassVariables), sorted(b.ClassVariables)) &&
		slices.Equal(a.ClassInstanceVariables, b.ClassInstanceVariables)
}

// Parts gives a class's comment and methods as targets of their own.
func Parts(name string, state *code.State) map[code.Target]*code.State {
	if state == nil || state.Class == nil {
		return nil
	}
	parts := map[code.Target]*code.State{{Kind: code.KindComment, Class: name}: state.Class.CommentState()}
	for _, method := range state.Class.Methods {
		parts[code.Target{Kind: code.KindMethod, Class: name, Side: method.Side, Selector: method.Selector}] = method.State()
	}
	return parts
}

// Same compares two states. Of a class it compares the definition; protocols and packages, only where both are known.
func Same(a, b *code.State) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Class != nil && b.Class != nil:
		return sameDefinition(a.Class, b.Class)
	}
	return Normalized(a.Text) == Normalized(b.Text) && a.Exact == b.Exact &&
		sameWhereKnown(a.Protocol, b.Protocol) && sameWhereKnown(a.Package, b.Package)
}

// CodeOf gives a state without its protocol and its package.
func CodeOf(state *code.State) *code.State {
	if state == nil {
		return nil
	}
	return &code.State{Text: state.Text, Exact: state.Exact, Class: state.Class}
}

// sameWhole compares a class's comment and methods too.
func sameWhole(a, b *code.State) bool {
	return Same(a, b) && maps.EqualFunc(Parts("", a), Parts("", b), Same)
}

// NewName is the name of a change's class after it.
func NewName(change code.Change) string {
	if !change.Redefines() || change.Before.Class.Name == change.After.Class.Name {
		return change.Class
	}
	if change.After.Class.FullName != "" && code.ShortName(change.After.Class.FullName) == code.ShortName(change.After.Class.Name) {
		return change.After.Class.FullName
	}
	return strings.TrimSuffix(change.Class, code.ShortName(change.Class)) + code.ShortName(change.After.Class.Name)
}

// Inverse gives the changes that take back a set's code and its repairs. They may name undeclared variables, as the older code did.
func Inverse(changes []code.Change) []code.Change {
	inverse := make([]code.Change, 0, len(changes))
	for _, change := range slices.Backward(changes) {
		if change.Kind.IsCode() && !change.Kept {
			inverse = append(inverse, inverseOf(change))
		} else if change.Kind == code.KindRepair && !change.WasSkipped() {
			inverse = append(inverse, uncounted(code.Change{Target: change.Target, Before: change.After, After: change.Before}))
		}
	}
	return inverse
}

func inverseOf(change code.Change) code.Change {
	back := code.Change{
		Target: change.Target, Before: change.After, After: change.Before, AllowUndeclared: true, MakeNameSpace: change.MakeNameSpace,
		Renamed: code.Renaming{From: change.Renamed.To, To: change.Renamed.From},
	}
	back.Class = NewName(change)
	return back
}

// OnlyCode leaves out the steps that only run something.
func OnlyCode(changes []code.Change) []code.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(change code.Change) bool { return !change.Kind.IsCode() })
}
