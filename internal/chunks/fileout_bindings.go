package chunks

import (
	"cmp"
	"slices"
	"strings"

	"clibridge/internal/code"
)

// Owners gives the classes of some parts, and the name spaces around them.
func Owners(parts []Part) []string {
	owners := []string{"Smalltalk"}
	for _, part := range parts {
		for path := code.Path(part.FullName); path != ""; path = code.NameSpaceOf(path) {
			owners = append(owners, "Smalltalk."+path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(owners)))
}

// WithBindings gives each of the packages' bindings to one part: a class's variables to that class, and a name space with
// its variables to the first class that loads in it. It names the variables and name spaces that it has no binding for.
func WithBindings(parts []Part, bindings []code.Binding, packages []string) (_ []Part, missing []string) {
	parts = InLoadOrder(parts)
	known, own := map[string]bool{}, map[string]bool{}
	for _, binding := range slices.SortedFunc(slices.Values(bindings), func(a, b code.Binding) int { return cmp.Compare(a.Path(), b.Path()) }) {
		known[binding.Path()] = true
		home := binding.Owner
		if binding.IsNameSpace {
			home = binding.Path()
		}
		at := slices.IndexFunc(parts, func(part Part) bool {
			return home == "" || code.Path(part.FullName) == home || (!part.IsExtension && strings.HasPrefix(code.Path(part.FullName), home+"."))
		})
		if at < 0 {
			continue
		}
		part := &parts[at]
		switch isOfClass := code.Path(part.FullName) == home && !part.IsExtension; {
		case isOfClass || slices.Contains(packages, binding.Package):
		case binding.IsNameSpace && binding.Package == part.Package: // The file has only a class, or the image has no packages.
		case !binding.IsNameSpace && binding.Package == "" && own[home] && len(packages) > 0:
		default:
			continue
		}
		part.Bindings, own[binding.Path()] = append(part.Bindings, binding), true
	}
	for _, part := range parts {
		paths := []string{code.NameSpaceOf(part.FullName)}
		for _, variable := range part.ClassVariables {
			paths = append(paths, code.Qualify(part.FullName, variable))
		}
		for _, path := range paths {
			if path != "" && !known[path] && !part.IsExtension {
				missing, known[path] = append(missing, path), true
			}
		}
	}
	return parts, missing
}
