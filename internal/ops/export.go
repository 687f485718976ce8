package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/chunks"
	"clibridge/internal/journal"
	"clibridge/smalltalk"
)

// netChanges has, for each target, its first state and its last.
type netChanges struct {
	byTarget map[bridge.Target]*netChange
	steps    int
}

type netChange struct {
	bridge.Change
	lastStep int
}

func (n *netChanges) step(change bridge.Change) {
	if n.byTarget[change.Target] == nil {
		n.byTarget[change.Target] = &netChange{Change: change}
	}
	n.steps++
	n.byTarget[change.Target].After, n.byTarget[change.Target].lastStep = change.After, n.steps
}

// add takes a class apart, so that deleting it and bringing it back comes to nothing.
func (n *netChanges) add(change bridge.Change) {
	n.step(change)
	if change.Kind != bridge.KindClass {
		return
	}
	before, after := partsOf(change.Class, change.Before), partsOf(change.Class, change.After)
	targets := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	// An earlier class of this name may have gone without the journal's knowing, as in a restart.
	for target := range n.byTarget {
		if target.Class == change.Class && target.Kind == bridge.KindMethod {
			targets = append(targets, target)
		}
	}
	slices.SortFunc(targets, func(a, b bridge.Target) int { return cmp.Compare(a.String(), b.String()) })
	for _, target := range targets {
		n.step(bridge.Change{Target: target, Before: before[target], After: after[target]})
	}
}

// result gives the changes in an order that loads: classes as they were made, then their parts, then deleted classes.
func (n *netChanges) result() []bridge.Change {
	var defined, parts, deleted []bridge.Change
	for _, net := range slices.SortedFunc(maps.Values(n.byTarget), func(a, b *netChange) int { return a.lastStep - b.lastStep }) {
		class := n.byTarget[bridge.Target{Kind: bridge.KindClass, Class: net.Class}]
		switch {
		case net.Kind != bridge.KindClass:
			emptyComment := net.Kind == bridge.KindComment && net.Before == nil && net.After != nil && net.After.Text == ""
			if (class == nil || class.After != nil) && !emptyComment && !sameState(net.Before, net.After) {
				parts = append(parts, net.Change)
			}
		case net.After == nil && net.Before != nil:
			deleted = append(deleted, net.Change)
		case net.After != nil && (net.Before == nil || !sameDefinition(*net.Before.Class, *net.After.Class)):
			defined = append(defined, net.Change)
		}
	}
	return slices.Concat(defined, parts, deleted)
}

// export gives the net result of the journal as a file-in for a fresh image.
func (c Call) export(ctx context.Context, page bridge.Page) (Result, error) {
	history, err := c.Journal.Read(false)
	if err != nil {
		return Result{}, err
	}
	items, notes := c.exportable(ctx, history)
	net := netChanges{byTarget: map[bridge.Target]*netChange{}}
	for _, item := range items {
		for _, change := range item.Changes {
			net.add(change)
		}
	}
	var fileIn string
	if changes := net.result(); len(changes) == 0 {
		notes = append(notes, "The changes in the journal of "+c.Name+" come to nothing.")
	} else {
		dialect, err := smalltalk.ParseDialect(items[len(items)-1].Dialect)
		if err != nil {
			return Result{}, err
		}
		set, err := chunks.New(dialect)
		if err != nil {
			return Result{}, err
		}
		for _, change := range changes {
			if change.After != nil && change.After.Unknown {
				notes = append(notes, fmt.Sprintf("Left out %v: the image did not tell its source.", change.Target))
			} else {
				writeChange(set, change)
			}
		}
		fileIn = set.String()
	}
	result := c.cutText(newResult(map[string]string{"fileIn": fileIn}, fileIn), page)
	result.IsCode = true
	result.Notes = append(result.Notes, notes...)
	noteDamage(&result, history)
	return result, nil
}

// exportable takes a change whose outcome is unknown only if the image has it.
func (c Call) exportable(ctx context.Context, history journal.History) (items []journal.Item, notes []string) {
	addresses := map[string]bool{}
	var doubtful []listedChange
	for _, item := range history.Items {
		if item.Status == bridge.StatusUnknown {
			doubtful = append(doubtful, listedChange{Item: item})
		}
	}
	_ = c.markPresence(ctx, doubtful) // What cannot be confirmed is left out, and named below.
	for _, item := range history.Items {
		confirmed := item.Status == bridge.StatusDone
		if item.Status == bridge.StatusUnknown {
			if confirmed = doubtful[0].InImage != nil && *doubtful[0].InImage; !confirmed {
				notes = append(notes, fmt.Sprintf("Left out #%d: its outcome is unknown, and the image does not confirm it.", item.ID))
			}
			doubtful = doubtful[1:]
		}
		if confirmed && item.Command != noRequest {
			items, addresses[item.Address] = append(items, item), true
		}
	}
	if len(addresses) > 1 {
		notes = append(notes, "The changes were made at several addresses: "+strings.Join(slices.Sorted(maps.Keys(addresses)), "; "))
	}
	return items, notes
}

func writeChange(set *chunks.ChangeSet, change bridge.Change) {
	classSide := change.Side == bridge.ClassSide
	switch {
	case change.Kind == bridge.KindComment:
		set.SetComment(change.Class, change.After.Text)
	case change.Kind == bridge.KindMethod && change.After == nil:
		set.RemoveMethod(change.Class, classSide, change.Selector)
	case change.Kind == bridge.KindMethod:
		set.AddMethod(change.Class, classSide, cmp.Or(change.After.Protocol, "as yet unclassified"), change.After.Text)
	case change.After == nil:
		set.RemoveClass(change.Class)
	default:
		class := change.After.Class
		set.DefineClass(chunks.Class{
			Name: class.Name, FullName: change.Class, Superclass: cmp.Or(class.Superclass, "Object"), Category: class.Category,
			Shape: class.Shape, InstanceVariables: class.InstanceVariables, ClassVariables: class.ClassVariables,
			ClassInstanceVariables: class.ClassInstanceVariables,
		})
	}
}
