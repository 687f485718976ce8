package original

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"clibridge/internal/wire"
)

// The caller of a change has just read the code that it replaces, and so has made sure of the class's name.

// changed is the reply to a change. The original server does not say how the code reads afterwards.
func changed(_ *wire.Reply, err error) (*wire.Reply, error) { return answer(struct{}{}, err) }

func (s *Server) edit(ctx context.Context, args arguments) (*wire.Reply, error) {
	encoded, err := encodeCode(args.Source)
	if err != nil {
		return nil, err
	}
	return changed(s.send(ctx, "EDIT", args.Class, args.Selector, cmp.Or(args.Side, instanceSide), encoded))
}

func (s *Server) undo(ctx context.Context, args arguments) (*wire.Reply, error) {
	return changed(s.send(ctx, "UNDO", args.Class, args.Selector, args.Side))
}

func (s *Server) deleteMethod(ctx context.Context, args arguments) (*wire.Reply, error) {
	return changed(s.send(ctx, "DELETE", args.Class, args.Selector, args.Side))
}

func (s *Server) deleteClass(ctx context.Context, args arguments) (*wire.Reply, error) {
	return changed(s.send(ctx, "DELETE", args.Class))
}

func (s *Server) setComment(ctx context.Context, args arguments) (*wire.Reply, error) {
	encoded, err := encodeCode(args.Comment)
	if err != nil {
		return nil, err
	}
	return changed(s.send(ctx, "COMMENT", args.Class, encoded))
}

// checkCreate keeps the original server from taking a near match for the superclass, or for the new class.
func (s *Server) checkCreate(ctx context.Context, class definition) error {
	if strings.Contains(class.Name, ".") {
		return ErrUnsupported
	}
	existing, err := wire.Data[definition](s.send(ctx, "CLASS", class.Name))
	switch {
	case err == nil && existing.Name == class.Name:
		return &wire.Error{Code: wire.Refused, Message: "Class already exists: " + class.Name}
	case err == nil:
		return &wire.Error{
			Code:    wire.Unsupported,
			Message: fmt.Sprintf("the original CLI Bridge server cannot create %s, because it takes that name for %s", class.Name, existing.Name),
			Hint:    upgradeHint,
		}
	case wire.CodeOf(err) != wire.NotFound:
		return err
	}
	return s.checkName(ctx, cmp.Or(class.Superclass, "Object"))()
}

// createClass takes a request for the class, one for its comment and one for each method.
func (s *Server) createClass(ctx context.Context, args arguments) (*wire.Reply, error) {
	if err := s.checkCreate(ctx, args.definition); err != nil {
		return nil, err
	}
	bare := args.definition
	bare.FullName, bare.Comment, bare.Methods, bare.Inexact = "", "", nil, ""
	encoded, err := latin1(wire.EncodeJSON(bare))
	if err != nil {
		return nil, err
	}
	if _, err := s.send(ctx, "CREATECLASS", base64.StdEncoding.EncodeToString([]byte(encoded))); err != nil {
		return nil, err
	}
	args.Class = args.Name
	if args.Comment != "" {
		_, err = s.setComment(ctx, args)
	}
	for _, each := range args.Methods {
		if err == nil && each.Source != nil {
			_, err = s.edit(ctx, arguments{Class: args.Name, Side: each.Side, Selector: each.Selector, Source: *each.Source})
		}
	}
	if err != nil {
		return nil, &wire.Error{Code: wire.OutcomeUnknown, Message: fmt.Sprintf("%s was created, but only in part: %v", args.Name, err), Cause: err}
	}
	return changed(nil, nil)
}

func (s *Server) eval(ctx context.Context, args arguments) (*wire.Reply, error) {
	// Early servers lack EVAL64, so it is kept for what a plain line cannot carry.
	command, argument := "EVAL", args.Expression
	if strings.ContainsFunc(argument, func(char rune) bool { return (char < ' ' && char != '\t') || char > '~' }) {
		encoded, err := encodeCode(argument)
		if err != nil {
			return nil, err
		}
		// If our server has taken over meanwhile, it would misread Latin-1.
		if strings.ContainsFunc(argument, func(char rune) bool { return char > '~' }) {
			if _, err := s.send(ctx, "PING"); err != nil {
				return nil, err
			}
		}
		command, argument = "EVAL64", encoded
	}
	return s.exchange(ctx, wire.Request{Name: command, Form: wire.Plain, Rest: " " + argument, RunFor: time.Duration(args.TimeoutMs) * time.Millisecond})
}
