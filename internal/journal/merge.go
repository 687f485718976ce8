package journal

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"clibridge/internal/code"
)

const (
	// clockSlack is how far the times of one request may differ here and on the host, which counts whole seconds.
	clockSlack = 2 * time.Second
	// lookAhead bounds the search for an entry's other copy.
	lookAhead = 1000
)

// cursor reads a series of items no further than it is asked to. An error ends it.
type cursor struct {
	pull  func() (Item, error, bool)
	stop  func()
	ahead []*Item
	err   error
}

func newCursor(items iter.Seq2[Item, error]) *cursor {
	pull, stop := iter.Pull2(items)
	return &cursor{pull: pull, stop: stop}
}

func noItems(func(Item, error) bool) {}

// peek gives nil at the end.
func (c *cursor) peek(at int) *Item {
	for at >= len(c.ahead) {
		item, err, ok := c.pull()
		if c.err = cmp.Or(c.err, err); !ok || err != nil {
			return nil
		}
		c.ahead = append(c.ahead, &item)
	}
	return c.ahead[at]
}

func (c *cursor) take(at int) *Item {
	item := c.peek(at)
	if item != nil {
		c.ahead = slices.Delete(c.ahead, at, at+1)
	}
	return item
}

// findRequest looks for the item of a request among those that are near.
func (c *cursor) findRequest(request string, isNear func(*Item) bool) (at int, found bool) {
	for ; at < lookAhead && request != ""; at++ {
		switch item := c.peek(at); {
		case item != nil && item.Request == request:
			return at, true
		case item == nil || !isNear(item):
			return 0, false
		}
	}
	return 0, false
}

func (c *cursor) takeRequest(request string, isNear func(*Item) bool) *Item {
	if at, found := c.findRequest(request, isNear); found {
		return c.take(at)
	}
	return nil
}

// merge joins this machine's journal with the host's history. A request that both have is known by its token.
type merge struct {
	all                      bool
	me                       code.Identity
	local, changes, requests *cursor
	// skew is how far this machine's clock is ahead of the host's.
	skew time.Duration
	// numbers has those of the host's entries so far.
	numbers map[int]bool
	// held has the IDs that entries of this machine hold, as far as holders has been read.
	held    map[int]bool
	holders *cursor
}

func (j *Journal) merge(ctx context.Context, query Query, report *Report) *merge {
	size := min((max(query.Expected, 4)+4)*bytesPerEntry, largestPiece)
	newest, err := j.newest(ctx, size)
	if *report = (Report{Host: newest}); !errors.Is(err, code.ErrNoHistory) {
		report.HostErr = err
	}
	m := &merge{
		all: query.All, me: j.identity(), numbers: map[int]bool{}, held: map[int]bool{},
		local: newCursor(j.localItems(query.All, &report.Damaged)), holders: newCursor(j.localItems(true, new(0))),
	}
	changes, requests := noItems, noItems
	if newest != nil {
		m.me.Person, m.skew = newest.Person, time.Since(time.Unix(newest.Now, 0))
		changes = (&hostScan{host: j.Host, series: changeSeries, state: *newest, damaged: &report.Damaged, hasEnough: query.HasEnough}).items(ctx, newest, size)
		requests = (&hostScan{host: j.Host, series: requestSeries, state: *newest, damaged: &report.Damaged, hasEnough: query.HasEnough}).items(ctx, nil, size)
	}
	m.changes, m.requests = newCursor(changes), newCursor(requests)
	return m
}

func (m *merge) close() {
	for _, each := range []*cursor{m.local, m.changes, m.requests, m.holders} {
		each.stop()
	}
}

// next gives nil at the end.
func (m *merge) next() (*Item, error) {
	item := m.take()
	return item, cmp.Or(m.local.err, m.changes.err, m.requests.err, m.holders.err)
}

func (m *merge) take() *Item {
	local, series := m.local.peek(0), m.newerSeries()
	host := series.peek(0)
	switch {
	case local != nil && (host == nil || m.isNewer(local, host)):
		m.local.take(0)
		if twin := m.takeFromHost(local); twin != nil {
			return m.join(local, twin)
		}
		if !local.holdsItsID() && local.ID < spareIDs && (m.numbers[local.ID] || (host != nil && host.Number >= local.ID)) {
			local.ID += spareIDs
		}
		return local
	case host == nil:
		return nil
	}
	series.take(0)
	if twin := m.takeFromLocal(host); twin != nil {
		return m.join(twin, host)
	}
	host.ID, host.Own = m.idOf(host.Number), host.Who.Is(m.me)
	m.note(host)
	if host.revertsNumber > 0 {
		host.Reverts = host.revertsNumber
	}
	return host
}

// newerSeries gives the one with the host's next entry. A set that was kept is in both, and whole among the changes.
func (m *merge) newerSeries() *cursor {
	for m.all {
		request, change := m.requests.peek(0), m.changes.peek(0)
		switch {
		case request == nil:
		case m.numbers[request.Number] || (change != nil && request.Number == change.Number):
			m.requests.take(0)
			continue
		case change == nil || request.Number > change.Number:
			return m.requests
		}
		break
	}
	return m.changes
}

func (m *merge) isNewer(local, host *Item) bool {
	if later := local.Time.Sub(host.Time.Add(m.skew)); later.Abs() > clockSlack {
		return later > 0
	}
	// Until the host has answered, the entry's own number is only the lowest that it may have got.
	if local.told == 0 && local.isOpen() {
		if at, found := m.requests.findRequest(local.Request, func(other *Item) bool { return other.Number >= host.Number }); found {
			return m.requests.peek(at).Number > host.Number
		}
	}
	return local.ID%spareIDs > host.Number
}

func (m *merge) takeFromHost(local *Item) *Item {
	if local.Status == code.StatusRefused || local.Status == code.StatusNotSent {
		return nil
	}
	isNear := func(host *Item) bool {
		// The last release did not tell the host its number.
		return host.Number >= max(local.proposed, local.told) || (local.told == 0 && host.Time.Add(m.skew+clockSlack).After(local.Time))
	}
	twin := m.changes.takeRequest(local.Request, isNear)
	// A set that the host has confirmed is missing among its changes if a crash has torn it.
	if twin == nil && (m.all || local.isOpen() || (local.told != 0 && local.MayHaveChanged())) {
		twin = m.requests.takeRequest(local.Request, isNear)
	}
	return twin
}

func (m *merge) takeFromLocal(host *Item) *Item {
	switch host.Who.Home {
	case m.me.Home:
		return m.local.takeRequest(host.Request, func(local *Item) bool { return local.proposed >= host.proposed })
	case "":
		return m.local.takeRequest(host.Request, func(local *Item) bool { return local.Time.Add(time.Hour).After(host.Time.Add(m.skew)) })
	}
	// The state folder may have been moved here from another machine.
	return m.local.takeRequest(host.Request, func(local *Item) bool { return local.told >= host.Number })
}

// join prefers this machine's copy, which has the code with its keys, but the host knows outcomes that never got here.
func (m *merge) join(local, host *Item) *Item {
	if local.isOpen() {
		// A request whose connector has gone stays unknown while it runs, so that a revert waits for its end.
		if !host.isOpen() {
			local.Status, local.Error = host.Status, host.Error
		}
		if host.Status == code.StatusDone && len(host.Changes) == len(local.Changes) {
			for at, change := range host.Changes {
				if change.Before.Lost() == "" && change.After.Lost() == "" {
					local.Changes[at] = change
				}
			}
		}
		if local.ID > spareIDs || len(local.Changes) == 0 {
			local.ID = host.Number
		}
	}
	if local.Status == code.StatusFailed && host.Status == code.StatusRefused {
		local.Status = host.Status
	}
	if local.Who.Person = host.Who.Person; host.Who.Home != "" {
		local.Who = host.Who
	}
	local.Number, local.Client, local.Lost = host.Number, host.Client, host.Lost
	local.revertsNumber, local.replays, local.WentTo = host.revertsNumber, host.replays, withDestinations(local.WentTo, host.WentTo)
	// A tunnel's copy does not have what its client has reverted.
	local.Reverts = cmp.Or(local.Reverts, host.revertsNumber)
	m.note(local)
	return local
}

func (m *merge) note(item *Item) {
	if m.all {
		m.numbers[item.Number] = true
	}
}

// idOf gives the ID of an entry that only the host has. IDs that this machine has given out keep their meaning.
func (m *merge) idOf(number int) int {
	for holder := m.holders.peek(0); holder != nil && holder.ID%spareIDs >= number; holder = m.holders.peek(0) {
		m.held[holder.ID] = m.held[holder.ID] || holder.holdsItsID()
		m.holders.take(0)
	}
	if m.held[number] {
		return number + spareIDs
	}
	return number
}
