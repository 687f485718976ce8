package ops

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
)

// staleError is a write to code that has changed since the agent saw it.
type staleError struct {
	error
	change code.Change
}

func (e staleError) Unwrap() error { return e.error }

func (e staleError) Hint() string {
	if e.change.After == nil || e.change.After.Unknown || e.change.Kind == code.KindClass {
		return "if you still want to, send it again"
	}
	return "work your change into the present source, and send it again"
}

// unchangedSinceSeen is the guard of every write by an agent.
func (c Call) unchangedSinceSeen(change code.Change) error {
	seen := c.seen.class(c.Name, change.Class)
	conflict := &bridge.Error{Code: bridge.CodeConflict, Message: fmt.Sprintf("%v has changed since you last saw it; nothing was changed", change.Target)}
	switch {
	case change.Kind == code.KindClass && change.Before == nil:
		return nil
	case change.Kind == code.KindClass && change.After == nil:
		news := seen.newsIn(change)
		if len(news) == 0 {
			return nil
		}
		conflict.Message += ". Since then:\n" + c.abridged(changeset.Diff(news))
	case !seen.differs(change.Target, change.Before):
		return nil
	case change.Before == nil:
		conflict.Message = fmt.Sprintf("%v has been deleted since you last saw it; nothing was changed", change.Target)
	default:
		conflict.Current = new(strings.TrimSuffix(changeset.StateText(change.Before), "\n"))
	}
	return staleError{conflict, change}
}

func (s seenClass) differs(target code.Target, now *code.State) bool {
	last, known := s.parts[partOf(target)]
	if !known {
		return s.listed != nil && target.Kind == code.KindMethod && now != nil && !s.listed[partOf(target)]
	}
	// A write keeps the protocol and the package that it finds, so those do not count.
	return !changeset.Same(changeset.CodeOf(last), changeset.CodeOf(now))
}

// newsIn gives what others have added to a class that is about to be deleted, or changed in it.
func (s seenClass) newsIn(deletion code.Change) (news []code.Change) {
	parts := changeset.Parts(deletion.Class, deletion.Before)
	parts[deletion.Target] = &code.State{Class: deletion.Before.Class.Definition()}
	for _, target := range slices.SortedFunc(maps.Keys(parts), func(a, b code.Target) int { return cmp.Compare(a.String(), b.String()) }) {
		if s.differs(target, parts[target]) {
			news = append(news, code.Change{Target: target, Before: s.parts[partOf(target)], After: parts[target]})
		}
	}
	return news
}

// rememberConflict counts the code that a refusal shows as seen.
// The guard cannot do that itself, because it may refuse several changes and only the first is reported.
func (c Call) rememberConflict(err error) error {
	stale, ok := errors.AsType[staleError](err)
	switch change := stale.change; {
	case !ok:
	case change.Kind == code.KindClass && change.After == nil:
		c.seen.rememberWholeClass(c.Name, change.Class, *change.Before.Class)
	default:
		c.seen.rememberChanges(c.Name, []code.Change{{Target: change.Target, Before: change.Before, After: change.Before}})
	}
	return err
}
