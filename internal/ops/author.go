package ops

import (
	"context"
	"fmt"
	"slices"
	"time"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

// recentEntries bounds the search for who has overwritten what an agent saw.
const recentEntries = 200

func byAndWhen(who code.Identity, when time.Time) string {
	return fmt.Sprintf("by %s at %s", text.OneLine(who.String(), 60), when.Local().Format(time.DateTime))
}

func describeAuthor(author *code.Author) string {
	if author.Outdated {
		return "changed inside the image since the last edit " + byAndWhen(author.Identity, time.Unix(author.Time, 0))
	}
	return "last changed " + byAndWhen(author.Identity, time.Unix(author.Time, 0))
}

// whoChanged is lastChange for a conflict.
func (c Call) whoChanged(ctx context.Context, conflict changeset.Conflict) string {
	conflict.Change.Before = conflict.Now
	return c.lastChange(ctx, conflict.Change)
}

// lastChange says, in brackets, whose entry left a change's target as the change finds it. It is empty if the history does not know.
func (c Call) lastChange(ctx context.Context, change code.Change) (description string) {
	if !c.Client.KeepsHistory() {
		return ""
	}
	// Whatever has been done to a class's parts stands in the way of its deletion.
	anyPart := change.Kind == code.KindClass && change.After == nil
	visited := 0
	_ = c.Journal.Scan(ctx, journal.Query{}, &journal.Report{}, func(item journal.Item) bool {
		if visited++; item.Lost || item.Number == 0 || item.Command == journal.NoRequest {
			return visited < recentEntries
		}
		for _, made := range slices.Backward(item.Changes) {
			for _, part := range changeset.Expand(made) {
				if changeset.Key(part.Target) != changeset.Key(change.Target) && (!anyPart || code.Path(part.Class) != code.Path(change.Class)) {
					continue
				}
				if anyPart || changeset.Same(part.After, change.Before) {
					description = fmt.Sprintf(" (last changed %s, in #%d)", byAndWhen(item.Who, item.Time), item.ID)
				}
				return false
			}
		}
		return visited < recentEntries
	})
	return description
}
