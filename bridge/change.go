package bridge

import (
	"context"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// Edit adds or replaces a method. Here and in the other changes, the guard may be nil.
func (c *Client) Edit(ctx context.Context, edit Edit, guard Guard) (code.Change, error) {
	return c.applyStep(ctx, "EDIT", EditStep(edit), guard)
}

// DeleteMethod removes a method; from the instance side if no side is given.
func (c *Client) DeleteMethod(ctx context.Context, ref code.MethodRef, guard Guard) (code.Change, error) {
	return c.applyStep(ctx, "DELETEMETHOD", DeleteMethodStep(ref), guard)
}

// CreateClass makes a new class, with the comment and the methods of the definition. Only its name is needed.
func (c *Client) CreateClass(ctx context.Context, class code.Class) (code.Change, error) {
	return c.applyStep(ctx, "CREATECLASS", CreateClassStep(class), nil)
}

// DeleteClass removes a class that has no subclasses.
func (c *Client) DeleteClass(ctx context.Context, name string, guard Guard) (code.Change, error) {
	return c.applyStep(ctx, "DELETECLASS", DeleteClassStep(name), guard)
}

// SetComment replaces a class's comment.
func (c *Client) SetComment(ctx context.Context, class, comment string, guard Guard) (code.Change, error) {
	return c.applyStep(ctx, "SETCOMMENT", CommentStep(class, comment), guard)
}

func (c *Client) applyStep(ctx context.Context, command string, step Step, guard Guard) (code.Change, error) {
	applied, err := c.ApplySet(ctx, ChangeSet{Command: command, Steps: []Step{step}, Guard: guard, AllowPiecemeal: true}, Job{})
	if err != nil {
		return code.Change{}, err
	}
	return applied.Changes[0], nil
}

// Apply installs methods and runs test classes. Unless all compile and pass, the image itself puts everything back.
// The methods are live while the tests run.
func (c *Client) Apply(ctx context.Context, edits []Edit, testClasses []string, job Job, guard Guard) (Applied, error) {
	set := ChangeSet{Tests: testClasses, Guard: guard}
	for _, edit := range edits {
		set.Steps = append(set.Steps, EditStep(edit))
	}
	return c.ApplySet(ctx, set, job)
}

// Undo takes back the last edit of a method. The image keeps one level, and only the image knows what that holds.
func (c *Client) Undo(ctx context.Context, ref code.MethodRef, guard Guard) (code.Change, error) {
	step := stepOn(code.MethodTarget(ref), checkMethod(ref), func(change *code.Change) error {
		change.After = &code.State{Unknown: true}
		return nil
	})
	entry := code.Entry{Command: "UNDO", Text: step.subject}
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
