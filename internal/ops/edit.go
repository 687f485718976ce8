package ops

import (
	"cmp"
	"context"
	"fmt"

	"clibridge/bridge"
	"clibridge/internal/code"
)

func init() {
	define[EditMethod](Operation{
		Name: "edit_method", Title: "Edit method", Effect: Changes,
		Description: "Add or replace a method: give source (all of it, signature first, no brackets or !), or selector, old_text and new_text. " +
			"Refused if it does not compile, or has changed since you read it.",
	})
	define[UndoEdit](Operation{
		Name: "undo_edit", Title: "Undo edit", Effect: Changes,
		Description: "Take back a method's last edit, once. revert goes further back.",
	})
	define[Delete](Operation{
		Name: "delete", Title: "Delete", Effect: Changes,
		Description: "Delete a method or, with no selector, the WHOLE CLASS.",
	})
	define[ClassComment](Operation{
		Name: "class_comment", Title: "Class comment", Effect: Changes,
		Description: "Show a class's comment or, given comment, replace it.",
	})
}

// applyStep makes one change, as the only step of the set.
func (c Call) applyStep(ctx context.Context, action Action, set bridge.ChangeSet, deadline Deadline) (Result, error) {
	step, err := action.step()
	if err != nil {
		return Result{}, err
	}
	set.Steps = []bridge.Step{step}
	data, err := c.applySet(ctx, set, deadline)
	if err != nil {
		return Result{}, err
	}
	return data.resultOfOne(), nil
}

// EditMethod adds or replaces a method, or replaces a part of its source.
type EditMethod struct {
	Class    string    `arg:"class_name,required"`
	Selector string    `arg:"selector,selector"`
	Side     code.Side `arg:"side"`
	Source   string    `arg:"source,verbatim"`
	OldText  string    `arg:"old_text,verbatim" help:"Must stand exactly once in the method"`
	NewText  *string   `arg:"new_text,verbatim"`
	Protocol string    `arg:"protocol" help:"Default: its present one"`
	Package  string    `arg:"package" help:"In Store. Default: its own, or its class's"`
}

func (r EditMethod) step() (bridge.Step, error) {
	edit := bridge.Edit{MethodRef: code.MethodRef{Class: r.Class, Side: r.Side, Selector: r.Selector}, Source: r.Source, Protocol: r.Protocol, Package: r.Package}
	refuse := func(message string) (bridge.Step, error) {
		return bridge.Step{}, refusal(bridge.CodeBadRequest, message, "give source, or else selector, old_text and new_text")
	}
	switch inPart := r.OldText+*cmp.Or(r.NewText, new("")) != ""; {
	case !inPart && r.Source == "":
		return refuse("the source is empty or missing")
	case !inPart:
		return bridge.EditStep(edit), nil
	case r.Source != "":
		return refuse("source cannot be given with old_text or new_text")
	case r.NewText == nil:
		return refuse("new_text is missing; an empty one deletes old_text")
	case r.Selector == "":
		return refuse("the selector is missing")
	}
	return bridge.ReplaceStep(edit, r.OldText, *r.NewText), nil
}

func (r EditMethod) Run(ctx context.Context, c Call) (Result, error) {
	return c.applyStep(ctx, r, bridge.ChangeSet{Command: "EDIT", AllowPiecemeal: true}, Deadline{})
}

// UndoEdit takes back the last edit of a method.
type UndoEdit struct {
	MethodName
}

func (r UndoEdit) Run(ctx context.Context, c Call) (Result, error) {
	client, recording := c.recorded()
	change, err := client.Undo(ctx, r.ref(), c.unchangedSinceSeen)
	if err != nil {
		return Result{}, c.explainConflict(ctx, err)
	}
	data := changed{Image: c.Name, ID: recording.ID, Changes: []code.Change{change}}
	c.seen.rememberChanges(c.run(), data.Changes)
	if change.After == nil {
		return data.report(data.placed(fmt.Sprintf("Undid the edit: removed the new method %v", change.Target))), nil
	}
	return data.report(data.placed(fmt.Sprintf("Restored %v", change.Target))), nil
}

// Delete removes a method or, only when no selector is given at all, a class.
type Delete struct {
	Class    string    `arg:"class_name,required"`
	Selector *string   `arg:"selector,selector"`
	Side     code.Side `arg:"side"`
}

func (r Delete) step() (bridge.Step, error) {
	switch {
	case r.Selector != nil && *r.Selector == "":
		return bridge.Step{}, refusal(bridge.CodeBadRequest, "the selector is empty; nothing was deleted", "leave the argument out to delete the whole class")
	case r.Selector != nil:
		return bridge.DeleteMethodStep(code.MethodRef{Class: r.Class, Side: r.Side, Selector: *r.Selector}), nil
	case r.Side != "":
		return bridge.Step{}, refusal(bridge.CodeBadRequest, "a side was given with no selector; nothing was deleted",
			"give the selector to delete a method, or neither to delete the whole class")
	}
	return bridge.DeleteClassStep(r.Class), nil
}

func (r Delete) Run(ctx context.Context, c Call) (Result, error) {
	if r.Selector == nil {
		return c.applyStep(ctx, r, bridge.ChangeSet{Command: "DELETECLASS", AllowPiecemeal: true}, Deadline{})
	}
	return c.applyStep(ctx, r, bridge.ChangeSet{Command: "DELETEMETHOD", AllowPiecemeal: true}, Deadline{})
}

// ClassComment shows a class's comment, or replaces it.
type ClassComment struct {
	Class   string  `arg:"class_name,required"`
	Comment *string `arg:"comment,verbatim,clears"`
	TextPage
}

// OnlyReads is true when no comment is given.
func (r ClassComment) OnlyReads() bool { return r.Comment == nil }

func (r ClassComment) step() (bridge.Step, error) {
	if r.Comment == nil {
		return bridge.Step{}, refusal(bridge.CodeBadRequest, "the argument comment is missing", "")
	}
	return bridge.CommentStep(r.Class, *r.Comment), nil
}

func (r ClassComment) Run(ctx context.Context, c Call) (Result, error) {
	if r.Comment == nil {
		return r.show(ctx, c)
	}
	data, err := c.applySet(ctx, bridge.ChangeSet{Command: "SETCOMMENT", Steps: []bridge.Step{bridge.CommentStep(r.Class, *r.Comment)}, AllowPiecemeal: true}, Deadline{})
	if err != nil {
		return Result{}, err
	}
	if change := data.Changes[0]; change.After.Text == "" && change.Before.Text != "" {
		return data.report(data.placed(fmt.Sprintf("Cleared %v", change.Target)) + ". It was:\n" + c.abridged(change.Before.Text)), nil
	}
	return data.resultOfOne(), nil
}

func (r ClassComment) show(ctx context.Context, c Call) (Result, error) {
	class, err := c.Client.Class(ctx, r.Class)
	if err != nil {
		return Result{}, err
	}
	c.seen.rememberComment(c.run(), class)
	result := c.cutText(NewResult(map[string]string{"class": class.Name, "comment": class.Comment}, class.Comment), r.page())
	if class.Comment == "" {
		result.note(class.Name + " has no comment.")
	}
	return result, nil
}

// SetProtocol moves a method to another protocol. It is only an action of a set.
type SetProtocol struct {
	MethodName
	Protocol string `arg:"protocol,required"`
}

func (r SetProtocol) step() (bridge.Step, error) {
	return bridge.ProtocolStep(r.ref(), r.Protocol), nil
}

// MoveMethod moves a method to another class or side. It is only an action of a set.
type MoveMethod struct {
	MethodName
	To     string    `arg:"to"`
	ToSide code.Side `arg:"to_side"`
}

func (r MoveMethod) step() (bridge.Step, error) {
	class, isClassSide := cutClassSide(r.To)
	if isClassSide && r.ToSide == code.InstanceSide {
		return bridge.Step{}, refusal(bridge.CodeBadRequest, r.To+" is the class side, but to_side is given as instance", "")
	} else if isClassSide {
		r.ToSide = code.ClassSide
	}
	return bridge.MoveStep(r.ref(), class, r.ToSide), nil
}
