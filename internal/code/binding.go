package code

// Binding defines a name space or a shared variable, in a dialect where those have more than a name.
type Binding struct {
	// Owner is the path of the class or name space that has it.
	Owner, Name                    string
	IsNameSpace, Private, Constant bool
	Imports, Initializer           string
	Category, Package              string
}

// Path gives its name from below Smalltalk.
func (b Binding) Path() string { return Qualify(b.Owner, b.Name) }

// IsPlain reports whether a variable has nothing but its name.
func (b Binding) IsPlain() bool { return !b.Private && !b.Constant && b.Initializer == "" }
