// Package code is the model of an image's code: names, states, changes and the record of a request. It does no I/O.
package code

import "strings"

// Name is the name of a class or a name space. Root.Smalltalk.Bank.Loan, Smalltalk.Bank.Loan and Bank.Loan are the same.
type Name struct {
	// NameSpace is the path from below Smalltalk. It is empty for Smalltalk itself.
	NameSpace string
	Short     string
	// Qualified is false for a bare name, which may be in any name space.
	Qualified bool
}

// ParseName reads a name in any of its spellings.
func ParseName(text string) Name {
	path := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(text+".", "Root."), "Smalltalk."), ".")
	dot := strings.LastIndexByte(path, '.')
	return Name{NameSpace: path[:max(dot, 0)], Short: path[dot+1:], Qualified: strings.Contains(text, ".")}
}

// Path gives the name from below Smalltalk, and nothing for Smalltalk itself.
func (n Name) Path() string { return strings.TrimPrefix(n.NameSpace+"."+n.Short, ".") }

// Spaces gives the name spaces from below Smalltalk, outermost first.
func (n Name) Spaces() []string {
	return strings.FieldsFunc(n.NameSpace, func(r rune) bool { return r == '.' })
}

// Path is [Name.Path] of a text. Two names mean the same class if their paths are equal.
func Path(name string) string { return ParseName(name).Path() }

// ShortName leaves out the name spaces of a qualified name.
func ShortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// NameSpaceOf gives the path of the name space that a class is in.
func NameSpaceOf(class string) string { return ParseName(class).NameSpace }

// Qualify gives the path of a name within a name space.
func Qualify(nameSpace, name string) string {
	return strings.TrimPrefix(Path(nameSpace)+"."+name, ".")
}

// Resolve gives those of some classes that a name may mean in a name space. A class in that name space or around it
// wins, the nearest first. Any other may be imported.
func Resolve(name, nameSpace string, classes []string) []string {
	path := Path(name)
	if path != name {
		nameSpace = ""
	}
	for space := Path(nameSpace); ; space = NameSpaceOf(space) {
		for _, class := range classes {
			if Path(class) == Qualify(space, path) {
				return []string{class}
			}
		}
		if space == "" {
			break
		}
	}
	var imported []string
	for _, class := range classes {
		if strings.HasSuffix(class, "."+path) {
			imported = append(imported, class)
		}
	}
	return imported
}
