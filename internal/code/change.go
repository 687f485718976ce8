package code

import (
	"cmp"
	"strings"
)

// Kind is the kind of code that a [Change] is about.
type Kind string

// The kinds of change.
const (
	KindMethod  Kind = "method"
	KindClass   Kind = "class"
	KindComment Kind = "comment"
	// KindInitializer runs the Text of its After, with the class as self, once the set's code is installed and before its
	// tests. Selector is the class variable that it sets, or empty for the class's own initialize.
	KindInitializer Kind = "initializer"
)

// IsCode is false for a step that only runs something. It has no state to read, compare or put back.
func (k Kind) IsCode() bool { return k == KindMethod || k == KindClass || k == KindComment }

// Target names a method, a class or a class's comment. Class is the qualified name.
type Target struct {
	Kind     Kind   `json:"kind"`
	Class    string `json:"class"`
	Side     Side   `json:"side,omitempty"`
	Selector string `json:"selector,omitempty"`
}

// Method is the target as a method reference.
func (t Target) Method() MethodRef {
	return MethodRef{Class: t.Class, Side: t.Side, Selector: t.Selector}
}

// String leaves out the outermost name space, which every class has.
func (t Target) String() string {
	t.Class = Path(t.Class)
	switch t.Kind {
	case KindClass:
		return "class " + t.Class
	case KindComment:
		return "the comment of " + t.Class
	case KindRepair:
		return "the values of " + t.Selector
	case KindInitializer:
		return strings.TrimSuffix("the initializer of "+t.Class+"."+t.Selector, ".")
	}
	return t.Method().String()
}

// Change is a step from one state of a target to another. Nil means that the target does not exist.
//
// A class with both states is redefined in place, and renamed if their names differ; its comment and methods are
// then left out. A class that is created or deleted has them.
type Change struct {
	Target
	Before *State `json:"before"`
	After  *State `json:"after"`

	// Renamed is a variable of a redefined class that gets another name, and keeps its values.
	Renamed Renaming `json:"renamedVariable,omitzero"`
	// Force lets a redefinition drop the values that live instances hold.
	Force bool `json:"force,omitempty"`
	// AllowUndeclared installs a method that names undeclared variables, as older code may.
	AllowUndeclared bool `json:"allowUndeclared,omitempty"`
	// MakeNameSpace makes the name space of a new class, if it is missing. Deleting the class removes it again, once empty.
	MakeNameSpace bool `json:"makeNameSpace,omitempty"`
	// Irreversible says why the change cannot be reverted exactly.
	Irreversible string `json:"irreversible,omitempty"`
	// Kept marks a method that was to be deleted, and that the image has kept for running code.
	Kept bool `json:"kept,omitempty"`
	// Sample has values from the dry run of a repair. They are data, so they are neither sent nor journalled.
	Sample []RepairedValue `json:"-"`
}

// Renaming is an old name and a new one.
type Renaming struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Redefines reports whether the change keeps a class, and changes its definition or its name.
func (c Change) Redefines() bool {
	return c.Kind == KindClass && c.Before != nil && c.After != nil
}

// WithTexts gives a copy whose code has gone through convert.
func (c Change) WithTexts(convert func(string) string) Change {
	c.Before, c.After = c.Before.WithTexts(convert), c.After.WithTexts(convert)
	return c
}

// WhyIrreversible says why the change cannot be reverted exactly, or is empty.
func (c Change) WhyIrreversible() string {
	// A method that was only reclassified still has the code that it had.
	if c.Before != nil && c.After != nil && c.After.Lost() != "" && c.Before.Text == c.After.Text && c.Before.Protocol != c.After.Protocol {
		return c.Irreversible
	}
	return cmp.Or(c.Irreversible, c.Before.Lost())
}

// MethodTarget is the target of a method; on the instance side if no side is given.
func MethodTarget(ref MethodRef) Target {
	return Target{Kind: KindMethod, Class: ref.Class, Side: cmp.Or(ref.Side, InstanceSide), Selector: ref.Selector}
}
