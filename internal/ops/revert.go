package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

func init() {
	define[Revert](Operation{
		Name: "revert", Title: "Revert", Effect: Changes,
		Description: "Take back an entry of changes, even a deleted class.",
	})
}

const forceHint = "look at `changes` and at the code; a forced revert goes ahead all the same"

// Revert takes back a change of the journal; with no ID, the newest that has not been reverted and is no revert itself.
type Revert struct {
	ID    int  `arg:"id,positive" help:"Default: the newest not yet reverted"`
	Force bool `arg:"force" help:"Even if the code has changed since, or the image is another one"`
}

func (r Revert) Run(ctx context.Context, c Call) (Result, error) {
	item, err := c.findChange(r.ID, r.Force)
	if err != nil {
		return Result{}, err
	}
	// Everything is checked before anything is changed, so that a set is not left half reverted by a refusal.
	states, err := c.checkRevert(ctx, item, r.Force)
	if err != nil {
		return Result{}, err
	}
	data := changed{Image: c.Name}
	var lines []string
	for at, change := range slices.Backward(item.Changes) {
		client, recording := c.recorded(item.ID)
		back, line, err := takeBack(ctx, client, recording, item, change, states[at])
		if err != nil && len(lines) > 0 {
			return Result{}, fmt.Errorf("#%d is reverted in part (%s); revert it again to finish: %w", item.ID, strings.Join(lines, ", "), err)
		} else if err != nil {
			return Result{}, err
		}
		c.seen.remember(c.Name, back.Target, back.After)
		data.ID, data.Changes = recording.ID, append(data.Changes, back)
		lines = append(lines, fmt.Sprintf("%s (change #%d)", line, recording.ID))
	}
	return newResult(data, fmt.Sprintf("Reverted #%d in %s. To do so: %s", item.ID, c.Name, strings.Join(lines, ", "))), nil
}

// NextToRevert gives the change that a revert with no id would take back, and a line about it.
func (c Call) NextToRevert() (id int, description string, err error) {
	item, err := c.findChange(0, false)
	return item.ID, describeItem(listedChange{Item: item}), err
}

func (c Call) findChange(id int, force bool) (journal.Item, error) {
	history, err := c.Journal.Read(false)
	if err != nil {
		return journal.Item{}, err
	}
	for _, item := range slices.Backward(history.Items) {
		switch {
		case id == 0 && item.MayHaveChanged() && item.RevertedBy == 0 && item.Reverts == 0:
			return item, nil
		case id != item.ID:
		case !item.MayHaveChanged():
			return item, refusal(bridge.CodeRefused, fmt.Sprintf("#%d changed nothing (%s), so there is nothing to revert", id, item.Status), "")
		case item.RevertedBy != 0 && item.Status == bridge.StatusDone && !force:
			return item, refusal(bridge.CodeRefused, fmt.Sprintf("#%d has been reverted already, by #%d", id, item.RevertedBy), forceHint)
		default:
			return item, nil
		}
	}
	if id == 0 {
		return journal.Item{}, refusal(bridge.CodeNotFound, "the journal has no change left to revert", "")
	}
	return journal.Item{}, refusal(bridge.CodeNotFound, fmt.Sprintf("the journal has no change #%d", id),
		"`changes` lists them; an evaluation cannot be reverted")
}

// checkRevert gives the present state of each of the item's targets.
func (c Call) checkRevert(ctx context.Context, item journal.Item, force bool) ([]*bridge.State, error) {
	if !force {
		if err := c.checkSameImage(ctx, item); err != nil {
			return nil, err
		}
	}
	states := make([]*bridge.State, len(item.Changes))
	for at, change := range item.Changes {
		now, err := c.Client.Current(ctx, change.Target)
		if err != nil {
			return nil, err
		}
		states[at] = now
		switch before := change.Before; {
		case sameState(now, before):
		case before != nil && before.Unknown:
			return nil, refusal(bridge.CodeRefused, fmt.Sprintf("the image had no source for %v, so it cannot be brought back", change.Target), "")
		case force:
		case !sameState(now, change.After) && item.Command == "UNDO" && item.Status == bridge.StatusUnknown:
			return nil, refusal(bridge.CodeConflict, fmt.Sprintf("the outcome of the undo #%d is unknown, so %v may be its work or somebody's since", item.ID, change.Target), forceHint)
		case !sameState(now, change.After):
			conflict := &bridge.Error{Code: bridge.CodeConflict, Message: fmt.Sprintf("%v has changed since #%d; nothing was reverted", change.Target, item.ID)}
			if now != nil && now.Class == nil {
				conflict.Current = &now.Text
			}
			return nil, text.WithHint(conflict, "revert the later changes first; a forced revert goes ahead all the same")
		case before != nil && before.Class != nil && slices.ContainsFunc(before.Class.Methods, hasNoSource):
			return nil, refusal(bridge.CodeRefused, fmt.Sprintf("the image had no source for some methods of %s", change.Class),
				"a forced revert brings the class back without them")
		}
	}
	return states, nil
}

func hasNoSource(method bridge.Method) bool { return method.Source == "" }

func (c Call) checkSameImage(ctx context.Context, item journal.Item) error {
	address, err := c.Journal.Address(ctx)
	if err != nil {
		return err
	}
	if address != item.Address {
		return refusal(bridge.CodeRefused,
			fmt.Sprintf("#%d was made at %s, and the profile now points at another image, at %s", item.ID, item.Address, address), forceHint)
	}
	server, err := c.Client.Ping(ctx)
	// The original server has no identity, and upgrading it does not make the image another one.
	if err == nil && item.Image != "" && server.Image != item.Image {
		return refusal(bridge.CodeRefused,
			fmt.Sprintf("#%d was made in another image than the one that now answers at %s", item.ID, address), forceHint)
	}
	return err
}

// takeBack brings a target from its present state to what it was before the change.
func takeBack(ctx context.Context, client *bridge.Client, recording *journal.Recording, item journal.Item, change bridge.Change, now *bridge.State) (bridge.Change, string, error) {
	before := change.Before
	if sameState(now, before) {
		// Recorded all the same, so that the next revert goes on to the change before this one.
		back := bridge.Change{Target: change.Target, Before: now, After: now}
		finish, err := recording.Begin(ctx, bridge.Entry{Command: noRequest, Image: item.Image, Dialect: item.Dialect, Changes: []bridge.Change{back}})
		if err == nil {
			finish(bridge.Outcome{Status: bridge.StatusDone})
		}
		return back, fmt.Sprintf("%v was as before already", change.Target), err
	}
	back, err := restore(ctx, client, recording, change.Target, now, before)
	line := describeChange(back)
	if before != nil && before.Decompiled {
		line += " from decompiled source"
	}
	return back, line, err
}

// noRequest is the journal's command for a revert that found nothing to do.
const noRequest = "NONE"

func restore(ctx context.Context, client *bridge.Client, recording *journal.Recording, target bridge.Target, now, wanted *bridge.State) (bridge.Change, error) {
	unchanged := func(change bridge.Change) error {
		if !sameState(change.Before, now) {
			return refusal(bridge.CodeConflict, fmt.Sprintf("%v has changed just now; it was not reverted", target), "")
		}
		return nil
	}
	switch {
	case target.Kind == bridge.KindComment:
		return client.SetComment(ctx, target.Class, wanted.Text, unchanged)
	case target.Kind == bridge.KindMethod && wanted == nil:
		return client.DeleteMethod(ctx, target.Method(), unchanged)
	case target.Kind == bridge.KindMethod:
		edit := bridge.Edit{MethodRef: target.Method(), Source: wanted.Text, Protocol: wanted.Protocol, AllowUndeclared: true}
		return client.Edit(ctx, edit, unchanged)
	case wanted == nil:
		return client.DeleteClass(ctx, target.Class, unchanged)
	}
	if now != nil {
		if _, err := client.DeleteClass(ctx, target.Class, unchanged); err != nil {
			return bridge.Change{}, err
		}
	}
	class := *wanted.Class
	class.Methods = slices.DeleteFunc(slices.Clone(class.Methods), hasNoSource)
	deletion := recording.ID
	created, err := client.CreateClass(ctx, class)
	if err != nil && now != nil {
		err = text.WithHint(err, fmt.Sprintf("the class that was there has been deleted to make way; `revert %d` brings it back", deletion))
	}
	return created, err
}
