package bridge

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Recorder keeps a record of every request that is not a read.
type Recorder interface {
	// Begin is called before anything is sent; if it fails, nothing is. Finish is called once, with what happened.
	Begin(ctx context.Context, entry Entry) (finish func(Outcome), err error)
}

// Entry is a request about to be sent. It never holds the key.
type Entry struct {
	// Command is the wire command, such as EDIT or EVAL.
	Command string `json:"command"`
	// Text is the expression, or what else the request is about.
	Text string `json:"text,omitempty"`
	// Image and Dialect are those of [Server], where they are known.
	Image   string `json:"image,omitempty"`
	Dialect string `json:"dialect,omitempty"`
	// Changes are what the request is meant to do to the code.
	Changes []Change `json:"changes,omitempty"`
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
}

// Kind is the kind of code that a [Change] is about.
type Kind string

// The kinds of change.
const (
	KindMethod  Kind = "method"
	KindClass   Kind = "class"
	KindComment Kind = "comment"
)

// Target names a method, a class or a class's comment. Class is the qualified name.
type Target struct {
	Kind     Kind   `json:"kind"`
	Class    string `json:"class"`
	Side     Side   `json:"side,omitempty"`
	Selector string `json:"selector,omitempty"`
}

// Method is the target as a method reference.
func (t Target) Method() MethodRef {
	return MethodRef{Class: t.Class, Side: t.Side, Selector: t.Selector}
}

// String leaves out the outermost name space, which every class has.
func (t Target) String() string {
	t.Class = strings.TrimPrefix(t.Class, "Smalltalk.")
	switch t.Kind {
	case KindClass:
		return "class " + t.Class
	case KindComment:
		return "the comment of " + t.Class
	}
	return t.Method().String()
}

// Change is a step from one state of a target to another. Nil means that the target does not exist.
type Change struct {
	Target
	Before *State `json:"before"`
	After  *State `json:"after"`

	// hash is the image's own of a class as it was before.
	hash string
}

// State is the code of a [Target] at one moment.
type State struct {
	// Text is a method's source or a comment.
	Text       string `json:"text,omitempty"`
	Protocol   string `json:"protocol,omitempty"`
	Decompiled bool   `json:"decompiled,omitempty"`
	// Class is the whole class, methods included.
	Class *Class `json:"definition,omitempty"`
	// Unknown is true when the image has not told the text.
	Unknown bool `json:"unknown,omitempty"`
}

// Guard sees each change after the present code has been read, and stops the request by returning an error.
// With our server, the code is then changed only if it is still what the guard saw.
type Guard func(Change) error

// record is the way of everything that is not a read: the rule, the plan, the record, the request, the outcome.
func (c *Client) record(ctx context.Context, gate request, entry *Entry, plan, send func() error) error {
	err := c.permit(gate)
	if err == nil {
		err = plan()
	}
	if server := c.server.Load(); server != nil && entry.Image == "" {
		entry.Image, entry.Dialect = server.Image, server.Dialect
	}
	entry.Text = c.withoutKeys(ctx, entry.Text[:min(len(entry.Text), MaxRequest)], CodeOf(err) != CodeUnreachable)
	finish, recordErr := c.begin(ctx, *entry)
	switch {
	case err != nil && recordErr == nil && CodeOf(err) == CodeUnreachable:
		finish(Outcome{Status: StatusNotSent, Error: err.Error()})
	case err != nil && recordErr == nil:
		finish(Outcome{Status: StatusRefused, Error: c.key.hideAll(err.Error())})
	case err == nil && recordErr != nil:
		err = &Error{Code: CodeRefused, Message: "nothing was sent: " + recordErr.Error(), cause: recordErr}
	case err == nil:
		err = send()
		finish(c.outcomeOf(*entry, err))
	}
	return err
}

// withoutKeys can take the key out only once it is known, which a request that is refused early has not brought about.
func (c *Client) withoutKeys(ctx context.Context, text string, tryToRead bool) string {
	if tryToRead && !c.key.known() {
		reading, cancel := withTimeout(ctx, 2*time.Second)
		defer cancel()
		_ = c.LoadKey(reading)
	}
	if !c.key.known() {
		return "(left out, as it could not be searched for the key)"
	}
	return c.key.hideAll(text)
}

func (c *Client) begin(ctx context.Context, entry Entry) (func(Outcome), error) {
	if c.config.Recorder == nil {
		return func(Outcome) {}, nil
	}
	entry.Changes = slices.Clone(entry.Changes)
	return c.config.Recorder.Begin(ctx, entry)
}

func (c *Client) outcomeOf(entry Entry, err error) Outcome {
	if err == nil {
		outcome := Outcome{Status: StatusDone}
		for _, change := range entry.Changes {
			outcome.After = append(outcome.After, change.After)
		}
		return outcome
	}
	outcome := Outcome{Status: StatusFailed, Error: c.key.hideAll(err.Error())}
	switch CodeOf(err) {
	case CodeUnreachable:
		outcome.Status = StatusNotSent
	case CodeOutcomeUnknown, CodeBadReply, codeInternal:
		outcome.Status = StatusUnknown
	case CodeException, CodeTimeout:
		// Only APPLY promises to put everything back.
		if len(entry.Changes) > 0 && entry.Command != "APPLY" {
			outcome.Status = StatusUnknown
		}
	}
	return outcome
}
