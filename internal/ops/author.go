package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

const (
	// recentEntries bounds the search for who has overwritten what an agent saw.
	recentEntries = 200
	// replayedEntries bounds the search for who wrote what a replay has put back.
	replayedEntries = 2000
)

func byAndWhen(who code.Identity, when time.Time) string {
	return fmt.Sprintf("by %s at %s", text.OneLine(who.String(), 60), when.Local().Format(time.DateTime))
}

func describeAuthor(author *code.Author) string {
	by := byAndWhen(author.Identity, time.Unix(author.Time, 0))
	switch first := author.Original; {
	case first != nil:
		by = byAndWhen(first.Identity, time.Unix(first.Time, 0)) + ", replayed " + by
	case author.Replayed:
		by = "in a replay " + by
	}
	if author.Outdated {
		return "changed inside the image since the last edit " + by
	}
	return "last changed " + by
}

// findOriginalAuthors fills in who wrote the methods that a replay has put back. The image knows only who replayed them.
func (c Call) findOriginalAuthors(ctx context.Context, methods ...code.Method) {
	authors := map[code.Target]*code.Author{}
	for _, method := range methods {
		if method.Author != nil && method.Author.Replayed {
			ref := method.MethodRef
			ref.Class = cmp.Or(method.FullName, ref.Class)
			authors[changeset.Key(code.MethodTarget(ref))] = method.Author
		}
	}
	for target, item := range c.replayedFrom(ctx, slices.Collect(maps.Keys(authors))...) {
		authors[target].Original = &code.Author{Identity: item.Who, Time: item.Time.Unix()}
	}
}

// replayedFrom gives, for each target, the entry whose code the last replay of that target has put back.
func (c Call) replayedFrom(ctx context.Context, keys ...code.Target) map[code.Target]journal.Item {
	found, putBack, visited := map[code.Target]journal.Item{}, map[code.Target]*code.State{}, 0
	if len(keys) == 0 {
		return found
	}
	_ = c.Journal.Scan(ctx, journal.Query{}, &journal.Report{}, func(item journal.Item) bool {
		for _, made := range slices.Backward(item.Changes) {
			for _, part := range changeset.Expand(made) {
				key := changeset.Key(part.Target)
				_, isFound := found[key]
				switch state, isPutBack := putBack[key]; {
				case isFound || item.Status != code.StatusDone || !slices.Contains(keys, key):
				case item.Command == code.CommandReplay:
					if !isPutBack && !item.Lost {
						putBack[key] = part.After
					}
				case isPutBack && item.ReplayedBy != 0 && changeset.Same(part.After, state):
					found[key] = item
				}
			}
		}
		visited++
		return len(found) < len(keys) && visited < replayedEntries
	})
	return found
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
					description = c.describeEntry(ctx, item, changeset.Key(part.Target))
				}
				return false
			}
		}
		return visited < recentEntries
	})
	return description
}

func (c Call) describeEntry(ctx context.Context, item journal.Item, key code.Target) string {
	if item.Command == code.CommandReplay {
		if first, isKnown := c.replayedFrom(ctx, key)[key]; isKnown {
			return fmt.Sprintf(" (last changed %s, in #%d, replayed by #%d)", byAndWhen(first.Who, first.Time), first.ID, item.ID)
		}
	}
	return fmt.Sprintf(" (last changed %s, in #%d)", byAndWhen(item.Who, item.Time), item.ID)
}
