package ops

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/journal"
	"clibridge/internal/lazy"
	"clibridge/internal/text"
)

// entryChoice picks entries by ID, person and time. It is shown them from the newest back.
type entryChoice struct {
	// all is true if requests that changed no code have to be read too.
	all bool
	// missing has the IDs that have yet to come. It is nil if none were given.
	missing []int
	who     string
	since   time.Time
	// others has the people whose entries were passed over for not being by who.
	others []string
}

func (r ListChanges) choose(ctx context.Context, c Call) (*entryChoice, error) {
	since, err := parseSince(r.Since, time.Now())
	if err != nil {
		return nil, err
	}
	items, err := c.findItems(ctx, r.IDs)
	choice := &entryChoice{all: r.All, who: strings.TrimSuffix(r.Who, " (unproven)"), since: since}
	for _, item := range items {
		choice.all, choice.missing = choice.all || !item.MayHaveChanged() || item.Scratch, append(choice.missing, item.ID)
	}
	return choice, err
}

func (e *entryChoice) visit(item journal.Item) (isWanted, goesOn bool) {
	if isWanted = !item.Time.Before(e.since); isWanted && !e.isBy(item) {
		if name := text.OneLine(item.Who.String(), 60); !slices.Contains(e.others, name) {
			e.others = append(e.others, name)
		}
		isWanted = false
	}
	if e.missing != nil {
		isWanted = isWanted && slices.Contains(e.missing, item.ID)
		e.missing = slices.DeleteFunc(e.missing, func(id int) bool { return id == item.ID })
		return isWanted, len(e.missing) > 0
	}
	// The order is not quite that of the times, which come from two clocks.
	return isWanted, item.Time.Add(time.Hour).After(e.since)
}

func (e *entryChoice) isBy(item journal.Item) bool {
	names := []string{item.Who.Person, item.Who.String()}
	if item.Who.Person == "" {
		names = append(names, item.Who.User, item.Who.User+"@"+item.Who.Machine)
	}
	if item.Own {
		names = append(names, "me")
	}
	return e.who == "" || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, e.who) })
}

var daysOrWeeks = lazy.Compile(`^(\d{1,4})([dw])(.*)$`)

// parseSince takes a duration, or a time as the list shows it, with or without its smaller parts.
func parseSince(typed string, now time.Time) (time.Time, error) {
	if typed == "" {
		return time.Time{}, nil
	}
	span, days := strings.ToLower(strings.ReplaceAll(typed, " ", "")), 0
	if back := slices.Index([]string{"today", "yesterday"}, span); back >= 0 {
		return time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, now.Location()), nil
	}
	if match := daysOrWeeks().FindStringSubmatch(span); match != nil {
		count, _ := strconv.Atoi(match[1])
		span, days = "0s"+match[3], count*map[string]int{"d": 1, "w": 7}[match[2]]
	}
	if duration, err := time.ParseDuration(span); err == nil && duration >= 0 {
		return now.AddDate(0, 0, -days).Add(-duration).Truncate(time.Second), nil
	}
	spaced := strings.Join(strings.Fields(strings.Replace(strings.ToUpper(typed), "T", " ", 1)), " ")
	for _, layout := range []string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04Z07:00", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, spaced, now.Location()); err == nil {
			return at, nil
		}
		// A time of day is the last one that has passed.
		for _, day := range []time.Time{now.AddDate(0, 0, 1), now, now.AddDate(0, 0, -1), now.AddDate(0, 0, -2)} {
			if at, err := time.ParseInLocation(layout, day.Format(time.DateOnly)+" "+spaced, now.Location()); err == nil && !at.After(now) {
				return at, nil
			}
		}
	}
	return time.Time{}, refusal(bridge.CodeBadRequest, fmt.Sprintf("since is neither a time nor a duration: %.40q", typed),
		"write it as 90m, 1h, 2d, yesterday, 14:30, 2026-03-02 or 2026-03-02 14:30")
}
