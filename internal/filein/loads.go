package filein

import (
	"slices"
	"strings"

	"clibridge/internal/lazy"
	"clibridge/internal/syntax"
	"clibridge/smalltalk"
)

var (
	packageLoad = lazy.Compile(`\bPackageLoader(?:\s*;?\s*fileInPackages?:\s*(?:'[^']*'|#\w+|#\([^()]*\)))+`)
	packageName = lazy.Compile(`'[\w.-]+'|#\w+`)
)

// PackageLoads gives the statements with which the files load packages of the image's installation, as one expression.
// Their classes may be superclasses in the files, and then those statements cannot wait until the code is in.
func (s *Sources) PackageLoads(dialect smalltalk.Dialect, encoding string) (expression string, names []string) {
	for _, source := range s.Files {
		file, err := source.parse(dialect, encoding)
		if err != nil {
			return "", nil
		}
		for _, d := range file.Declarations {
			for _, name := range packagesLoadedBy(d, dialect) {
				if !slices.Contains(names, name) {
					expression, names = expression+"PackageLoader fileInPackage: '"+name+"'. ", append(names, name)
				}
			}
		}
	}
	return expression, names
}

func packagesLoadedBy(d syntax.Declaration, dialect smalltalk.Dialect) (names []string) {
	if d.Kind != syntax.Evaluate {
		return nil
	}
	parsed, err := syntax.ParseExpression(d.Text, dialect)
	if err != nil {
		return nil
	}
	for _, load := range packageLoad().FindAllStringIndex(d.Text, -1) {
		// The text of a comment or a string has no variables.
		if slices.ContainsFunc(parsed.Variables, func(each syntax.Variable) bool { return each.Start == load[0] }) {
			for _, name := range packageName().FindAllString(d.Text[load[0]:load[1]], -1) {
				names = append(names, strings.Trim(name, "'#"))
			}
		}
	}
	return names
}
