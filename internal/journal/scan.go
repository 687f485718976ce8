package journal

import (
	"context"
	"errors"
	"slices"

	"clibridge/internal/code"
)

// Query picks items. By default those are the requests that changed code, or may have.
type Query struct {
	// All adds evaluations, refusals and the work of `verify`.
	All bool
	// Expected is about how many items will be visited, so that one request can fetch them.
	Expected int
	// HasEnough, if set, says that further items are not worth another request to the host.
	HasEnough func() bool
}

// Report is what a scan has found out besides the items.
type Report struct {
	// Damaged is the number of lines that could not be read, such as one torn by a crash.
	Damaged int
	// Host is the state of the history on the image's host, or nil if there is none or it did not answer.
	Host *code.HistoryPage
	// HostErr is why it did not answer. The items are then only those of this machine.
	HostErr error
	// EndedEarly is true if the query had enough before the end.
	EndedEarly bool
}

// Scan visits the entries of the host's history and of this machine's journal, each once, from the newest back, until
// visit returns false. It reads no further than that. The report is there, and up to date, from the first visit on.
func (j *Journal) Scan(ctx context.Context, query Query, report *Report, visit func(Item) bool) error {
	j.adopt(ctx)
	m := j.merge(ctx, query, report)
	defer m.close()
	links := links{byID: map[int][]revert{}, byNumber: map[int][]revert{}, replays: map[int]replay{}}
	for {
		item, err := m.next()
		if report.EndedEarly = errors.Is(err, errEnough); report.EndedEarly {
			return nil
		}
		if item == nil || err != nil {
			return err
		}
		links.complete(item)
		if (query.All || (item.MayHaveChanged() && !item.Scratch)) && !visit(*item) {
			return nil
		}
	}
}

// Find gives the items with these IDs that there are, oldest first.
func (j *Journal) Find(ctx context.Context, report *Report, ids ...int) (items []Item, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	lowest := slices.MinFunc(ids, func(a, b int) int { return a%spareIDs - b%spareIDs }) % spareIDs
	// Most IDs are those of changes, which are found without reading the other requests.
	for _, all := range []bool{false, true} {
		missing := slices.Clone(ids)
		items = nil
		err = j.Scan(ctx, Query{All: all, Expected: len(ids)}, report, func(item Item) bool {
			if slices.ContainsFunc(missing, item.IsCalled) {
				items, missing = append(items, item), slices.DeleteFunc(missing, item.IsCalled)
			}
			return len(missing) > 0 && (all || item.ID%spareIDs > lowest-100)
		})
		if len(missing) == 0 || err != nil {
			break
		}
	}
	slices.Reverse(items)
	return items, err
}

// State asks the host about its history. It gives nil if the server keeps none.
func (j *Journal) State(ctx context.Context) (*code.HistoryPage, error) {
	page, err := j.newest(ctx, 0)
	if errors.Is(err, code.ErrNoHistory) {
		return nil, nil
	}
	return page, err
}

func (j *Journal) newest(ctx context.Context, size int) (*code.HistoryPage, error) {
	if j.Host == nil {
		return nil, code.ErrNoHistory
	}
	page, err := j.Host.History(ctx, changeSeries, 0, size)
	if err != nil {
		return nil, err
	}
	return &page, nil
}

// links is shown items from the newest back, and tells each what later ones have done to it. This machine's entries
// name others by ID, and the host's by number.
type links struct {
	byID, byNumber map[int][]revert
	replays        map[int]replay
}

type replay struct {
	id      int
	givesUp bool
}

// revert is a revert that is done and stands.
type revert struct {
	id   int
	part *code.Change
}

func (l links) complete(item *Item) {
	item.RevertedBy = max(revertedBy(*item, l.byID[item.ID]), revertedBy(*item, l.byNumber[item.Number]))
	item.ReplayedBy, item.GivenUp = l.replays[item.Number].id, l.replays[item.Number].givesUp
	delete(l.byID, item.ID)
	delete(l.byNumber, item.Number)
	if item.Status != code.StatusDone || item.DryRun {
		return
	}
	for _, number := range item.replays {
		if number > 0 && l.replays[number].id == 0 {
			l.replays[number] = replay{item.ID, item.Command == NoRequest}
		}
	}
	// A revert that was itself reverted no longer counts.
	if item.Reverts == 0 || item.RevertedBy != 0 || item.wasEarly || (len(item.Changes) == 0 && item.Command != NoRequest) {
		return
	}
	standing := revert{id: item.ID}
	if item.isPart {
		standing.part = &item.Changes[0]
	}
	if item.revertsNumber > 0 {
		l.byNumber[item.revertsNumber] = append(l.byNumber[item.revertsNumber], standing)
	} else {
		l.byID[item.Reverts] = append(l.byID[item.Reverts], standing)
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
