package code

import (
	"slices"
)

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
	// Repair is set for [KindRepair].
	Repair *Repair `json:"repair,omitempty"`
	// UndoToken names what the image still holds of a class that was deleted or lost values. Given back, it restores them.
	UndoToken string `json:"undoToken,omitempty"`
	// Unknown is true when the image has not told the text.
	Unknown bool `json:"unknown,omitempty"`
	// Deferred marks an initializer that its set only records. It runs later, after the expressions that it follows in a file.
	Deferred bool `json:"deferred,omitempty"`
}

// WithTexts gives a copy whose code has gone through convert.
func (s *State) WithTexts(convert func(string) string) *State {
	if s == nil {
		return nil
	}
	state := *s
	state.Text = convert(s.Text)
	if s.Repair != nil {
		state.Repair = new(*s.Repair)
		state.Repair.Objects = convert(s.Repair.Objects)
	}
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

// Lost says why a state could not be brought back, or is empty.
func (s *State) Lost() string {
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
