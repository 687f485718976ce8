package bridge

import (
	"context"
	"reflect"
	"slices"
	"time"

	"clibridge/internal/text"
	"clibridge/internal/wire"
)

// maxRefusedText bounds what is recorded of a request that is never sent.
const maxRefusedText = 10_000

// Recorder keeps a record of every request that is not a read.
type Recorder interface {
	// Begin is called before anything is sent; if it fails, nothing is. Finish is called once, with what happened.
	Begin(ctx context.Context, entry Entry) (finish func(Outcome), err error)
}

// Entry is a request about to be sent. It never holds the key.
type Entry struct {
	// Command names the kind of request, such as EDIT or EVAL.
	Command string `json:"command"`
	// Text is the expression, or what else the request is about.
	Text string `json:"text,omitempty"`
	// Image and Dialect are those of [Server], where they are known.
	Image   string `json:"image,omitempty"`
	Dialect string `json:"dialect,omitempty"`
	// Changes are what the request is meant to do to the code.
	Changes []Change `json:"changes,omitempty"`
	// Tests gate the changes.
	Tests []string `json:"tests,omitempty"`
	// Request is the ID of a change set, for [Client.Fence].
	Request string `json:"request,omitempty"`
	// DryRun marks a change set that is only checked. Its changes are left out.
	DryRun bool `json:"dryRun,omitempty"`
	// Approval says how a person approved the request; see [Config.Approve].
	Approval string `json:"approval,omitempty"`
	// Refused marks a request that a rule or a check has stopped. It will not be sent, and its changes are left out.
	Refused bool `json:"-"`
}

// Status is how a request ended.
type Status string

// The ways in which a request ends.
const (
	StatusDone Status = "done"
	// StatusFailed means that the image ran the request and answered with an error.
	StatusFailed Status = "failed"
	// StatusRefused means that a rule or a check stopped the request before it was sent.
	StatusRefused Status = "refused"
	// StatusNotSent means that the image could not be reached.
	StatusNotSent Status = "not sent"
	StatusUnknown Status = "unknown"
)

// Outcome is the end of an [Entry].
type Outcome struct {
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"`
	// After has, for each change of a request that is done, the code as the image now gives it.
	After []*State `json:"after,omitempty"`
	// Revised has, by their index, the changes that the image reports otherwise than the entry has them.
	Revised map[int]Change `json:"revised,omitempty"`
}

// record is the way of everything that is not a read: the read-only rule, prepare, approval, the record, send, the outcome.
// Prepare fills in the entry, and send revises its changes.
func (c *Client) record(ctx context.Context, r wire.Request, entry *Entry, prepare, send func() error) error {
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
	finish, recordErr := c.begin(ctx, planned)
	switch {
	case err != nil && recordErr == nil && CodeOf(err) == CodeUnreachable:
		finish(Outcome{Status: StatusNotSent, Error: err.Error()})
	case err != nil && recordErr == nil:
		finish(Outcome{Status: StatusRefused, Error: c.errorText(err)})
	case err == nil && recordErr != nil:
		err = &Error{Code: CodeRefused, Message: "nothing was sent: " + recordErr.Error(), cause: recordErr}
	case err == nil:
		err = send()
		finish(c.outcomeOf(planned.Changes, entry.Changes, err))
	}
	return err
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

func (c *Client) begin(ctx context.Context, entry Entry) (func(Outcome), error) {
	if c.recorder == nil {
		return func(Outcome) {}, nil
	}
	return c.recorder.Begin(ctx, entry)
}

func (c *Client) outcomeOf(planned, made []Change, err error) Outcome {
	if err != nil {
		return Outcome{Status: statusOf(err, len(planned) > 0), Error: c.errorText(err)}
	}
	outcome := Outcome{Status: StatusDone, Revised: map[int]Change{}}
	for at := range planned {
		outcome.After = append(outcome.After, made[at].After)
		if !reflect.DeepEqual(planned[at], made[at]) {
			outcome.Revised[at] = made[at]
		}
	}
	return outcome
}

// statusOf tells from its error whether a request has left anything in doubt.
func statusOf(err error, changesCode bool) Status {
	switch code := CodeOf(err); {
	case code == CodeUnreachable:
		return StatusNotSent
	case rolledBack(err):
		return StatusFailed
	case code == CodeOutcomeUnknown, code == CodeBadReply, code == wire.Internal:
		return StatusUnknown
	case changesCode && (code == CodeException || code == CodeTimeout):
		return StatusUnknown
	}
	return StatusFailed
}
