package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// Raw sends one request line as it is, with this client's key in place of any that it has, and gives the reply line.
// The read-only rule, the checks before a change and the recorder apply as they do to the typed methods.
// When the image answers with an error, both the line and the error are returned.
func (c *Client) Raw(ctx context.Context, requestLine string) (string, error) {
	r, err := parseRequest(requestLine)
	if err != nil {
		return "", err
	}
	answer, err := c.raw(ctx, r)
	if answer == nil {
		return "", err
	}
	return string(answer.raw.text), err
}

func (c *Client) raw(ctx context.Context, r request) (answer *reply, err error) {
	entry := Entry{Command: r.command}
	send := func() error {
		if answer, err = c.exchange(ctx, r); err != nil {
			return err
		}
		if err := answer.refusal(); err != nil {
			return err
		}
		for i := range entry.Changes {
			c.observe(ctx, &entry.Changes[i])
		}
		return nil
	}
	if r.reads() || (r.call && r.command == "CANCEL") {
		err = send()
		return answer, err
	}
	in, invalid := intentOf(r, false)
	if r.call && invalid == nil {
		r = in.asRead(r)
	}
	entry.Command, entry.Text = in.command, cmp.Or(in.args.Expression, in.subject())
	isChange := slices.Contains(codeChanges, in.command)
	if !isChange || in.command == "APPLY" {
		// With no timeoutMs, the image takes its own default.
		r.runFor = min(max(time.Duration(in.args.TimeoutMs)*time.Millisecond, c.config.Timeout, defaultTimeout), MaxJobTime)
	}
	if !isChange {
		err = c.run(ctx, in.command, entry.Text, cmp.Or(c.permit(r), invalid), send)
		return answer, err
	}
	plan := func() error {
		if invalid != nil {
			return invalid
		}
		return c.planRaw(ctx, &r, &entry)
	}
	err = c.record(ctx, r, &entry, plan, send)
	return answer, err
}

var codeChanges = []string{"EDIT", "UNDO", "DELETEMETHOD", "DELETECLASS", "CREATECLASS", "SETCOMMENT", "APPLY"}

// asRead writes a CALL's arguments as they were read here. Go takes a member's name in any letter case and the image
// does not, so otherwise the record could differ from what runs.
func (in intent) asRead(r request) request {
	switch {
	case in.command == "CREATECLASS":
		r.rest = " " + encodeJSON(definition{in.class, in.args.TimeoutMs})
	case slices.Contains(codeChanges, in.command), slices.Contains([]string{"EVAL", "INSPECT", "TESTS"}, in.command):
		r.rest = " " + encodeJSON(in.args)
	}
	return r
}

// planRaw needs to know the server first, because that decides what the bytes of the request mean. If its reads
// show that the server has been replaced, it begins again.
func (c *Client) planRaw(ctx context.Context, r *request, entry *Entry) error {
	for range 2 {
		server, err := c.knownServer(ctx)
		if err != nil {
			return err
		}
		in, err := intentOf(*r, server.Original)
		if err != nil {
			return err
		}
		if strings.Contains(encodeJSON(in.args), hiddenKey) {
			return badRequest("the code has " + hiddenKey + " where the key was; use `clibridge edit`, which puts the key back")
		}
		readFrom, err := c.plan(ctx, in, entry)
		if readFrom == nil || readFrom.Original == server.Original {
			r.image = entry.Image
			return err
		}
	}
	return errUpgraded
}

// knownServer asks only when nobody has answered yet.
func (c *Client) knownServer(ctx context.Context) (Server, error) {
	if known := c.server.Load(); known != nil {
		return *known, nil
	}
	return c.Ping(ctx)
}
