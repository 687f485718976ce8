package bridge

import (
	"cmp"
	"context"
	"encoding/json"

	"clibridge/internal/text"
)

// Edit is a method to install.
type Edit struct {
	// MethodRef's side is the instance side if empty. Its selector, if given, must be the one that Source begins with.
	MethodRef
	Source string
	// Protocol is the method's present one if empty.
	Protocol string
	// AllowUndeclared installs a method that names undeclared variables, or is a mere block, as older code may be.
	AllowUndeclared bool
}

func (e Edit) arguments() arguments {
	args := argumentsOf(e.MethodRef)
	args.Source, args.Protocol, args.AllowUndeclared = e.Source, e.Protocol, e.AllowUndeclared
	return args
}

// Edit adds or replaces a method. Here and in the other changes, the guard may be nil.
func (c *Client) Edit(ctx context.Context, edit Edit, guard Guard) (Change, error) {
	return c.change(ctx, intent{command: "EDIT", args: edit.arguments(), guard: guard})
}

// Undo takes back the last edit of a method. The image keeps one level.
func (c *Client) Undo(ctx context.Context, ref MethodRef, guard Guard) (Change, error) {
	return c.change(ctx, intent{command: "UNDO", args: argumentsOf(ref), guard: guard})
}

// DeleteMethod removes a method; from the instance side if no side is given.
func (c *Client) DeleteMethod(ctx context.Context, ref MethodRef, guard Guard) (Change, error) {
	return c.change(ctx, intent{command: "DELETEMETHOD", args: argumentsOf(ref), guard: guard})
}

// CreateClass makes a new class, with the comment and the methods of the definition. Only its name is needed.
func (c *Client) CreateClass(ctx context.Context, class Class) (Change, error) {
	return c.change(ctx, intent{command: "CREATECLASS", class: class})
}

// DeleteClass removes a class that has no subclasses.
func (c *Client) DeleteClass(ctx context.Context, name string, guard Guard) (Change, error) {
	return c.change(ctx, intent{command: "DELETECLASS", args: arguments{Class: name}, guard: guard})
}

// SetComment replaces a class's comment.
func (c *Client) SetComment(ctx context.Context, class, comment string, guard Guard) (Change, error) {
	return c.change(ctx, intent{command: "SETCOMMENT", args: arguments{Class: class, Comment: &comment}, guard: guard})
}

func (c *Client) change(ctx context.Context, in intent) (Change, error) {
	entry := Entry{Command: in.command, Text: in.subject()}
	var server *Server
	plan := func() (err error) {
		server, err = c.plan(ctx, in, &entry)
		return err
	}
	send := func() error {
		if server.Original {
			return original{c}.change(ctx, in, &entry.Changes[0])
		}
		return c.sendChange(ctx, in, server, &entry.Changes[0])
	}
	if err := c.record(ctx, request{command: in.command, call: true}, &entry, plan, send); err != nil {
		return Change{}, err
	}
	return entry.Changes[0], nil
}

// guarded gives the arguments that make the image carry out a change only if the code is still as it was read.
func (c *Client) guarded(args arguments, change Change) arguments {
	args.Class, args.Side, args.Selector = change.Class, change.Side, change.Selector
	args.Source = c.key.reveal(text.WithLF(args.Source))
	if args.Comment != nil {
		args.Comment = new(c.key.reveal(change.After.Text))
	}
	switch {
	case change.Before == nil:
		args.Expect = json.RawMessage("null")
	case change.Kind == KindClass:
		args.ExpectHash = change.hash
	case !change.Before.Unknown:
		args.Expect = json.RawMessage(encodeJSON(new(c.key.reveal(change.Before.Text))))
	}
	return args
}

type withAfter[After any] struct {
	After After `json:"after"`
}

// sendChange sends a planned change to our server, and notes how the code reads afterwards.
func (c *Client) sendChange(ctx context.Context, in intent, server *Server, change *Change) error {
	send := func(r request) (*reply, error) {
		r.image = server.Image
		return c.exchange(ctx, r)
	}
	if in.command == "CREATECLASS" {
		created, err := dataOf[withAfter[Class]](send(newCall(in.command, definition{in.class.withTexts(c.key.reveal), c.imageTime()})))
		if err == nil {
			if len(created.After.Methods) == 0 {
				created.After.Methods = change.After.Class.Methods
			}
			change.Class, change.After = cmp.Or(created.After.FullName, change.Class), &State{Class: &created.After}
		}
		return err
	}
	args := c.guarded(in.args, *change)
	args.TimeoutMs = c.imageTime()
	changed, err := dataOf[withAfter[*optionalMethod]](send(newCall(in.command, args)))
	if err == nil && change.Kind == KindMethod {
		change.After = changed.After.state()
	}
	return err
}
