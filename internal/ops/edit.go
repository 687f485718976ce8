package ops

import (
	"context"
	"fmt"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

// changed is the data of every operation that changes code.
type changed struct {
	Image   string             `json:"image"`
	ID      int                `json:"id"`
	Changes []bridge.Change    `json:"changes"`
	Tests   *bridge.TestResult `json:"tests,omitempty"`
}

func describeChange(change bridge.Change) string {
	switch {
	case change.After == nil:
		return fmt.Sprintf("deleted %v", change.Target)
	case change.Before == nil:
		return fmt.Sprintf("created %v", change.Target)
	}
	return fmt.Sprintf("updated %v", change.Target)
}

func capitalised(sentence string) string {
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

// change makes one change, and reports it with its image and its number in the journal.
func (c Call) change(ctx context.Context, describe func(bridge.Change) string, send func(context.Context) (bridge.Change, error)) (Result, error) {
	var slip journal.Slip
	change, err := send(journal.WithSlip(ctx, &slip))
	if err != nil {
		return Result{}, c.showingConflict(err)
	}
	c.shown.saw(c.Name, change.Target, change.After)
	data := changed{Image: c.Name, ID: slip.ID, Changes: []bridge.Change{change}}
	return newResult(data, fmt.Sprintf("%s in %s (change #%d)", capitalised(describe(change)), c.Name, slip.ID)), nil
}

// Edit adds or replaces a method.
func (c Call) Edit(ctx context.Context, edit bridge.Edit) (Result, error) {
	return c.change(ctx, describeChange, func(ctx context.Context) (bridge.Change, error) {
		return c.Client.Edit(ctx, edit, c.unchangedSinceShown)
	})
}

// Undo takes back the last edit of a method.
func (c Call) Undo(ctx context.Context, ref bridge.MethodRef) (Result, error) {
	describe := func(change bridge.Change) string {
		if change.After == nil {
			return fmt.Sprintf("undid the edit: removed the new method %v", change.Target)
		}
		return fmt.Sprintf("restored %v", change.Target)
	}
	return c.change(ctx, describe, func(ctx context.Context) (bridge.Change, error) { return c.Client.Undo(ctx, ref, nil) })
}

// CreateClass makes a class.
func (c Call) CreateClass(ctx context.Context, class bridge.Class) (Result, error) {
	return c.change(ctx, describeChange, func(ctx context.Context) (bridge.Change, error) { return c.Client.CreateClass(ctx, class) })
}

// Delete removes a method or, only when no selector is given at all, a class.
func (c Call) Delete(ctx context.Context, class string, selector *string, side bridge.Side) (Result, error) {
	if selector == nil && side != "" {
		return Result{}, refusal(bridge.CodeBadRequest, "a side was given with no selector; nothing was deleted",
			"give the selector to delete a method, or neither to delete the whole class")
	}
	return c.change(ctx, describeChange, func(ctx context.Context) (bridge.Change, error) {
		if selector == nil {
			return c.Client.DeleteClass(ctx, class, nil)
		}
		return c.Client.DeleteMethod(ctx, bridge.MethodRef{Class: class, Side: side, Selector: *selector}, nil)
	})
}

// SetComment replaces a class's comment.
func (c Call) SetComment(ctx context.Context, class, comment string) (Result, error) {
	return c.change(ctx, describeChange, func(ctx context.Context) (bridge.Change, error) {
		return c.Client.SetComment(ctx, class, comment, nil)
	})
}

// MethodChange is a method of a set, as `apply` and `apply_changes` are given it.
type MethodChange struct {
	Class    string      `json:"class_name"`
	Side     bridge.Side `json:"side"`
	Source   string      `json:"source"`
	Protocol string      `json:"protocol"`
}

// Apply installs a set of methods, and keeps it only if the tests pass.
func (c Call) Apply(ctx context.Context, methods []MethodChange, tests []string, job bridge.Job) (Result, error) {
	edits := make([]bridge.Edit, len(methods))
	for i, method := range methods {
		ref := bridge.MethodRef{Class: strings.TrimSpace(method.Class), Side: ParseSide(string(method.Side))}
		edits[i] = bridge.Edit{MethodRef: ref, Source: method.Source, Protocol: strings.TrimSpace(method.Protocol)}
	}
	var slip journal.Slip
	applied, err := c.Client.Apply(journal.WithSlip(ctx, &slip), edits, tests, job, c.unchangedSinceShown)
	if err != nil {
		return Result{}, c.showingConflict(err)
	}
	lines := []string{fmt.Sprintf("Applied %s in %s (change #%d)", text.Count(len(applied.Changes), "method"), c.Name, slip.ID)}
	for _, change := range applied.Changes {
		c.shown.saw(c.Name, change.Target, change.After)
		lines = append(lines, "  "+describeChange(change))
	}
	if len(tests) == 0 {
		lines = append(lines, "No tests were named.")
	} else {
		lines = append(lines, "Tests: "+describeTests(applied.Tests))
	}
	return newResult(changed{Image: c.Name, ID: slip.ID, Changes: applied.Changes, Tests: &applied.Tests}, strings.Join(lines, "\n")), nil
}

// ParseSide takes a side as people type it. The client refuses what is not one.
func ParseSide(word string) bridge.Side {
	return bridge.Side(strings.ToLower(strings.TrimSpace(word)))
}

// ParseSelector takes a selector as people type it, with or without its #.
func ParseSelector(word string) string {
	return strings.TrimPrefix(strings.TrimSpace(word), "#")
}

// ParseNames takes lists of names as people type them, with spaces or commas between.
func ParseNames(lists []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " "))
}
