package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"clibridge/bridge"
)

// Item is a request with its outcome. Its changes' After is what the image reported, once it is done.
type Item struct {
	ID      int       `json:"id"`
	Time    time.Time `json:"time"`
	Address string    `json:"address"`
	bridge.Entry
	// Status is unknown for as long as there is no outcome.
	Status bridge.Status `json:"status"`
	Error  string        `json:"error,omitempty"`
	// Reverts is the item that this one takes back, and RevertedBy the one that has taken this one back.
	Reverts    int `json:"reverts,omitempty"`
	RevertedBy int `json:"revertedBy,omitempty"`
}

// MayHaveChanged reports whether the item changed code, or may have.
func (i Item) MayHaveChanged() bool {
	return len(i.Changes) > 0 && (i.Status == bridge.StatusDone || i.Status == bridge.StatusUnknown)
}

func newerFormat(path string, version int) error {
	return fmt.Errorf("%s has records of format %d, which a newer clibridge wrote; upgrade this one", path, version)
}

// readTail finds the highest ID from the last whole record, and whether the file ends in a torn one.
func readTail(file *os.File) (last int, torn bool, err error) {
	info, err := file.Stat()
	if err != nil {
		return 0, false, err
	}
	for span := int64(4096); ; span *= 4 {
		start := max(0, info.Size()-span)
		tail := make([]byte, info.Size()-start)
		if _, err := file.ReadAt(tail, start); err != nil {
			return 0, false, err
		}
		torn = len(tail) > 0 && tail[len(tail)-1] != '\n'
		lines := bytes.Split(tail, []byte("\n"))
		if start > 0 {
			lines = lines[1:]
		}
		for _, line := range slices.Backward(lines) {
			var head struct{ V, Last int }
			switch err := json.Unmarshal(line, &head); {
			case err == nil && head.V > formatVersion:
				return 0, false, newerFormat(file.Name(), head.V)
			case err == nil && head.V > 0:
				return head.Last, torn, nil
			}
		}
		if start == 0 {
			return 0, torn, nil
		}
	}
}

// History is a journal's content, oldest first.
type History struct {
	Items []Item
	// Damaged counts the lines that could not be read, such as one torn by a crash.
	Damaged int
}

// Read gives the requests that were meant to change code, and with all set, the evaluations and refusals too.
func (j *Journal) Read(all bool) (History, error) {
	file, err := os.Open(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return History{}, nil
	}
	if err != nil {
		return History{}, err
	}
	defer file.Close()
	var history History
	places := map[int]int{}
	for reader := bufio.NewReader(file); ; {
		line, err := reader.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return History{}, err
		}
		var next record
		switch damage := json.Unmarshal(line, &next); {
		case next.Version > formatVersion:
			return History{}, newerFormat(j.path, next.Version)
		case damage != nil && len(bytes.TrimSpace(line)) > 0:
			history.Damaged++
		case next.Entry != nil && (all || (len(next.Entry.Changes) > 0 && !next.Scratch)):
			places[next.ID] = len(history.Items)
			history.Items = append(history.Items, Item{
				ID: next.ID, Time: next.Time, Address: next.Address, Entry: *next.Entry, Reverts: next.Reverts, Status: bridge.StatusUnknown,
			})
		case next.Outcome != nil:
			if at, known := places[next.ID]; known {
				history.Items[at].finish(*next.Outcome)
			}
		}
		if err != nil {
			history.linkReverts(places)
			return history, nil
		}
	}
}

func (i *Item) finish(outcome bridge.Outcome) {
	i.Status, i.Error = outcome.Status, outcome.Error
	for at := range min(len(outcome.After), len(i.Changes)) {
		change := &i.Changes[at]
		change.After = outcome.After[at]
		// Only the image can tell a new class's qualified name.
		if change.After != nil && change.After.Class != nil {
			change.Class = cmp.Or(change.After.Class.FullName, change.Class)
		}
	}
}

func existedBefore(change bridge.Change) bool { return change.Before != nil }

// linkReverts goes from the newest back, because a revert that was itself reverted no longer counts.
// A set of changes is taken back one by one, and counts as reverted once all of them are.
func (h History) linkReverts(places map[int]int) {
	reverted := map[int]map[bridge.Target]bool{}
	for at := len(h.Items) - 1; at >= 0; at-- {
		item := h.Items[at]
		target, known := places[item.Reverts]
		if !known || !item.MayHaveChanged() || item.Status != bridge.StatusDone || item.RevertedBy != 0 {
			continue
		}
		if reverted[target] == nil {
			reverted[target] = map[bridge.Target]bool{}
		}
		// A forced revert first deletes a class that is in its way, and that alone takes nothing back.
		if back := item.Changes[0]; back.Kind != bridge.KindClass || back.After != nil || !slices.ContainsFunc(h.Items[target].Changes, existedBefore) {
			reverted[target][back.Target] = true
		}
		if len(reverted[target]) == len(h.Items[target].Changes) && h.Items[target].RevertedBy == 0 {
			h.Items[target].RevertedBy = item.ID
		}
	}
}
