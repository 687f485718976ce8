package ops

import (
	"cmp"
	"context"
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
	conflict *bridge.Error
	change   code.Change
}

func (e staleError) Error() string { return e.conflict.Error() }

func (e staleError) Unwrap() error { return e.conflict }

func (e staleError) Hint() string {
	if e.change.After == nil || e.change.After.Unknown || e.change.Kind == code.KindClass {
		return "if you still want to, send it again"
	}
	return "work your change into the present source, and send it again"
}

// unchangedSinceSeen is the guard of every write by an agent.
func (c Call) unchangedSinceSeen(change code.Change) error {
	seen := c.seen.class(c.run(), change.Class)
	conflict := &bridge.Error{Code: bridge.CodeConflict, Message: fmt.Sprintf("%v has changed since you last saw it; nothing was changed", change.Target)}
	switch {
	case change.Kind == code.KindClass && change.Before == nil:
		return nil
	case change.Kind == code.KindClass && change.After == nil:
		changes := seen.changesSinceRead(change)
		if len(changes) == 0 {
			return nil
		}
		conflict.Message += ". Since then:\n" + c.abridged(changeset.Diff(changes))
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

// changesSinceRead gives what others have added to a class that is about to be deleted, or changed in it.
func (s seenClass) changesSinceRead(deletion code.Change) (changes []code.Change) {
	parts := changeset.Parts(deletion.Class, deletion.Before)
	parts[deletion.Target] = &code.State{Class: deletion.Before.Class.Definition()}
	for _, target := range slices.SortedFunc(maps.Keys(parts), func(a, b code.Target) int { return cmp.Compare(a.String(), b.String()) }) {
		if s.differs(target, parts[target]) {
			changes = append(changes, code.Change{Target: target, Before: s.parts[partOf(target)], After: parts[target]})
		}
	}
	return changes
}

// explainConflict adds to a refusal who last changed the code, and counts the code that it shows as seen.
// The guard cannot do that itself, because it may refuse several changes and only the first is reported.
func (c Call) explainConflict(ctx context.Context, err error) error {
	stale, ok := errors.AsType[staleError](err)
	if !ok {
		return err
	}
	change := stale.change
	stale.conflict.Message = strings.Replace(stale.conflict.Message, "; nothing was changed", c.lastChange(ctx, change)+"; nothing was changed", 1)
	if change.Kind == code.KindClass && change.After == nil {
		c.seen.rememberWholeClass(c.run(), change.Class, *change.Before.Class)
	} else {
		c.seen.rememberChanges(c.run(), []code.Change{{Target: change.Target, Before: change.Before, After: change.Before}})
	}
	return err
}
