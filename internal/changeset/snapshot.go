package changeset

import (
	"cmp"
	"maps"
	"slices"

	"clibridge/internal/code"
)

// Snapshot is the part of an image's code that some changes are about.
type Snapshot struct {
	// classes has, by class, the states of its definition, its comment and its methods, under targets with no class.
	classes map[string]map[code.Target]*code.State
}

var definitionPart = code.Target{Kind: code.KindClass}

func partOf(target code.Target) code.Target {
	target.Class = ""
	return target
}

// Queries gives what has to be read of an image to tell whether it is before the changes, or after them.
func Queries(changes []code.Change) []code.StateQuery {
	var queries []code.StateQuery
	places := map[code.Target]int{}
	for _, direction := range [][]code.Change{OnlyCode(changes), OnlyCode(Inverse(changes))} {
		// firstNames has the name that a renamed class had before the set.
		firstNames := map[string]string{}
		for _, change := range direction {
			query := code.StateQuery{Target: change.Target, WithMethods: change.Kind == code.KindClass && !change.Redefines()}
			query.Class = cmp.Or(firstNames[code.Path(change.Class)], change.Class)
			if NewName(change) != change.Class {
				delete(firstNames, code.Path(change.Class))
				firstNames[code.Path(NewName(change))] = query.Class
			}
			if at, asked := places[Key(query.Target)]; asked {
				queries[at].WithMethods = queries[at].WithMethods || query.WithMethods
			} else {
				places[Key(query.Target)], queries = len(queries), append(queries, query)
			}
		}
	}
	// A class that is read whole brings its parts along.
	whole := map[string]bool{}
	for _, query := range queries {
		whole[code.Path(query.Class)] = whole[code.Path(query.Class)] || query.WithMethods
	}
	return slices.DeleteFunc(queries, func(query code.StateQuery) bool { return query.Kind != code.KindClass && whole[code.Path(query.Class)] })
}

// NewSnapshot takes the image's answers to the queries.
func NewSnapshot(queries []code.StateQuery, found []code.Found) Snapshot {
	s := Snapshot{classes: map[string]map[code.Target]*code.State{}}
	for at, query := range queries {
		s.set(query.Target, found[at].State, query.WithMethods)
	}
	return s
}

func (s Snapshot) clone() Snapshot {
	classes := maps.Clone(s.classes)
	for name, parts := range classes {
		classes[name] = maps.Clone(parts)
	}
	return Snapshot{classes: classes}
}

func (s Snapshot) set(target code.Target, state *code.State, withParts bool) {
	name := code.Path(target.Class)
	if state == nil {
		delete(s.classes[name], partOf(target))
		return
	}
	if s.classes[name] == nil {
		s.classes[name] = map[code.Target]*code.State{}
	}
	s.classes[name][partOf(target)] = state
	if withParts {
		maps.Copy(s.classes[name], Parts("", state))
	}
}

// State gives the present state of a change's target: of a class that it creates or deletes, with comment and methods.
func (s Snapshot) State(change code.Change) *code.State {
	parts := s.classes[code.Path(change.Class)]
	state := parts[partOf(change.Target)]
	if state == nil || state.Class == nil {
		return state
	}
	whole := *state
	whole.Class, whole.UndoToken = state.Class.Definition(), ""
	if change.Redefines() {
		return &whole
	}
	whole.Class.Methods = []code.Method{}
	for _, target := range slices.SortedFunc(maps.Keys(parts), CompareTargets) {
		switch part := parts[target]; target.Kind {
		case code.KindComment:
			whole.Class.Comment, whole.Class.CommentExact = part.Text, part.Exact
		case code.KindMethod:
			target.Class = change.Class
			whole.Class.Methods = append(whole.Class.Methods, part.AsMethod(target.Method()))
		}
	}
	return &whole
}

// CompareTargets sorts by class, with the definition first and the class side last.
func CompareTargets(a, b code.Target) int {
	return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Side, a.Side), cmp.Compare(a.Selector, b.Selector))
}

// Apply makes a change in the snapshot.
func (s Snapshot) Apply(change code.Change) {
	switch name, renamed := code.Path(change.Class), NewName(change); {
	case change.Kind == code.KindClass && !change.Redefines():
		delete(s.classes, name)
	case renamed != change.Class:
		s.classes[code.Path(renamed)] = s.classes[name]
		delete(s.classes, name)
		s.renameSuperclass(change.Class, renamed)
		change.Class = renamed
	}
	s.set(change.Target, change.After, change.Kind == code.KindClass && !change.Redefines())
}

func (s Snapshot) renameSuperclass(from, to string) {
	for _, parts := range s.classes {
		if definition := parts[definitionPart]; definition != nil {
			parts[definitionPart] = underRenamed(definition, from, to)
		}
	}
}

// underRenamed gives a class's state as it is once another class, which may be its superclass, has a new name.
func underRenamed(state *code.State, from, to string) *code.State {
	if state == nil || !sameClassName(state.Class.Superclass, from) {
		return state
	}
	renamed := *state
	renamed.Class = new(*state.Class)
	renamed.Class.Superclass = to
	return &renamed
}

// matches compares the present state of a change's target with one of the change's own.
func matches(change code.Change, now, state *code.State) bool {
	if change.Redefines() {
		return Same(now, state)
	}
	return sameWhole(now, state)
}

// Has tells for each change of a set whether the image has what it left behind. A step that only runs something counts
// as done if the image has all of the set's code.
func (s Snapshot) Has(changes []code.Change) []bool {
	has, hasAll := make([]bool, len(changes)), true
	s = s.clone()
	for at, change := range slices.Backward(changes) {
		if !change.Kind.IsCode() {
			continue
		}
		back := inverseOf(change)
		if has[at] = matches(back, s.State(back), back.Before); has[at] {
			s.Apply(back)
		}
		hasAll = hasAll && has[at]
	}
	for at, change := range changes {
		has[at] = has[at] || (hasAll && !change.Kind.IsCode())
	}
	return has
}

// Conflict is a change whose target is neither as it expects nor as it would leave it.
type Conflict struct {
	Change code.Change
	Now    *code.State
}

// Fit makes a set fit the image. It leaves out what the image has already, and gives the rest the image's own states
// to expect. A change in conflict is made to overwrite what is there, and is named.
func (s Snapshot) Fit(changes []code.Change) (fitted []code.Change, conflicts []Conflict) {
	hasCode := !slices.Contains(s.Has(changes), false)
	s = s.clone()
	for at, change := range changes {
		if !change.Kind.IsCode() {
			fitted = append(fitted, fitRun(change, changes[:at], fitted)...)
		}
		if hasCode || change.Kept || !change.Kind.IsCode() {
			continue
		}
		now := s.State(change)
		switch {
		case matches(change, now, change.After) && !matches(change, now, change.Before):
			continue
		case !matches(change, now, change.Before):
			conflicts = append(conflicts, Conflict{Change: change, Now: now})
		}
		if now == nil && change.After == nil {
			continue
		}
		steps := []code.Change{change}
		if now != nil && change.Kind == code.KindClass && change.Before == nil {
			steps = []code.Change{{Target: change.Target, Before: now}, change} // Another class has the name.
		} else if now != nil || !change.Redefines() {
			steps[0].Before = now
		}
		for _, step := range steps {
			s.Apply(step)
		}
		fitted = append(fitted, steps...)
	}
	return fitted, conflicts
}
