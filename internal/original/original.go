// Package original has everything about the original CLI Bridge server. It answers the CALLs of our own server that
// the original's plain commands can stand in for, and shields them from its faults. It refuses every other CALL.
package original

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

var (
	// ErrUnsupported is the refusal of what the original server cannot do.
	ErrUnsupported = unsupported("this needs clibridge's own server, and the image runs the original CLI Bridge, which needs an upgrade")
	// ErrReplaced ends a read that was meant for the original server and reached another.
	ErrReplaced = errors.New("the bridge was replaced during the request; try again")
)

func unsupported(format string, values ...any) *wire.Error {
	return &wire.Error{Code: wire.Unsupported, Message: fmt.Sprintf(format, values...), Hint: wire.UpgradeHint}
}

// arguments are those of the CALLs in the table.
type arguments struct {
	code.MethodRef
	code.Set
	Targets     []code.StateQuery `json:"targets"`
	Methods     []code.MethodRef  `json:"methods"`
	Classes     []string          `json:"classes"`
	Pattern     string            `json:"pattern"`
	WithMethods bool              `json:"withMethods"`
	Limit       int               `json:"limit"`
	Offset      int               `json:"offset"`
	Expression  string            `json:"expression"`
	// The original cannot check what an undo expects, or keep a deadline, and goes without.
	Expect      json.RawMessage `json:"expect"`
	ID          string          `json:"id"`
	TimeoutMs   int64           `json:"timeoutMs"`
	Progress    bool            `json:"progress"`
	Unprintable bool            `json:"unprintable"`
	// Nor can it add inherited variables to a class, or sources to senders. Its replies are right without them.
	WithInherited bool `json:"withInherited"`
	Sources       int  `json:"sources"`
	// These are for a history, which the original server does without.
	Entry      json.RawMessage
	WithAuthor bool
}

type handler func(*Server, context.Context, arguments) (*wire.Reply, error)

var handlers = map[string]handler{
	"PING":         plain("PING"),
	"NAMESPACES":   plain("NAMESPACES"),
	"CLASSES":      (*Server).classes,
	"CLASS":        (*Server).class,
	"METHODS":      (*Server).methods,
	"SOURCE":       (*Server).source,
	"SOURCES":      (*Server).sources,
	"HIERARCHY":    (*Server).hierarchy,
	"MESSAGES":     (*Server).messages,
	"GLOBALS":      (*Server).globals,
	"SEARCH":       (*Server).search,
	"SENDERS":      (*Server).senders,
	"IMPLEMENTORS": (*Server).implementors,
	"EVAL":         (*Server).eval,
	"STATES":       (*Server).states,
	"CHANGESET":    (*Server).changeSet,
	"UNDO":         (*Server).undo,
}

// Send gives the reply, which may be a refusal. A line that somebody else wrote goes as it is.
func (s *Server) Send(ctx context.Context, r wire.Request) (*wire.Reply, error) {
	if r.Form == wire.Plain {
		return s.client.Exchange(ctx, s.attempt, r)
	}
	handle, known := handlers[r.Name]
	if !known || r.Relayed {
		return nil, ErrUnsupported
	}
	args, err := decodeArguments(r.Rest)
	if err != nil {
		return nil, err
	}
	reply, err := handle(s, ctx, args)
	if err != nil {
		return nil, err
	}
	reply.Server = s.description
	return reply, nil
}

func plain(command string) handler {
	return func(s *Server, ctx context.Context, _ arguments) (*wire.Reply, error) { return s.send(ctx, command) }
}

// answer makes the reply that our server would have given.
func answer[Data any](data Data, err error) (*wire.Reply, error) {
	if err != nil {
		return nil, err
	}
	return &wire.Reply{Status: "ok", Data: json.RawMessage(wire.EncodeJSON(data)), JSON: []byte("{}")}, nil
}

// together runs reads side by side, so that they cost one round trip, and gives the error of the first listed.
func (s *Server) together(reads ...func() error) error {
	s.batches.Add(1)
	defer s.batches.Add(-1)
	errs := make([]error, len(reads))
	var running sync.WaitGroup
	for i, read := range reads {
		running.Go(func() { errs[i] = read() })
	}
	running.Wait()
	return cmp.Or(errs...)
}

// into makes a read for together.
func into[Data any](ctx context.Context, s *Server, data *Data, command string, words ...string) func() error {
	return func() (err error) {
		*data, err = wire.Data[Data](s.send(ctx, command, words...))
		return err
	}
}

// decodeArguments refuses an argument that is not listed, since a reply that ignored it would be a wrong one.
func decodeArguments(text string) (arguments, error) {
	var args arguments
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&args) != nil {
		return args, ErrUnsupported
	}
	return args, nil
}
