package changeset_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
)

// image is the code of a Smalltalk whose loader is as strict as the real ones.
type image map[string]code.Class

func (im image) clone() image {
	copied := maps.Clone(im)
	for name, class := range copied {
		class.Methods = slices.Clone(class.Methods)
		copied[name] = class
	}
	return copied
}

func (im image) state(query code.StateQuery) *code.State {
	class, exists := im.clone()[query.Class]
	switch {
	case !exists:
		return nil
	case query.Kind == code.KindComment:
		return class.CommentState()
	case query.Kind == code.KindClass && query.WithMethods:
		return &code.State{Class: &class}
	case query.Kind == code.KindClass:
		return &code.State{Class: class.Definition()}
	}
	if at := slices.IndexFunc(class.Methods, func(method code.Method) bool { return method.Selector == query.Selector }); at >= 0 {
		return class.Methods[at].State()
	}
	return nil
}

func (im image) snapshot(changes []code.Change) changeset.Snapshot {
	queries := changeset.Queries(changes)
	found := make([]code.Found, len(queries))
	for at, query := range queries {
		found[at].State = im.state(query)
	}
	return changeset.NewSnapshot(queries, found)
}

func (im image) String() (text string) {
	for _, name := range slices.Sorted(maps.Keys(im)) {
		text += changeset.Diff([]code.Change{{Target: code.Target{Kind: code.KindClass, Class: name}, After: &code.State{Class: new(im[name])}}}) + "\n"
	}
	return text
}

// load makes one change, without a look at its Before.
func (im image) load(change code.Change) error {
	class, exists := im[change.Class]
	switch name := changeset.NewName(change); {
	case !exists && (change.Kind != code.KindClass || change.Before != nil):
		return fmt.Errorf("there is no %s", change.Class)
	case change.Kind == code.KindComment:
		class.Comment = change.After.Text
	case change.Kind == code.KindMethod:
		class.Methods = slices.DeleteFunc(slices.Clone(class.Methods), func(method code.Method) bool { return method.Selector == change.Selector })
		if change.After != nil {
			class.Methods = append(class.Methods, change.After.AsMethod(change.Method()))
		}
	case change.After == nil:
		delete(im, change.Class)
		return im.check()
	case name != change.Class:
		return im.rename(change.Class, name)
	case change.Before == nil && exists:
		return fmt.Errorf("%s exists", name)
	case change.Before == nil:
		class = *change.After.Class
	default:
		class.Superclass, class.InstanceVariables = change.After.Class.Superclass, change.After.Class.InstanceVariables
	}
	im[change.Class] = class
	return im.check()
}

func (im image) rename(from, to string) error {
	class := im[from]
	if _, taken := im[to]; taken {
		return fmt.Errorf("%s is taken", to)
	}
	delete(im, from)
	class.Name, class.FullName = to, to
	im[to] = class
	for name, other := range im {
		if other.Superclass == from {
			other.Superclass = to
			im[name] = other
		}
	}
	return nil
}

func (im image) check() error {
	for name := range im {
		var variables []string
		for depth, each := 0, name; each != "Object"; depth++ {
			class, exists := im[each]
			if !exists || depth > len(im) {
				return fmt.Errorf("%s does not inherit from Object", name)
			}
			variables, each = append(variables, class.InstanceVariables...), class.Superclass
		}
		if len(slices.Compact(slices.Sorted(slices.Values(variables)))) < len(variables) {
			return fmt.Errorf("%s has a variable twice", name)
		}
	}
	return nil
}

// randomChange may be one that the image refuses.
func (im image) randomChange(random *rand.Rand) code.Change {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	name := func() string { return pick("A", "B", "C", "D", "E") }
	change := code.Change{Target: code.Target{Kind: code.KindClass, Class: name()}}
	class, exists := im[change.Class]
	definition := class.Definition()
	switch choice := random.IntN(9); {
	case !exists || choice < 2:
		definition.Name, definition.FullName, definition.Superclass = change.Class, change.Class, pick("Object", name())
		definition.InstanceVariables = slices.Compact([]string{pick("v", "w", "x", "y", "z"), pick("v", "w", "x", "y", "z")})[:random.IntN(2)]
		change.After = &code.State{Class: definition}
	case choice == 2:
		definition.Name = name()
		definition.FullName, change.After = definition.Name, &code.State{Class: definition}
	case choice == 3:
	case choice == 4:
		change.Kind, change.After = code.KindComment, &code.State{Text: pick("", "One.", "Two.")}
	default:
		change.Kind, change.Side, change.Selector = code.KindMethod, code.InstanceSide, pick("m", "n")
		if choice > 5 {
			change.After = &code.State{Text: change.Selector + pick(" ^1", " ^2"), Protocol: pick("p", "q")}
		}
	}
	change.Before = im.state(code.StateQuery{Target: change.Target, WithMethods: change.After == nil})
	return change
}

// evolve makes that many random changes, and gives them with the image that they lead to.
func (im image) evolve(random *rand.Rand, count int) (changes []code.Change, last image) {
	for last = im; len(changes) < count; {
		change, next := last.randomChange(random), last.clone()
		if (change.Before != nil || change.After != nil) && next.load(change) == nil {
			changes, last = append(changes, change), next
		}
	}
	return changes, last
}
