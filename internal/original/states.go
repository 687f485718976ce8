package original

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

const statesAtOnce = 8

func (s *Server) states(ctx context.Context, args arguments) (*wire.Reply, error) {
	found := make([]code.Found, len(args.Targets))
	var reading errgroup.Group
	reading.SetLimit(statesAtOnce)
	for at, query := range args.Targets {
		reading.Go(func() error {
			state, err := s.readState(ctx, query)
			found[at] = code.Found{Class: query.Class, State: state}
			if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.NotFound {
				found[at] = code.Found{Missing: strings.TrimSuffix(refusal.Message+"; "+refusal.Hint, "; ")}
				return nil
			}
			return err
		})
	}
	return answer(found, reading.Wait())
}

// readState gives nil for a missing method, and an error for a missing class.
func (s *Server) readState(ctx context.Context, query code.StateQuery) (*code.State, error) {
	if query.Kind == code.KindMethod {
		method, err := s.readMethod(ctx, query.Method())
		if err != nil && strings.HasPrefix(err.Error(), methodNotFoundPrefix) {
			return nil, nil
		}
		return method.State(), err
	}
	whole, read := query.Kind == code.KindClass && query.WithMethods, s.readClass
	if whole {
		read = s.readWholeClass
	}
	class, err := read(ctx, query.Class)
	switch {
	case err != nil:
		return nil, err
	case query.Kind == code.KindComment:
		return class.CommentState(), nil
	case whole:
		class.Inexact, err = s.whyInexact(ctx, class)
	}
	return &code.State{Class: class}, err
}
