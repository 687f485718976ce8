package changeset

import (
	"slices"

	"clibridge/internal/code"
)

// Series collects changes from the newest back. It joins those to one method or comment, so that its size follows
// the net result and not the number of edits.
type Series struct {
	newestFirst []code.Change
	// places has, by class, where the change to each part is. A change to the class itself, or a repair, ends the joining.
	places map[string]map[code.Target]int
}

// Prepend adds a set that is older than all the others.
func (s *Series) Prepend(changes []code.Change) {
	if s.places == nil {
		s.places = map[string]map[code.Target]int{}
	}
	for _, change := range slices.Backward(changes) {
		class := code.Path(change.Class)
		at, isThere := s.places[class][partOf(change.Target)]
		switch {
		case change.Kind == code.KindRepair:
			clear(s.places)
		case change.Kind != code.KindMethod && change.Kind != code.KindComment:
			delete(s.places, class)
			delete(s.places, code.Path(NewName(change)))
		case isThere:
			s.newestFirst[at].Before = change.Before
			continue
		case s.places[class] == nil:
			s.places[class] = map[code.Target]int{partOf(change.Target): len(s.newestFirst)}
		default:
			s.places[class][partOf(change.Target)] = len(s.newestFirst)
		}
		s.newestFirst = append(s.newestFirst, change)
	}
}

// Changes gives the series, oldest first.
func (s *Series) Changes() []code.Change {
	changes := slices.Clone(s.newestFirst)
	slices.Reverse(changes)
	return changes
}
