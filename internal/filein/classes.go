package filein

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/lazy"
	"clibridge/internal/syntax"
	"clibridge/internal/wire"
)

// class is a class of the image or of the files.
type class struct {
	// original is nil for a new class. Before is the definition after the steps that are planned, and now is as the
	// files have it so far.
	original, before *code.Class
	now              code.Class
	// superclass is nil unless the files name it.
	superclass *class
	// origin is the first declaration that is about the class.
	origin           *Origin
	comment, removal *Origin
	// isDefined is false where the files only add to the class.
	isDefined, isPlanned bool
}

func (p *planner) register(c *class) {
	short := code.ShortName(c.now.FullName)
	p.classes[short] = append(p.classes[short], c)
}

// at gives the class that is at a path or, before the files renamed it, was.
func (p *planner) at(path string) *class {
	for _, c := range p.classes[code.ShortName(path)] {
		if code.NameSpaceOf(c.now.FullName) == code.NameSpaceOf(path) {
			return c
		}
	}
	return nil
}

var inBaseImage = lazy.Compile(`^(Root\.)?(Smalltalk\.)?(Core|(XProgramming\.)?SUnit)\.`)

// find looks a name up as code in the declaration's name space would.
func (p *planner) find(name string, d Origin) (*class, error) {
	if !p.image.HasBindings { // What VisualWorks has in these name spaces, the others have in Smalltalk.
		name = inBaseImage().ReplaceAllString(name, "")
	}
	var all, defined []string
	for _, c := range p.classes[code.ShortName(name)] {
		path := code.Qualify(code.NameSpaceOf(c.now.FullName), code.ShortName(name))
		if all = append(all, path); (c.before != nil || c.now.Superclass != "" || c.superclass != nil) && isAround(path, d.NameSpace) {
			defined = append(defined, path)
		}
	}
	// Until its definition has been read, a class does not hide one of the same name further out.
	found := code.Resolve(name, d.NameSpace, defined)
	if len(found) == 0 || strings.Contains(name, ".") {
		found = code.Resolve(name, d.NameSpace, all)
	}
	if parts := strings.Split(name, "."); len(found) == 0 && len(parts) > 2 { // A name space of GNU Smalltalk contains itself.
		found = code.Resolve(strings.Join(append(slices.Compact(parts[:len(parts)-1]), parts[len(parts)-1]), "."), d.NameSpace, all)
	}
	switch len(found) {
	case 0:
		return nil, d.refuse(wire.NotFound, "there is no class %s, in the image or in the file", name)
	case 1:
		return p.at(found[0]), nil
	default:
		return nil, d.refuse(wire.Ambiguous, "%s may be %s", name, strings.Join(found, " or "))
	}
}

// isAround tells whether a class is in a name space or in one around it.
func isAround(class, nameSpace string) bool {
	home := code.NameSpaceOf(class)
	return home == "" || strings.HasPrefix(code.Path(nameSpace)+".", home+".")
}

func defines(d Origin) bool { return d.Kind == syntax.DefineClass && d.Definition.Superclass != "" }

// targetOf gives the class that a declaration is about.
func (p *planner) targetOf(d Origin) (target *class, err error) {
	if defines(d) {
		target = p.at(code.Qualify(d.NameSpace, d.Class))
	} else if target, err = p.find(d.Class, d); err != nil {
		return nil, err
	}
	if target.removal != nil && d.Kind != syntax.RemoveClass {
		return nil, d.refuse(wire.Refused, "%s was removed at %s", d.Class, target.removal.At(1))
	}
	if target.origin == nil {
		target.origin, p.named = &d, append(p.named, target)
	}
	return target, nil
}

// introduce makes the name of a new or a renamed class known, so that it may be used before its definition.
func (p *planner) introduce(d Origin) error {
	path := code.Qualify(d.NameSpace, d.Class)
	switch {
	case d.Kind == syntax.RenameClass:
		if c, _ := p.find(d.Class, d); c != nil && p.at(code.Qualify(code.NameSpaceOf(c.now.FullName), d.Text)) == nil {
			c.now.Name, c.now.FullName = d.Text, strings.TrimSuffix(c.now.FullName, code.ShortName(c.now.FullName))+d.Text
			p.register(c)
		} else if c != nil {
			return d.refuse(wire.Refused, "%s cannot be renamed, because there is a class %s", d.Class, d.Text)
		}
	case !defines(d):
	case p.at(path) != nil:
		if p.Sync != "" {
			p.at(path).clear(d)
		}
	case !syntax.IsIdentifier(d.Class):
		return d.refuse(wire.BadRequest, "%.40q cannot be the name of a class", d.Class)
	case path != d.Class && p.image.NoNameSpaces:
		return d.refuse(wire.Unsupported, "%s is in a name space, and this image has none", path)
	case path == d.Class && !p.image.NoNameSpaces:
		p.register(&class{now: code.Class{Name: d.Class, FullName: "Smalltalk." + path}})
	default:
		p.register(&class{now: code.Class{Name: d.Class, FullName: path}})
	}
	return nil
}

func merged(present []string, names syntax.Names) []string {
	if names.Replaces {
		return names.List
	}
	for _, name := range names.List {
		if !slices.Contains(present, name) {
			present = append(slices.Clip(present), name)
		}
	}
	return present
}

func (p *planner) define(c *class, d Origin) (err error) {
	definition := d.Definition
	c.isDefined = c.isDefined || defines(d)
	if definition.Superclass == "nil" {
		c.superclass, c.now.Superclass = nil, "nil"
	} else if definition.Superclass != "" {
		if c.superclass, err = p.find(definition.Superclass, d); err != nil {
			return err
		}
	}
	c.now.InstanceVariables = merged(c.now.InstanceVariables, definition.InstanceVariables)
	c.now.ClassVariables = merged(c.now.ClassVariables, definition.ClassVariables)
	c.now.ClassInstanceVariables = merged(c.now.ClassInstanceVariables, definition.ClassInstanceVariables)
	if c.now.Package = cmp.Or(d.Package, c.now.Package); definition.Category != nil {
		c.now.Category = *definition.Category
	}
	shape := c.now.ShapeParts()
	indexed := shape["indexed"]
	if p.Sync != "" && defines(d) {
		shape["indexed"] = ""
	}
	maps.Copy(shape, definition.Shape)
	if c.superclass != nil && shape["indexed"] == "" && (indexed == "none" || indexed == c.superclass.now.ShapeParts()["indexed"]) {
		shape["indexed"] = indexed // It is what the class has from its superclass.
	}
	pools := merged(strings.Fields(shape["pools"]), definition.Pools)
	if shape["pools"] = strings.Join(pools, " "); c.before != nil && sameSet(pools, strings.Fields(c.before.ShapeParts()["pools"])) {
		shape["pools"] = c.before.ShapeParts()["pools"]
	}
	c.now.Shape = shapeOf(shape)
	return nil
}

func shapeOf(shape map[string]string) string {
	var parts []string
	for _, name := range []string{"indexed", "pools", "private", "imports"} {
		if shape[name] != "" {
			parts = append(parts, name+": "+shape[name])
		}
	}
	return strings.Join(parts, "; ")
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func (p *planner) planClasses() {
	p.planRemovals(false)
	for _, c := range p.named {
		p.planClass(c)
	}
}

func (p *planner) planComments() {
	for _, c := range p.named {
		before := &code.State{}
		if c.original != nil {
			before = c.original.CommentState()
		}
		if c.comment == nil || c.removal != nil {
			continue
		}
		if after := textState(*c.comment, func(int) bool { return true }); after.Text != before.Text {
			p.add(*c.comment, code.Change{Target: code.Target{Kind: code.KindComment, Class: c.now.FullName}, Before: before, After: after})
		}
	}
}

// planClass plans a class after its superclass.
func (p *planner) planClass(c *class) {
	if c.isPlanned || c.origin == nil || c.removal != nil {
		return
	}
	if c.isPlanned = true; c.superclass != nil {
		p.planClass(c.superclass)
		if c.before == nil || c.superclass.before == nil || !isNamed(*c.superclass.before, c.before.Superclass) {
			c.now.Superclass = c.superclass.now.FullName
		}
	}
	p.deferPools(c)
	change := code.Change{Target: code.Target{Kind: code.KindClass, Class: c.now.FullName}, After: &code.State{Class: new(c.now)}}
	if change.MakeNameSpace = c.before == nil && code.NameSpaceOf(c.now.FullName) != ""; c.before != nil {
		if changeset.Same(&code.State{Class: c.before}, change.After) && c.before.Superclass == c.now.Superclass {
			return
		}
		change.Class, change.Before = c.before.FullName, &code.State{Class: c.before.Definition()}
		p.followRename(c, change.Before.Class)
		p.noteLosses(c)
	}
	p.add(*c.origin, change)
}

func isNamed(definition code.Class, name string) bool {
	return name == definition.Name || name == definition.FullName
}

// followRename gives a superclass that an earlier step renames its new name.
func (p *planner) followRename(c *class, before *code.Class) {
	for _, other := range p.classes[code.ShortName(before.Superclass)] {
		if other.before != nil && isNamed(*other.before, before.Superclass) && other.now.FullName != other.before.FullName {
			if p.planClass(other); c.now.Superclass == before.Superclass {
				c.now.Superclass = other.now.FullName
			}
			before.Superclass = other.now.FullName
			return
		}
	}
}

// noteLosses finds the variables that a class no longer has, not even from a superclass that the files define.
// A sync is meant to remove them, and so is what follows a repair. There the image decides, by whether they hold values.
func (p *planner) noteLosses(c *class) {
	for kind, variables := range changeset.VariablesOf(c.before) {
		lost := slices.Clone(*variables.Names)
		for _, above := range append(c.ancestors(), c) {
			lost = slices.DeleteFunc(lost, func(name string) bool { return slices.Contains(*changeset.VariablesOf(&above.now)[kind].Names, name) })
		}
		if len(lost) > 0 && p.Sync == "" && p.repaired == nil {
			p.Losses = append(p.Losses, fmt.Sprintf("%s: %s would lose %s", c.origin.At(1), c.before.Name, strings.Join(lost, ", ")))
		}
	}
}

// planRemovals removes subclasses before their superclasses. It is called before the other steps, so that those do not
// touch a class that is to go, and again after them, for the classes that still had subclasses.
func (p *planner) planRemovals(isLast bool) {
	for {
		pending := slices.DeleteFunc(slices.Clone(p.named), func(c *class) bool { return c.removal == nil || c.before == nil || c.isPlanned })
		at := slices.IndexFunc(pending, func(c *class) bool {
			return !slices.ContainsFunc(p.named, func(other *class) bool {
				return other.before != nil && !other.isPlanned && isNamed(*c.before, other.before.Superclass)
			})
		})
		if len(pending) == 0 || (at < 0 && !isLast) {
			return
		}
		next := pending[max(at, 0)]
		p.add(*next.removal, code.Change{Target: code.Target{Kind: code.KindClass, Class: next.before.FullName}})
		next.isPlanned = true
	}
}
