package bridge

import (
	"context"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// Undo takes back the last edit of a method. The image keeps one level, and only the image knows what that holds.
func (c *Client) Undo(ctx context.Context, ref code.MethodRef, guard Guard) (code.Change, error) {
	step := stepOn(code.MethodTarget(ref), checkMethod(ref), func(change *code.Change) error {
		change.After = &code.State{Unknown: true}
		return nil
	})
	entry := code.Entry{Command: code.CommandUndo, Text: step.subject}
	prepare := func() error {
		_, err := c.planEntry(ctx, &entry, ChangeSet{Steps: []Step{step}, Guard: guard})
		return err
	}
	err := c.record(ctx, wire.Request{Name: entry.Command, Form: wire.Named}, &entry, prepare, func(ctx context.Context) error {
		planned := entry.Changes[0].WithTexts(c.wire.Key.Reveal).Sent()
		args := struct {
			methodArguments
			Expect *string `json:"expect"`
		}{methodArguments: methodArguments(planned.Method())}
		if planned.Before != nil {
			args.Expect = &planned.Before.Text
		}
		r := c.withDeadline(wire.Call(entry.Command, args))
		r.Image = entry.Image
		reply, err := c.send(ctx, r, wire.Change)
		if err == nil {
			entry.Changes = revise(entry.Changes, extraFields[changeSetResult](reply).Changes)
		}
		return err
	})
	if err != nil {
		return code.Change{}, err
	}
	return entry.Changes[0], nil
}
