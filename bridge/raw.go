package bridge

import (
	"cmp"
	"context"
	"strings"
	"time"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// Raw sends one request line as it is, with this client's key in place of any that it has, and gives the reply line.
// The read-only rule, the checks before a change and the recorder apply as they do to the typed methods.
// When the image answers with an error, both the line and the error are returned.
func (c *Client) Raw(ctx context.Context, requestLine string) (string, error) {
	r, err := wire.ParseRequest(requestLine)
	if err != nil {
		return "", publicError(err)
	}
	reply, err := c.raw(ctx, r)
	if reply == nil {
		return "", err
	}
	return string(reply.Line.Text), err
}

func (c *Client) raw(ctx context.Context, r wire.Request) (*wire.Reply, error) {
	if access := r.Access(); access == wire.Read || access == wire.Control {
		return c.send(ctx, r, access)
	}
	// With no timeoutMs, the image takes its own default.
	r.RunFor = min(max(time.Duration(membersOf(r.Rest).number("timeoutMs"))*time.Millisecond, c.wire.Timeout, defaultTimeout), MaxJobTime)
	if r.Access() == wire.Change {
		return c.rawChange(ctx, r)
	}
	var reply *wire.Reply
	entry := rawRunEntry(r)
	err := c.record(ctx, r, &entry, func() error { return c.LoadKey(ctx) }, func() (err error) {
		reply, err = c.send(ctx, r, wire.Run)
		return err
	})
	return reply, err
}

// rawRunEntry is only for the record. The image judges the request.
func rawRunEntry(r wire.Request) code.Entry {
	entry := code.Entry{Command: r.Name, Text: strings.TrimSpace(r.Rest)}
	switch {
	case r.Name == "EVAL64" && r.Form == wire.Plain:
		expression, err := decodeWord(entry.Text, false)
		if entry.Command = "EVAL"; err == nil {
			entry.Text = expression
		}
	case r.Form == wire.Named && r.Name == "EVAL":
		entry.Text = cmp.Or(membersOf(r.Rest).text("expression"), entry.Text)
	}
	return entry
}

// rawChange sends a change as it was written, with no check inside the image that the code is still as it was read.
// So such changes take turns here, and each is recorded with the code that it really replaced.
func (c *Client) rawChange(ctx context.Context, r wire.Request) (reply *wire.Reply, err error) {
	select {
	case c.relayedChange <- struct{}{}:
		defer func() { <-c.relayedChange }()
	case <-time.After(r.RunFor):
		return nil, &Error{Code: wire.Busy, Message: "other changes were still under way at this one's deadline; nothing was sent"}
	case <-ctx.Done():
		return nil, publicError(wire.NotSent(context.Cause(ctx)))
	}
	set, _ := stepsOf(r, false)
	entry := code.Entry{Command: cmp.Or(set.Command, r.Name), Text: set.subject(), Tests: set.Tests, DryRun: set.DryRun}
	err = c.record(ctx, r, &entry, func() error { return c.planRaw(ctx, r, &entry) }, func() (err error) {
		r.Image = entry.Image
		if reply, err = c.send(ctx, r, wire.Change); err == nil {
			entry.Changes = c.changesMade(ctx, reply, entry.Changes)
		} else if r.Name == "APPLY" {
			err = afterApply(err)
		}
		return err
	})
	return reply, err
}

// planRaw needs to know the server first, because that decides what the bytes of the request mean. If its reads
// show that the server has been replaced, it begins again.
func (c *Client) planRaw(ctx context.Context, r wire.Request, entry *code.Entry) error {
	for range 2 {
		server, err := c.KnownServer(ctx)
		if err != nil {
			return err
		}
		set, err := stepsOf(r, server.Original)
		if err != nil {
			return err
		}
		err = c.planEntry(ctx, entry, set)
		if now := c.peers.server(); now == nil || now.Original == server.Original {
			return err
		}
	}
	return &Error{Code: CodeUnreachable, Message: "the bridge was replaced during the request; try again"}
}
