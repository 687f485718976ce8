package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

const (
	// MaxChangeSet is the size in bytes of the largest change set, with the code that it expects to find.
	MaxChangeSet = 64 << 20

	changeSetCommand = "CHANGESET"
)

// ChangeSet is a list of changes that is applied whole or not at all, and recorded as one entry.
type ChangeSet struct {
	Steps []Step
	// Tests are class names, Class>>selector or packages. Unless all pass, the image puts everything back.
	Tests []string
	// DryRun checks the set and gives its changes and warnings, and changes nothing.
	DryRun bool
	// AllowUndeclaredGlobals makes an undeclared name that begins with a capital a warning, and not an error.
	AllowUndeclaredGlobals bool
	// AllowPiecemeal lets the original server, which cannot roll back, take the changes one at a time.
	AllowPiecemeal bool
	// Image, if set, is the only image that may get the set: its [Server.Image].
	Image string

	// Preview has the changes of a dry run of this set. The approval shows its samples, and its counts bound the repairs.
	Preview []code.Change

	// Command and Text are those of the [code.Entry]; by default APPLY, and what the set is about.
	Command, Text string
	// Guard may be nil.
	Guard Guard
	// Seen, if set, gives a method as the caller last read it, which saves reading it again. If the image has
	// something else by now, the set is planned again from that, and the guard sees it.
	Seen func(code.Target) (code.Found, bool)
}

// Applied is a change set that stays installed, or after a dry run, what would be.
type Applied struct {
	Changes []code.Change `json:"changes"`
	Tests   TestResult    `json:"tests"`
	// Warnings tell of what the set leaves behind, such as the senders of a deleted method.
	Warnings []string `json:"warnings,omitempty"`
}

// ApplySet applies a change set. The changes are live while its tests run.
func (c *Client) ApplySet(ctx context.Context, set ChangeSet, job Job) (Applied, error) {
	applied, fromSeen, err := c.applyOnce(ctx, set, job)
	if fromSeen && (CodeOf(err) == CodeConflict || CodeOf(err) == CodeNotFound) {
		// Nothing was changed, and what the caller had seen may be out of date.
		set.Seen = nil
		applied, _, err = c.applyOnce(ctx, set, job)
	}
	return applied, err
}

func (c *Client) applyOnce(ctx context.Context, set ChangeSet, job Job) (applied Applied, fromSeen bool, err error) {
	entry := code.Entry{Command: cmp.Or(set.Command, "APPLY"), Text: cmp.Or(set.Text, set.subject()), Tests: set.Tests, DryRun: set.DryRun}
	id := cmp.Or(job.ID, rand.Text())
	var r wire.Request
	prepare := func() (err error) {
		if err := cmp.Or(set.check(), checkJob(job), c.LoadKey(ctx)); err != nil {
			return err
		}
		if fromSeen, err = c.planEntry(ctx, &entry, set); err != nil {
			return err
		}
		entry.Changes = code.WithPreview(entry.Changes, set.Preview)
		if err := c.checkRepairs(entry.Changes); err != nil {
			return err
		}
		if c.peers.has("FENCE") {
			entry.Request = id
		}
		r, err = c.encodeSet(set, entry)
		return err
	}
	err = c.record(ctx, wire.Request{Name: entry.Command, Form: wire.Named}, &entry, prepare, func(ctx context.Context) (err error) {
		if applied, err = c.sendSet(ctx, r, id, entry.Changes, job); err == nil {
			entry.Changes = applied.Changes
		}
		return err
	})
	return applied, fromSeen, err
}

// planEntry fills in the changes of an entry, and the image that they are for.
func (c *Client) planEntry(ctx context.Context, entry *code.Entry, set ChangeSet) (fromSeen bool, err error) {
	if entry.Changes, fromSeen, err = c.plan(ctx, set); err != nil {
		return false, err
	}
	server, err := c.KnownServer(ctx)
	if err == nil && set.Image != "" && set.Image != server.Image {
		return false, publicError(wire.ErrAnotherImage)
	}
	entry.Image, entry.Dialect = server.Image, server.Dialect
	return fromSeen, err
}

func (s ChangeSet) subject() string {
	if len(s.Steps) == 1 {
		return s.Steps[0].subject
	}
	subject := fmt.Sprintf("a set of %d", len(s.Steps))
	for _, step := range s.Steps {
		if step.isRepair {
			subject += ", with a repair of " + step.subject
		}
	}
	return subject
}

func (s ChangeSet) check() error {
	if len(s.Steps) == 0 {
		return badRequest("give at least one change")
	}
	return checkTests(s.Tests)
}

// encodeSet makes the request from the entry, so that what was approved and recorded is what is sent.
func (c *Client) encodeSet(set ChangeSet, entry code.Entry) (wire.Request, error) {
	args := code.Set{Tests: entry.Tests, DryRun: entry.DryRun, AllowUndeclaredGlobals: set.AllowUndeclaredGlobals, Brief: true, OneByOne: set.AllowPiecemeal}
	args.TakesBack = entry.Command == code.CommandRevert
	for _, change := range entry.Changes {
		args.Changes = append(args.Changes, change.WithTexts(c.wire.Key.Reveal).Sent())
	}
	r := wire.Call(changeSetCommand, args)
	if r.Image = entry.Image; len(r.Rest) > MaxChangeSet {
		return r, &Error{Code: CodeTooLarge, Message: fmt.Sprintf("the change set is over the limit of %d MiB", MaxChangeSet>>20)}
	}
	return r, publicError(c.peers.checkSet(args))
}

func (c *Client) sendSet(ctx context.Context, r wire.Request, id string, changes []code.Change, job Job) (Applied, error) {
	if job.Timeout == 0 {
		// The usual time is for the usual size.
		job.Timeout = min(c.timeOf(job)*time.Duration(1+len(r.Rest)/wire.MaxArguments*2), MaxJobTime)
	}
	r, err := c.stage(ctx, r, id)
	if err != nil {
		return Applied{}, err
	}
	result, err := dataOf[changeSetResult](c.send(ctx, c.asJob(ctx, r, id, job), wire.Change))
	if err != nil {
		return Applied{}, err
	}
	return Applied{Changes: revise(changes, result.Changes), Tests: result.Tests, Warnings: result.Warnings}, nil
}

// stage sends the arguments of a set that is too large for one request in parts, and gives the request that runs them.
func (c *Client) stage(ctx context.Context, r wire.Request, id string) (wire.Request, error) {
	// As a JSON string, a part may be twice as long.
	const partSize = wire.MaxArguments/2 - 1024
	if len(r.Rest) <= wire.MaxArguments-1024 {
		return r, nil
	}
	rest := strings.TrimSpace(r.Rest)
	for index := 0; rest != ""; index++ {
		part := strings.ToValidUTF8(rest[:min(partSize, len(rest))], "") // Only a character that was cut is invalid.
		rest = rest[len(part):]
		staging := wire.Call("STAGE", struct {
			ID    string `json:"id"`
			Index int    `json:"index"`
			Text  string `json:"text"`
		}{id, index, part})
		staging.Image = r.Image
		if _, err := c.control(ctx, staging); CodeOf(err) == CodeOutcomeUnknown || CodeOf(err) == CodeTimeout {
			return r, &Error{Code: CodeUnreachable, Message: "the change set did not arrive whole, so nothing was changed", cause: err}
		} else if err != nil {
			return r, err
		}
	}
	staged := wire.Call(r.Name, struct {
		Staged string `json:"staged"`
	}{id})
	staged.Image = r.Image
	return staged, nil
}

// Fence makes sure that the change set with this [code.Entry.Request] has either ended or can never start. After that,
// the image's code tells its outcome.
func (c *Client) Fence(ctx context.Context, request string) error {
	_, err := c.control(ctx, wire.Call("FENCE", idArguments{request}))
	return err
}

// IsRunning asks whether the image is working on the change set with this [code.Entry.Request].
func (c *Client) IsRunning(ctx context.Context, request string) (bool, error) {
	r := wire.With(wire.Call("FENCE", idArguments{request}), struct {
		Peek bool `json:"peek"`
	}{true})
	state, err := dataOf[struct{ Running bool }](c.control(ctx, r))
	return state.Running, err
}
