package ops

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"sync"

	"clibridge/bridge"
)

// Two generations of this size hold every method of a large image.
const shownGeneration = 100_000

// shownSources remembers the source that an agent last saw or wrote, so that its edit cannot erase somebody else's.
// A nil one remembers nothing.
type shownSources struct {
	mu            sync.Mutex
	recent, older map[shownKey]fingerprint
}

type shownKey struct {
	image  string
	target bridge.Target
}

// fingerprint is zero for a method that does not exist.
type fingerprint [sha256.Size]byte

func newShownSources() *shownSources {
	return &shownSources{recent: map[shownKey]fingerprint{}}
}

func fingerprintOf(state *bridge.State) fingerprint {
	if state == nil {
		return fingerprint{}
	}
	return sha256.Sum256([]byte(essence(state.Text)))
}

func (s *shownSources) sawMethod(image string, method bridge.Method) {
	target := bridge.Target{Kind: bridge.KindMethod, Class: cmp.Or(method.FullName, method.Class), Side: method.Side, Selector: method.Selector}
	s.saw(image, target, &bridge.State{Text: method.Source})
}

func (s *shownSources) saw(image string, target bridge.Target, state *bridge.State) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch target.Kind {
	case bridge.KindClass:
		inClass := func(key shownKey, _ fingerprint) bool { return key.image == image && key.target.Class == target.Class }
		maps.DeleteFunc(s.recent, inClass)
		maps.DeleteFunc(s.older, inClass)
	case bridge.KindMethod:
		if len(s.recent) >= shownGeneration {
			s.older, s.recent = s.recent, map[shownKey]fingerprint{}
		}
		s.recent[shownKey{image, target}] = fingerprintOf(state)
	}
}

func (s *shownSources) differs(image string, change bridge.Change) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	last, known := s.recent[shownKey{image, change.Target}]
	if !known {
		last, known = s.older[shownKey{image, change.Target}]
	}
	return known && last != fingerprintOf(change.Before)
}

// staleError is an edit of a method that has changed since it was shown.
type staleError struct {
	error
	change bridge.Change
}

func (e staleError) Unwrap() error { return e.error }
func (e staleError) Hint() string {
	return "work your change into the present source, and send it again"
}

// unchangedSinceShown is the guard of an agent's edits.
func (c Call) unchangedSinceShown(change bridge.Change) error {
	if !c.shown.differs(c.Name, change) {
		return nil
	}
	conflict := &bridge.Error{Code: bridge.CodeConflict, Message: fmt.Sprintf("%v has been deleted since you last saw it; nothing was changed", change.Target)}
	if change.Before != nil {
		conflict.Message = fmt.Sprintf("%v has changed since you last saw it; nothing was changed", change.Target)
		conflict.Current = &change.Before.Text
	}
	return staleError{conflict, change}
}

// showingConflict notes the source in a refusal as seen. The guard cannot: of several refusals, only the first is shown.
func (c Call) showingConflict(err error) error {
	if stale, ok := errors.AsType[staleError](err); ok {
		c.shown.saw(c.Name, stale.change.Target, stale.change.Before)
	}
	return err
}
