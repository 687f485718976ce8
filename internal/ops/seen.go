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

// seenGeneration bounds memory: when the recent map has this many methods, it replaces the older one.
const seenGeneration = 100_000

// seenSources remembers the source that an agent last saw or wrote, so that its edit cannot erase somebody else's.
// A nil one remembers nothing.
type seenSources struct {
	mu            sync.Mutex
	recent, older map[seenKey]fingerprint
}

type seenKey struct {
	image  string
	target bridge.Target
}

// fingerprint is zero for a method that does not exist.
type fingerprint [sha256.Size]byte

func newSeenSources() *seenSources {
	return &seenSources{recent: map[seenKey]fingerprint{}}
}

func fingerprintOf(state *bridge.State) fingerprint {
	if state == nil {
		return fingerprint{}
	}
	return sha256.Sum256([]byte(normalized(state.Text)))
}

func (s *seenSources) rememberMethod(image string, method bridge.Method) {
	target := bridge.Target{Kind: bridge.KindMethod, Class: cmp.Or(method.FullName, method.Class), Side: method.Side, Selector: method.Selector}
	s.remember(image, target, &bridge.State{Text: method.Source})
}

func (s *seenSources) remember(image string, target bridge.Target, state *bridge.State) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch target.Kind {
	case bridge.KindClass:
		inClass := func(key seenKey, _ fingerprint) bool { return key.image == image && key.target.Class == target.Class }
		maps.DeleteFunc(s.recent, inClass)
		maps.DeleteFunc(s.older, inClass)
	case bridge.KindMethod:
		if len(s.recent) >= seenGeneration {
			s.older, s.recent = s.recent, map[seenKey]fingerprint{}
		}
		s.recent[seenKey{image, target}] = fingerprintOf(state)
	}
}

func (s *seenSources) differs(image string, change bridge.Change) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	last, known := s.recent[seenKey{image, change.Target}]
	if !known {
		last, known = s.older[seenKey{image, change.Target}]
	}
	return known && last != fingerprintOf(change.Before)
}

// staleError is an edit of a method that has changed since the agent saw it.
type staleError struct {
	error
	change bridge.Change
}

func (e staleError) Unwrap() error { return e.error }
func (e staleError) Hint() string {
	return "work your change into the present source, and send it again"
}

// unchangedSinceSeen is the guard of an agent's edits.
func (c Call) unchangedSinceSeen(change bridge.Change) error {
	if !c.seen.differs(c.Name, change) {
		return nil
	}
	conflict := &bridge.Error{Code: bridge.CodeConflict, Message: fmt.Sprintf("%v has been deleted since you last saw it; nothing was changed", change.Target)}
	if change.Before != nil {
		conflict.Message = fmt.Sprintf("%v has changed since you last saw it; nothing was changed", change.Target)
		conflict.Current = &change.Before.Text
	}
	return staleError{conflict, change}
}

// rememberConflict counts the source that a refusal shows as seen.
// The guard cannot do that itself, because it may refuse several methods and only the first is reported.
func (c Call) rememberConflict(err error) error {
	if stale, ok := errors.AsType[staleError](err); ok {
		c.seen.remember(c.Name, stale.change.Target, stale.change.Before)
	}
	return err
}
