package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

// replayPlan is what it takes to put entries back.
type replayPlan struct {
	// hasRestarted is true if the image has come back from before some entry, and no replay has followed.
	hasRestarted bool
	// items are oldest first, and changes are those of them that the image lacks.
	items     []journal.Item
	changes   []code.Change
	conflicts []changeset.Conflict
	notes     []string
	// leftOut are the lost entries that cannot be replayed unasked, or not from this machine.
	leftOut []journal.Item
	// settles is true if no lost entry is left afterwards.
	settles bool

	// overtaken has the changes that are left out for the sake of a later entry.
	overtaken []overtakenChange
	// firstLost is the number of the first request that the image may have lost.
	firstLost int
}

type overtakenChange struct {
	code.Change
	id, by int
}

// planLost plans the replay of everything that restarts have lost.
func (c Call) planLost(ctx context.Context) (plan replayPlan, err error) {
	var report journal.Report
	kept := newLaterChanges()
	err = c.Journal.Scan(ctx, journal.Query{Expected: 100}, &report, func(item journal.Item) bool {
		if report.Host == nil || len(report.Host.Lost) == 0 || (item.Number != 0 && item.Number < report.Host.Lost[0][0]) {
			return false
		}
		switch {
		case item.Number == 0 || item.Command == journal.NoRequest || item.Status != code.StatusDone:
		case item.Lost && item.ReplayedBy == 0:
			plan.items = append(plan.items, plan.withoutOvertaken(item, kept))
		case !item.Lost && item.Command != code.CommandReplay && item.Reverts == 0 && item.RevertedBy == 0:
			kept.add(item)
		}
		return true
	})
	if err = cmp.Or(err, report.HostErr); err != nil {
		return plan, err
	}
	if report.Host == nil {
		return plan, refusal(bridge.CodeUnsupported, "the image's server keeps no history, so it cannot tell what a restart lost",
			"run `clibridge upgrade`, or give the ids of entries that were made from this machine")
	}
	if plan.hasRestarted = len(report.Host.Lost) > 0; !plan.hasRestarted {
		return plan, nil
	}
	plan.firstLost = report.Host.Lost[0][0]
	slices.Reverse(plan.items)
	plan.items = slices.DeleteFunc(withoutReverted(plan.items), func(item journal.Item) bool {
		why := whyNotAgain(item)
		// A migration's code without its repair would run on objects that it does not fit.
		if why == "" && slices.ContainsFunc(item.Changes, code.Change.Repairs) {
			why = "it has a repair, which runs only when its ID is given"
		}
		if why != "" {
			plan.leftOut, plan.notes = append(plan.leftOut, item), append(plan.notes, fmt.Sprintf("Left out #%d: %s.", item.ID, why))
		}
		return why != ""
	})
	if report.Damaged > 0 {
		plan.notes = append(plan.notes, fmt.Sprintf("Passed over %s in the history; a crash can leave one.", text.Count(report.Damaged, "unreadable line")))
	}
	plan.settles = len(plan.leftOut) == 0
	return plan, plan.fit(ctx, c)
}

// withoutOvertaken takes out what somebody has written anew since the restart. A class's definition stays in, as the
// entry's methods may need it, and then shows as a conflict.
func (p *replayPlan) withoutOvertaken(item journal.Item, kept *laterChanges) journal.Item {
	item.Changes = slices.DeleteFunc(slices.Clone(item.Changes), func(change code.Change) bool {
		by := kept.wholeClasses[changeset.Key(code.Target{Kind: code.KindClass, Class: change.Class})]
		if change.Kind != code.KindClass {
			by = cmp.Or(kept.byTarget[changeset.Key(change.Target)], by)
		}
		if by != 0 && item.RevertedBy == 0 && change.Kind.IsCode() {
			p.overtaken = append(p.overtaken, overtakenChange{change, item.ID, by})
		}
		return by != 0
	})
	return item
}

// withoutReverted drops each reverted entry, with its revert. Both stay if an entry between them changed the same
// code, as the revert then took that back too.
func withoutReverted(items []journal.Item) []journal.Item {
	dropped, places := map[int]bool{}, map[int]int{}
	for at, item := range items {
		places[item.ID] = at
	}
	for at, item := range slices.Backward(items) {
		revert, isLostToo := places[item.RevertedBy]
		overlaps := func(between journal.Item) bool { return !dropped[between.ID] && shareCode(between, item) }
		if item.RevertedBy != 0 && (!isLostToo || revert < at || !slices.ContainsFunc(items[at+1:revert], overlaps)) {
			dropped[item.ID], dropped[item.RevertedBy] = true, true
		}
	}
	return slices.DeleteFunc(items, func(item journal.Item) bool { return dropped[item.ID] })
}

func shareCode(between, reverted journal.Item) bool {
	return slices.ContainsFunc(between.Changes, func(one code.Change) bool {
		return slices.ContainsFunc(reverted.Changes, func(other code.Change) bool {
			sameClass := one.Class == other.Class || one.Class == changeset.NewName(other)
			return one.Target == other.Target || (sameClass && (affectsParts(one) || other.Kind == code.KindClass))
		})
	})
}

// affectsParts is true of a change to a class on which its methods may depend: any but one that only adds variables.
func affectsParts(change code.Change) bool {
	if !change.Redefines() || change.Before.Class == nil || change.After.Class == nil {
		return change.Kind == code.KindClass
	}
	old, now := change.Before.Class, change.After.Class
	loses := func(before, after []string) bool {
		return slices.ContainsFunc(before, func(name string) bool { return !slices.Contains(after, name) })
	}
	return old.Name != now.Name || old.Superclass != now.Superclass || old.Shape != now.Shape || loses(old.InstanceVariables, now.InstanceVariables) ||
		loses(old.ClassVariables, now.ClassVariables) || loses(old.ClassInstanceVariables, now.ClassInstanceVariables)
}

// lost gives the entries that the image is without, oldest first.
func (p *replayPlan) lost() []journal.Item {
	return slices.SortedFunc(slices.Values(slices.Concat(p.items, p.leftOut)), func(a, b journal.Item) int { return a.Number - b.Number })
}

// fit reads the image, and finds the changes that it lacks.
func (p *replayPlan) fit(ctx context.Context, c Call) error {
	var series changeset.Series
	for _, item := range slices.Backward(p.items) {
		if item.Command == journal.NoRequest {
			continue
		}
		// The values that a forced change dropped may have been copied by a repair that is left out.
		mayDropValues := len(p.leftOut) == 0 || item.Number < p.leftOut[0].Number
		saved, err := c.savedByReverted(ctx, item)
		if err != nil {
			return err
		}
		var changes []code.Change
		for _, change := range item.Changes {
			again := changeset.Portable(change)
			again.Force = change.Force && mayDropValues
			if at := slices.IndexFunc(saved, func(back code.Change) bool {
				return back.Target == again.Target && changeset.Same(back.After, again.After)
			}); at >= 0 {
				again.After.UndoToken = saved[at].After.UndoToken
			}
			changes = append(changes, again)
		}
		series.Prepend(changes)
	}
	changes := slices.DeleteFunc(series.Changes(), func(change code.Change) bool {
		return change.Kind != code.KindClass && change.Kind.IsCode() && changeset.Same(change.Before, change.After)
	})
	overtaken := mapSlice(p.overtaken, func(each overtakenChange) code.Change { return each.Change })
	now, err := c.snapshot(ctx, slices.Concat(changes, overtaken))
	if err != nil {
		return err
	}
	p.noteOvertaken(now)
	var conflicts []changeset.Conflict
	p.changes, conflicts = now.Fit(changes)
	// Code that the replay has itself put there is in nobody's way.
	p.conflicts = slices.DeleteFunc(conflicts, func(conflict changeset.Conflict) bool {
		return !changeset.Same(conflict.Now, now.State(conflict.Change))
	})
	return nil
}

// savedByReverted gives, for a revert of an entry that the image still has, the changes that bring back what the image
// has put aside: a deleted class with its instances, or a variable's values.
func (c Call) savedByReverted(ctx context.Context, item journal.Item) ([]code.Change, error) {
	if item.Reverts == 0 || !slices.ContainsFunc(item.Changes, func(change code.Change) bool { return change.Kind == code.KindClass }) {
		return nil, nil
	}
	reverted, err := c.Journal.Find(ctx, &journal.Report{}, item.Reverts)
	if len(reverted) == 0 || reverted[0].Lost {
		return nil, err
	}
	return slices.DeleteFunc(changeset.Inverse(reverted[0].Changes), func(back code.Change) bool { return back.After == nil || back.After.UndoToken == "" }), err
}

// noteOvertaken names, for each target, its last lost change, unless the later entry made the same one.
func (p *replayPlan) noteOvertaken(now changeset.Snapshot) {
	named := map[code.Target]bool{}
	for _, each := range p.overtaken {
		if !named[each.Target] && !changeset.Same(now.State(each.Change), each.After) {
			p.notes = append(p.notes, fmt.Sprintf("Left out of #%d: %v, which #%d has changed since the restart.", each.id, each.Target, each.by))
		}
		named[each.Target] = true
	}
}

// nameEvaluations notes the lost evaluations. What they did is not known, so they are not run again.
func (p *replayPlan) nameEvaluations(ctx context.Context, c Call) error {
	var lines []string
	err := c.Journal.Scan(ctx, journal.Query{All: true, Expected: 100}, &journal.Report{}, func(item journal.Item) bool {
		ran := item.Status == code.StatusDone || item.Status == code.StatusUnknown
		if item.Lost && ran && !item.Scratch && slices.Contains([]string{"EVAL", "PROFILEEVAL", "DEBUG"}, item.Command) {
			lines = append(lines, "  "+listedChange{Item: item}.String())
		}
		return len(lines) <= maxListedChanges && (item.Number == 0 || item.Number > p.firstLost)
	})
	if len(lines) > maxListedChanges {
		lines[maxListedChanges] = "  (`changes` lists the earlier ones, with all)"
	}
	if slices.Reverse(lines); len(lines) > 0 {
		p.notes = append(p.notes, "These evaluations were lost too, and were not run again:\n"+strings.Join(lines, "\n"))
	}
	return err
}

// LostChanges says that the image has come back without changes that it had, or is empty. It asks the image only if
// its greeting has told of a restart.
func (c Call) LostChanges(ctx context.Context) (string, error) {
	if _, mayHaveLost := c.Client.Run(); !mayHaveLost {
		return "", nil
	}
	plan, err := c.planLost(ctx)
	if err != nil || len(plan.changes)+len(plan.leftOut) == 0 {
		return "", err
	}
	count := len(plan.changes)
	for _, item := range plan.leftOut {
		count += len(item.Changes) + item.Withheld
	}
	return fmt.Sprintf("%s has restarted, and lost %s that it had (%s); `replay` puts them back.",
		c.Name, text.Count(count, "change"), nameIDs(plan.lost())), nil
}

// restartNotice tells an agent of lost changes, once for each start of an image.
func (c Call) restartNotice(ctx context.Context, request Request) string {
	if c.seen == nil || c.Client == nil {
		return ""
	}
	run, mayHaveLost := c.Client.Run()
	if !mayHaveLost {
		return ""
	}
	if _, isTold := c.seen.toldRuns.LoadOrStore(run, true); isTold || OperationOf(request).Name == "replay" {
		return ""
	}
	notice, err := c.LostChanges(ctx)
	if err != nil {
		c.seen.toldRuns.Delete(run)
	}
	return notice
}
