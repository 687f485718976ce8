package bridge

import (
	"context"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// Forward sends a request that somebody else wrote, and that declares no change of code. Unless it is a read, all of its
// arguments are shown for approval and recorded. When the image refuses, both the reply and the error are returned.
func (c *Client) Forward(ctx context.Context, r wire.Request) (reply *wire.Reply, err error) {
	if access := r.Access(); access == wire.Read || access == wire.Control {
		return c.send(ctx, r, access)
	}
	if r.Access() == wire.ReadData {
		return c.showData(ctx, r, strings.TrimSpace(r.Rest))
	}
	// With no timeoutMs, the image takes its own default.
	r.RunFor = min(max(r.RunFor, c.wire.Timeout, defaultTimeout), MaxJobTime)
	entry := code.Entry{Command: r.Name, Text: strings.TrimSpace(r.Rest)}
	if r.CarriesKey() {
		entry.Text = wire.HiddenKey
	}
	err = c.record(ctx, r, &entry, func() error { return c.LoadKey(ctx) }, func(ctx context.Context) (err error) {
		reply, err = c.send(ctx, r, wire.Run)
		return err
	})
	return reply, err
}
