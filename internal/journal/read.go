package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"clibridge/internal/code"
)

// StatusRunning is the status of a request whose connector is still waiting for the answer.
const StatusRunning code.Status = "running"

// NoRequest is the command of a revert that found nothing to do.
const NoRequest = "NONE"

// Item is a request with its outcome. Once it is done, its changes are as the image reported them.
type Item struct {
	ID      int       `json:"id"`
	Time    time.Time `json:"time"`
	Address string    `json:"address"`
	code.Entry
	// Status is running or unknown for as long as there is no outcome.
	Status code.Status `json:"status"`
	Error  string      `json:"error,omitempty"`
	// Reverts is the item that this one takes back, and RevertedBy the one that has taken this one back.
	Reverts    int `json:"reverts,omitempty"`
	RevertedBy int `json:"revertedBy,omitempty"`
}

// MayHaveChanged reports whether the item changed code, or may have.
func (i Item) MayHaveChanged() bool {
	return len(i.Changes) > 0 && (i.Status == code.StatusDone || i.Status == code.StatusUnknown || i.Status == StatusRunning)
}

// Query picks items. By default those are the requests that were meant to change code.
type Query struct {
	// All adds evaluations, refusals and the work of `verify`.
	All bool
	// IDs, if given, are the only items, of whatever kind.
	IDs []int
}

// Scan visits items from the newest back, until visit returns false; it reads no further into the file than that.
// It gives the number of lines that it could not read, such as one torn by a crash.
func (j *Journal) Scan(query Query, visit func(Item) bool) (damaged int, err error) {
	file, err := os.Open(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	s := scan{journal: j, query: query, outcomes: map[int]*code.Outcome{}, undecoded: map[int][]byte{}, reverts: map[int][]revert{}}
	for line, err := range linesBackward(file) {
		if err != nil {
			return 0, err
		}
		item, err := s.read(line)
		if err != nil {
			return 0, err
		}
		if item != nil && (!visit(*item) || (len(query.IDs) > 0 && item.ID == slices.Min(query.IDs))) {
			break
		}
	}
	return s.damaged, nil
}

// Find gives the items with these IDs that the journal has, oldest first.
func (j *Journal) Find(ids ...int) (items []Item, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	_, err = j.Scan(Query{IDs: ids}, func(item Item) bool {
		items = append(items, item)
		return true
	})
	slices.Reverse(items)
	return items, err
}

// scan holds what later lines have said about requests that it has yet to reach.
type scan struct {
	journal   *Journal
	query     Query
	damaged   int
	outcomes  map[int]*code.Outcome
	undecoded map[int][]byte
	reverts   map[int][]revert
}

// revert is a revert that is done and stands.
type revert struct {
	id int
	// part is set in format 1, which took a set back one change at a time.
	part *code.Change
}

func (s *scan) read(line []byte) (*Item, error) {
	// Decoding is nearly all the cost, so a search for IDs spares itself that of other requests, but for reverts.
	if id := peekID(line); len(s.query.IDs) > 0 && id != 0 && !slices.Contains(s.query.IDs, id) && !bytes.Contains(line, []byte(`,"reverts":`)) {
		if bytes.Contains(line[:min(len(line), 128)], []byte(`,"outcome":`)) {
			s.undecoded[id] = line
		} else {
			delete(s.undecoded, id)
		}
		return nil, nil
	}
	var next record
	switch damage := json.Unmarshal(line, &next); {
	case next.Version > formatVersion:
		return nil, newerFormat(s.journal.path, next.Version)
	case damage != nil:
		s.damaged++
	case next.Outcome != nil:
		s.outcomes[next.ID] = next.Outcome
	case next.Entry != nil:
		item := s.itemOf(next)
		if slices.Contains(s.query.IDs, item.ID) || (len(s.query.IDs) == 0 && (s.query.All || (len(item.Changes) > 0 && !next.Scratch))) {
			return &item, nil
		}
	}
	return nil, nil
}

func (s *scan) itemOf(next record) Item {
	item := Item{ID: next.ID, Time: next.Time, Address: next.Address, Entry: *next.Entry, Reverts: next.Reverts, Status: code.StatusUnknown}
	end := record{Outcome: s.outcomes[item.ID]}
	if line := s.undecoded[item.ID]; line != nil && json.Unmarshal(line, &end) != nil {
		s.damaged++
	}
	if end.Outcome != nil {
		item.finish(*end.Outcome)
	} else if s.journal.isRunning(item.ID) {
		item.Status = StatusRunning
	}
	item.RevertedBy = revertedBy(item, s.reverts[item.ID])
	// A revert that was itself reverted no longer counts.
	// Nor does one that found nothing to do because the request had yet to end.
	wasEarly := item.Command == NoRequest && (s.outcomes[item.Reverts] != nil || s.undecoded[item.Reverts] != nil)
	if item.Reverts != 0 && item.Status == code.StatusDone && len(item.Changes) > 0 && item.RevertedBy == 0 && !wasEarly {
		standing := revert{id: item.ID}
		if next.Version == 1 {
			standing.part = &item.Changes[0]
		}
		s.reverts[item.Reverts] = append(s.reverts[item.Reverts], standing)
	}
	delete(s.outcomes, item.ID)
	delete(s.undecoded, item.ID)
	delete(s.reverts, item.ID)
	return item
}

func (i *Item) finish(outcome code.Outcome) {
	i.Status, i.Error = outcome.Status, outcome.Error
	for at := range i.Changes {
		change := &i.Changes[at]
		if revised, told := outcome.Revised[at]; told {
			*change = revised
		} else if at < len(outcome.After) {
			change.After = outcome.After[at]
			// Only the image can tell a new class's qualified name.
			if change.Before == nil && change.After != nil && change.After.Class != nil {
				change.Class = cmp.Or(change.After.Class.FullName, change.Class)
			}
		}
	}
}

// revertedBy takes an item's reverts, newest first. A set that was taken back in parts counts once all of them are.
func revertedBy(item Item, reverts []revert) int {
	existedBefore := slices.ContainsFunc(item.Changes, func(change code.Change) bool { return change.Before != nil })
	reverted := map[code.Target]bool{}
	for _, each := range reverts {
		// A forced revert first deleted a class that was in its way, and that alone took nothing back.
		if part := each.part; part != nil && (part.Kind != code.KindClass || part.After != nil || !existedBefore) {
			reverted[part.Target] = true
		}
		if each.part == nil || len(reverted) == len(item.Changes) {
			return each.id
		}
	}
	return 0
}
