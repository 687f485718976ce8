package code

import (
	"strings"
)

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

// CommentState gives the class's comment as the state of its target.
func (class Class) CommentState() *State {
	return &State{Text: class.Comment, Exact: class.CommentExact}
}

// Definition gives the class without its comment and methods.
func (class Class) Definition() *Class {
	class.Comment, class.CommentExact, class.Methods = "", "", nil
	return &class
}

// ShapeParts takes a shape such as "indexed: byte; pools: A B" apart.
func (class Class) ShapeParts() map[string]string {
	parts := map[string]string{}
	for part := range strings.SplitSeq(class.Shape, ";") {
		if name, value, found := strings.Cut(part, ":"); found {
			parts[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return parts
}

// Contents is all the code of some packages.
type Contents struct {
	Packages []string `json:"packages"`
	// Classes have their comments and methods.
	Classes []Class `json:"classes"`
	// Extensions are the methods that the packages add to other classes.
	Extensions []Method `json:"extensions"`
}
