package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"clibridge/internal/wire"
)

// needsPackages refuses the reply of a server from before PACKAGES, which ignores the arguments that came with it.
func needsPackages(reply *wire.Reply, what string) error {
	if reply == nil || reply.Server.Commands["PACKAGES"] != "" {
		return nil
	}
	return publicError(wire.NeedsUpgrade(what))
}

// Package is a package or a class category.
type Package struct {
	Name    string `json:"name"`
	Classes int    `json:"classes"`
	// Modified is true of a Store package that has changes which are not published.
	Modified bool `json:"modified,omitempty"`
}

// Packages lists the packages whose names contain the pattern, in any case.
//
// Where other methods take a package, it is a name, in any case. If no package has that name, it stands for all
// that begin with it. With stars in it, it stands for all whose whole name fits.
func (c *Client) Packages(ctx context.Context, pattern string, page Page) (List[Package], error) {
	if err := cmp.Or(checkLabel("pattern", pattern), checkPage(page)); err != nil {
		return List[Package]{}, err
	}
	return listOf[Package](c.read(ctx, paged(wire.Call("PACKAGES", patternArguments{Pattern: pattern}), page)))
}

// Contents is all the code of some packages.
type Contents struct {
	Packages []string `json:"packages"`
	// Classes have their comments and methods.
	Classes []Class `json:"classes"`
	// Extensions are the methods that the packages add to other classes.
	Extensions []Method `json:"extensions"`
}

// PackageContents reads the packages that a pattern stands for.
func (c *Client) PackageContents(ctx context.Context, pattern string) (Contents, error) {
	if err := cmp.Or(checkCode("package", pattern), checkLabel("package", pattern)); err != nil {
		return Contents{}, err
	}
	var classes []Class
	for args := (query{Package: pattern}); ; {
		part, err := dataOf[struct {
			Contents
			More bool `json:"more"`
		}](c.read(ctx, wire.Call("PACKAGE", args)))
		if classes = append(classes, part.Classes...); err != nil || !part.More || len(part.Classes) == 0 {
			part.Classes = classes
			return part.Contents, err
		}
		args.After = classes[len(classes)-1].FullName
	}
}

// LookUp gives the definition and the comment of every class, in any name space, that has one of some short names.
func (c *Client) LookUp(ctx context.Context, names []string) ([]Class, error) {
	var classes []Class
	for part := range slices.Chunk(names, 1000) {
		found, err := dataOf[[]Class](c.read(ctx, wire.Call("LOOKUP", struct {
			Names []string `json:"names"`
		}{part})))
		if err != nil {
			return nil, err
		}
		classes = append(classes, found...)
	}
	return classes, nil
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
	// HidingName and HidingNewName are the classes, among those of the methods, in which a variable has that name.
	HidingName    []string `json:"hidingName"`
	HidingNewName []string `json:"hidingNewName"`
	// NewNameIsGlobal is true if the new name is that of a global, which a variable would hide.
	NewNameIsGlobal bool `json:"newNameIsGlobal"`
}

// Uses finds the methods that have, send or hold a selector, or that name a class or a variable.
func (c *Client) Uses(ctx context.Context, query UseQuery) (Uses, error) {
	if err := cmp.Or(checkLabel("name", query.Name), checkLabel("package", query.Package), checkSide(query.Side)); err != nil {
		return Uses{}, err
	}
	return dataOf[Uses](c.read(ctx, wire.Call("USES", query)))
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
