package bridge

import "encoding/json"

// Side is the instance side or the class side of a class.
type Side string

// The sides of a class. Where a side may be left empty, the documentation says what that means.
const (
	InstanceSide Side = "instance"
	ClassSide    Side = "class"
)

// Page picks a part of a list. A zero Limit means all the rest.
type Page struct {
	Limit, Offset int
}

// List is a page of a longer list.
type List[Item any] struct {
	Items []Item `json:"items"`
	Total int    `json:"total"`
	// MayBeCut is true when the original server has stopped at its limit of 100.
	MayBeCut bool `json:"mayBeCut,omitempty"`
}

// MethodRef names a method.
type MethodRef struct {
	Class    string `json:"class"`
	Side     Side   `json:"side"`
	Selector string `json:"selector"`
}

// String spells the reference as Smalltalk does, such as "Date class>>today".
func (m MethodRef) String() string {
	if m.Side == ClassSide {
		return m.Class + " class>>" + m.Selector
	}
	return m.Class + ">>" + m.Selector
}

// Method is a method with its source.
type Method struct {
	MethodRef
	// FullName is the qualified name of the class.
	FullName string `json:"fullName,omitempty"`
	// Source has LF for line ends. It is empty when the image has no source for the method.
	Source     string `json:"source"`
	Protocol   string `json:"protocol,omitempty"`
	Decompiled bool   `json:"decompiled,omitempty"`
	// Package, Exact and Inexact are as in [State].
	Package string `json:"package,omitempty"`
	Exact   string `json:"exact,omitempty"`
	Inexact string `json:"inexact,omitempty"`
}

// noSource is what both servers send in place of source that the image lacks.
const noSource = "(source not available)"

// UnmarshalJSON reads a method as the image sends it.
func (m *Method) UnmarshalJSON(text []byte) error {
	type members Method
	err := json.Unmarshal(text, (*members)(m))
	if m.Source == noSource {
		m.Source = ""
	}
	return err
}

// MethodEntry is a line in the list of a class's methods. The original server tells no protocol.
type MethodEntry struct {
	Selector string `json:"selector"`
	Protocol string `json:"protocol,omitempty"`
	// From is the class, or class side, that an inherited method is in.
	From string `json:"from,omitempty"`
}

// Class is the definition of a class.
type Class struct {
	Name                   string   `json:"name"`
	FullName               string   `json:"fullName,omitempty"`
	Superclass             string   `json:"superclass,omitempty"`
	InstanceVariables      []string `json:"instanceVariables,omitzero"`
	ClassVariables         []string `json:"classVariables,omitzero"`
	ClassInstanceVariables []string `json:"classInstanceVariables,omitzero"`
	Category               string   `json:"category,omitempty"`
	Comment                string   `json:"comment,omitempty"`
	// Shape is what else defines the class, in its dialect's terms: indexed slots, pools, imports.
	Shape string `json:"shape,omitempty"`
	// Package is set in a dialect whose packages are not its categories.
	Package string `json:"package,omitempty"`
	// CommentExact is the comment's [State.Exact].
	CommentExact string `json:"commentExact,omitempty"`
	// Inexact says why the class could not be made again from this definition.
	Inexact string `json:"inexact,omitempty"`
	// Methods has both sides' methods, where they were asked for.
	Methods []Method `json:"methods,omitzero"`
}

// Hierarchy gives the superclasses of a class, nearest first, and its direct subclasses.
type Hierarchy struct {
	Class        string   `json:"class"`
	Superclasses []string `json:"superclasses"`
	Subclasses   []string `json:"subclasses"`
}

// Messages is what a compiled method sends and holds.
type Messages struct {
	MethodRef
	Messages []string `json:"messages"`
	Literals []string `json:"literals"`
}

// Match is a class or a method that a search found. A class has no selector.
type Match struct {
	Class    string `json:"class"`
	Side     Side   `json:"side,omitempty"`
	Selector string `json:"selector,omitempty"`
	// Line is the first matching line after a search in source, and a sender's first line that has the selector.
	Line string `json:"line,omitempty"`
	// Access is "read", "write" or "read/write", for a variable's references.
	Access string `json:"access,omitempty"`
}

// Global is a global variable. Value is set for simple objects.
type Global struct {
	Name  string          `json:"name"`
	Class string          `json:"class"`
	Value json.RawMessage `json:"value,omitempty"`
}
