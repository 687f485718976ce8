package bridge

import (
	"cmp"
	"fmt"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/internal/wire"
)

// Step is one part of a [ChangeSet]: a target, and how its next state follows from its present one.
type Step struct {
	change code.Change
	// next fills in the change once its Before has been read. It is nil for a change that is complete.
	next    func(*code.Change) error
	invalid error
	// deletesClass needs the class's comment and methods as well; createsClass needs nothing to be read.
	deletesClass, createsClass, edits bool
}

// ExactStep is a change whose Before is what the image must have. Its class name is the qualified one.
func ExactStep(change code.Change) Step { return Step{change: change} }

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
	step := Step{change: code.Change{Target: code.MethodTarget(edit.MethodRef), AllowUndeclared: edit.AllowUndeclared}, invalid: invalid, edits: true}
	step.next = func(change *code.Change) error {
		before := cmp.Or(change.Before, &code.State{})
		change.After = &code.State{
			Text: text.WithLF(edit.Source), Protocol: cmp.Or(edit.Protocol, before.Protocol), Package: cmp.Or(edit.Package, before.Package),
		}
		if change.After.Text == before.Text {
			change.After.Exact = before.Exact
		}
		return nil
	}
	return step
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
func existingMethodStep(ref code.MethodRef, next func(*code.Change)) Step {
	return Step{change: code.Change{Target: code.MethodTarget(ref)}, invalid: checkMethod(ref), next: func(change *code.Change) error {
		if change.Before == nil {
			return &Error{Code: CodeNotFound, Message: "Method not found: " + ref.Selector}
		}
		next(change)
		return nil
	}}
}

// DeleteMethodStep removes a method; from the instance side if no side is given.
func DeleteMethodStep(ref code.MethodRef) Step {
	return existingMethodStep(ref, func(*code.Change) {})
}

// ProtocolStep moves a method to another protocol.
func ProtocolStep(ref code.MethodRef, protocol string) Step {
	step := existingMethodStep(ref, func(change *code.Change) {
		change.After = new(*change.Before)
		change.After.Protocol, change.AllowUndeclared = protocol, true
	})
	step.invalid = cmp.Or(step.invalid, checkCode("protocol", protocol), checkLabel("protocol", protocol))
	return step
}

// CommentStep replaces a class's comment.
func CommentStep(class, comment string) Step {
	step := Step{change: code.Change{Target: code.Target{Kind: code.KindComment, Class: class}}, invalid: cmp.Or(checkClass(class), checkText("comment", comment))}
	step.next = func(change *code.Change) error {
		change.After = &code.State{Text: text.WithLF(comment)}
		return nil
	}
	return step
}

// CreateClassStep makes a class, with the comment and the methods of the definition. Only its name is needed.
func CreateClassStep(class code.Class) Step {
	invalid := checkDefinition(class)
	class.Superclass, class.Category = cmp.Or(class.Superclass, "Object"), cmp.Or(class.Category, "CliBridge-Created")
	target := code.Target{Kind: code.KindClass, Class: cmp.Or(class.FullName, class.Name)}
	return Step{change: code.Change{Target: target, After: &code.State{Class: &class}}, invalid: invalid, createsClass: true}
}

// RedefineStep changes a class's definition in place. Edit gets a copy of the present one, whose slices it must
// replace and not write into. Force is [code.Change.Force].
func RedefineStep(class string, force bool, edit func(*code.Class) error) Step {
	step := Step{change: code.Change{Target: code.Target{Kind: code.KindClass, Class: class}, Force: force}, invalid: checkClass(class)}
	step.next = func(change *code.Change) error {
		change.Before = &code.State{Class: change.Before.Class.Definition()}
		change.After = &code.State{Class: change.Before.Class.Definition()}
		if err := edit(change.After.Class); err != nil {
			return err
		}
		return checkDefinition(*change.After.Class)
	}
	return step
}

// DeleteClassStep removes a class that has no subclasses.
func DeleteClassStep(class string) Step {
	return Step{
		change: code.Change{Target: code.Target{Kind: code.KindClass, Class: class}}, invalid: checkClass(class), deletesClass: true,
		next: func(*code.Change) error { return nil },
	}
}

// subject names what the step is about, for the record.
func (s Step) subject() string {
	if s.change.Selector != "" {
		return s.change.Method().String()
	}
	return s.change.Class
}
