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

// maxListedChanges is how many changes of a set its result names. `changes` shows them all.
const maxListedChanges = 30

// changed is the data of every operation that changes code.
type changed struct {
	Image    string             `json:"image"`
	ID       int                `json:"id"`
	Changes  []code.Change      `json:"changes"`
	Tests    *bridge.TestResult `json:"tests,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
	DryRun   bool               `json:"dryRun,omitempty"`
	// Sample has that of each repair in a dry run.
	Sample []code.RepairedValue `json:"sample,omitempty"`

	session *Session
	// request is the token of the set's entry.
	request string
}

// applySet sends a change set, unless it would overwrite what has changed since the agent read it.
func (c Call) applySet(ctx context.Context, set bridge.ChangeSet, deadline Deadline) (changed, error) {
	set.Guard = c.unchangedSinceSeen
	set.Seen = func(target code.Target) (code.Found, bool) { return c.seen.method(c.run(), target) }
	data, err := c.sendWithPreview(ctx, set, deadline, journal.Recording{})
	return data, c.explainConflict(ctx, err)
}

// sendSet is for a set that makes its own checks. The recording says what it reverts or replays.
// Even with an error, the data has the ID of the set's entry.
func (c Call) sendSet(ctx context.Context, set bridge.ChangeSet, deadline Deadline, recording journal.Recording) (changed, error) {
	recording.Journal = c.Journal
	applied, err := c.Client.WithRecorder(&recording).ApplySet(ctx, set, c.job(deadline))
	data := changed{Image: c.Name, ID: recording.ID, Changes: applied.Changes, Warnings: applied.Warnings, DryRun: set.DryRun, session: c.Session, request: recording.Request}
	for _, change := range applied.Changes {
		data.Sample = append(data.Sample, change.Sample...)
	}
	if err != nil || set.DryRun {
		return data, err
	}
	if len(set.Tests) > 0 {
		data.Tests = &applied.Tests
	}
	c.seen.rememberChanges(c.run(), applied.Changes)
	return data, nil
}

// result reports a set under a heading such as "Renamed total to sum", with a line for each change.
func (d changed) result(heading string) Result {
	return d.report(d.placed(heading) + listChanges(d.Changes))
}

// resultOfOne reports a set of one change in one line.
func (d changed) resultOfOne() Result {
	return d.report(d.placed(capitalised(changeset.Describe(d.Changes[0]))))
}

func (d changed) placed(heading string) string {
	return fmt.Sprintf("%s in %s (change #%d)", heading, d.Image, d.ID)
}

// report adds the tests and the warnings to a summary. A dry run shows its diff instead.
func (d changed) report(summary string) Result {
	if d.DryRun {
		summary = fmt.Sprintf("Dry run in %s: nothing was changed, and no test was run. It would make %s:\n%s",
			d.Image, text.Count(len(d.Changes), "change"), d.session.abridged(changeset.Diff(d.Changes)))
	}
	if d.Tests != nil && d.Tests.Run > 0 {
		summary += "\nTests: " + describeTests(*d.Tests)
	}
	return NewResult(d, strings.Join(append([]string{summary}, d.cautions()...), "\n"))
}

// cautions has a line for each warning, and for each change that cannot be reverted.
func (d changed) cautions() []string {
	var lines []string
	for _, change := range d.Changes {
		if why := change.WhyIrreversible(); why != "" {
			lines = append(lines, fmt.Sprintf("Warning: the change to %v cannot be reverted: %s.", change.Target, strings.TrimSuffix(why, ".")))
		}
	}
	for _, warning := range d.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	return firstOf(lines, maxListedChanges)
}

func listChanges(changes []code.Change) string {
	var list strings.Builder
	for _, line := range firstOf(mapSlice(changes, changeset.Describe), maxListedChanges) {
		list.WriteString("\n  " + line)
	}
	return list.String()
}

// firstOf cuts a long list, and ends it with the number of the others.
func firstOf(items []string, count int) []string {
	if len(items) <= count+1 {
		return items
	}
	return append(slices.Clone(items[:count]), fmt.Sprintf("and %d more", len(items)-count))
}

// countChanges says "2 methods" where that is the whole truth, and otherwise "2 changes".
func countChanges(changes []code.Change) string {
	if slices.ContainsFunc(changes, func(change code.Change) bool { return change.Kind != code.KindMethod || change.After == nil }) {
		return text.Count(len(changes), "change")
	}
	return text.Count(len(changes), "method")
}

func capitalised(sentence string) string {
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}
