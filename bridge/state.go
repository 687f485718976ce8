package bridge

import (
	"cmp"
	"slices"
	"strings"
)

// Kind is the kind of code that a [Change] is about.
type Kind string

// The kinds of change.
const (
	KindMethod  Kind = "method"
	KindClass   Kind = "class"
	KindComment Kind = "comment"
)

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
	t.Class = strings.TrimPrefix(t.Class, "Smalltalk.")
	switch t.Kind {
	case KindClass:
		return "class " + t.Class
	case KindComment:
		return "the comment of " + t.Class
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

// State is the code of a [Target] at one moment.
type State struct {
	// Text is a method's source or a comment.
	Text     string `json:"text,omitempty"`
	Protocol string `json:"protocol,omitempty"`
	// Package is a method's, in a dialect whose packages are not its categories.
	Package    string `json:"package,omitempty"`
	Decompiled bool   `json:"decompiled,omitempty"`
	// Exact tells what Text, which is Unicode with LF for line ends, leaves out, as in "latin1 crlf=2,5".
	Exact string `json:"exact,omitempty"`
	// Inexact says why this code cannot be brought back from Text.
	Inexact string `json:"inexact,omitempty"`
	// Class is the state of a class.
	Class *Class `json:"definition,omitempty"`
	// UndoToken names what the image still holds of a class that was deleted or lost values. Given back, it restores them.
	UndoToken string `json:"undoToken,omitempty"`
	// Unknown is true when the image has not told the text.
	Unknown bool `json:"unknown,omitempty"`

	// hash stands for a whole class on the first release of the server.
	hash string
}

// State gives the method as the state of its target; nil for a nil method.
func (m *Method) State() *State {
	if m == nil {
		return nil
	}
	return &State{
		Text: m.Source, Protocol: m.Protocol, Package: m.Package, Decompiled: m.Decompiled,
		Exact: m.Exact, Inexact: m.Inexact, Unknown: m.Source == "",
	}
}

// AsMethod is the inverse of [Method.State].
func (s *State) AsMethod(ref MethodRef) Method {
	return Method{
		MethodRef: ref, FullName: ref.Class, Source: s.Text, Protocol: s.Protocol, Package: s.Package,
		Decompiled: s.Decompiled, Exact: s.Exact, Inexact: s.Inexact,
	}
}

// CommentState gives the class's comment as the state of its target.
func (class Class) CommentState() *State {
	return &State{Text: class.Comment, Exact: class.CommentExact}
}

// Definition gives the class without its comment and methods.
func (class Class) Definition() *Class {
	class.Comment, class.CommentExact, class.Methods = "", "", nil
	return &class
}

// noteMissingSource takes out of a state from the wire the words that stand for no source.
func (s *State) noteMissingSource() {
	if s != nil && s.Text == noSource {
		s.Text, s.Unknown = "", true
	}
}

// onWire puts those words back, so that the image checks that it still has no source.
func (s *State) onWire(reveal func(string) string) *State {
	if s = s.withTexts(reveal); s == nil {
		return nil
	}
	if s.Unknown {
		s.Text, s.Unknown = noSource, false
	}
	for at := range cmp.Or(s.Class, &Class{}).Methods {
		s.Class.Methods[at].Source = cmp.Or(s.Class.Methods[at].Source, noSource)
	}
	return s
}

// withTexts gives a copy whose code has gone through convert.
func (s *State) withTexts(convert func(string) string) *State {
	if s == nil {
		return nil
	}
	state := *s
	state.Text = convert(s.Text)
	if s.Class != nil {
		class := *s.Class
		class.Comment, class.Methods = convert(class.Comment), slices.Clone(class.Methods)
		for i, method := range class.Methods {
			class.Methods[i].Source = convert(method.Source)
		}
		state.Class = &class
	}
	return &state
}

// withTexts gives a copy whose code has gone through convert.
func (c Change) withTexts(convert func(string) string) Change {
	c.Before, c.After = c.Before.withTexts(convert), c.After.withTexts(convert)
	return c
}

// lost says why a state could not be brought back, or is empty.
func (s *State) lost() string {
	switch {
	case s == nil:
		return ""
	case s.Inexact != "":
		return s.Inexact
	case s.Unknown:
		return "the image had no source for it"
	case s.Class == nil:
		return ""
	}
	for _, method := range s.Class.Methods {
		if method.Source == "" {
			return "the image had no source for some methods, such as " + method.String()
		}
		if method.Inexact != "" {
			return method.String() + ": " + method.Inexact
		}
	}
	return s.Class.Inexact
}

// WhyIrreversible says why the change cannot be reverted exactly, or is empty.
func (c Change) WhyIrreversible() string {
	// A method that was only reclassified still has the code that it had.
	if c.Before != nil && c.After != nil && c.After.lost() != "" && c.Before.Text == c.After.Text && c.Before.Protocol != c.After.Protocol {
		return c.Irreversible
	}
	return cmp.Or(c.Irreversible, c.Before.lost())
}
