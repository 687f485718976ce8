package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"clibridge/internal/text"
)

const maxApplyChanges = 500

// intent is a request that changes code, in the terms of CALL, whichever form it is sent in.
type intent struct {
	command string
	args    arguments
	// class is the argument of CREATECLASS.
	class Class
	guard Guard
}

func (in intent) subject() string {
	switch {
	case in.command == "APPLY":
		return fmt.Sprintf("a set of %d", len(in.args.Changes))
	case in.args.Selector != "":
		return refOf(in.args).String()
	}
	return cmp.Or(in.args.Class, in.class.Name)
}

func refOf(args arguments) MethodRef {
	return MethodRef{Class: args.Class, Side: cmp.Or(args.Side, InstanceSide), Selector: args.Selector}
}

// plan checks an intent and reads what it is about to replace. It says which server it has read from.
func (c *Client) plan(ctx context.Context, in intent, entry *Entry) (*Server, error) {
	changes, err := c.changesOf(ctx, in)
	if err != nil {
		return nil, err
	}
	server := c.server.Load()
	if server == nil {
		return nil, errUpgraded
	}
	entry.Image, entry.Dialect, entry.Changes = server.Image, server.Dialect, changes
	for _, change := range changes {
		if in.guard != nil {
			err = cmp.Or(err, in.guard(change))
		}
	}
	return server, err
}

func (c *Client) changesOf(ctx context.Context, in intent) ([]Change, error) {
	var change Change
	var err error
	switch in.command {
	case "APPLY":
		return c.planApply(ctx, in.args)
	case "EDIT":
		change, err = c.planEdit(ctx, in.args)
	case "UNDO":
		change, err = c.methodNow(ctx, refOf(in.args))
		change.After = &State{Unknown: true}
	case "DELETEMETHOD":
		if change, err = c.methodNow(ctx, refOf(in.args)); err == nil && change.Before == nil {
			err = methodNotFound(refOf(in.args))
		}
	case "DELETECLASS":
		change, err = c.classNow(ctx, in.args.Class)
	case "CREATECLASS":
		change, err = c.planCreate(ctx, in.class)
	case "SETCOMMENT":
		change, err = c.planComment(ctx, in.args)
	}
	return []Change{change}, err
}

// State gives the method as the state of its target; nil for a nil method.
func (m *Method) State() *State {
	if m == nil {
		return nil
	}
	return &State{Text: m.Source, Protocol: m.Protocol, Decompiled: m.Decompiled, Unknown: m.Source == ""}
}

// optionalMethod is a method whose null source says that it does not exist.
type optionalMethod struct {
	method Method
	exists bool
}

func (m *optionalMethod) UnmarshalJSON(text []byte) error {
	var presence struct{ Source *string }
	err := errors.Join(json.Unmarshal(text, &presence), json.Unmarshal(text, &m.method))
	m.exists = presence.Source != nil
	return err
}

func (m *optionalMethod) state() *State {
	if m == nil || !m.exists {
		return nil
	}
	return m.method.State()
}

// methodNow begins a change with the present state of a method, which need not exist, in a class that must.
func (c *Client) methodNow(ctx context.Context, ref MethodRef) (Change, error) {
	if err := checkMethod(ref); err != nil {
		return Change{}, err
	}
	change := Change{Target: Target{Kind: KindMethod, Class: ref.Class, Side: ref.Side, Selector: ref.Selector}}
	return either(
		func() (Change, error) {
			args := argumentsOf(ref)
			args.Optional, args.Settled = true, true
			found, err := dataOf[optionalMethod](c.call(ctx, "SOURCE", args))
			change.Class, change.Before = cmp.Or(found.method.FullName, ref.Class), found.state()
			return change, err
		},
		func() (Change, error) {
			method, err := original{c}.source(ctx, ref)
			if CodeOf(err) == CodeNotFound {
				return change, original{c}.exact(ctx, ref.Class)()
			}
			change.Before = method.State()
			return change, err
		},
	)
}

func (c *Client) classNow(ctx context.Context, name string) (Change, error) {
	class, hash, err := c.class(ctx, arguments{Class: name, WithMethods: true, WithHash: true, Settled: true})
	return Change{Target: Target{Kind: KindClass, Class: class.FullName}, Before: &State{Class: &class}, hash: hash}, err
}

func (c *Client) planEdit(ctx context.Context, args arguments) (Change, error) {
	if err := cmp.Or(checkCode("source", args.Source), checkLabel("protocol", args.Protocol)); err != nil {
		return Change{}, err
	}
	signature, body, err := splitSignature(args.Source)
	args.Selector = cmp.Or(args.Selector, signature)
	if err = cmp.Or(err, checkMethod(refOf(args))); err != nil {
		return Change{}, err
	}
	if signature != args.Selector {
		return Change{}, &Error{
			Code:    CodeCompileError,
			Message: fmt.Sprintf("the source defines %s, not %s; nothing was changed", signature, args.Selector),
			hint:    "the source begins with the method's signature, which must match the selector",
		}
	}
	if isBracketed(body) && !args.AllowUndeclared {
		return Change{}, &Error{
			Code: CodeCompileError, Message: "the method's whole body is a block, which would never run; nothing was changed",
			hint: "leave out the brackets around the body",
		}
	}
	change, err := c.methodNow(ctx, refOf(args))
	change.After = &State{Text: c.key.hide(text.WithLF(args.Source)), Protocol: args.Protocol}
	if change.Before != nil {
		change.After.Protocol = cmp.Or(args.Protocol, change.Before.Protocol)
	}
	return change, err
}

func (c *Client) planApply(ctx context.Context, args arguments) ([]Change, error) {
	if len(args.Changes) == 0 || len(args.Changes) > maxApplyChanges {
		return nil, badRequest(fmt.Sprintf("give from 1 to %d changes", maxApplyChanges))
	}
	if err := checkEach(args.Tests, checkClass); err != nil {
		return nil, err
	}
	changes := make([]Change, len(args.Changes))
	var reads []func() error
	for i, edit := range args.Changes {
		reads = append(reads, func() (err error) {
			if changes[i], err = c.planEdit(ctx, edit); err != nil {
				return fmt.Errorf("change %d: %w", i+1, err)
			}
			return nil
		})
	}
	for batch := range slices.Chunk(reads, maxIdle/2) {
		if err := together(batch...); err != nil {
			return nil, err
		}
	}
	for i, change := range changes {
		if slices.ContainsFunc(changes[:i], func(other Change) bool { return other.Target == change.Target }) {
			return nil, badRequest(fmt.Sprintf("%v is changed twice", change.Target))
		}
	}
	return changes, nil
}

func (c *Client) planCreate(ctx context.Context, class Class) (Change, error) {
	if err := checkDefinition(class); err != nil {
		return Change{}, err
	}
	server, err := c.Ping(ctx)
	if err == nil && server.Original {
		err = original{c}.checkCreate(ctx, class)
	}
	class = class.withTexts(c.key.hide)
	class.Superclass, class.Category = cmp.Or(class.Superclass, "Object"), cmp.Or(class.Category, "CliBridge-Created")
	return Change{Target: Target{Kind: KindClass, Class: cmp.Or(class.FullName, class.Name)}, After: &State{Class: &class}}, err
}

func (class Class) withTexts(convert func(string) string) Class {
	class.Comment = convert(class.Comment)
	class.Methods = slices.Clone(class.Methods)
	for i := range class.Methods {
		class.Methods[i].Source = convert(class.Methods[i].Source)
	}
	return class
}

func (c *Client) planComment(ctx context.Context, args arguments) (Change, error) {
	if args.Comment == nil {
		return Change{}, badRequest("the comment is missing")
	}
	if err := checkText("comment", *args.Comment); err != nil {
		return Change{}, err
	}
	class, _, err := c.class(ctx, arguments{Class: args.Class, Settled: true})
	return Change{
		Target: Target{Kind: KindComment, Class: class.FullName},
		Before: &State{Text: class.Comment},
		After:  &State{Text: c.key.hide(text.WithLF(*args.Comment))},
	}, err
}

// Current reads the present state of a target. It is nil when the target, or its class, does not exist.
func (c *Client) Current(ctx context.Context, target Target) (*State, error) {
	var now Change
	var err error
	switch target.Kind {
	case KindMethod:
		now, err = c.methodNow(ctx, target.Method())
	case KindClass:
		now, err = c.classNow(ctx, target.Class)
	default:
		now, err = c.planComment(ctx, arguments{Class: target.Class, Comment: new(string)})
	}
	if CodeOf(err) == CodeNotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return now.Before, nil
}
