package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
)

// request is a decoded line. It makes the typed call, and gives the reply that docs/protocol.md describes.
type request func(context.Context, *bridge.Client) (reply, error)

// requests has each CALL that changes code, and EVAL. A test holds it to the table of wire commands.
var requests = map[string]func(arguments) (request, error){
	"EVAL": eval, "EDIT": editMethod, "UNDO": undo, "DELETEMETHOD": deleteMethod, "DELETECLASS": deleteClass,
	"CREATECLASS": createClass, "SETCOMMENT": setComment, "APPLY": apply, "CHANGESET": changeSet,
}

func eval(a arguments) (request, error) {
	return func(ctx context.Context, client *bridge.Client) (reply, error) {
		value, err := client.Eval(ctx, a.Expression, a.asJob())
		if failure := value.PrintFailure; failure != nil && !a.Unprintable {
			err = &bridge.Error{Code: bridge.CodeException, Message: "Evaluation error: " + failure.Message, Failure: failure}
		}
		return evaluated(value, a.plain), err
	}, nil
}

// expected gives the text that a change must find, nil for no method, and whether the arguments say so at all.
func (e edit) expected() (text *string, given bool, err error) {
	if len(e.Expect) > 0 && json.Unmarshal(e.Expect, &text) != nil {
		return nil, false, badRequest("The argument expect must be a string or null")
	}
	return text, len(e.Expect) > 0, nil
}

func (e edit) expecting(step bridge.Step) (bridge.Step, error) {
	text, given, err := e.expected()
	if given {
		step = step.Expecting(text)
	}
	return step, err
}

func (e edit) step() bridge.Step {
	return bridge.EditStep(bridge.Edit{MethodRef: e.ref(), Source: e.Source, Protocol: e.Protocol, Package: e.Package, AllowUndeclared: e.AllowUndeclared})
}

// single makes one change. Command is its name in the journal.
func (a arguments) single(command string, step bridge.Step, render func(code.Change) data) (request, error) {
	step, err := a.expecting(step)
	return func(ctx context.Context, client *bridge.Client) (reply, error) {
		applied, err := client.ApplySet(ctx, bridge.ChangeSet{Command: command, Steps: []bridge.Step{step}, AllowPiecemeal: true}, a.asJob())
		if err != nil {
			return reply{}, err
		}
		return ok(render(applied.Changes[0])), nil
	}, err
}

func editMethod(a arguments) (request, error) {
	return a.single("EDIT", a.step(), func(change code.Change) data {
		made := a.aboutMethod(change)
		made.WasNew = new(change.Before == nil)
		return made
	})
}

func undo(a arguments) (request, error) {
	text, given, err := a.expected()
	guard := func(change code.Change) error {
		if !given {
			return nil
		}
		return bridge.CheckExpected(change.Before, text)
	}
	return func(ctx context.Context, client *bridge.Client) (reply, error) {
		change, err := client.Undo(ctx, a.ref(), guard)
		made := a.aboutMethod(change)
		made.Restored = true
		return ok(made), err
	}, err
}

func deleteMethod(a arguments) (request, error) {
	return a.single("DELETEMETHOD", bridge.DeleteMethodStep(a.ref()), func(change code.Change) data {
		return data{Deleted: "method", Class: a.Class, Side: change.Side, Selector: change.Selector}
	})
}

func deleteClass(a arguments) (request, error) {
	return func(ctx context.Context, client *bridge.Client) (reply, error) {
		// The image then checks that the class is still as it was read, before its hash was.
		guard := func(change code.Change) error {
			if a.ExpectHash == "" {
				return nil
			}
			hashes, err := client.ClassHashes(ctx, code.ShortName(change.Class))
			if err == nil && cmp.Or(hashes[change.Class], hashes[code.Path(change.Class)], hashes[code.ShortName(change.Class)]) != a.ExpectHash {
				return &bridge.Error{Code: bridge.CodeConflict, Message: a.Class + " has changed since it was read"}
			}
			return err
		}
		set := bridge.ChangeSet{Command: "DELETECLASS", Steps: []bridge.Step{bridge.DeleteClassStep(a.Class)}, Guard: guard, AllowPiecemeal: true}
		_, err := client.ApplySet(ctx, set, a.asJob())
		return ok(data{Deleted: "class", Name: a.Class}), err
	}, nil
}

func createClass(a arguments) (request, error) {
	var given struct {
		code.Class
		Instance      names `json:"instanceVariables"`
		Shared        names `json:"classVariables"`
		ClassInstance names `json:"classInstanceVariables"`
	}
	if err := unmarshal(a.json, &given); err != nil {
		return nil, err
	}
	given.InstanceVariables, given.ClassVariables, given.ClassInstanceVariables = given.Instance, given.Shared, given.ClassInstance
	given.Name, a.Expect = cmp.Or(given.Name, code.ShortName(given.FullName)), nil
	return a.single("CREATECLASS", bridge.CreateClassStep(given.Class), func(change code.Change) data {
		class := change.After.Class
		made := data{Created: true, Name: class.Name, Superclass: class.Superclass, Category: &class.Category}
		if !a.plain {
			made.After = encoded(class)
		}
		return made
	})
}

func setComment(a arguments) (request, error) {
	if a.Comment == nil {
		return nil, badRequest("Missing argument: comment")
	}
	return a.single("SETCOMMENT", bridge.CommentStep(a.Class, *a.Comment), func(change code.Change) data {
		return data{Class: a.Class, Comment: &change.After.Text, Updated: true}
	})
}

func apply(a arguments) (request, error) {
	var given struct {
		Changes []edit   `json:"changes"`
		Tests   []string `json:"tests"`
	}
	err := unmarshal(a.json, &given)
	set := bridge.ChangeSet{Tests: given.Tests}
	for _, each := range given.Changes {
		step, invalid := each.expecting(each.step())
		set.Steps, err = append(set.Steps, step), cmp.Or(err, invalid)
	}
	return func(ctx context.Context, client *bridge.Client) (reply, error) {
		applied, err := client.ApplySet(ctx, set, a.asJob())
		made := data{Tests: &applied.Tests}
		for at, change := range applied.Changes {
			made.Methods = append(made.Methods, methodAfter(change, given.Changes[at].Class))
		}
		return ok(made), err
	}, err
}

func changeSet(a arguments) (request, error) {
	var given struct {
		code.Set
		Staged json.RawMessage `json:"staged"`
	}
	if err := unmarshal(a.json, &given); err != nil {
		return nil, err
	}
	if len(given.Staged) > 0 && string(given.Staged) != "null" {
		return nil, errStaged
	}
	set := bridge.ChangeSet{
		Command: "CHANGESET", Tests: given.Tests, DryRun: given.DryRun, AllowUndeclaredGlobals: given.AllowUndeclaredGlobals, AllowPiecemeal: given.OneByOne,
	}
	if given.TakesBack {
		set.Command = code.CommandRevert
	}
	for _, each := range given.Changes {
		step, err := stepOf(each)
		if err != nil {
			return nil, err
		}
		set.Steps = append(set.Steps, step)
	}
	return func(ctx context.Context, client *bridge.Client) (reply, error) {
		applied, err := client.ApplySet(ctx, set, a.asJob())
		return ok(setData(applied, len(set.Tests) > 0 && !set.DryRun)), err
	}, nil
}

func stepOf(given code.SetChange) (bridge.Step, error) {
	change := given.Change
	change.Side, change.Renamed, change.Irreversible = code.Side(strings.ToLower(string(change.Side))), code.Renaming{}, ""
	for from, to := range given.Variables {
		change.Renamed = code.Renaming{From: from, To: to}
	}
	if change.Kind == code.KindMethod {
		change.Target = code.MethodTarget(change.Method())
	}
	acceptsAnything := change.Before != nil && change.Before.Unknown
	if acceptsAnything {
		change.Before = nil
	}
	lacksDefinition := func(state *code.State) bool { return state != nil && state.Class == nil }
	switch {
	case len(given.Variables) > 1:
		return bridge.Step{}, badRequest("The journal takes one renamed variable in a change: give a change for each")
	case change.Kind == code.KindClass && slices.ContainsFunc([]*code.State{change.Before, change.After}, lacksDefinition):
		return bridge.Step{}, badRequest("The states of a class need their definitions")
	case change.Kind == code.KindComment && change.After == nil:
		return bridge.Step{}, badRequest("A comment cannot be removed: give an empty text")
	}
	change.Before, change.After = change.Before.Received(), change.After.Received()
	if acceptsAnything {
		return bridge.OverwriteStep(change), nil
	}
	return bridge.ExactStep(change), nil
}
