package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"clibridge/bridge"
	"clibridge/internal/approval"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/images"
	"clibridge/internal/journal"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

func init() {
	define[Promote](Operation{
		Name: "promote", Title: "Promote changes", Effect: Evaluates,
		Description: "Send entries of image's journal to other images. Refused unless all have the code that the entries began from. " +
			"Goes image by image, with tests; a failure takes back those already done.",
	})
}

// checksAtOnce bounds the images that are checked side by side. The SSH pool keeps within a server's own limits.
const checksAtOnce = 32

// Promote sends entries of this image's journal to other images: to all of them, or to none.
type Promote struct {
	To     []string `arg:"to" help:"Image names, in order"`
	IDs    []int    `arg:"ids,required,positive" help:"From changes"`
	Tests  []string `arg:"tests" help:"Classes, Class>>selector or packages"`
	DryRun bool     `arg:"dry_run" help:"Only check it, and show the diff"`
	Undo   bool     `arg:"undo" help:"Take them back where they went"`
	Deadline
}

// promotion is the state of a promotion in one image.
type promotion struct {
	call Call
	// ctx carries the person's approval for this image.
	ctx context.Context
	set bridge.ChangeSet
	// changes are those that the image lacks.
	changes []code.Change
	dialect smalltalk.Dialect
	data    changed
	err     error
	line    string
}

func (r Promote) Run(ctx context.Context, c Call) (Result, error) {
	if r.Undo {
		return r.undo(ctx, c)
	}
	items, err := c.findChanges(ctx, r.IDs, "promote")
	if err != nil {
		return Result{}, err
	}
	changes, notes, err := r.changes(c, items)
	if err != nil {
		return Result{}, err
	}
	targets, err := r.targets(ctx, c)
	if err != nil {
		return Result{}, err
	}
	if err := r.check(ctx, targets, changes); err != nil {
		return Result{}, err
	}
	heading := fmt.Sprintf("Promoted %s:", r.subject(c))
	if r.DryRun {
		heading = fmt.Sprintf("Dry run: nothing was changed, and no test was run. Promoting %s would go ahead:", r.subject(c))
	} else if err := r.apply(targets); err != nil {
		return Result{}, err
	}
	summary := heading + linesOf(targets)
	if r.DryRun {
		summary += "\n" + c.abridged(changeset.Diff(changes))
	} else {
		notes = append(notes, c.notePromotion(ctx, items, destinationsOf(targets, len(items)))...)
	}
	result := NewResult(resultsOf(targets), summary)
	result.Notes = notes
	return result, nil
}

func (r Promote) subject(c Call) string {
	ids := mapSlice(slices.Compact(slices.Sorted(slices.Values(r.IDs))), func(id int) string { return fmt.Sprintf("#%d", id) })
	return strings.Join(ids, ", ") + " from " + c.Name
}

// changes gives those of the entries, oldest first, without what holds only in the image that they were made in.
func (r Promote) changes(c Call, items []journal.Item) (changes []code.Change, notes []string, err error) {
	for _, item := range items {
		if why := whyNotAgain(item); why != "" {
			return nil, nil, refusal(bridge.CodeRefused, fmt.Sprintf("#%d cannot be promoted: %s", item.ID, why), "make the change again, and promote that entry")
		}
		if item.RevertedBy != 0 && !slices.Contains(r.IDs, item.RevertedBy) {
			notes = append(notes, fmt.Sprintf("In %s itself, #%d has been reverted, by #%d.", c.Name, item.ID, item.RevertedBy))
		}
		for _, change := range item.Changes {
			if slices.ContainsFunc([]*code.State{change.Before, change.After}, func(state *code.State) bool { return state != nil && state.Unknown }) {
				return nil, nil, refusal(bridge.CodeRefused, fmt.Sprintf("#%d cannot be checked against other images: %s had no source for %v", item.ID, c.Name, change.Target), "")
			}
			if item.Command != journal.NoRequest {
				changes = append(changes, changeset.Portable(change))
			}
		}
	}
	if len(changes) == 0 {
		return nil, nil, refusal(bridge.CodeBadRequest, "ids names no entry that changed code", "`changes` lists them")
	}
	return changes, notes, nil
}

func (r Promote) targets(ctx context.Context, c Call) (targets []*promotion, err error) {
	for _, name := range r.To {
		call, err := c.On(name)
		switch {
		case err != nil:
			return nil, err
		case call.Name == c.Name:
			return nil, refusal(bridge.CodeBadRequest, c.Name+" is the image that the changes come from", "name that one as the image, and only the others as to")
		case !slices.ContainsFunc(targets, func(other *promotion) bool { return other.call.Name == call.Name }):
			call.Progress = c.Progress
			targets = append(targets, &promotion{call: call, ctx: ctx, set: bridge.ChangeSet{Command: code.CommandPromote, Text: r.subject(c), Tests: r.Tests}})
		}
	}
	if len(targets) == 0 {
		return nil, refusal(bridge.CodeBadRequest, "the argument to is missing", "name the images that are to get the entries")
	}
	return targets, nil
}

// check reads every image, tries the set in each as a dry run, and then asks one question for those with confirm.
// If the dry run could run the set's own code, the question comes before it. A repair gets a second, with what that found.
func (r Promote) check(ctx context.Context, targets []*promotion, changes []code.Change) error {
	if err := checkEach(targets, func(p *promotion) error { return p.read(changes) }); err != nil {
		return err
	}
	try := func(p *promotion) error { return p.try(r.Deadline, len(targets) > 1) }
	repairs := slices.ContainsFunc(changes, code.Change.Repairs)
	if r.DryRun || repairs || slices.ContainsFunc(targets, (*promotion).runsCodeToCompile) {
		first := r
		first.DryRun = r.DryRun || repairs
		if err := first.approve(ctx, targets); err != nil {
			return err
		}
		if err := checkEach(targets, try); err != nil || r.DryRun || !repairs {
			return err
		}
		return r.approve(ctx, targets)
	}
	for _, target := range targets {
		target.ctx = approval.WithGrant(ctx, target.call.Name, "checked before the question of promote")
	}
	if err := checkEach(targets, try); err != nil {
		return err
	}
	return r.approve(ctx, targets)
}

func checkEach(targets []*promotion, check func(*promotion) error) error {
	var checking errgroup.Group
	checking.SetLimit(checksAtOnce)
	for _, target := range targets {
		checking.Go(func() error {
			if target.err = check(target); target.err != nil {
				target.line = "refused: " + target.explain()
			}
			return nil
		})
	}
	_ = checking.Wait()
	if err := firstError(targets); err != nil {
		return promotionError(err, "nothing was promoted:"+linesOf(targets))
	}
	return nil
}

// approve gives each target the context that carries the answer.
func (r Promote) approve(ctx context.Context, targets []*promotion) error {
	var all []images.Series
	for _, p := range targets {
		if len(p.changes) > 0 {
			entry := code.Entry{Command: p.set.Command, Text: p.set.Text, Changes: code.WithPreview(p.changes, p.set.Preview), Tests: p.set.Tests, DryRun: r.DryRun}
			all = append(all, images.Series{Image: p.call.opened, Entry: entry})
		}
	}
	approved, err := images.ApproveTogether(ctx, all...)
	return checkEach(targets, func(p *promotion) error {
		if p.ctx = approved; p.call.opened.Profile.Confirm && len(p.changes) > 0 {
			return err
		}
		return nil
	})
}

func firstError(targets []*promotion) error {
	return cmp.Or(mapSlice(targets, func(p *promotion) error { return p.err })...)
}

// promotionError keeps the code of the failure, by which scripts tell a refusal from a lost link.
func promotionError(cause error, message string) error {
	return &bridge.Error{Code: cmp.Or(bridge.CodeOf(cause), bridge.CodeRefused), Message: message}
}

// explain gives the image's error with its hint.
func (p *promotion) explain() string {
	if hint := text.Hint(images.NameInHint(p.err, p.call.Name)); hint != "" {
		return Explain(p.err) + "\nHint: " + hint
	}
	return Explain(p.err)
}

func linesOf(targets []*promotion) string {
	var lines strings.Builder
	for _, target := range targets {
		details := ""
		if target.err == nil && len(target.data.Changes) > 0 {
			details = "\n" + strings.Join(target.data.cautions(), "\n")
		}
		lines.WriteString("\n  " + target.call.Name + ": " + strings.ReplaceAll(strings.TrimSpace(target.line+details), "\n", "\n    "))
	}
	return lines.String()
}

func (p *promotion) read(changes []code.Change) error {
	if p.call.ReadOnly {
		return refusal(bridge.CodeReadOnly, "it is read-only", "")
	}
	now, err := p.call.snapshot(p.ctx, changes)
	if err != nil {
		return err
	}
	fitted, conflicts := now.Fit(changes)
	if len(conflicts) > 0 {
		first := conflicts[0]
		first.Change.After = first.Now
		return refusal(bridge.CodeConflict,
			fmt.Sprintf("its code is not what the change began from: %s%s\n%s", nameConflicts(conflicts), p.call.whoChanged(p.ctx, conflicts[0]),
				text.Head(changeset.DiffAgainst(first.Change, p.call.Name), 2000)),
			"it may have a fix of its own, or lack an earlier entry")
	}
	server, err := p.call.Client.KnownServer(p.ctx)
	p.changes, p.set.Steps, p.set.Image, p.dialect = fitted, mapSlice(fitted, bridge.ExactStep), server.Image, smalltalk.Dialect(server.Dialect)
	p.data, p.line = changed{Image: p.call.Name, Changes: []code.Change{}}, "ready"
	if len(fitted) == 0 {
		p.line = "has it already"
	}
	return err
}

// try compiles the set. If it has to be possible to take it back, that is checked too.
func (p *promotion) try(deadline Deadline, mustBeReversible bool) (err error) {
	if len(p.changes) == 0 {
		return nil
	}
	if err := p.findTests(p.ctx); err != nil {
		return err
	}
	trial := p.set
	trial.DryRun = true
	p.data, err = p.call.sendSet(p.ctx, trial, deadline, journal.Recording{})
	if refused, ok := errors.AsType[*bridge.Error](err); ok && refused.NeedsForce {
		return refusal(refused.Code, refused.Message, "a promotion never forces: force that change in this image itself, and then promote again")
	}
	if p.call.opened.Profile.Confirm {
		p.set.Preview = p.data.Changes
	}
	if p.line += describeRepairs(p.data.Changes); err == nil && !slices.ContainsFunc(p.data.Changes, func(change code.Change) bool { return !change.WasSkipped() }) {
		p.changes, p.data.Changes, p.line = nil, []code.Change{}, "has it already"
	}
	for _, change := range p.data.Changes {
		if why := change.WhyIrreversible(); why != "" && mustBeReversible {
			return refusal(bridge.CodeRefused, fmt.Sprintf("the change to %v could not be taken back: %s", change.Target, why), "promote to this image alone")
		}
	}
	return err
}

// apply goes image by image. After a failure, it takes back what may have been done, the last first.
func (r Promote) apply(targets []*promotion) error {
	pending := slices.DeleteFunc(slices.Clone(targets), func(p *promotion) bool { return len(p.changes) == 0 })
	for _, target := range pending {
		target.line, target.data.Changes = "not tried", nil
	}
	for at, target := range pending {
		if target.data, target.err = target.call.sendSet(target.ctx, target.set, r.Deadline, journal.Recording{}); target.err == nil {
			target.line = fmt.Sprintf("applied %s (change #%d)", countChanges(target.data.Changes), target.data.ID) + describeRepairs(target.data.Changes)
			if target.data.Tests != nil {
				target.line += "; tests: " + describeTests(*target.data.Tests)
			}
			continue
		}
		target.line = "failed: " + target.explain()
		outcome := "no image keeps the changes:"
		for _, done := range slices.Backward(pending[:at+1]) {
			if !done.takeBack(r.Deadline) {
				outcome = "NOT EVERY IMAGE IS BACK AS IT WAS:"
			}
		}
		return promotionError(target.err, fmt.Sprintf("the promotion failed in %s, and %s%s", target.call.Name, outcome, linesOf(targets)))
	}
	return nil
}

// takeBack goes on after a cancellation, and reports whether the image is known to be without the changes.
func (p *promotion) takeBack(deadline Deadline) bool {
	id := p.data.ID
	items, err := p.call.Journal.Find(context.WithoutCancel(p.ctx), &journal.Report{}, id)
	if err == nil && (len(items) == 0 || !items[0].MayHaveChanged()) {
		return true
	}
	var back changed
	if err == nil {
		back, err = Revert{Deadline: deadline, ownsValues: true}.takeBack(context.WithoutCancel(p.ctx), p.call, items[0])
	}
	p.data.Changes = nil
	switch {
	case err != nil && p.err == nil:
		p.line = fmt.Sprintf("STILL HAS the changes, as #%d. Taking them back failed: %v\nHint: `revert %[1]d` in this image tries again", id, err)
	case err != nil:
		p.line = fmt.Sprintf("outcome unknown (change #%d): %v\nHint: once it answers, `revert %[1]d` in this image takes back whatever arrived", id, p.err)
	case p.err == nil:
		p.line = fmt.Sprintf("applied (change #%d), and taken back (change #%d)", id, back.ID)
	case len(back.Changes) > 0:
		p.line = fmt.Sprintf("failed: %v\nThe changes had arrived, and were taken back (change #%d)", p.err, back.ID)
	default:
		p.line = fmt.Sprintf("failed: %v\nThe image does not have the changes.", p.err)
	}
	for _, caution := range back.cautions() {
		p.line += "\n" + caution
	}
	return err == nil
}
