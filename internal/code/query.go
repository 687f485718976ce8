package code

// StateQuery asks for the state of a target. WithMethods adds a class's comment and methods to its definition.
type StateQuery struct {
	Target
	WithMethods bool `json:"withMethods,omitempty"`
}

// Found is the present state of a target.
type Found struct {
	// Class is the qualified name of the target's class, or empty if there is no such class.
	Class string `json:"class"`
	// State is nil if the target does not exist.
	State *State `json:"state"`

	// Missing is the image's own word on a class that it does not have.
	Missing string `json:"missing,omitempty"`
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

// UseQuery asks for the methods that renaming something would concern.
type UseQuery struct {
	// Kind is selector, class or variable.
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	NewName string `json:"newName"`
	// Class and Side say where a variable is seen. It may be inherited.
	Class string `json:"class,omitempty"`
	Side  Side   `json:"side,omitempty"`
	// Package sets apart the users of a selector that are in it.
	Package string `json:"package,omitempty"`
}

// Uses has every method that may use a name, and may have some that do not.
type Uses struct {
	// Class is the class itself, or the one that defines the variable.
	Class *Class `json:"class"`
	// Inside are in the package or, for a variable, in its class and the subclasses. Outside are the others.
	Inside  []Method `json:"inside"`
	Outside []Method `json:"outside"`
	// System are those of them that came with the Smalltalk system.
	System []MethodRef `json:"system"`
	// IsSystemClass is true if Class came with it too.
	IsSystemClass bool `json:"isSystemClass"`
	// Proxies are the application's classes that take any message, with doesNotUnderstand:. Only a selector has them.
	Proxies []string `json:"proxies"`
	// HidingName and HidingNewName are the classes, among those of the methods, in which a variable has that name.
	HidingName    []string `json:"hidingName"`
	HidingNewName []string `json:"hidingNewName"`
	// NewNameIsGlobal is true if the new name is that of a global, which a variable would hide.
	NewNameIsGlobal bool `json:"newNameIsGlobal"`
}
