package bridge

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"clibridge/internal/code"
	"clibridge/internal/text"
	"clibridge/internal/wire"
)

// maxRefusedText bounds what is recorded of a request that is never sent.
const maxRefusedText = 10_000

// Recorder keeps a record of every request that is not a read.
type Recorder interface {
	// Begin is called before anything is sent; if it fails, nothing is. Finish is called once, with what happened.
	Begin(ctx context.Context, entry code.Entry) (finish func(code.Outcome), err error)
}

// record is the way of everything that is not a read: the read-only rule, prepare, approval, the record, send, the outcome.
// Prepare fills in the entry, and send revises its changes.
func (c *Client) record(ctx context.Context, r wire.Request, entry *code.Entry, prepare func() error, send func(context.Context) error) error {
	err := publicError(c.wire.Permit(r))
	if err == nil {
		err = prepare()
	}
	if server := c.peers.server(); server != nil && entry.Dialect == "" {
		entry.Image, entry.Dialect = server.Image, server.Dialect
	}
	planned := *entry
	planned.Changes = slices.Clone(entry.Changes)
	planned.Text = c.withoutKeys(ctx, entry.Text, CodeOf(err) != CodeUnreachable)
	if err == nil && len(entry.Text) > wire.MaxArguments {
		err = publicError(wire.RequestTooLarge())
	}
	if err == nil && c.approve != nil {
		// The record's text hides whatever looks like a key, and code could be made to look like one.
		question := planned
		question.Text = c.wire.Key.Hide(entry.Text)
		planned.Approval, err = c.approve(ctx, question)
	}
	if planned.Refused = err != nil; planned.Refused {
		planned.Text = text.Head(planned.Text, maxRefusedText)
	}
	if planned.Refused || planned.DryRun {
		planned.Changes = nil
	}
	if !planned.Refused {
		planned.HostRecords, planned.Sender = c.KeepsHistory(), &code.Sender{}
	}
	finish, recordErr := c.begin(ctx, planned)
	switch {
	case err != nil && recordErr == nil && CodeOf(err) == CodeUnreachable:
		finish(code.Outcome{Status: code.StatusNotSent, Error: err.Error()})
	case err != nil && recordErr == nil:
		finish(code.Outcome{Status: code.StatusRefused, Error: c.errorText(err)})
	case err == nil && recordErr != nil:
		err = &Error{Code: CodeRefused, Message: "nothing was sent: " + recordErr.Error(), cause: recordErr}
	case err == nil:
		onHost := newHostEntry(*planned.Sender)
		err = send(onHost.in(ctx))
		outcome := c.outcomeOf(planned.Changes, entry.Changes, err)
		outcome.Number = onHost.number
		finish(outcome)
	}
	return err
}

// sendRecorded is for a request that is sent as it stands. Text is for the record.
func (c *Client) sendRecorded(ctx context.Context, r wire.Request, text string, access wire.Access) (reply *wire.Reply, err error) {
	err = c.record(ctx, r, &code.Entry{Command: r.Name, Text: text}, func() error { return c.LoadKey(ctx) }, func(ctx context.Context) (err error) {
		reply, err = c.send(ctx, r, access)
		return err
	})
	return reply, err
}

func (c *Client) errorText(err error) string {
	return text.Head(c.wire.Key.HideAll(err.Error()), maxRefusedText)
}

// withoutKeys can take the key out only once it is known, which a request that is refused early has not brought about.
func (c *Client) withoutKeys(ctx context.Context, text string, tryToRead bool) string {
	if tryToRead && !c.wire.Key.Known() {
		reading, cancel := wire.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		_ = c.LoadKey(reading)
	}
	if !c.wire.Key.Known() {
		return "(left out, as it could not be searched for the key)"
	}
	return c.wire.Key.HideAll(text)
}

func (c *Client) begin(ctx context.Context, entry code.Entry) (func(code.Outcome), error) {
	if c.recorder == nil {
		return func(code.Outcome) {}, nil
	}
	return c.recorder.Begin(ctx, entry)
}

func (c *Client) outcomeOf(planned, made []code.Change, err error) code.Outcome {
	if err != nil {
		return code.Outcome{Status: statusOf(err, len(planned) > 0), Error: c.errorText(err)}
	}
	outcome := code.Outcome{Status: code.StatusDone, Revised: map[int]code.Change{}}
	for at := range planned {
		outcome.After = append(outcome.After, made[at].After)
		if !reflect.DeepEqual(planned[at], made[at]) {
			outcome.Revised[at] = made[at]
		}
	}
	return outcome
}

// statusOf tells from its error whether a request has left anything in doubt.
func statusOf(err error, changesCode bool) code.Status {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		return code.StatusFailed
	}
	switch kind := refusal.Code; {
	case kind == CodeUnreachable:
		return code.StatusNotSent
	case refusal.RolledBack:
		return code.StatusFailed
	case kind == CodeOutcomeUnknown, kind == CodeBadReply, kind == wire.Internal, refusal.StillInPlace:
		return code.StatusUnknown
	case changesCode && (kind == CodeException || kind == CodeTimeout):
		return code.StatusUnknown
	}
	return code.StatusFailed
}
