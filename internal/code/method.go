package code

import (
	"encoding/json"
)

// Side is the instance side or the class side of a class.
type Side string

// The sides of a class. Where a side may be left empty, the documentation says what that means.
const (
	InstanceSide Side = "instance"
	ClassSide    Side = "class"
)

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
	// Author is there only if it was asked for, and the method has been changed through the bridge.
	Author *Author `json:"author,omitempty"`
}

// NoSource is what both servers send in place of source that the image lacks.
const NoSource = "(source not available)"

// UnmarshalJSON reads a method as the image sends it.
func (m *Method) UnmarshalJSON(text []byte) error {
	type members Method
	err := json.Unmarshal(text, (*members)(m))
	if m.Source == NoSource {
		m.Source = ""
	}
	return err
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
