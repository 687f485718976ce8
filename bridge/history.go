package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

const historyCommand = "HISTORY"

// KeepsHistory reports that the server which answered last keeps a history on its host. It does no I/O.
func (c *Client) KeepsHistory() bool { return c.peers.has(historyCommand) }

// Run tells, as far as that server can, its image's present start from every other, and whether the image has come
// back from before some change. It does no I/O.
func (c *Client) Run() (id string, mayHaveLostChanges bool) {
	if server := c.peers.server(); server != nil {
		return cmp.Or(server.Run, server.Image), server.LostChanges
	}
	return "", false
}

// WithAuthors gives a client whose methods come with their [code.Author].
func (c *Client) WithAuthors() *Client {
	other := *c
	other.withAuthors = true
	return &other
}

// askingForAuthors is for a read of methods.
func (c *Client) askingForAuthors(r wire.Request) wire.Request {
	return wire.With(r, struct {
		WithAuthor bool `json:"withAuthor,omitempty"`
	}{c.withAuthors})
}

// History reads about size bytes of a series of the host's history: its end, or what comes before a position.
func (c *Client) History(ctx context.Context, series string, before int64, size int) (code.HistoryPage, error) {
	if c.peers.server() != nil && !c.KeepsHistory() {
		// It may have been upgraded since it answered.
		if _, err := c.KnownServer(ctx); err != nil || !c.KeepsHistory() {
			return code.HistoryPage{}, cmp.Or(err, code.ErrNoHistory)
		}
	}
	page, err := dataOf[code.HistoryPage](c.read(ctx, wire.Call(historyCommand, struct {
		Series string `json:"series"`
		Before int64  `json:"before,omitempty"`
		Bytes  int    `json:"bytes"`
	}{series, before, size})))
	if CodeOf(err) == CodeUnsupported {
		err = code.ErrNoHistory
	}
	return page, err
}

// Note adds an entry that changes nothing to the host's history, and gives its number. The caller journals it.
func (c *Client) Note(ctx context.Context, sender code.Sender) (int, error) {
	entry := newHostEntry(sender)
	_, err := c.send(entry.in(ctx), c.withDeadline(wire.Call("NOTE", noArguments{})), wire.Run)
	return entry.number, err
}

// Annotate adds to entries of the host's history where they went.
func (c *Client) Annotate(ctx context.Context, promotion code.Promotion) error {
	r := wire.Call("ANNOTATE", struct {
		About int            `json:"about"`
		Note  code.Promotion `json:"note"`
	}{slices.Max(promotion.Entries), promotion})
	_, err := c.send(ctx, c.withDeadline(r), wire.Run)
	return err
}

// hostEntry goes with the context of a recorded request. It has what the host's history is to be told, and gets the
// number that the host answers.
type hostEntry struct {
	member string
	number int
}

type hostEntryKey struct{}

func newHostEntry(sender code.Sender) *hostEntry {
	if sender.Home == "" {
		return &hostEntry{}
	}
	return &hostEntry{member: `"entry":` + wire.EncodeJSON(sender)}
}

func (e *hostEntry) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, hostEntryKey{}, e)
}

// hostEntryIn gives an empty one outside a recorded request.
func hostEntryIn(ctx context.Context) *hostEntry {
	entry, _ := ctx.Value(hostEntryKey{}).(*hostEntry)
	return cmp.Or(entry, &hostEntry{})
}

// addTo leaves alone the requests that only serve the recorded one, and relayed arguments that are no JSON object.
func (e *hostEntry) addTo(r wire.Request) wire.Request {
	isRecorded := r.Access() == wire.Run || r.Access() == wire.Change
	members, isObject := strings.CutSuffix(cmp.Or(strings.TrimSpace(r.Rest), "{}"), "}")
	if e.member == "" || r.Form != wire.Named || !isRecorded || !isObject || len(r.Rest)+len(e.member)+4 > wire.MaxArguments {
		return r
	}
	if strings.TrimSpace(members) != "{" {
		members += ","
	}
	r.Rest = " " + members + e.member + "}"
	return r
}
