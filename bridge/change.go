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
	applied, err := c.ApplySet(ctx, ChangeSet{Command: command, Steps: []Step{step}, Guard: guard}, Job{})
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

// undoStep is the plan of an undo. Only the image knows what it will bring back.
func undoStep(ref code.MethodRef) Step {
	return Step{change: code.Change{Target: code.MethodTarget(ref)}, invalid: checkMethod(ref), next: func(change *code.Change) error {
		change.After = &code.State{Unknown: true}
		return nil
	}}
}

// Undo takes back the last edit of a method. The image keeps one level.
func (c *Client) Undo(ctx context.Context, ref code.MethodRef, guard Guard) (code.Change, error) {
	step := undoStep(ref)
	entry := code.Entry{Command: "UNDO", Text: step.subject()}
	prepare := func() error { return c.planEntry(ctx, &entry, ChangeSet{Steps: []Step{step}, Guard: guard}) }
	err := c.record(ctx, wire.Request{Name: entry.Command, Form: wire.Named}, &entry, prepare, func() error {
		r := c.withDeadline(wire.Call(entry.Command, c.olderArguments(entry.Changes[0])))
		r.Image = entry.Image
		reply, err := c.send(ctx, r, wire.Change)
		if err == nil {
			entry.Changes = c.changesMade(ctx, reply, entry.Changes)
		}
		return err
	})
	if err != nil {
		return code.Change{}, err
	}
	return entry.Changes[0], nil
}

// planEntry fills in the entry of a command other than CHANGESET.
func (c *Client) planEntry(ctx context.Context, entry *code.Entry, set ChangeSet) (err error) {
	if entry.Changes, _, err = c.plan(ctx, set); err != nil {
		return err
	}
	server, err := c.KnownServer(ctx)
	entry.Image, entry.Dialect = server.Image, server.Dialect
	return err
}

// changesMade gives the planned changes of a command other than CHANGESET as the image has made them.
func (c *Client) changesMade(ctx context.Context, reply *wire.Reply, planned []code.Change) []code.Change {
	inData, _ := dataOf[changeSetResult](reply, nil)
	for _, reported := range [][]reportedChange{inData.Changes, besideData[changeSetResult](reply).Changes} {
		if len(reported) == len(planned) {
			return revise(planned, reported)
		}
	}
	for at := range planned {
		c.noteAfter(ctx, reply, &planned[at])
	}
	return planned
}
