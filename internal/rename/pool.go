package rename

import (
	"context"
	"slices"
	"strings"

	"clibridge/internal/code"
)

// pool finds the users of a class variable outside its class's family: those that import the class as a pool.
type pool struct {
	*planner
	definer string
	// users has the users of each variable that the image was asked for, and nil for a name that means none.
	users map[variableIn]map[code.MethodRef]bool
	// classes has the definitions for each short name that was looked up.
	classes map[string][]code.Class
}

type variableIn struct{ name, class string }

func newPool(p *planner, definer *code.Class) *pool {
	return &pool{planner: p, definer: definer.FullName, users: map[variableIn]map[code.MethodRef]bool{}, classes: map[string][]code.Class{}}
}

// isUsedBy tells whether the name, on its own, means the pool's variable in a method.
func (p *pool) isUsedBy(ctx context.Context, method code.Method) (bool, error) {
	users, err := p.usersOf(ctx, p.Name, p.definer)
	if err != nil || !users[method.MethodRef] {
		return false, err
	}
	// It may reach the variable by a qualified name only, or have a name that is undeclared.
	owner, err := p.ownerSeenFrom(ctx, method.FullName, "", map[string]bool{})
	if err != nil || owner != "" {
		return owner == p.definer, err
	}
	// Not every import shows in a definition. The image knows, but searches all its code for each class.
	users, err = p.usersOf(ctx, p.Name, method.FullName)
	return users[method.MethodRef], err
}

// isNewNameTakenIn tells whether a class sees a variable of the new name, which could hide the pool's.
func (p *pool) isNewNameTakenIn(ctx context.Context, class string) (bool, error) {
	users, err := p.usersOf(ctx, p.NewName, class)
	return users != nil, err
}

func (p *pool) usersOf(ctx context.Context, name, class string) (map[code.MethodRef]bool, error) {
	users, isKnown := p.users[variableIn{name, class}]
	if isKnown {
		return users, nil
	}
	matches, exists, err := p.image.References(ctx, name, class)
	if err != nil {
		return nil, err
	}
	if exists {
		users = map[code.MethodRef]bool{}
	}
	for _, match := range matches {
		users[code.MethodRef{Class: match.Class, Side: match.Side, Selector: match.Selector}] = true
	}
	p.users[variableIn{name, class}] = users
	return users, nil
}

// ownerSeenFrom gives the first class that has a class variable of the name: a class itself, its pools, or else its
// superclass. It gives nothing if none has.
func (p *pool) ownerSeenFrom(ctx context.Context, name, nameSpace string, visited map[string]bool) (string, error) {
	class, err := p.classNamed(ctx, name, nameSpace)
	if class == nil || visited[class.FullName] {
		return "", err
	}
	if slices.Contains(class.ClassVariables, p.Name) {
		return class.FullName, nil
	}
	visited[class.FullName] = true
	for _, next := range append(strings.Fields(class.ShapeParts()["pools"]), class.Superclass) {
		if owner, err := p.ownerSeenFrom(ctx, next, code.NameSpaceOf(class.FullName), visited); owner != "" || err != nil {
			return owner, err
		}
	}
	return "", nil
}

// classNamed gives nil for a name that is no class's, such as that of a dictionary.
func (p *pool) classNamed(ctx context.Context, name, nameSpace string) (*code.Class, error) {
	short := code.ShortName(name)
	classes, isKnown := p.classes[short]
	if !isKnown {
		var err error
		if classes, err = p.image.LookUp(ctx, []string{short}); err != nil {
			return nil, err
		}
		p.classes[short] = classes
	}
	var names []string
	for _, class := range classes {
		names = append(names, class.FullName)
	}
	if found := code.Resolve(name, nameSpace, names); len(found) == 1 {
		return &classes[slices.Index(names, found[0])], nil
	}
	return nil, nil
}
