package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// This file stands in for STATES and CHANGESET on the servers that lack them: our first release, and the original.

const readsAtOnce = 8

type olderRead struct {
	methodArguments
	WithMethods bool `json:"withMethods,omitempty"`
	WithHash    bool `json:"withHash,omitempty"`
	Optional    bool `json:"optional,omitempty"`
	// AfterChanges makes the read wait its turn among the changes.
	AfterChanges bool `json:"settled"`
}

func (c *Client) statesOneByOne(ctx context.Context, queries []code.StateQuery) ([]code.Found, error) {
	found := make([]code.Found, len(queries))
	var reading errgroup.Group
	reading.SetLimit(readsAtOnce)
	for at, query := range queries {
		reading.Go(func() (err error) {
			if found[at], err = c.readOlderState(ctx, query); CodeOf(err) == CodeNotFound {
				found[at], err = code.Found{Missing: err.Error()}, nil
			}
			return err
		})
	}
	return found, reading.Wait()
}

func (c *Client) readOlderState(ctx context.Context, query code.StateQuery) (code.Found, error) {
	args := olderRead{methodArguments: methodArguments(query.Method()), AfterChanges: true}
	if query.Kind == code.KindMethod {
		args.Optional = true
		found, err := dataOf[optionalMethod](c.read(ctx, wire.Call("SOURCE", args)))
		return code.Found{Class: cmp.Or(found.method.FullName, query.Class), State: found.state()}, err
	}
	args.WithMethods = query.WithMethods && query.Kind == code.KindClass
	args.WithHash = args.WithMethods
	reply, err := c.read(ctx, wire.Call("CLASS", args))
	class, err := dataOf[code.Class](reply, err)
	switch {
	case err != nil:
		return code.Found{}, err
	case query.Kind == code.KindComment:
		return code.Found{Class: class.FullName, State: class.CommentState()}, nil
	}
	return code.Found{Class: class.FullName, State: &code.State{Class: &class}}, nil
}

// optionalMethod is a method whose null source says that it does not exist.
type optionalMethod struct {
	method code.Method
	exists bool
}

func (m *optionalMethod) UnmarshalJSON(text []byte) error {
	var presence struct{ Source *string }
	err := cmp.Or(json.Unmarshal(text, &presence), json.Unmarshal(text, &m.method))
	m.exists = presence.Source != nil
	return err
}

func (m *optionalMethod) state() *code.State {
	if m == nil || !m.exists {
		return nil
	}
	return m.method.State()
}

// olderChange is the arguments of the commands that make one change, if the code is still as it was read.
type olderChange struct {
	methodArguments
	Source          string          `json:"source,omitempty"`
	Protocol        string          `json:"protocol,omitempty"`
	Comment         *string         `json:"comment,omitempty"`
	AllowUndeclared bool            `json:"allowUndeclared,omitempty"`
	Expect          json.RawMessage `json:"expect,omitempty"`
	ExpectHash      string          `json:"expectHash,omitempty"`
}

func (c *Client) olderArguments(change code.Change) olderChange {
	change = change.WithTexts(c.wire.Key.Reveal)
	args := olderChange{methodArguments: methodArguments(change.Method()), AllowUndeclared: change.AllowUndeclared}
	switch {
	case change.Kind == code.KindComment:
		args.Comment = &change.After.Text
	case change.After != nil:
		args.Source, args.Protocol = change.After.Text, change.After.Protocol
	}
	switch {
	case change.Before == nil:
		args.Expect = json.RawMessage("null")
	case change.Kind == code.KindClass:
	case !change.Before.Unknown:
		args.Expect = json.RawMessage(wire.EncodeJSON(change.Before.Text))
	}
	return args
}

func (c *Client) olderRequest(change code.Change) wire.Request {
	switch {
	case change.Kind == code.KindClass && change.After != nil:
		return wire.Call("CREATECLASS", change.After.WithTexts(c.wire.Key.Reveal).Class)
	case change.Kind == code.KindClass:
		return wire.Call("DELETECLASS", c.olderArguments(change))
	case change.Kind == code.KindComment:
		return wire.Call("SETCOMMENT", c.olderArguments(change))
	case change.After == nil:
		return wire.Call("DELETEMETHOD", c.olderArguments(change))
	}
	return wire.Call("EDIT", c.olderArguments(change))
}

// needsChangeSets names what only CHANGESET can do of a set, or is empty.
func needsChangeSets(set ChangeSet, changes []code.Change) string {
	for _, change := range changes {
		switch after := cmp.Or(change.After, &code.State{}); {
		case change.Redefines():
			return "changes to a class's definition"
		case after.Package != "" || (after.Class != nil && after.Class.Package != ""):
			return "packages"
		case after.Exact != "":
			return "exact line ends and encodings"
		}
	}
	if slices.ContainsFunc(set.Tests, func(test string) bool { return checkClass(test) != nil }) {
		return "tests that are not named by their class"
	}
	return ""
}

// prepareForOlderServer picks the older commands that do what a set asks, or refuses it.
func (c *Client) prepareForOlderServer(ctx context.Context, server Server, set ChangeSet, changes []code.Change, job Job) (func() (Applied, error), error) {
	onlyEdits := !slices.ContainsFunc(changes, func(change code.Change) bool { return change.Kind != code.KindMethod || change.After == nil })
	// The original server installs code that does not compile cleanly, so it cannot keep APPLY's promise even for one change.
	single := len(changes) == 1 && (set.Command != "" || !server.Original)
	piecemeal := len(set.Tests) == 0 && (set.AllowPiecemeal || single)
	lacking := needsChangeSets(set, changes)
	if lacking == "" && !piecemeal && (!onlyEdits || server.Original) {
		lacking = "change sets of this kind"
	}
	switch {
	case lacking != "" && server.Original:
		return nil, ErrOriginalServer
	case lacking != "":
		return nil, publicError(wire.NeedsUpgrade(lacking))
	case set.DryRun:
		return func() (Applied, error) {
			return Applied{Changes: changes, Warnings: []string{"This server cannot check code ahead, so nothing was compiled."}}, nil
		}, nil
	case onlyEdits && !server.Original && (len(changes) > 1 || len(set.Tests) > 0):
		return c.prepareApply(ctx, set, changes, job)
	}
	requests := make([]wire.Request, len(changes))
	for at, change := range changes {
		if requests[at] = c.withDeadline(c.olderRequest(change)); len(requests[at].Rest) > wire.MaxArguments {
			return nil, publicError(wire.RequestTooLarge())
		}
		requests[at].Image = set.Image
	}
	return func() (Applied, error) { return c.sendOneByOne(ctx, requests, changes) }, nil
}

func (c *Client) prepareApply(ctx context.Context, set ChangeSet, changes []code.Change, job Job) (func() (Applied, error), error) {
	args := struct {
		Changes []olderChange `json:"changes"`
		Tests   []string      `json:"tests,omitempty"`
	}{Tests: set.Tests}
	for _, change := range changes {
		args.Changes = append(args.Changes, c.olderArguments(change))
	}
	r := c.asJob(ctx, wire.Call("APPLY", args), rand.Text(), job)
	if r.Image = set.Image; len(r.Rest) > wire.MaxArguments {
		return nil, publicError(wire.RequestTooLarge())
	}
	return func() (Applied, error) {
		result, err := dataOf[struct {
			Methods []*code.Method `json:"methods"`
			Tests   TestResult     `json:"tests"`
		}](c.send(ctx, r, wire.Change))
		if err != nil {
			return Applied{}, afterApply(err)
		}
		applied := Applied{Changes: slices.Clone(changes), Tests: result.Tests}
		for at := range min(len(result.Methods), len(changes)) {
			applied.Changes[at].After = result.Methods[at].State()
		}
		return applied, nil
	}, nil
}

func (c *Client) sendOneByOne(ctx context.Context, requests []wire.Request, changes []code.Change) (Applied, error) {
	applied := Applied{Changes: slices.Clone(changes)}
	for at, r := range requests {
		reply, err := c.send(ctx, r, wire.Change)
		if err != nil && at > 0 {
			return Applied{}, &Error{
				Code:    CodeOutcomeUnknown,
				Message: fmt.Sprintf("%d of %d changes were made, and then: %v", at, len(changes), err),
				hint:    "this server takes changes one at a time; the same command again makes the rest",
				cause:   err,
			}
		} else if err != nil {
			return Applied{}, err
		}
		c.noteAfter(ctx, reply, &applied.Changes[at])
		applied.Warnings = append(applied.Warnings, olderWarnings(reply.Server, applied.Changes[at])...)
	}
	return applied, nil
}

// noteAfter notes how the code reads after one of the older commands: from its reply or, if that does not tell and
// the request does not either, by reading it. If that fails, the change has still been made.
func (c *Client) noteAfter(ctx context.Context, reply *wire.Reply, change *code.Change) {
	told, _ := dataOf[struct{ After json.RawMessage }](reply, nil)
	var method optionalMethod
	var class code.Class
	switch {
	case change.After == nil || change.Kind == code.KindComment:
	case change.Kind == code.KindMethod && json.Unmarshal(told.After, &method) == nil:
		change.After = method.state()
	case change.Kind == code.KindMethod && !change.After.Unknown:
		if reply.Server.Original {
			change.After = &code.State{Text: change.After.Text} // The server sets a protocol of its own.
		}
	case change.Kind == code.KindClass && json.Unmarshal(told.After, &class) == nil:
		if len(class.Methods) == 0 {
			class.Methods = change.After.Class.Methods
		}
		change.Class, change.After = cmp.Or(class.FullName, change.Class), &code.State{Class: &class}
	default:
		if found, err := c.States(ctx, []code.StateQuery{{Target: change.Target, WithMethods: true}}); err == nil && found[0].Class != "" {
			change.Class, change.After = found[0].Class, found[0].State
		}
	}
}

// olderWarnings says at the time what the older servers will not be able to bring back.
func olderWarnings(server *wire.Server, change code.Change) []string {
	if change.Kind != code.KindClass || change.After != nil {
		return nil
	}
	lost := []string{"its instances", "the values of its class variables"}
	if server.Original {
		lost = append(lost, "its methods' protocols", "its imports")
	}
	return []string{fmt.Sprintf("A revert will not bring back to %v: %s.", change.Target, strings.Join(lost, ", "))}
}
