package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

func init() {
	define[Replay](Operation{
		Name: "replay", Title: "Replay lost changes", Effect: Evaluates,
		Description: "Put back, as one set, everybody's changes that the image lost in a restart. Evaluations are named, not run; a repair runs only by its ID.",
	})
}

// Replay makes entries of the history again; by default those that the image has lost.
type Replay struct {
	IDs     []int    `arg:"ids,positive" help:"Default: all that were lost"`
	Tests   []string `arg:"tests" help:"Classes, Class>>selector or packages"`
	DryRun  bool     `arg:"dry_run" help:"Only check it, and show the diff"`
	Force   bool     `arg:"force" help:"Even over code that has changed since"`
	Discard bool     `arg:"discard" help:"Give them up instead"`
	Deadline
}

func (r Replay) Run(ctx context.Context, c Call) (Result, error) {
	if c.ReadOnly {
		return Result{}, refusal(bridge.CodeReadOnly, "replay refused: this image is read-only here, so nothing may be changed", "`changes` marks what was lost")
	}
	plan, err := r.plan(ctx, c)
	if err != nil {
		return Result{}, err
	}
	recording := journal.Recording{Journal: c.Journal, Replays: plan.items, Settles: plan.settles}
	var result Result
	if r.Discard || len(plan.changes) == 0 {
		result, err = r.sendNothing(ctx, c, plan, recording)
	} else {
		result, err = r.send(ctx, c, plan, recording)
	}
	if err != nil {
		if len(plan.notes) > 0 {
			err = text.WithHint(err, strings.TrimSpace(text.Hint(err)+"\n"+strings.Join(plan.notes, "\n")))
		}
		return Result{}, err
	}
	result.Text = strings.Join(append([]string{result.Text}, plan.notes...), "\n")
	return result, nil
}

func (r Replay) plan(ctx context.Context, c Call) (plan replayPlan, err error) {
	if len(r.IDs) == 0 {
		if plan, err = c.planLost(ctx); err != nil || !plan.hasRestarted {
			return plan, err
		}
		if plan.notes = firstOf(plan.notes, maxListedChanges); r.Discard {
			plan.items, plan.notes, plan.settles = plan.lost(), nil, true
		}
		return plan, plan.nameEvaluations(ctx, c)
	}
	items, err := c.findChanges(ctx, r.IDs, "replay")
	if err != nil {
		return plan, err
	}
	for _, item := range items {
		if why := whyNotAgain(item); why != "" && !r.Discard {
			return plan, refusal(bridge.CodeRefused, fmt.Sprintf("#%d cannot be replayed: %s", item.ID, why), "")
		}
	}
	if _, mayHaveLost := c.Client.Run(); mayHaveLost {
		all, err := c.planLost(ctx)
		plan.settles = err == nil && !slices.ContainsFunc(all.lost(), func(item journal.Item) bool { return !slices.ContainsFunc(r.IDs, item.IsCalled) })
	}
	plan.items = items
	return plan, plan.fit(ctx, c)
}

func (r Replay) send(ctx context.Context, c Call, plan replayPlan, recording journal.Recording) (Result, error) {
	if len(plan.conflicts) > 0 && !r.Force {
		first := plan.conflicts[0]
		first.Change.After = first.Now
		return Result{}, refusal(bridge.CodeConflict,
			fmt.Sprintf("nothing was replayed, as the code is not what the changes began from: %s\n%s",
				nameConflicts(plan.conflicts), text.Head(changeset.DiffAgainst(first.Change, c.Name), 2000)),
			fmt.Sprintf("of %s, give the ids of those to replay or to discard; a forced replay overwrites that code", nameIDs(plan.lost())))
	}
	for at := range plan.changes {
		change := &plan.changes[at]
		change.Force, change.AllowUndeclared = change.Force || (r.Force && change.Redefines()), change.AllowUndeclared || r.Force
	}
	server, err := c.Client.KnownServer(ctx)
	if err != nil {
		return Result{}, err
	}
	set := bridge.ChangeSet{Command: code.CommandReplay, Text: nameIDs(plan.items), Steps: mapSlice(plan.changes, bridge.ExactStep), Tests: r.Tests, DryRun: r.DryRun, Image: server.Image}
	data, err := c.sendWithPreview(ctx, set, r.Deadline, recording)
	if refused, ok := errors.AsType[*bridge.Error](err); ok && refused.Code == bridge.CodeCompileError {
		err = text.WithHint(err, "if an evaluation made what the code needs, evaluate that first; a forced replay allows undeclared names")
	}
	if err != nil {
		return Result{}, err
	}
	return data.result("Replayed " + set.Text), nil
}

// sendNothing records that the lost entries are dealt with, so that the image stops telling of them.
func (r Replay) sendNothing(ctx context.Context, c Call, plan replayPlan, recording journal.Recording) (Result, error) {
	data := changed{Image: c.Name, Changes: []code.Change{}}
	entry := code.Entry{Command: code.CommandReplay, Text: "nothing was left to replay", HostRecords: c.Client.KeepsHistory()}
	summary := fmt.Sprintf("Nothing to replay: %s has every change that it should have.", c.Name)
	switch {
	case len(r.IDs) > 0 && !r.Discard:
		return NewResult(data, fmt.Sprintf("Nothing to replay: %s has %s already.", c.Name, nameIDs(plan.items))), nil
	case r.Discard && len(plan.items) > 0 && r.DryRun:
		summary = fmt.Sprintf("Dry run in %s: it would give up %s.", c.Name, nameIDs(plan.items))
	case r.Discard && len(plan.items) > 0:
		entry.Text = "gave up " + nameIDs(plan.items)
		summary = fmt.Sprintf("Gave up %s in %s. They can still be replayed by their IDs.", nameIDs(plan.items), c.Name)
		if _, err := c.opened.ApproveAll(ctx, entry); err != nil {
			return Result{}, err
		}
	default:
		recording.Replays = nil
		if len(plan.notes) > 0 {
			summary = fmt.Sprintf("Nothing was replayed in %s.", c.Name)
		}
	}
	if r.DryRun || (!plan.settles && len(recording.Replays) == 0) {
		return NewResult(data, summary), nil
	}
	err := recording.Note(ctx, entry)
	data.ID = recording.ID
	return NewResult(data, summary), err
}

func nameIDs(items []journal.Item) string {
	return text.Some(mapSlice(items, func(item journal.Item) string { return fmt.Sprintf("#%d", item.ID) }), 10)
}

// whyNotAgain says why an entry's changes cannot be made again, here or elsewhere, or is empty.
func whyNotAgain(item journal.Item) string {
	switch {
	case item.Status != code.StatusDone:
		return fmt.Sprintf("it is not known to be done: it is %s", item.Status)
	case item.Withheld > 0:
		return "a part of it cannot be read from the history"
	}
	at := slices.IndexFunc(item.Changes, func(change code.Change) bool {
		// This machine's own copy of an entry has the key's place, and can put the key back.
		return change.After.Lost() == journal.HoldsKey || strings.HasSuffix(change.After.Lost(), ": "+journal.HoldsKey)
	})
	if at >= 0 {
		return fmt.Sprintf("%v: %s", item.Changes[at].Target, journal.HoldsKey)
	}
	return ""
}
