package filein

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/internal/wire"
	"clibridge/smalltalk"
)

// clear makes a definition stand for the whole class. In brackets or XML, it would otherwise only add.
func (c *class) clear(d Origin) {
	shape := c.now.ShapeParts()
	delete(shape, "pools")
	c.now.InstanceVariables, c.now.ClassVariables, c.now.ClassInstanceVariables, c.now.Shape = nil, nil, nil, shapeOf(shape)
	d.Kind, d.Text = syntax.SetComment, ""
	c.comment = &d
}

// planSync removes what the package has and the files lack.
func (p *planner) planSync(ctx context.Context, image Image, sources *Sources) error {
	contents, packages, label := p.Present, NewPackages(p.Sync, p.Present.Packages), strings.Join(sources.Folders, " and ")
	if err := p.checkRelated(packages, sources, label); err != nil {
		return err
	}
	absence := func(kind syntax.DeclarationKind) Origin {
		return Origin{File: File{Name: label, File: &syntax.File{}}, Declaration: syntax.Declaration{Kind: kind}}
	}
	methods, listed := contents.Extensions, map[*class]bool{}
	for _, present := range contents.Classes {
		c := p.originally(present.FullName)
		if listed[c] = true; c.origin == nil {
			c.origin = new(absence(syntax.RemoveClass))
			c.removal, p.named = c.origin, append(p.named, c)
		} else if !c.isDefined {
			p.Notes = append(p.Notes, fmt.Sprintf("%s stays, since %s adds to it, though it does not define it", present.Name, label))
		}
		methods = append(methods, present.Methods...)
	}
	arriving, err := p.methodsOfArrivals(ctx, image, packages, listed)
	var sourceless []string
	for _, present := range append(methods, arriving...) {
		c := p.originally(present.FullName)
		switch {
		case p.methods[methodKey{c, present.Side, present.Selector}] != nil || c.removal != nil:
		case strings.HasPrefix(present.Protocol, "*") && !packages.hasProtocol(present.Protocol) && listed[c]: // Another package extends the class.
		case present.Source == "":
			sourceless = append(sourceless, present.String())
		default:
			removal := absence(syntax.RemoveMethod)
			removal.Name, removal.ClassSide = present.Selector, present.Side == code.ClassSide
			p.foldMethod(c, removal)
		}
	}
	if len(sourceless) > 0 {
		p.Notes = append(p.Notes, "These stay, because they have no source that a file could have had: "+text.Some(sourceless, 20))
	}
	return err
}

// originally gives the class that has a name in the image. The look-up has covered all classes of the package.
func (p *planner) originally(fullName string) *class {
	for _, c := range p.inImage[code.ShortName(fullName)] {
		if code.Path(c.original.FullName) == code.Path(fullName) {
			return c
		}
	}
	return &class{origin: &Origin{}, removal: &Origin{}, isDefined: true} // It has gone meanwhile.
}

// methodsOfArrivals gives the own methods of the classes that move into the package.
func (p *planner) methodsOfArrivals(ctx context.Context, image Image, packages Packages, listed map[*class]bool) (methods []code.Method, _ error) {
	var queries []code.StateQuery
	for _, c := range p.named {
		if c.isDefined && c.original != nil && !listed[c] && (packages.Has(c.now.Category) || packages.Has(c.now.Package)) {
			queries, listed[c] = append(queries, code.StateQuery{Target: code.Target{Kind: code.KindClass, Class: c.original.FullName}, WithMethods: true}), true
		}
	}
	found, err := image.States(ctx, queries)
	for _, each := range found {
		if each.State == nil {
			continue
		}
		for _, method := range each.State.Class.Methods {
			if method.FullName = each.Class; method.Package == "" || method.Package == each.State.Class.Package {
				methods = append(methods, method)
			}
		}
	}
	return methods, err
}

// checkRelated keeps a mistyped package or folder from emptying a package.
func (p *planner) checkRelated(packages Packages, sources *Sources, label string) error {
	contents, inFiles := p.Present, map[string]bool{}
	for _, c := range p.named {
		if !c.isDefined {
			continue
		}
		inFiles[c.now.Category], inFiles[c.now.Package] = true, true
		if c.original != nil {
			inFiles[c.original.Category], inFiles[c.original.Package] = true, true
		}
	}
	isRelated := false
	for name := range inFiles {
		isRelated = isRelated || packages.Has(name)
	}
	// Extensions alone are enough only for a package that has no classes.
	extends := slices.ContainsFunc(p.order, func(m *method) bool { return packages.hasProtocol(m.protocol) || packages.Has(m.origin.Package) })
	if !isRelated && (!extends || len(contents.Classes) > 0) {
		return text.WithHint(&wire.Error{Code: wire.Refused, Message: fmt.Sprintf("%s has no class of the package %s; nothing was changed", label, p.Sync)},
			"sync removes what the folder lacks, so check both names")
	}
	// A folder from file-out has Bank-Tests with Bank. In Tonel and FileTree, that is usually a package of its own.
	hasParts := !slices.ContainsFunc(sources.Files, func(each Source) bool { return each.Package != "" })
	for _, name := range contents.Packages {
		if !inFiles[name] && (!hasParts || !packages.isOrIsPartOf(name)) {
			p.Losses = append(p.Losses, fmt.Sprintf("%s also stands for the package %s, which would lose all of its classes", p.Sync, name))
		}
	}
	return nil
}

// IsFileOf reports whether a file is one that a file-out of these packages writes for a class, and has nothing else.
func IsFileOf(packages Packages, name string, content []byte, dialect smalltalk.Dialect) bool {
	file, err := Source{Name: name, Content: content}.parse(dialect, "")
	if err != nil {
		return false
	}
	class, isExtension := strings.CutSuffix(strings.TrimRight(strings.TrimSuffix(name, ".st"), "-"), ".extension")
	belongs := false
	for _, each := range file.Declarations {
		for _, d := range (Origin{File: file, Declaration: each}).asCode(dialect) {
			statements := statementsOf(d.Declaration, dialect)
			switch {
			case d.Kind == syntax.DefineNameSpace || d.Kind == syntax.DefineShared:
			case len(statements) == 1 && (statements[0].Variable != "" || code.Path(statements[0].Class) == class):
			case code.ShortName(d.Class) != code.ShortName(class):
				return false
			case isExtension:
				if belongs = packages.hasProtocol(d.Protocol) || packages.Has(d.Package); !belongs {
					return false
				}
			case d.Kind == syntax.DefineClass:
				belongs = belongs || packages.Has(d.Package) || (d.Definition.Category != nil && packages.Has(*d.Definition.Category))
			}
		}
	}
	return belongs
}
