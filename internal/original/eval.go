package original

import (
	"context"
	"strings"
	"time"

	"clibridge/internal/wire"
)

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
