package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/journal"
)

// notePromotion has the source's entries show where they went. It gives a note if that fails.
func (c Call) notePromotion(ctx context.Context, items []journal.Item, to []code.Destination) []string {
	if len(to) == 0 {
		return nil
	}
	if err := c.Journal.NotePromotion(context.WithoutCancel(ctx), items, to, !c.ReadOnly); err != nil {
		return []string{fmt.Sprintf("The history of %s could not be told where the entries went: %v", c.Name, err)}
	}
	return nil
}

func destinationsOf(targets []*promotion, entries int) (to []code.Destination) {
	for _, p := range targets {
		if len(p.changes) > 0 {
			to = append(to, code.Destination{Profile: p.call.Name, Image: p.set.Image, ID: p.data.ID, Request: p.data.request, Size: entries})
		}
	}
	return to
}

// undoing is the taking back of one promotion in one image.
type undoing struct {
	*promotion
	went code.Destination
	item journal.Item
}

// undo takes the entries back wherever they went, or in the named images. All are checked before any is changed.
func (r Promote) undo(ctx context.Context, c Call) (Result, error) {
	if len(r.Tests) > 0 {
		return Result{}, refusal(bridge.CodeBadRequest, "an undo runs no tests; nothing was changed", "leave out tests")
	}
	items, err := c.findChanges(ctx, r.IDs, "take back")
	if err != nil {
		return Result{}, err
	}
	all, err := r.undoings(ctx, c, items)
	if err != nil {
		return Result{}, err
	}
	targets := make([]*promotion, len(all))
	for at, each := range all {
		targets[at] = each.promotion
		// A later promotion to the same image may have built on this one, so this one can be checked only after it.
		if !slices.ContainsFunc(all[:at], func(later undoing) bool { return later.call.Name == each.call.Name }) {
			each.check(r.Deadline)
		}
	}
	if err := firstError(targets); err != nil {
		return Result{}, promotionError(err, "nothing was taken back:"+linesOf(targets))
	}
	if r.DryRun {
		return NewResult(resultsOf(targets), fmt.Sprintf("Dry run: nothing was changed. Undoing the promotion of %s would go ahead:%s", r.subject(c), linesOf(targets))), nil
	}
	if err := r.approve(ctx, targets); err != nil {
		return Result{}, err
	}
	var notes []string
	for _, each := range all {
		if each.takeBack(r.Deadline) {
			each.went.Undone = true
			went := slices.DeleteFunc(slices.Clone(items), func(item journal.Item) bool { return !slices.ContainsFunc(item.WentTo, each.went.Is) })
			notes = append(notes, c.notePromotion(ctx, went, []code.Destination{each.went})...)
		}
	}
	if err := firstError(targets); err != nil {
		return Result{}, promotionError(err, "NOT EVERY IMAGE IS BACK AS IT WAS:"+linesOf(targets))
	}
	result := NewResult(resultsOf(targets), fmt.Sprintf("Undid the promotion of %s:%s", r.subject(c), linesOf(targets)))
	result.Notes = notes
	return result, nil
}

func resultsOf(targets []*promotion) map[string][]changed {
	return map[string][]changed{"images": mapSlice(targets, func(p *promotion) changed { return p.data })}
}

// undoings finds the entries that the promotions made, the latest first.
func (r Promote) undoings(ctx context.Context, c Call, items []journal.Item) (all []undoing, err error) {
	var standing []code.Destination
	for _, item := range items {
		for _, went := range item.WentTo {
			if !went.Undone && !slices.ContainsFunc(standing, went.Is) {
				standing = append(standing, went)
			}
		}
	}
	slices.SortStableFunc(standing, func(a, b code.Destination) int { return cmp.Or(b.Time.Compare(a.Time), b.ID-a.ID) })
	for _, went := range standing {
		found, err := r.findDestination(ctx, c, went)
		if err != nil {
			return nil, err
		}
		if found.promotion == nil {
			continue
		}
		named := slices.DeleteFunc(slices.Clone(items), func(item journal.Item) bool { return !slices.ContainsFunc(item.WentTo, went.Is) })
		if len(named) < went.Size {
			return nil, refusal(bridge.CodeRefused, fmt.Sprintf("%s went to %s in one set with other entries (%s); nothing was taken back", nameIDs(named), found.call.Name, found.item.Text),
				"give the ids of all of them")
		}
		all = append(all, found)
	}
	if len(all) == 0 {
		return nil, refusal(bridge.CodeNotFound, fmt.Sprintf("there is no promotion of %s to undo", r.subject(c)), "`changes` shows where an entry went")
	}
	return all, nil
}

// findDestination looks in the named images, or else under the promoter's name for the image. Another person's profile
// of that name may be another image, so it is the request's token that counts.
func (r Promote) findDestination(ctx context.Context, c Call, went code.Destination) (undoing, error) {
	names := r.To
	if len(names) == 0 {
		names = []string{went.Profile}
	}
	for _, name := range names {
		call, err := c.On(name)
		if err != nil {
			return undoing{}, fmt.Errorf("the entries went to %s; name that image with to: %w", went.Profile, err)
		}
		found := undoing{went: went}
		var report journal.Report
		err = call.Journal.Scan(ctx, journal.Query{}, &report, func(item journal.Item) bool {
			if item.Command == code.CommandPromote && item.Request == went.Request && (went.Request != "" || item.ID == went.ID) {
				found.item, found.promotion = item, &promotion{call: call, ctx: ctx, line: "ready", data: changed{Image: call.Name, Changes: []code.Change{}}}
			}
			return found.promotion == nil
		})
		switch {
		case found.promotion != nil:
			return found, nil
		case cmp.Or(err, report.HostErr) != nil:
			return undoing{}, fmt.Errorf("nothing was taken back, as %s did not answer: %w", name, cmp.Or(err, report.HostErr))
		case name == went.Profile && len(r.To) == 0:
			return undoing{}, refusal(bridge.CodeNotFound, fmt.Sprintf("the history of %s does not have the promotion; nothing was taken back", name),
				"if you have another name for the image that it went to, give that as to")
		}
	}
	return undoing{}, nil
}

// check plans the revert, and keeps its changes for the question.
func (u undoing) check(deadline Deadline) {
	revert := Revert{Deadline: deadline, ownsValues: true}
	if u.call.ReadOnly {
		u.err = refusal(bridge.CodeReadOnly, "it is read-only", "")
	} else if now, _, err := revert.readImage(u.ctx, u.call, u.item); err != nil {
		u.err = err
	} else if u.item.RevertedBy == 0 {
		u.changes, _, u.err = revert.plan(u.ctx, u.call, u.item, now)
	}
	if u.err != nil {
		u.line = "refused: " + u.explain()
	}
	u.set = bridge.ChangeSet{Command: code.CommandRevert, Text: fmt.Sprintf("#%d", u.item.ID)}
}

// takeBack reports whether the image is without the promotion.
func (u undoing) takeBack(deadline Deadline) bool {
	if u.item.RevertedBy != 0 {
		u.line = fmt.Sprintf("#%d had been reverted already, by #%d", u.item.ID, u.item.RevertedBy)
		return true
	}
	if u.data, u.err = (Revert{Deadline: deadline, ownsValues: true}).takeBack(u.ctx, u.call, u.item); u.err != nil {
		if refused, ok := errors.AsType[*bridge.Error](u.err); ok && refused.NeedsForce {
			u.err = refusal(refused.Code, refused.Message, fmt.Sprintf("an undo never forces: a forced `revert %d` in this image goes ahead all the same", u.item.ID))
		}
		u.line = fmt.Sprintf("STILL HAS #%d: %s", u.item.ID, u.explain())
	} else {
		u.line = fmt.Sprintf("took back #%d (change #%d)", u.item.ID, u.data.ID)
	}
	return u.err == nil
}
