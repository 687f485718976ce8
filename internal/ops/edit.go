package ops

import (
	"context"
	"fmt"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/text"
)

func init() {
	define[EditMethod](Operation{
		Name: "edit_method", Title: "Edit method", Effect: Changes,
		Description: "Add or replace a method. source is all of it, signature first, with no brackets or ! around it. " +
			"Refused if it does not compile, or has changed since you read it.",
	})
	define[UndoEdit](Operation{
		Name: "undo_edit", Title: "Undo edit", Effect: Changes,
		Description: "Take back a method's last edit, once. revert goes further back.",
	})
	define[CreateClass](Operation{
		Name: "create_class", Title: "Create class", Effect: Adds,
		Description: "Create a class, with no accessors. Fails if it exists.",
	})
	define[Delete](Operation{
		Name: "delete", Title: "Delete", Effect: Changes,
		Description: "Delete a method or, with no selector, the WHOLE CLASS.",
	})
	define[ClassComment](Operation{
		Name: "class_comment", Title: "Class comment", Effect: Changes,
		Description: "Show a class's comment or, given comment, replace it.",
	})
	define[ApplyChanges](Operation{
		Name: "apply_changes", Title: "Apply changes", Effect: Evaluates,
		Description: "Install several methods and run tests; all is rolled back unless they pass. The methods are live meanwhile.",
	})
}

// changed is the data of every operation that changes code.
type changed struct {
	Image   string             `json:"image"`
	ID      int                `json:"id"`
	Changes []bridge.Change    `json:"changes"`
	Tests   *bridge.TestResult `json:"tests,omitempty"`
}

func describeChange(change bridge.Change) string {
	switch {
	case change.After == nil:
		return fmt.Sprintf("deleted %v", change.Target)
	case change.Before == nil:
		return fmt.Sprintf("created %v", change.Target)
	}
	return fmt.Sprintf("updated %v", change.Target)
}

func capitalised(sentence string) string {
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

// change makes one change, and reports it with its image and its number in the journal.
func (c Call) change(describe func(bridge.Change) string, send func(*bridge.Client) (bridge.Change, error)) (Result, error) {
	client, recording := c.recorded(0)
	change, err := send(client)
	if err != nil {
		return Result{}, c.rememberConflict(err)
	}
	c.seen.remember(c.Name, change.Target, change.After)
	data := changed{Image: c.Name, ID: recording.ID, Changes: []bridge.Change{change}}
	return newResult(data, fmt.Sprintf("%s in %s (change #%d)", capitalised(describe(change)), c.Name, recording.ID)), nil
}

// EditMethod adds or replaces a method.
type EditMethod struct {
	MethodName
	Source   string `arg:"source,required,verbatim"`
	Protocol string `arg:"protocol" help:"Default: its present one"`
}

func (r EditMethod) Run(ctx context.Context, c Call) (Result, error) {
	return c.change(describeChange, func(client *bridge.Client) (bridge.Change, error) {
		return client.Edit(ctx, bridge.Edit{MethodRef: r.ref(), Source: r.Source, Protocol: r.Protocol}, c.unchangedSinceSeen)
	})
}

// UndoEdit takes back the last edit of a method.
type UndoEdit struct {
	MethodName
}

func (r UndoEdit) Run(ctx context.Context, c Call) (Result, error) {
	describe := func(change bridge.Change) string {
		if change.After == nil {
			return fmt.Sprintf("undid the edit: removed the new method %v", change.Target)
		}
		return fmt.Sprintf("restored %v", change.Target)
	}
	return c.change(describe, func(client *bridge.Client) (bridge.Change, error) { return client.Undo(ctx, r.ref(), nil) })
}

// CreateClass makes a class.
type CreateClass struct {
	Name                   string   `arg:"name,required"`
	Superclass             string   `arg:"superclass" help:"Default: Object"`
	InstanceVariables      []string `arg:"instance_variables" help:"Names"`
	ClassVariables         []string `arg:"class_variables" help:"Shared with subclasses"`
	ClassInstanceVariables []string `arg:"class_instance_variables" help:"One value for each class"`
	Category               string   `arg:"category" help:"Default: CliBridge-Created"`
}

func (r CreateClass) Run(ctx context.Context, c Call) (Result, error) {
	class := bridge.Class{
		Name: r.Name, Superclass: r.Superclass, Category: r.Category,
		InstanceVariables: r.InstanceVariables, ClassVariables: r.ClassVariables, ClassInstanceVariables: r.ClassInstanceVariables,
	}
	return c.change(describeChange, func(client *bridge.Client) (bridge.Change, error) { return client.CreateClass(ctx, class) })
}

// Delete removes a method or, only when no selector is given at all, a class.
type Delete struct {
	Class    string      `arg:"class_name,required"`
	Selector *string     `arg:"selector,selector"`
	Side     bridge.Side `arg:"side"`
}

func (r Delete) Run(ctx context.Context, c Call) (Result, error) {
	if r.Selector == nil && r.Side != "" {
		return Result{}, refusal(bridge.CodeBadRequest, "a side was given with no selector; nothing was deleted",
			"give the selector to delete a method, or neither to delete the whole class")
	}
	return c.change(describeChange, func(client *bridge.Client) (bridge.Change, error) {
		if r.Selector == nil {
			return client.DeleteClass(ctx, r.Class, nil)
		}
		return client.DeleteMethod(ctx, bridge.MethodRef{Class: r.Class, Side: r.Side, Selector: *r.Selector}, nil)
	})
}

// ClassComment shows a class's comment, or replaces it.
type ClassComment struct {
	Class   string  `arg:"class_name,required"`
	Comment *string `arg:"comment,verbatim,clears"`
	TextPage
}

func (r ClassComment) Run(ctx context.Context, c Call) (Result, error) {
	if r.Comment == nil {
		return c.showComment(ctx, r.Class, r.page())
	}
	return c.change(describeChange, func(client *bridge.Client) (bridge.Change, error) {
		return client.SetComment(ctx, r.Class, *r.Comment, nil)
	})
}

// MethodChange is a method of a set, as `apply` and `apply_changes` are given it.
type MethodChange struct {
	Class    string      `arg:"class_name,required"`
	Side     bridge.Side `arg:"side"`
	Source   string      `arg:"source,required,verbatim"`
	Protocol string      `arg:"protocol"`
}

// ApplyChanges installs a set of methods, and keeps it only if the tests pass.
type ApplyChanges struct {
	Changes []MethodChange `arg:"changes,required"`
	Tests   []string       `arg:"tests" help:"SUnit class names"`
	Deadline
}

func (r ApplyChanges) Run(ctx context.Context, c Call) (Result, error) {
	edits := make([]bridge.Edit, len(r.Changes))
	for i, method := range r.Changes {
		ref := bridge.MethodRef{Class: method.Class, Side: method.Side}
		edits[i] = bridge.Edit{MethodRef: ref, Source: method.Source, Protocol: method.Protocol}
	}
	client, recording := c.recorded(0)
	applied, err := client.Apply(ctx, edits, r.Tests, c.job(r.Deadline), c.unchangedSinceSeen)
	if err != nil {
		return Result{}, c.rememberConflict(err)
	}
	lines := []string{fmt.Sprintf("Applied %s in %s (change #%d)", text.Count(len(applied.Changes), "method"), c.Name, recording.ID)}
	for _, change := range applied.Changes {
		c.seen.remember(c.Name, change.Target, change.After)
		lines = append(lines, "  "+describeChange(change))
	}
	if len(r.Tests) == 0 {
		lines = append(lines, "No tests were named.")
	} else {
		lines = append(lines, "Tests: "+describeTests(applied.Tests))
	}
	return newResult(changed{Image: c.Name, ID: recording.ID, Changes: applied.Changes, Tests: &applied.Tests}, strings.Join(lines, "\n")), nil
}

// showComment shows a class's comment.
func (c Call) showComment(ctx context.Context, name string, page bridge.Page) (Result, error) {
	class, err := c.Client.Class(ctx, name)
	result := c.cutText(newResult(map[string]string{"class": class.Name, "comment": class.Comment}, class.Comment), page)
	if class.Comment == "" {
		result.note(class.Name + " has no comment.")
	}
	return result, err
}
