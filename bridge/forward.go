package bridge

import (
	"context"
	"strings"

	"clibridge/internal/wire"
)

// Forward sends a request that somebody else wrote, and that declares no change of code. Unless it is a read, all of its
// arguments are shown for approval and recorded. When the image refuses, both the reply and the error are returned.
func (c *Client) Forward(ctx context.Context, r wire.Request) (*wire.Reply, error) {
	if access := r.Access(); access == wire.Read || access == wire.Control {
		return c.send(ctx, r, access)
	}
	if r.Access() == wire.ReadData {
		return c.showData(ctx, r, strings.TrimSpace(r.Rest))
	}
	// With no timeoutMs, the image takes its own default.
	r.RunFor = min(max(r.RunFor, c.wire.Timeout, defaultTimeout), MaxJobTime)
	if r.CarriesKey() {
		return c.sendRecorded(ctx, r, wire.HiddenKey, wire.Run)
	}
	return c.sendRecorded(ctx, r, strings.TrimSpace(r.Rest), wire.Run)
}
