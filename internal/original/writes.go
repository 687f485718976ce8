package original

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// The caller of a change has just read the code that it replaces, and so has made sure of the class's name.

// CheckSet refuses a set that the original server cannot apply as it is meant. That server has no rollback, and
// installs code that does not compile cleanly, so it takes no set that has to be whole or not at all.
func CheckSet(set code.Set) error {
	if !set.OneByOne || len(set.Tests) > 0 || slices.ContainsFunc(set.Changes, isBeyondIt) {
		return ErrUnsupported
	}
	return nil
}

func isBeyondIt(change code.SetChange) bool {
	after := cmp.Or(change.After, &code.State{})
	return !slices.Contains([]code.Kind{code.KindMethod, code.KindClass, code.KindComment}, change.Kind) ||
		change.Redefines() || after.Package != "" || after.Exact != "" || (after.Class != nil && after.Class.Package != "")
}

// report is our server's account of the changes that it has made.
type report struct {
	Changes  []code.Change `json:"changes"`
	Warnings []string      `json:"warnings,omitempty"`
}

func (s *Server) changeSet(ctx context.Context, args arguments) (*wire.Reply, error) {
	if err := CheckSet(args.Set); err != nil {
		return nil, err
	}
	if args.DryRun {
		return answer(report{Warnings: []string{"This server cannot check code ahead, so nothing was compiled."}}, nil)
	}
	var made report
	for at, each := range args.Changes {
		change := each.Change
		if err := s.write(ctx, change); err != nil && at == 0 {
			return nil, err
		} else if err != nil {
			// It has no cause, so that nobody takes it for an error after which the set may be sent again.
			return nil, &wire.Error{
				Code:    wire.OutcomeUnknown,
				Message: fmt.Sprintf("%d of %d changes were made, and then: %v", at, len(args.Changes), err),
				Hint:    "this server takes changes one at a time; the same command again makes the rest",
			}
		}
		switch {
		case change.Kind == code.KindMethod && change.After != nil:
			change.After = &code.State{Text: change.After.Text} // The server sets a protocol of its own.
		case change.Kind == code.KindClass && change.After != nil:
			change.After = s.stateAfter(ctx, change)
		case change.Kind == code.KindClass:
			made.Warnings = append(made.Warnings, fmt.Sprintf(
				"A revert will not bring back to %v: its instances, the values of its class variables, its methods' protocols, its imports.", change.Target))
		}
		made.Changes = append(made.Changes, change)
	}
	return answer(made, nil)
}

// stateAfter reads what a change has left. If that fails, the change has still been made.
func (s *Server) stateAfter(ctx context.Context, change code.Change) *code.State {
	found, err := s.readState(ctx, code.StateQuery{Target: change.Target, WithMethods: true})
	if err != nil {
		return change.After
	}
	return found
}

func (s *Server) write(ctx context.Context, change code.Change) (err error) {
	switch {
	case change.Kind == code.KindClass && change.After != nil:
		err = s.createClass(ctx, *change.After.Class)
	case change.Kind == code.KindClass:
		_, err = s.send(ctx, "DELETE", change.Class)
	case change.Kind == code.KindComment:
		err = s.sendCode(ctx, change.After.Text, "COMMENT", change.Class)
	case change.After == nil:
		_, err = s.send(ctx, "DELETE", change.Class, change.Selector, string(change.Side))
	default:
		err = s.sendCode(ctx, change.After.Text, "EDIT", change.Class, change.Selector, string(change.Side))
	}
	return err
}

// sendCode sends a command whose last argument is source or a comment.
func (s *Server) sendCode(ctx context.Context, text, command string, words ...string) error {
	encoded, err := encodeCode(text)
	if err == nil {
		_, err = s.send(ctx, command, append(words, encoded)...)
	}
	return err
}

func (s *Server) undo(ctx context.Context, args arguments) (*wire.Reply, error) {
	if _, err := s.send(ctx, "UNDO", args.Class, args.Selector, string(args.Side)); err != nil {
		return nil, err
	}
	after := s.stateAfter(ctx, code.Change{Target: code.MethodTarget(args.MethodRef), After: &code.State{Unknown: true}})
	beside := `{"changes":[{"before":{"same":true},"after":` + wire.EncodeJSON(after) + `}]}`
	return &wire.Reply{Status: "ok", JSON: []byte(beside)}, nil
}

// checkCreate keeps the original server from taking a near match for the superclass, or for the new class.
func (s *Server) checkCreate(ctx context.Context, class code.Class) error {
	if strings.Contains(class.Name, ".") {
		return ErrUnsupported
	}
	existing, err := wire.Data[code.Class](s.send(ctx, "CLASS", class.Name))
	switch {
	case err == nil && existing.Name == class.Name:
		return &wire.Error{Code: wire.Refused, Message: "Class already exists: " + class.Name}
	case err == nil:
		return unsupported("the original CLI Bridge server cannot create %s, because it takes that name for %s", class.Name, existing.Name)
	case wire.CodeOf(err) != wire.NotFound:
		return err
	}
	return s.checkName(ctx, cmp.Or(class.Superclass, "Object"))()
}

// createClass takes a request for the class, one for its comment and one for each method.
func (s *Server) createClass(ctx context.Context, class code.Class) error {
	if err := s.checkCreate(ctx, class); err != nil {
		return err
	}
	bare := class.Definition()
	bare.FullName, bare.Inexact = "", ""
	encoded, err := Bytes(wire.EncodeJSON(bare))
	if err != nil {
		return err
	}
	if _, err := s.send(ctx, "CREATECLASS", base64.StdEncoding.EncodeToString([]byte(encoded))); err != nil {
		return err
	}
	if class.Comment != "" {
		err = s.sendCode(ctx, class.Comment, "COMMENT", class.Name)
	}
	for _, method := range class.Methods {
		if err == nil && method.Source != "" {
			err = s.sendCode(ctx, method.Source, "EDIT", class.Name, method.Selector, string(method.Side))
		}
	}
	if err != nil {
		return &wire.Error{Code: wire.OutcomeUnknown, Message: fmt.Sprintf("%s was created, but only in part: %v", class.Name, err)}
	}
	return nil
}
