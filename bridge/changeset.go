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
	// AllowPiecemeal lets a server that has no change sets take the changes one at a time.
	AllowPiecemeal bool
	// Image, if set, is the only image that may get the set: its [Server.Image].
	Image string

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
	var send func() (Applied, error)
	prepare := func() (err error) {
		if err := cmp.Or(set.check(), checkJob(job), c.LoadKey(ctx)); err != nil {
			return err
		}
		if entry.Changes, fromSeen, err = c.plan(ctx, set); err != nil {
			fromSeen = false
			return err
		}
		server, err := c.KnownServer(ctx)
		if err != nil {
			return err
		}
		if set.Image != "" && set.Image != server.Image {
			return publicError(wire.ErrAnotherImage)
		}
		entry.Image, entry.Dialect, set.Image = server.Image, server.Dialect, server.Image
		if c.peers.lacks(changeSetCommand) {
			send, err = c.prepareForOlderServer(ctx, server, set, entry.Changes, job)
			return err
		}
		entry.Request = rand.Text()
		send, err = c.prepareChangeSet(ctx, entry.Request, set, entry.Changes, job)
		return err
	}
	err = c.record(ctx, wire.Request{Name: entry.Command, Form: wire.Named}, &entry, prepare, func() (err error) {
		if applied, err = send(); err == nil {
			entry.Changes = applied.Changes
		}
		return err
	})
	return applied, fromSeen, err
}

func (s ChangeSet) subject() string {
	if len(s.Steps) == 1 {
		return s.Steps[0].subject()
	}
	return fmt.Sprintf("a set of %d", len(s.Steps))
}

func (s ChangeSet) check() error {
	if len(s.Steps) == 0 {
		return badRequest("give at least one change")
	}
	return checkEach(s.Tests, func(test string) error { return cmp.Or(checkCode("test", test), checkLabel("test", test)) })
}

// wireChange is a change as CHANGESET takes it.
type wireChange struct {
	code.Target
	Before          *code.State       `json:"before"`
	After           *code.State       `json:"after"`
	Renamed         map[string]string `json:"renamed,omitempty"`
	Force           bool              `json:"force,omitempty"`
	AllowUndeclared bool              `json:"allowUndeclared,omitempty"`
	MakeNameSpace   bool              `json:"makeNameSpace,omitempty"`
}

// prepareChangeSet encodes the set, so that one which is too large is refused before it is recorded.
func (c *Client) prepareChangeSet(ctx context.Context, id string, set ChangeSet, changes []code.Change, job Job) (func() (Applied, error), error) {
	args := struct {
		Changes                []wireChange `json:"changes"`
		Tests                  []string     `json:"tests,omitempty"`
		DryRun                 bool         `json:"dryRun,omitempty"`
		AllowUndeclaredGlobals bool         `json:"allowUndeclaredGlobals,omitempty"`
		Brief                  bool         `json:"brief"`
	}{Tests: set.Tests, DryRun: set.DryRun, AllowUndeclaredGlobals: set.AllowUndeclaredGlobals, Brief: true}
	for _, change := range changes {
		sent := wireChange{
			Target: change.Target, Before: onWire(change.Before, c.wire.Key.Reveal), After: onWire(change.After, c.wire.Key.Reveal),
			Force: change.Force, AllowUndeclared: change.AllowUndeclared, MakeNameSpace: change.MakeNameSpace,
		}
		if change.Renamed.From != "" {
			sent.Renamed = map[string]string{change.Renamed.From: change.Renamed.To}
		}
		args.Changes = append(args.Changes, sent)
	}
	r := wire.Call(changeSetCommand, args)
	if len(r.Rest) > MaxChangeSet {
		return nil, &Error{Code: CodeTooLarge, Message: fmt.Sprintf("the change set is over the limit of %d MiB", MaxChangeSet>>20)}
	}
	if job.Timeout == 0 {
		// The usual time is for the usual size.
		job.Timeout = min(c.timeOf(job)*time.Duration(1+len(r.Rest)/wire.MaxArguments*2), MaxJobTime)
	}
	return func() (Applied, error) {
		r.Image = set.Image
		r, err := c.stage(ctx, r, id)
		if err != nil {
			return Applied{}, err
		}
		result, err := dataOf[changeSetResult](c.send(ctx, c.asJob(ctx, r, id, job), wire.Change))
		if err != nil {
			return Applied{}, err
		}
		return Applied{Changes: revise(changes, result.Changes), Tests: result.Tests, Warnings: result.Warnings}, nil
	}, nil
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
