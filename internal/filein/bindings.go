package filein

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/wire"
)

// VisualWorks defines name spaces and shared variables with flags, imports and initializers, which a change set does not
// hold. So their definitions are evaluated, where the image's differ. The other dialects take what they have a use for.

func (p *planner) lookUpBindings(ctx context.Context, image Image, declarations []Origin) error {
	var owners []string
	for _, d := range declarations {
		switch d.Kind {
		case syntax.DefineShared:
			owners = append(owners, d.Class)
		case syntax.DefineNameSpace:
			owners, p.nameSpaces[d.Binding.Path()] = append(owners, d.Binding.Path()), true
		}
	}
	if !p.image.HasBindings || len(owners) == 0 {
		return nil
	}
	found, err := image.Bindings(ctx, slices.Compact(slices.Sorted(slices.Values(owners))))
	for _, binding := range found {
		p.bindings[binding.Path()] = binding
	}
	return err
}

// defineUnlessSame evaluates a definition that leaves a variable's value as it is.
func (p *planner) defineUnlessSame(d Origin) {
	present, isPresent := p.bindings[d.Binding.Path()]
	if d.Binding.Package = d.Package; d.Package == "" || present.Package == "" {
		present.Package = d.Package
	}
	if d.Kind, d.Text = syntax.Evaluate, definitionOf(d.Binding); p.image.HasBindings && (!isPresent || present != d.Binding) {
		// The change set makes a name space for its classes just so, but for the package and the category.
		isUsual := d.Binding.IsNameSpace && !isPresent && !d.Binding.Private && d.Binding.Imports == "private Smalltalk.*"
		p.actions = append(p.actions, action{Origin: d, isIndependent: isUsual && p.hasClassIn(d.Binding.Path())})
	}
}

func (p *planner) hasClassIn(nameSpace string) bool {
	for _, namesakes := range p.classes {
		if slices.ContainsFunc(namesakes, func(c *class) bool { return code.NameSpaceOf(c.now.FullName) == nameSpace }) {
			return true
		}
	}
	return false
}

func definitionOf(b code.Binding) string {
	definition, initializer := cmp.Or(b.Owner, "Smalltalk"), "nil"
	if b.Initializer != "" {
		initializer = syntax.Quote(b.Initializer)
	}
	if b.IsNameSpace {
		definition += fmt.Sprintf(" defineNameSpace: #%s private: %t imports: %s category: %s", b.Name, b.Private, syntax.Quote(b.Imports), syntax.Quote(b.Category))
	} else {
		definition += fmt.Sprintf(" defineSharedVariable: #%s private: %t constant: %t category: %s initializer: %s",
			b.Name, b.Private, b.Constant, syntax.Quote(b.Category), initializer)
	}
	if b.Package != "" {
		definition += " attributes: #(#(#package " + syntax.Quote(b.Package) + "))"
	}
	return definition
}

func (p *planner) defineClassVariable(c *class, d Origin) {
	b := d.Binding
	b.Owner, b.Package = code.Path(c.now.FullName), d.Package
	c.now.ClassVariables = merged(c.now.ClassVariables, syntax.Names{List: []string{b.Name}})
	isInClassPackage := b.Package == "" || b.Package == c.now.Package
	// An export, or a file-out from an image that told no more, only declares the variable, in this category.
	isDeclaration := b.Category == "As yet unclassified"
	switch present := p.bindings[b.Path()]; {
	case !p.image.HasBindings && b.Initializer != "":
		d.Text = b.Name + " := [" + b.Initializer + "\n] value"
	case !p.image.HasBindings || (b.IsPlain() && isInClassPackage && (isDeclaration || present.IsPlain())):
		return
	case b.Initializer != "":
		d.Text = definitionOf(b) + ".\n#{" + b.Path() + "} initialize"
	case p.isNew(c, b.Name):
		d.Text = definitionOf(b)
	}
	if d.Binding = b; !p.isNew(c, b.Name) && (!p.Initialize || d.Text == "") {
		p.defineUnlessSame(d)
	}
	if d.Text != "" {
		p.actions = append(p.actions, action{Origin: d, class: c})
	}
}

// defineGlobal takes a name space's variable. One that has a value keeps it, unless all initializers are to run.
func (p *planner) defineGlobal(d Origin) error {
	b := d.Binding
	p.globals[b.Path()] = true
	p.defineUnlessSame(d)
	_, isPresent := p.bindings[b.Path()]
	value, space, put := "["+cmp.Or(b.Initializer, "nil")+"\n]", "Smalltalk", "ifAbsentPut: %s"
	switch {
	case !p.image.HasBindings:
		if d.NameSpace = b.Owner; b.Owner != "" {
			space = "Namespace current"
		}
		if p.Initialize {
			put = "put: %s value"
		}
		d.Text = fmt.Sprintf("%s at: #%s "+put, space, b.Name, value)
	case b.Initializer == "":
		return nil
	case p.Initialize:
		d.Text = "#{" + b.Path() + "} initialize"
	case isPresent:
		p.Skipped = append(p.Skipped, "the initializer of "+b.Path())
		return nil
	default:
		d.Text = fmt.Sprintf("#{%s} value isNil ifTrue: [#{%[1]s} initialize]", b.Path())
	}
	if b.Owner != "" && p.image.NoNameSpaces {
		return d.refuse(wire.Unsupported, "%s is in a name space, and this image has none", b.Path())
	}
	p.actions = append(p.actions, action{Origin: d, global: b.Path()})
	return nil
}

// isNameSpace is for a name that is no class's. VisualWorks will tell for itself.
func (p *planner) isNameSpace(name string) bool {
	return p.image.HasBindings || code.Path(name) == "" || p.nameSpaces[code.Path(name)] || p.hasClassIn(code.Path(name))
}
