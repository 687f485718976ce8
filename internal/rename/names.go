package rename

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
)

// sharedMentions gives the edits for a name that no temporary hides: on its own, within a qualified name, or in
// #{ }. The function is given what qualifies a mention, with its period, and tells whether the mention is meant.
func sharedMentions(parsed *syntax.Method, name, newName string, isMeant func(qualifier string) bool) []syntax.Edit {
	var edits []syntax.Edit
	visit := func(mention string, start int) {
		for at := 0; at < len(mention); {
			length := strings.IndexAny(mention[at:]+".", ".:")
			if mention[at:at+length] == name && isMeant(strings.ReplaceAll(mention[:at], "::", ".")) {
				edits = append(edits, syntax.Edit{Span: syntax.Span{Start: start + at, End: start + at + length}, Text: newName})
			}
			at += length + 1
		}
	}
	for _, variable := range parsed.Variables {
		if !variable.IsLocal {
			visit(variable.Name, variable.Start)
		}
	}
	for _, literal := range parsed.Literals {
		if literal.Kind == syntax.Binding {
			visit(literal.Value, literal.Start+strings.Index(parsed.Source[literal.Start:], literal.Value))
		}
	}
	return edits
}

// plainMentions finds a name where nothing qualifies it.
func plainMentions(parsed *syntax.Method, name string) []syntax.Edit {
	return sharedMentions(parsed, name, "", func(qualifier string) bool { return qualifier == "" })
}

// namesakes gives a test for whether a name, in a method, means a class and not another with the same short name.
func namesakes(class string, others []code.Class) func(name string, method code.Method) bool {
	var names []string
	for _, other := range others {
		if code.ShortName(other.FullName) == code.ShortName(class) {
			names = append(names, other.FullName)
		}
	}
	return func(name string, method code.Method) bool {
		return slices.Contains(code.Resolve(name, code.NameSpaceOf(method.FullName), names), class)
	}
}

func (p *planner) renameClass(ctx context.Context) error {
	uses, err := p.uses(ctx)
	if err != nil {
		return err
	}
	before, after := uses.Class.Definition(), uses.Class.Definition()
	name := code.ShortName(before.FullName)
	if strings.Contains(p.NewName, ".") && code.NameSpaceOf(p.NewName) == code.NameSpaceOf(before.FullName) {
		p.NewName = code.ShortName(p.NewName)
	}
	if err := p.checkNewName(); err != nil {
		return err
	}
	after.Name, after.FullName = p.NewName, strings.TrimSuffix(before.FullName, name)+p.NewName
	others, err := p.image.LookUp(ctx, []string{name, p.NewName})
	if err != nil {
		return err
	}
	for _, other := range others {
		if other.FullName == after.FullName {
			return refuse(Unsafe, "the name %s is taken by another class", p.NewName)
		} else if code.ShortName(other.FullName) == p.NewName {
			p.Objections = append(p.Objections, fmt.Sprintf("%s is taken: there is %s, which code might reach instead", p.NewName, other.FullName))
		}
	}
	p.Changes = []code.Change{{
		Target: code.Target{Kind: code.KindClass, Class: before.FullName},
		Before: &code.State{Class: before}, After: &code.State{Class: after}, Force: p.Force,
	}}
	meansClass := namesakes(before.FullName, others)
	for _, method := range uses.Inside {
		parsed := p.parse(method)
		if parsed == nil {
			continue
		}
		p.doubt(method, "has the symbol #"+name, parsed.Symbols(name))
		edits := sharedMentions(parsed, name, p.NewName, func(qualifier string) bool {
			return meansClass(qualifier+name, method) && (qualifier != "" || !slices.Contains(uses.HidingName, method.FullName))
		})
		if len(edits) == 0 {
			continue
		}
		if slices.Contains(uses.HidingNewName, method.FullName) {
			p.Objections = append(p.Objections, fmt.Sprintf("%s is taken: in %v it would mean a variable of that class", p.NewName, method.MethodRef))
		} else if p.mentionsNewName(parsed) {
			p.Objections = append(p.Objections, fmt.Sprintf("%s is taken: %v uses it for something else", p.NewName, method.MethodRef))
		}
		if method.FullName == before.FullName {
			method.FullName = after.FullName
		}
		p.Changes = append(p.Changes, p.rewritten(method, parsed, edits))
	}
	return nil
}

// renameInDefinition gives the side whose methods see the variable, or nothing if both do.
func (p *planner) renameInDefinition(class *code.Class) code.Side {
	names, side := &class.ClassVariables, code.Side("")
	if slices.Contains(class.InstanceVariables, p.Name) && p.Side != code.ClassSide {
		names, side = &class.InstanceVariables, code.InstanceSide
	} else if slices.Contains(class.ClassInstanceVariables, p.Name) {
		names, side = &class.ClassInstanceVariables, code.ClassSide
	}
	*names = slices.Clone(*names)
	if at := slices.Index(*names, p.Name); at >= 0 {
		(*names)[at] = p.NewName
	}
	return side
}

func (p *planner) renameVariable(ctx context.Context) error {
	if err := p.checkNewName(); err != nil {
		return err
	}
	uses, err := p.uses(ctx)
	if err != nil {
		return err
	}
	before, after := uses.Class.Definition(), uses.Class.Definition()
	side := p.renameInDefinition(after)
	if uses.NewNameIsGlobal {
		p.Objections = append(p.Objections, p.NewName+" is taken: the variable would hide the global of that name")
	}
	p.Changes = []code.Change{{
		Target: code.Target{Kind: code.KindClass, Class: before.FullName}, Renamed: code.Renaming{From: p.Name, To: p.NewName},
		Before: &code.State{Class: before}, After: &code.State{Class: after}, Force: p.Force,
	}}
	meansClass := namesakes(before.FullName, []code.Class{*before})
	pool := newPool(p, before)
	var clashes []code.MethodRef
	for at, method := range slices.Concat(uses.Inside, uses.Outside) {
		isInside := at < len(uses.Inside)
		if side != "" && (method.Side != side || !isInside) {
			continue
		}
		parsed := p.parse(method)
		if parsed == nil {
			continue
		}
		isHidden := false
		if !isInside && len(plainMentions(parsed, p.Name)) > 0 {
			if isInside, err = pool.isUsedBy(ctx, method); err == nil && isInside {
				isHidden, err = pool.isNewNameTakenIn(ctx, method.FullName)
			}
			if err != nil {
				return err
			}
		}
		if isHidden || isInside && p.mentionsNewName(parsed) {
			clashes = append(clashes, method.MethodRef)
		}
		p.doubtName(method, parsed, isInside)
		if edits := sharedMentions(parsed, p.Name, p.NewName, func(qualifier string) bool {
			return (qualifier == "" && isInside) || (qualifier != "" && side == "" && meansClass(strings.TrimSuffix(qualifier, "."), method))
		}); len(edits) > 0 {
			p.Changes = append(p.Changes, p.rewritten(method, parsed, edits))
		}
	}
	if len(clashes) > 0 {
		return refuse(Unsafe, "the name %s is taken: it is used for something else in %s", p.NewName, text.Some(clashes, 10))
	}
	return nil
}

// doubtName notes where a method may reach a variable by its name in a string, and where another class has a variable of that name.
func (p *planner) doubtName(method code.Method, parsed *syntax.Method, isInside bool) {
	var places []syntax.Span
	for _, literal := range parsed.Literals {
		isName := literal.Kind == syntax.String || (literal.Kind == syntax.Symbol && syntax.IsGlobalName(p.Name))
		if isName && literal.Value == p.Name {
			places = append(places, literal.Span)
		}
	}
	p.doubt(method, "has the name as a literal", places)
	if edits := plainMentions(parsed, p.Name); !isInside && len(edits) > 0 {
		p.doubt(method, "is in another class and has a variable of that name", []syntax.Span{edits[0].Span})
	}
}
