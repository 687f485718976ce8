package changeset

import (
	"slices"

	"clibridge/internal/code"
)

// WithWholeDeletions leaves out the changes to the methods and the comment of a class that the set goes on to delete,
// and has the deletion expect them as they are before the set. That spares the image a step for each.
func WithWholeDeletions(changes []code.Change) (kept []code.Change) {
	// doomed has, by class, the place in kept of the deletion that comes next.
	doomed, before := map[string]int{}, NewSnapshot(nil, nil)
	finish := func(class string) {
		if at, isDoomed := doomed[class]; isDoomed {
			kept[at].Before = before.State(kept[at])
			delete(doomed, class)
		}
	}
	finishAll := func() {
		for class := range doomed {
			finish(class)
		}
	}
	for _, change := range slices.Backward(changes) {
		class := code.Path(change.Class)
		_, isDoomed := doomed[class]
		switch {
		case !change.Kind.IsCode() || NewName(change) != change.Class:
			finishAll()
		case change.Kind != code.KindClass && isDoomed:
			before.Apply(code.Change{Target: change.Target, After: change.Before})
			continue
		case change.Kind == code.KindClass:
			if finish(class); change.After == nil {
				doomed[class] = len(kept)
				before.Apply(code.Change{Target: change.Target, After: change.Before})
			}
		}
		kept = append(kept, change)
	}
	finishAll()
	slices.Reverse(kept)
	return kept
}

// LeftBy gives the code that some changes are about, as they leave it.
func LeftBy(changes []code.Change) Snapshot {
	s := NewSnapshot(nil, nil)
	for _, change := range OnlyCode(changes) {
		s.Apply(change)
	}
	return s
}
