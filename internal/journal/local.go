package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"

	"clibridge/internal/code"
)

// localItems gives the entries of this machine's file, from the newest back. Unless all, only those with changes.
func (j *Journal) localItems(all bool, damaged *int) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		file, err := os.Open(j.Path())
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				yield(Item{}, err)
			}
			return
		}
		defer file.Close()
		s := localScan{journal: j, me: j.identity(), all: all, damaged: damaged, outcomes: map[int][]byte{}, promotions: promotions{}}
		itemsOf(linesBackward(file), s.read)(yield)
	}
}

// localScan holds what later lines have said about requests that it has yet to reach.
type localScan struct {
	journal    *Journal
	me         code.Identity
	all        bool
	damaged    *int
	outcomes   map[int][]byte
	promotions promotions
}

func (s *localScan) read(line []byte) (*Item, error) {
	// Decoding is nearly all the cost, so it is put off, or spared, for whole lines of our own writer.
	if id := peekID(line); id != 0 && bytes.HasPrefix(line, []byte(`{"v":2,`)) && bytes.HasSuffix(line, []byte("}}")) {
		switch {
		case bytes.Contains(line[:min(len(line), 128)], []byte(`,"outcome":`)):
			s.outcomes[id] = line
			return nil, nil
		case !s.all && !bytes.Contains(line, []byte(`"changes":`)) && !bytes.Contains(line, []byte(`"promotion":`)):
			delete(s.outcomes, id)
			return nil, nil
		}
	}
	var next record
	switch damage := json.Unmarshal(line, &next); {
	case next.Version > formatVersion:
		return nil, newerFormat(s.journal.path, next.Version)
	case damage != nil:
		*s.damaged++
	case next.Outcome != nil:
		s.outcomes[next.ID] = line
	case next.Promotion != nil:
		s.promotions.add(*next.Promotion)
	case next.Entry != nil:
		if item := s.itemOf(next); s.all || len(item.Changes) > 0 {
			return &item, nil
		}
	}
	return nil, nil
}

func (s *localScan) itemOf(next record) Item {
	item := Item{
		ID: next.ID, Time: next.Time, Address: next.Address, Own: true, Entry: *next.Entry, Reverts: next.Reverts, Status: code.StatusUnknown,
		Who: s.me, proposed: next.ID, isProvisional: next.Provisional, Scratch: next.Scratch, isPart: next.Version == 1,
		wasEarly: next.Entry.Command == NoRequest && !next.Provisional && s.outcomes[next.Reverts] != nil,
	}
	var end record
	if line := s.outcomes[next.ID]; line != nil && json.Unmarshal(line, &end) != nil {
		*s.damaged++
	}
	delete(s.outcomes, next.ID)
	if end.Outcome != nil {
		item.finish(*end.Outcome)
	} else if s.journal.isRunning(next.ID) {
		item.Status = StatusRunning
	}
	if next.Provisional && item.told == 0 && item.isOpen() && len(item.Changes) > 0 {
		item.ID += spareIDs
	}
	item.WentTo = s.promotions[item.ID]
	return item
}
