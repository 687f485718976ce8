package syntax

import "strings"

// ShortName leaves out the name spaces of a qualified name.
func ShortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// Path gives a name from below Smalltalk: Bank.Loan for Root.Smalltalk.Bank.Loan, and nothing for Smalltalk itself.
func Path(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name+".", "Root."), "Smalltalk."), ".")
}

// NameSpaceOf gives the path of the name space that a class is in.
func NameSpaceOf(class string) string {
	path := Path(class)
	return path[:max(strings.LastIndexByte(path, '.'), 0)]
}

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
