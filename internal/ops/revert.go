package ops

import (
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

func init() {
	define[Revert](Operation{
		Name: "revert", Title: "Revert", Effect: Changes,
		Description: "Take back an entry of changes, whole, even a deleted class.",
	})
}

const forceHint = "look at `changes` and at the code; a forced revert goes ahead all the same"

// Revert takes back an entry of the journal; with no ID, one's own newest that has not been reverted and is no revert itself.
type Revert struct {
	ID    int  `arg:"id,positive" help:"Anybody's. Default: your own newest not yet reverted"`
	Force bool `arg:"force" help:"Even if the code has changed since, values are lost, or the image is another one"`
	Deadline
	// ownsValues lets the variables that the entry added go with their values, as when a promotion takes itself back.
	ownsValues bool
}

func (r Revert) Run(ctx context.Context, c Call) (Result, error) {
	item, err := c.findRevertible(ctx, r.ID)
	if err != nil {
		return Result{}, err
	}
	data, err := r.takeBack(ctx, c, item)
	switch {
	case err != nil:
		return Result{}, err
	case len(data.Changes) == 0:
		data.Changes = []code.Change{}
		return data.report(fmt.Sprintf("Reverted #%d in %s. Nothing had to be changed: %s (change #%d)", item.ID, c.Name, asBefore(item), data.ID)), nil
	case len(data.Changes) == 1:
		return data.report(fmt.Sprintf("Reverted #%d in %s. To do so: %s (change #%d)", item.ID, c.Name, changeset.Describe(data.Changes[0]), data.ID)), nil
	}
	return data.result(fmt.Sprintf("Reverted #%d", item.ID)), nil
}

func asBefore(item journal.Item) string {
	if len(item.Changes) == 1 {
		return item.Changes[0].String() + " was as before already"
	}
	return "the code was as before already"
}

// NextToRevert gives the entry that a revert with no id would take back, and a line about it.
func (c Call) NextToRevert(ctx context.Context) (id int, description string, err error) {
	item, err := c.findRevertible(ctx, 0)
	return item.ID, listedChange{Item: item}.String(), err
}

func (c Call) findRevertible(ctx context.Context, id int) (found journal.Item, err error) {
	if id != 0 {
		items, err := c.findChanges(ctx, []int{id}, "revert")
		if err != nil {
			return found, err
		}
		return items[0], nil
	}
	err = c.Journal.Scan(ctx, journal.Query{}, &journal.Report{}, func(item journal.Item) bool {
		if item.Own && item.Reverts == 0 && item.Command != journal.NoRequest && (item.RevertedBy == 0 || c.arrivedLate(ctx, item)) {
			found = item
		}
		return found.ID == 0
	})
	if err == nil && found.ID == 0 {
		err = refusal(bridge.CodeNotFound, "the journal has no change left to revert", "a colleague's change is reverted only by its ID")
	}
	return found, err
}

// canArriveLate is true of a request that got no answer, and that the image cannot be told to turn away.
func canArriveLate(item journal.Item) bool {
	return item.Status == code.StatusUnknown && (item.Request == "" || item.Command == code.CommandUndo)
}

// arrivedLate reports whether the image has a change that it did not have yet when that was reverted.
func (c Call) arrivedLate(ctx context.Context, item journal.Item) bool {
	if !canArriveLate(item) {
		return false
	}
	now, err := c.snapshot(ctx, item.Changes)
	return err == nil && !slices.Contains(now.Has(item.Changes), false)
}

// findChanges gives entries that may have changed code, oldest first. Verb says what is to be done with them.
func (c Call) findChanges(ctx context.Context, ids []int, verb string) ([]journal.Item, error) {
	items, err := c.findItems(ctx, ids)
	for _, item := range items {
		switch {
		case item.DryRun:
			return nil, refusal(bridge.CodeRefused, fmt.Sprintf("#%d was a dry run, so there is nothing to %s", item.ID, verb), "")
		case item.Status != code.StatusDone && item.Status != code.StatusUnknown && item.Status != journal.StatusRunning:
			return nil, refusal(bridge.CodeRefused, fmt.Sprintf("#%d changed nothing (%s), so there is nothing to %s", item.ID, item.Status, verb), "")
		case item.Withheld > 0:
			return nil, refusal(bridge.CodeRefused, fmt.Sprintf("a part of #%d cannot be read from the history, so there is no way to %s it whole", item.ID, verb), "")
		case len(item.Changes) == 0:
			return nil, refusal(bridge.CodeNotFound, fmt.Sprintf("the journal has no change #%d: that is a request of the kind %s", item.ID, strings.ToLower(item.Command)),
				"`changes` lists them; an evaluation cannot be reverted or promoted")
		}
	}
	return items, err
}

func (c Call) findItems(ctx context.Context, ids []int) ([]journal.Item, error) {
	var report journal.Report
	items, err := c.Journal.Find(ctx, &report, ids...)
	for _, id := range ids {
		if err == nil && !slices.ContainsFunc(items, func(item journal.Item) bool { return item.IsCalled(id) }) {
			if report.HostErr != nil {
				return nil, fmt.Errorf("this machine's journal has no change #%d, and the image did not answer: %w", id, report.HostErr)
			}
			return nil, refusal(bridge.CodeNotFound, fmt.Sprintf("the journal has no change #%d", id), "`changes` lists them")
		}
	}
	return items, err
}

// snapshot reads the code that some changes are about, in one request.
func (c Call) snapshot(ctx context.Context, changes []code.Change) (changeset.Snapshot, error) {
	queries := changeset.Queries(changes)
	found, err := c.Client.States(ctx, queries)
	if err != nil {
		return changeset.Snapshot{}, err
	}
	return changeset.NewSnapshot(queries, found), nil
}

// manyChanges is the size from which a revert is first tried without reading the image.
const manyChanges = 20

// takeBack sends the inverse of an entry. If the image is as before already, the data has no changes.
func (r Revert) takeBack(ctx context.Context, c Call, item journal.Item) (changed, error) {
	// Reading the code costs a round trip and half as much as loading it. The image checks what a set expects anyway.
	if len(item.Changes) >= manyChanges && item.Number != 0 && item.Status == code.StatusDone && item.RevertedBy == 0 && !item.Lost && !c.opened.Profile.Confirm {
		server, err := c.Client.KnownServer(ctx)
		if err != nil {
			return changed{}, err
		}
		data, err := r.send(ctx, c, item, changeset.LeftBy(item.Changes), server.Image)
		if kind := bridge.CodeOf(err); kind != bridge.CodeConflict && kind != bridge.CodeNotFound && kind != bridge.CodeRefused {
			return data, err
		}
	}
	now, image, err := r.readImage(ctx, c, item)
	if err != nil {
		return changed{}, err
	}
	return r.send(ctx, c, item, now, image)
}

func (r Revert) send(ctx context.Context, c Call, item journal.Item, now changeset.Snapshot, image string) (changed, error) {
	back, leftOut, err := r.plan(ctx, c, item, now)
	if err != nil {
		return changed{}, err
	}
	if len(back) == 0 {
		return c.recordNothingToRevert(ctx, item)
	}
	set := bridge.ChangeSet{Command: code.CommandRevert, Text: fmt.Sprintf("#%d", item.ID), Steps: mapSlice(back, bridge.ExactStep), AllowPiecemeal: true, Image: image}
	data, err := c.sendWithPreview(ctx, set, r.Deadline, journal.Recording{Reverts: item})
	data.Warnings = append(leftOut, data.Warnings...)
	for _, change := range back {
		if change.After != nil && change.After.Decompiled {
			data.Warnings = append(data.Warnings, fmt.Sprintf("%v has come back from decompiled source.", change.Target))
		}
	}
	return data, err
}

// readImage gives the present code, once the entry can no longer change it, and the identity of the image that has it.
func (r Revert) readImage(ctx context.Context, c Call, item journal.Item) (now changeset.Snapshot, image string, err error) {
	if item.Status == journal.StatusRunning {
		return now, "", refusal(bridge.CodeConflict, fmt.Sprintf("#%d is still running; nothing was reverted", item.ID), "try again once it has ended")
	}
	address, err := c.Journal.Address(ctx)
	if err != nil {
		return now, "", err
	}
	// An entry that the host's history has is this image's, even if the image has been built anew since.
	anyImage := r.Force || item.Number != 0
	if address != item.Address && !anyImage {
		return now, "", refusal(bridge.CodeRefused,
			fmt.Sprintf("#%d was made at %s, and the profile now points at another image, at %s", item.ID, item.Address, address), forceHint)
	}
	if item.Status == code.StatusUnknown && item.Request != "" {
		// A server without the command is not the one that the set was sent to.
		if err := c.Client.Fence(ctx, item.Request); err != nil && bridge.CodeOf(err) != bridge.CodeUnsupported {
			return now, "", err
		}
	}
	if now, err = c.snapshot(ctx, item.Changes); err != nil {
		return now, "", err
	}
	server, err := c.Client.KnownServer(ctx)
	// The original server has no identity, and upgrading it does not make the image another one.
	if err == nil && !anyImage && item.Image != "" && server.Image != item.Image {
		err = refusal(bridge.CodeRefused, fmt.Sprintf("#%d was made in another image than the one that now answers at %s", item.ID, address), forceHint)
	}
	return now, server.Image, err
}

// plan gives the changes that take the entry back, and a warning for each that a forced revert cannot make exactly.
func (r Revert) plan(ctx context.Context, c Call, item journal.Item, now changeset.Snapshot) (back []code.Change, inexact []string, err error) {
	made := item.Changes
	if item.RevertedBy != 0 && !r.Force && slices.Contains(now.Has(made), false) {
		return nil, nil, refusal(bridge.CodeRefused, fmt.Sprintf("#%d has been reverted already, by #%d", item.ID, item.RevertedBy), forceHint)
	}
	if item.Status == code.StatusUnknown {
		made = changeset.WithInheritedShapes(made, now.State)
	}
	if back, _ = now.Fit(changeset.Inverse(made)); len(back) == 0 {
		return nil, nil, nil
	}
	var possible []code.Change
	for _, change := range made {
		why := change.WhyIrreversible()
		nearest, exists := changeset.Restorable(change)
		switch {
		case why == "":
		case !exists && len(made) == 1:
			return nil, nil, refusal(bridge.CodeRefused, fmt.Sprintf("#%d cannot be reverted: %v: %s", item.ID, change.Target, why), "")
		case !r.Force:
			return nil, nil, refusal(bridge.CodeRefused, fmt.Sprintf("#%d cannot be reverted exactly: %v: %s", item.ID, change.Target, why),
				"a forced revert brings back the rest")
		default:
			inexact, change = append(inexact, fmt.Sprintf("%v is not as it was: %s.", change.Target, why)), nearest
		}
		if why == "" || exists {
			possible = append(possible, change)
		}
	}
	back, conflicts := now.Fit(changeset.Inverse(possible))
	if len(conflicts) > 0 && !r.Force {
		return nil, nil, c.changedSince(ctx, item, conflicts)
	}
	if len(back) == 0 {
		return nil, nil, refusal(bridge.CodeRefused, fmt.Sprintf("#%d cannot be reverted any further: %s", item.ID, strings.Join(inexact, " ")), "")
	}
	ownsValues := r.ownsValues && !changeset.Migrates(made)
	for at := range back {
		change := &back[at]
		change.Force = r.Force && change.Kind == code.KindRepair ||
			change.Redefines() && (r.Force || ownsValues && change.Before.Class.Name == change.After.Class.Name)
	}
	return changeset.WithWholeDeletions(back), inexact, nil
}

func (c Call) changedSince(ctx context.Context, item journal.Item, conflicts []changeset.Conflict) error {
	first := conflicts[0]
	if item.Command == code.CommandUndo && item.Status == code.StatusUnknown {
		return refusal(bridge.CodeConflict,
			fmt.Sprintf("the outcome of the undo #%d is unknown, so %v may be its work or somebody's since", item.ID, first.Change.Target), forceHint)
	}
	conflict := &bridge.Error{Code: bridge.CodeConflict, Message: fmt.Sprintf("%v has changed since #%d%s; nothing was reverted", first.Change.Target, item.ID, c.whoChanged(ctx, first))}
	if len(conflicts) > 1 {
		conflict.Message += ". So have " + nameConflicts(conflicts[1:])
	} else if first.Now != nil && first.Now.Class == nil {
		conflict.Current = &first.Now.Text
	}
	return text.WithHint(conflict, "revert the later changes first; a forced revert goes ahead all the same")
}

func nameConflicts(conflicts []changeset.Conflict) string {
	return text.Some(mapSlice(conflicts, func(conflict changeset.Conflict) string { return conflict.Change.String() }), 10)
}

// recordNothingToRevert marks the entry as reverted, so that the next revert goes on to the one before it.
func (c Call) recordNothingToRevert(ctx context.Context, item journal.Item) (changed, error) {
	recording := journal.Recording{Journal: c.Journal, Reverts: item}
	first := item.Changes[0]
	stays := code.Change{Target: first.Target, Before: first.Before, After: first.Before}
	err := recording.Note(ctx, code.Entry{
		Text: asBefore(item), Image: item.Image, Dialect: item.Dialect, Changes: []code.Change{stays}, HostRecords: c.Client.KeepsHistory(),
	})
	if err != nil {
		return changed{}, err
	}
	data := changed{Image: c.Name, ID: recording.ID}
	if canArriveLate(item) {
		data.Warnings = []string{fmt.Sprintf("#%d got no answer, and may still arrive. If `changes` then shows it in the image, revert it again.", item.ID)}
	}
	return data, nil
}
