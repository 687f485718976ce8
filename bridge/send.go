package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"clibridge/internal/wire"
)

type noArguments struct{}

type idArguments struct {
	ID string `json:"id"`
}

func paged(r wire.Request, page Page) wire.Request {
	return wire.With(r, struct {
		Limit  int `json:"limit,omitempty"`
		Offset int `json:"offset,omitempty"`
	}(page))
}

// withDeadline gives the image's deadline to a request that is no job. It ends a little before this client stops
// waiting, so that the image's refusal still arrives, and an edit that was kept waiting is not made after that.
func (c *Client) withDeadline(r wire.Request) wire.Request {
	return wire.With(r, struct {
		TimeoutMs int64 `json:"timeoutMs"`
	}{max(1, (c.wire.Timeout - min(c.wire.Timeout/5, 2*time.Second)).Milliseconds())})
}

func (c *Client) read(ctx context.Context, r wire.Request) (*wire.Reply, error) {
	return c.send(ctx, c.withDeadline(r), wire.Read)
}

func (c *Client) control(ctx context.Context, r wire.Request) (*wire.Reply, error) {
	return c.send(ctx, c.withDeadline(r), wire.Control)
}

type observerKey struct{}

// ObserveReplies gives a context whose requests hand their replies to observe, for a relay that passes them on.
func ObserveReplies(ctx context.Context, observe func(wire.Request, *wire.Reply)) context.Context {
	return context.WithValue(ctx, observerKey{}, observe)
}

// send gives a refusal as an error, beside its reply. The caller says which access it has prepared for, so that a
// command which writes cannot go out on a path that does not journal it.
func (c *Client) send(ctx context.Context, r wire.Request, access wire.Access) (*wire.Reply, error) {
	if r.Access() != access || (!r.Relayed && !r.InTable()) {
		return nil, &Error{Code: CodeRefused, Message: fmt.Sprintf("%s was not sent: it needs a row with the right access in the table of wire commands", r.Name)}
	}
	onHost := hostEntryIn(ctx)
	reply, err := c.peers.Send(ctx, onHost.addTo(r))
	if err == nil {
		// Only the recorded request gets a number. Its cancellation may come back at the same moment.
		if reply.Entry != 0 {
			onHost.number = reply.Entry
		}
		if observe, ok := ctx.Value(observerKey{}).(func(wire.Request, *wire.Reply)); ok {
			observe(r, reply)
		}
		err = reply.Err()
	}
	return reply, publicError(err)
}

func dataOf[Data any](reply *wire.Reply, err error) (Data, error) {
	if err != nil {
		var none Data
		return none, err
	}
	data, err := wire.Data[Data](reply, nil)
	return data, publicError(err)
}

// listOf decodes the result of a paged command.
func listOf[Item any](reply *wire.Reply, err error) (List[Item], error) {
	items, err := dataOf[[]Item](reply, err)
	if err != nil {
		return List[Item]{}, err
	}
	return List[Item]{Items: items, Total: max(reply.Total, len(items)), MayBeCut: reply.MayBeCut}, nil
}

// extraFields decodes the optional members that stand beside a reply's data.
func extraFields[Members any](reply *wire.Reply) Members {
	var members Members
	_ = json.Unmarshal(reply.JSON, &members) // One of another shape counts as absent.
	return members
}
