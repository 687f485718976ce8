package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"clibridge/internal/code"
)

const (
	hostFormatVersion = 1
	// The host keeps every request that writes in one series, and in another, whole, each change set that was kept.
	requestSeries, changeSeries = "requests", "changes"
	// bytesPerEntry is about what an edit of a usual method takes there.
	bytesPerEntry = 2 << 10
	largestPiece  = 512 << 10
)

// HoldsKey is why code from the host cannot be installed again.
const HoldsKey = "it holds a key, which the history leaves out"

var errEnough = errors.New("the scan has read enough")

// Host is the history on the image's host.
type Host interface {
	// History gives about size bytes of a series: its end, or what comes before a position other than 0.
	// It gives [code.ErrNoHistory] if the server keeps none.
	History(ctx context.Context, series string, before int64, size int) (code.HistoryPage, error)
	// Note adds an entry that changes nothing, and gives its number.
	Note(ctx context.Context, sender code.Sender) (int, error)
	// Annotate records where entries went.
	Annotate(ctx context.Context, promotion code.Promotion) error
}

// hostRecord is one line. An entry's first has its command, and its last the status.
type hostRecord struct {
	Version int `json:"v"`
	ID      int `json:"id"`

	Command string      `json:"command"`
	Time    int64       `json:"time"`
	Image   string      `json:"image"`
	Dialect string      `json:"dialect"`
	Person  string      `json:"person"`
	Request string      `json:"request"`
	DryRun  bool        `json:"dryRun"`
	Sender  code.Sender `json:"sender"`

	Text   string          `json:"text"`
	Change *code.Change    `json:"change"`
	Note   *code.Promotion `json:"note"`

	Status code.Status `json:"status"`
	Code   string      `json:"code"`
	Error  string      `json:"error"`
	Count  int         `json:"count"`
}

// decode reports false for a torn line. What a client has said about itself may have any type, and must not hide its entry.
func (r *hostRecord) decode(line string) bool {
	err := json.Unmarshal([]byte(line), r)
	return err == nil || errors.As(err, new(*json.UnmarshalTypeError))
}

// hostScan reads one series backward.
type hostScan struct {
	host   Host
	series string
	// state is from the first piece that was read.
	state   code.HistoryPage
	damaged *int
	// hasEnough may be nil.
	hasEnough func() bool
	// open has what later lines have said about entries whose first line has yet to come.
	open       map[int]*openEntry
	promotions promotions
}

type openEntry struct {
	Item
	count int
}

// lines goes on from the newest piece, if that has been read already.
func (s *hostScan) lines(ctx context.Context, newest *code.HistoryPage, size int) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		// rest has the end of a line whose beginning has not been read yet, last piece first.
		var rest []string
		for before := int64(0); ; size, newest = min(16*size, largestPiece), nil {
			page, err := s.piece(ctx, newest, before, size)
			if err != nil {
				yield("", err)
				return
			}
			lines := strings.Split(page.Text, "\n")
			for at, line := range slices.Backward(lines) {
				if rest = append(rest, line); at == 0 && page.Before != 0 && !strings.HasPrefix(line, `{"v":`) {
					break
				}
				slices.Reverse(rest)
				line, rest = strings.Trim(strings.Join(rest, ""), " \r\ufeff"), nil
				if line != "" && !yield(line, nil) {
					return
				}
			}
			if before = page.Before; before == 0 {
				return
			}
		}
	}
}

func (s *hostScan) piece(ctx context.Context, known *code.HistoryPage, before int64, size int) (code.HistoryPage, error) {
	if known != nil {
		return *known, nil
	}
	if s.hasEnough != nil && s.hasEnough() {
		return code.HistoryPage{}, errEnough
	}
	page, err := s.host.History(ctx, s.series, before, size)
	switch {
	case err != nil:
	case page.Run != s.state.Run:
		err = errors.New("the image restarted while its history was being read")
	case before != 0 && page.Before >= before:
		err = errors.New("the image's history does not go back as it should")
	case before == 0:
		s.state = page
	}
	return page, err
}

func (s *hostScan) items(ctx context.Context, newest *code.HistoryPage, size int) iter.Seq2[Item, error] {
	s.open, s.promotions = map[int]*openEntry{}, promotions{}
	return itemsOf(s.lines(ctx, newest, size), s.read)
}

func (s *hostScan) read(line string) (*Item, error) {
	var next hostRecord
	if !next.decode(line) {
		*s.damaged++
		return nil, nil
	}
	if next.Version > hostFormatVersion {
		return nil, newerFormat("the history on the image's host", next.Version)
	}
	if next.Note != nil {
		s.promotions.add(*next.Note)
		return nil, nil
	}
	entry := cmp.Or(s.open[next.ID], &openEntry{})
	s.open[next.ID] = entry
	entry.Text, entry.Error = cmp.Or(entry.Text, next.Text), cmp.Or(entry.Error, next.Error)
	switch {
	case next.Change != nil:
		entry.Changes = append(entry.Changes, fromHost(*next.Change))
	case next.Code == "READ_ONLY":
		entry.Status = code.StatusRefused
	case next.Status != "":
		entry.Status, entry.count = next.Status, next.Count
	case next.Command != "":
		delete(s.open, next.ID)
		return s.itemOf(next, *entry), nil
	}
	return nil, nil
}

// itemOf gives nil for a set that was not written to its end. The image did not answer that one either.
func (s *hostScan) itemOf(first hostRecord, entry openEntry) *Item {
	item, sender := entry.Item, first.Sender
	if s.series == changeSeries && item.Status == "" {
		return nil
	}
	if item.Status == "" {
		if item.Status = code.StatusUnknown; slices.Contains(s.state.Running, first.ID) {
			item.Status = StatusRunning
		}
	}
	if slices.Reverse(item.Changes); sender.Command == "" && len(item.Changes) > 0 {
		item.Text = "" // The words of a plain command say no more than its changes.
	}
	item.ID, item.Number, item.Time, item.Withheld = first.ID, first.ID, time.Unix(first.Time, 0).UTC(), entry.count-len(item.Changes)
	item.Who, item.Client, item.WentTo = sender.Identity, sender.Client, s.promotions[first.ID]
	item.Who.Person = first.Person
	item.Command, item.Request = cmp.Or(sender.Command, strings.TrimSuffix(first.Command, "64")), cmp.Or(sender.Request, first.Request)
	item.Image, item.Dialect, item.DryRun, item.Tests, item.Approval = first.Image, first.Dialect, first.DryRun, sender.Tests, sender.Approval
	item.proposed, item.revertsNumber, item.replays, item.Scratch = sender.Number, sender.Reverts, sender.Replays, sender.Scratch
	item.Lost = slices.ContainsFunc(s.state.Lost, func(lost [3]int) bool {
		return item.Number <= lost[1] && (item.Number >= lost[2] || (item.Number >= lost[0] && s.series == changeSeries))
	})
	return &item
}

// fromHost marks the states that cannot be installed as they are. The host leaves out every key, whoever's it is.
func fromHost(change code.Change) code.Change {
	for _, state := range []*code.State{change.Before, change.After} {
		switch {
		case state == nil:
		case state.Text == code.NoSource:
			state.Text, state.Unknown = "", true
		case strings.Contains(state.Text, code.HiddenKey):
			state.Inexact = HoldsKey
		case state.Class != nil:
			for at, method := range state.Class.Methods {
				if strings.Contains(method.Source, code.HiddenKey) {
					state.Class.Methods[at].Inexact = HoldsKey
				}
			}
			if strings.Contains(state.Class.Comment, code.HiddenKey) {
				state.Inexact = HoldsKey
			}
		}
	}
	return change
}
