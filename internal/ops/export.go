package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clibridge/internal/changeset"
	"clibridge/internal/chunks"
	"clibridge/internal/code"
	"clibridge/internal/journal"
	"clibridge/internal/text"
	"clibridge/internal/wire"
	"clibridge/smalltalk"
)

// export gives the net result of the journal, or of a part of it, as a file-in for an image that has none of it.
func (r ListChanges) export(ctx context.Context, c Call, choice *entryChoice) (Result, error) {
	var report journal.Report
	var e exporting
	filter := r.filter()
	err := c.Journal.Scan(ctx, journal.Query{All: choice.all, Expected: 100}, &report, func(item journal.Item) bool {
		isWanted, goesOn := choice.visit(item)
		if item.Changes = filter.pick(item.Changes); isWanted && (len(r.IDs) > 0 || (item.MayHaveChanged() && !item.Scratch)) {
			e.add(ctx, c, item)
		}
		return goesOn
	})
	if err != nil {
		return Result{}, err
	}
	slices.Reverse(e.notes)
	e.changes = e.series.Changes()
	fileIn, err := e.write()
	switch {
	case err != nil:
		return Result{}, err
	case fileIn == "":
		e.notes = append(e.notes, fmt.Sprintf("The changes in the journal of %s come to nothing.", c.Name))
	default:
		e.compare(ctx, c)
	}
	result := c.cutText(NewResult(map[string]string{"fileIn": fileIn}, fileIn), r.page())
	result.IsCode = true
	result.Notes = append(result.Notes, firstOf(e.notes, maxListedChanges)...)
	noteGaps(&result, report)
	return result, nil
}

// exporting is given entries from the newest back.
type exporting struct {
	series    changeset.Series
	changes   []code.Change
	dialect   string
	addresses []string
	notes     []string
}

func (e *exporting) add(ctx context.Context, c Call, item journal.Item) {
	switch {
	case item.Command == journal.NoRequest:
		return
	case !item.MayHaveChanged():
		e.notes = append(e.notes, fmt.Sprintf("Left out #%d: it is no change to code.", item.ID))
		return
	case item.Status == journal.StatusRunning:
		e.notes = append(e.notes, fmt.Sprintf("Left out #%d: it is still running.", item.ID))
		return
	case item.Status == code.StatusUnknown:
		item.Changes = e.confirmed(ctx, c, item)
	}
	if item.RevertedBy != 0 {
		item.Changes = changeset.OnlyCode(item.Changes)
	}
	if item.Withheld > 0 {
		e.notes = append(e.notes, fmt.Sprintf("Left out of #%d: %s that could not be read.", item.ID, text.Count(item.Withheld, "change")))
	}
	if len(item.Changes) > 0 && item.Address != "" && !slices.Contains(e.addresses, item.Address) {
		e.addresses = append(e.addresses, item.Address)
	}
	e.series.Prepend(item.Changes)
	e.dialect = cmp.Or(e.dialect, item.Dialect)
}

// confirmed gives those changes of an entry with an unknown outcome that the image has.
func (e *exporting) confirmed(ctx context.Context, c Call, item journal.Item) (confirmed []code.Change) {
	now, err := c.snapshot(ctx, item.Changes)
	if err != nil {
		e.notes = append(e.notes, fmt.Sprintf("Left out #%d: its outcome is unknown, and the image could not be asked.", item.ID))
		return nil
	}
	var absent []string
	changes := changeset.WithInheritedShapes(item.Changes, now.State)
	for at, has := range now.Has(changes) {
		change := changes[at]
		if item.Command == code.CommandUndo {
			change.After, has = now.State(change), isConfirmed(item, change, now.State(change))
		}
		// Only the code around a repair can tell that it was made.
		has = has && len(changeset.OnlyCode(changes)) > 0
		// A new class counts even if it has got further methods since.
		if has || (change.Kind == code.KindClass && change.Before == nil && changeset.Same(now.State(change), change.After)) {
			confirmed = append(confirmed, change)
		} else {
			absent = append(absent, change.String())
		}
	}
	if len(confirmed) == 0 {
		e.notes = append(e.notes, fmt.Sprintf("Left out #%d: its outcome is unknown, and the image does not confirm it.", item.ID))
	} else if len(absent) > 0 {
		e.notes = append(e.notes, fmt.Sprintf("Left out of #%d, whose outcome is unknown, what the image does not confirm: %s.", item.ID, text.Some(absent, 10)))
	}
	return confirmed
}

func (e *exporting) write() (string, error) {
	net := changeset.Net(e.changes)
	if len(net) == 0 {
		return "", nil
	}
	fileIn, err := chunks.Export(smalltalk.Dialect(e.dialect), slices.DeleteFunc(slices.Clone(net), func(change code.Change) bool {
		isUnknown := change.After != nil && change.After.Unknown
		if isUnknown {
			e.notes = append(e.notes, fmt.Sprintf("Left out %v: the image did not tell its source.", change.Target))
		}
		return isUnknown
	}))
	if strings.Contains(fileIn, wire.HiddenKey) {
		e.notes = append(e.notes, fmt.Sprintf("Some code holds the image's key. The file has %s in its place.", wire.HiddenKey))
	}
	if carried := changeset.CarriedVariables(e.changes); len(carried) > 0 {
		e.notes = append(e.notes, "Loading this file loses the values that live objects have in variables that were renamed or moved: "+
			strings.Join(firstOf(carried, 10), "; ")+". promote keeps them.")
	}
	if changeset.Migrates(net) {
		e.notes = append(e.notes, "The file removes a variable after a repair. Load it with file-in: an image's own loader may go on after the repair has failed.")
	}
	if changeset.ChangeIndexing(net) {
		e.notes = append(e.notes, "A class becomes indexed, or stops being so. Its subclasses followed it in the image, but will not where this file is loaded.")
	}
	if len(e.addresses) > 1 {
		e.notes = append(e.notes, fmt.Sprintf("The changes were made at several addresses: %s", strings.Join(e.addresses, "; ")))
	}
	return fileIn, err
}

// compare notes where the image's code is not what the file gives, as after an evaluation or somebody else's edit.
func (e *exporting) compare(ctx context.Context, c Call) {
	results := changeset.Results(e.changes)
	queries, exported := make([]code.StateQuery, len(results)), map[code.Target]bool{}
	for at, result := range results {
		queries[at] = code.StateQuery{Target: result.Target, WithMethods: result.Kind == code.KindClass && result.Before == nil}
		exported[changeset.Key(result.Target)] = true
	}
	found, err := c.Client.States(ctx, queries)
	if err != nil {
		e.notes = append(e.notes, fmt.Sprintf("Not compared with the image: %v", err))
		return
	}
	var differences []string
	for at, result := range results {
		now := found[at].State
		if !changeset.Same(now, result.After) {
			differences = append(differences, describeDifference(result, now))
		}
		if !queries[at].WithMethods || result.After == nil {
			continue
		}
		parts := changeset.Parts(result.Class, now)
		for _, target := range slices.SortedFunc(maps.Keys(parts), changeset.CompareTargets) {
			if !exported[changeset.Key(target)] && (target.Kind == code.KindMethod || parts[target].Text != "") {
				differences = append(differences, target.String()+" is only in the image")
			}
		}
	}
	if len(differences) > 0 {
		e.notes = append(e.notes, fmt.Sprintf("The file and the image differ in %s:\n%s", text.Count(len(differences), "place"), text.Indent(strings.Join(firstOf(differences, maxListedChanges), "\n"), "  ")))
	}
}

func describeDifference(exported code.Change, now *code.State) string {
	switch {
	case now == nil:
		return exported.String() + " is not in the image"
	case exported.After == nil:
		return exported.String() + " is only in the image"
	case exported.Kind == code.KindClass:
		return fmt.Sprintf("%v has been changed in the image: %s", exported.Target, changeset.DescribeRedefinition(exported.After.Class, now.Class))
	}
	return exported.String() + " has been changed in the image"
}
