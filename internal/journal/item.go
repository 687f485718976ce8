package journal

import (
	"cmp"
	"slices"
	"time"

	"clibridge/internal/code"
)

// StatusRunning is the status of a request that has not been answered yet.
const StatusRunning code.Status = "running"

// NoRequest is the command of an entry that only records something, such as a revert that found nothing to do.
const NoRequest = "NONE"

// spareIDs is added to the number of an entry that cannot have it as its ID, because another entry has or may get it.
const spareIDs = 100_000_000

// Item is a request with its outcome. Once it is done, its changes are as the image reported them.
type Item struct {
	ID int `json:"id"`
	// Number is the entry's number in the host's history, or 0. It is nearly always the ID too.
	Number int       `json:"-"`
	Time   time.Time `json:"time"`
	// Address is empty for an entry that only the host has.
	Address string `json:"address"`
	// Who and Client are known from the host's history.
	Who    code.Identity `json:"who,omitzero"`
	Client string        `json:"client,omitempty"`
	Own    bool          `json:"own"`
	code.Entry
	// Status is running or unknown for as long as there is no outcome.
	Status code.Status `json:"status"`
	Error  string      `json:"error,omitempty"`
	// Reverts is the item that this one takes back, and RevertedBy the one that has taken this one back.
	Reverts    int `json:"reverts,omitempty"`
	RevertedBy int `json:"revertedBy,omitempty"`
	// Lost is true if the image has restarted from before the entry. ReplayedBy has put it back, or given it up.
	Lost       bool               `json:"lost,omitempty"`
	ReplayedBy int                `json:"replayedBy,omitempty"`
	WentTo     []code.Destination `json:"wentTo,omitempty"`
	GivenUp    bool               `json:"givenUp,omitempty"`
	// Scratch marks the work of `verify`.
	Scratch bool `json:"scratch,omitempty"`
	// Withheld counts the changes that are missing: on a damaged line, or expressions that this key may not see.
	Withheld int `json:"withheld,omitempty"`

	// proposed is the number in the sender's own journal. told is the one that the host answered there.
	proposed, told int
	// revertsNumber and replays have the host's numbers.
	revertsNumber int
	replays       []int
	isProvisional bool
	// isPart is true in format 1, which took a set back one change at a time.
	isPart bool
	// wasEarly is true of a revert that found nothing to do because its request had yet to end.
	wasEarly bool
}

// MayHaveChanged reports whether the item changed code, or may have.
func (i Item) MayHaveChanged() bool {
	return len(i.Changes) > 0 && (i.Status == code.StatusDone || i.isOpen())
}

func (i Item) isOpen() bool { return i.Status == code.StatusUnknown || i.Status == StatusRunning }

// holdsItsID is false of a local entry that gives way to the host's entry of the same number. Nothing can be done with it.
func (i Item) holdsItsID() bool {
	return i.told != 0 || (!i.isProvisional && (i.Status == code.StatusDone || i.Status == code.StatusFailed || i.MayHaveChanged()))
}

// IsCalled reports whether an ID means this item. One that was shown while the host's number was not known stays good.
func (i Item) IsCalled(id int) bool {
	return id == i.ID || (i.Address != "" && i.Number != 0 && i.told == 0 && id == i.proposed+spareIDs)
}

func (i *Item) finish(outcome code.Outcome) {
	i.Status, i.Error, i.told, i.ID = outcome.Status, outcome.Error, outcome.Number, cmp.Or(outcome.Number, i.ID)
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

// promotions has, by entry, where it went. It is given them from the newest back.
type promotions map[int][]code.Destination

func (p promotions) add(promotion code.Promotion) {
	for _, id := range promotion.Entries {
		p[id] = withDestinations(p[id], promotion.To)
	}
}

// withDestinations adds those that are new. Once undone, a promotion stays so.
func withDestinations(known, more []code.Destination) []code.Destination {
	for _, each := range more {
		at := slices.IndexFunc(known, each.Is)
		if at < 0 {
			known = append(known, each)
		} else {
			known[at].Undone = known[at].Undone || each.Undone
		}
	}
	return known
}
