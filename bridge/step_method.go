package bridge

import (
	"cmp"
	"fmt"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/internal/wire"
)

// Edit is a method to install.
type Edit struct {
	// MethodRef's side is the instance side if empty. Its selector, if given, must be the one that Source begins with.
	code.MethodRef
	Source string
	// Protocol and Package are the method's present ones if empty.
	Protocol, Package string
	// AllowUndeclared installs a method that names undeclared variables, or is a mere block, as older code may be.
	AllowUndeclared bool
}

// EditStep adds or replaces a method.
func EditStep(edit Edit) Step {
	var invalid error
	edit.Selector, invalid = edit.check()
	step := stepOn(code.MethodTarget(edit.MethodRef), invalid, func(change *code.Change) error {
		edit.complete(change)
		return nil
	})
	step.edit = wholeEdit
	return step
}

func (e Edit) complete(change *code.Change) {
	before := cmp.Or(change.Before, &code.State{})
	change.AllowUndeclared = e.AllowUndeclared
	change.After = &code.State{Text: text.WithLF(e.Source), Protocol: cmp.Or(e.Protocol, before.Protocol), Package: cmp.Or(e.Package, before.Package)}
	if change.After.Text == before.Text {
		change.After.Exact = before.Exact
	}
}

// check gives the selector that the edit is about.
func (e Edit) check() (string, error) {
	if len(e.Source) > wire.MaxArguments {
		return e.Selector, &Error{Code: CodeTooLarge, Message: fmt.Sprintf("the source is over the limit of %d MiB", MaxRequest>>20)}
	}
	if err := cmp.Or(checkCode("source", e.Source), checkLabel("protocol", e.Protocol), checkLabel("package", e.Package)); err != nil {
		return e.Selector, err
	}
	header, err := syntax.ReadHeader(e.Source)
	if err != nil {
		return e.Selector, &Error{Code: CodeCompileError, Message: "the source must begin with the method's signature, such as `at: index put: value`"}
	}
	e.Selector = cmp.Or(e.Selector, header.Selector)
	switch err := checkMethod(e.MethodRef); {
	case err != nil:
		return e.Selector, err
	case header.Selector != e.Selector:
		return e.Selector, &Error{
			Code:    CodeCompileError,
			Message: fmt.Sprintf("the source defines %s, not %s; nothing was changed", header.Selector, e.Selector),
			hint:    "the source begins with the method's signature, which must match the selector",
		}
	case header.IsBracketed && !e.AllowUndeclared:
		return e.Selector, &Error{
			Code: CodeCompileError, Message: "the method's whole body is a block, which would never run; nothing was changed",
			hint: "leave out the brackets around the body",
		}
	}
	return e.Selector, nil
}

// existingMethodStep is a step for a method that has to be there.
func existingMethodStep(ref code.MethodRef, complete func(*code.Change) error) Step {
	return stepOn(code.MethodTarget(ref), checkMethod(ref), func(change *code.Change) error {
		if change.Before == nil {
			return &Error{Code: CodeNotFound, Message: "Method not found: " + ref.Selector}
		}
		return complete(change)
	})
}

// DeleteMethodStep removes a method; from the instance side if no side is given.
func DeleteMethodStep(ref code.MethodRef) Step {
	return existingMethodStep(ref, func(*code.Change) error { return nil })
}

// ProtocolStep moves a method to another protocol.
func ProtocolStep(ref code.MethodRef, protocol string) Step {
	step := existingMethodStep(ref, func(change *code.Change) error {
		change.After = new(*change.Before)
		change.After.Protocol, change.AllowUndeclared = protocol, true
		return nil
	})
	step.invalid = cmp.Or(step.invalid, checkCode("protocol", protocol), checkLabel("protocol", protocol))
	return step
}

// MoveStep moves a method to another class or side, which must not have its selector yet.
func MoveStep(from code.MethodRef, toClass string, toSide code.Side) Step {
	to := code.MethodRef{Class: cmp.Or(toClass, from.Class), Side: cmp.Or(toSide, from.Side), Selector: from.Selector}
	step := DeleteMethodStep(from)
	deletion := step.changes
	step.reads, step.invalid = append(step.reads, code.StateQuery{Target: code.MethodTarget(to)}), cmp.Or(step.invalid, checkMethod(to))
	step.changes = func(present []code.Change) ([]code.Change, error) {
		old, moved := present[0], present[1]
		if _, err := deletion(present[:1]); err != nil {
			return nil, err
		}
		switch {
		case old.Target == moved.Target:
			return nil, badRequest(fmt.Sprintf("%v would stay where it is: give another class as to, or the other side as to_side", old.Target))
		case moved.Before != nil:
			return nil, &Error{Code: CodeRefused, Message: fmt.Sprintf("%v exists already", moved.Target), hint: "delete it first, in the same set"}
		}
		moved.After = &code.State{Text: old.Before.Text, Protocol: old.Before.Protocol, Exact: old.Before.Exact}
		if old.Class == moved.Class {
			moved.After.Package = old.Before.Package
		}
		// The new one comes first, so that the application always finds one of the two.
		return []code.Change{moved, old}, checkRewritable(old)
	}
	return step
}
