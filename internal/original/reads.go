package original

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// listLimit is where SEARCH and SENDERS stop without saying so.
const listLimit = 100

// substringOf gives the pattern as the original server reads it, or "" if it has a wildcard inside.
func substringOf(pattern string) string {
	substring := strings.Trim(pattern, "*")
	if strings.Contains(substring, "*") {
		return ""
	}
	return cmp.Or(substring, "*")
}

// page asks for a whole list, and answers a page of it.
func (s *Server) page(ctx context.Context, args arguments, command, word string) (*wire.Reply, error) {
	if word == "" {
		return nil, ErrUnsupported
	}
	all, err := wire.Data[[]json.RawMessage](s.send(ctx, command, word))
	items := all[min(args.Offset, len(all)):]
	reply, err := answer(items[:min(cmp.Or(args.Limit, len(items)), len(items))], err)
	if err != nil {
		return nil, err
	}
	reply.Total = len(all)
	reply.MayBeCut = (command == "SEARCH" || command == "SENDERS") && len(all) >= listLimit
	return reply, nil
}

func (s *Server) classes(ctx context.Context, args arguments) (*wire.Reply, error) {
	return s.page(ctx, args, "CLASSES", substringOf(args.Pattern))
}

func (s *Server) search(ctx context.Context, args arguments) (*wire.Reply, error) {
	return s.page(ctx, args, "SEARCH", substringOf(args.Pattern))
}

func (s *Server) senders(ctx context.Context, args arguments) (*wire.Reply, error) {
	return s.page(ctx, args, "SENDERS", args.Selector)
}

func (s *Server) implementors(ctx context.Context, args arguments) (*wire.Reply, error) {
	return s.page(ctx, args, "IMPLEMENTORS", args.Selector)
}

func (s *Server) globals(ctx context.Context, args arguments) (*wire.Reply, error) {
	if substringOf(args.Pattern) == "" {
		return nil, ErrUnsupported
	}
	globals, err := wire.Data[struct {
		Items []json.RawMessage `json:"items"`
		Total int               `json:"total"`
	}](s.send(ctx, "GLOBALS", substringOf(args.Pattern), strconv.Itoa(args.Limit), strconv.Itoa(args.Offset)))
	if args.Offset >= globals.Total {
		globals.Items = []json.RawMessage{} // Past the end, the server repeats the last one.
	}
	return answer(globals, err)
}

func (s *Server) methods(ctx context.Context, args arguments) (*wire.Reply, error) {
	var selectors []string
	err := s.together(s.checkName(ctx, args.Class), into(ctx, s, &selectors, "METHODS", args.Class, string(args.Side)))
	type entry struct {
		Selector string `json:"selector"`
	}
	entries := make([]entry, len(selectors))
	for i, selector := range selectors {
		entries[i].Selector = selector
	}
	return answer(entries, err)
}

func (s *Server) hierarchy(ctx context.Context, args arguments) (*wire.Reply, error) {
	var hierarchy json.RawMessage
	err := s.together(s.checkName(ctx, args.Class), into(ctx, s, &hierarchy, "HIERARCHY", args.Class))
	return answer(hierarchy, err)
}

// askAboutMethod runs SOURCE or MESSAGES, which take no side, and says which side has answered.
func askAboutMethod[Data any](ctx context.Context, s *Server, command string, args code.MethodRef) (data Data, side code.Side, err error) {
	var instanceSelectors []string
	err = s.together(
		s.checkName(ctx, args.Class),
		into(ctx, s, &instanceSelectors, "METHODS", args.Class, "instance"),
		into(ctx, s, &data, command, args.Class, args.Selector),
	)
	switch {
	case err != nil:
		return data, "", err
	case slices.Contains(instanceSelectors, args.Selector):
		return data, code.InstanceSide, nil
	case args.Side == code.InstanceSide:
		return data, "", methodNotFound(args.Selector)
	}
	return data, code.ClassSide, nil
}

const methodNotFoundPrefix = "Method not found: "

func methodNotFound(selector string) error {
	return &wire.Error{Code: wire.NotFound, Message: methodNotFoundPrefix + selector}
}

func (s *Server) source(ctx context.Context, args arguments) (*wire.Reply, error) {
	return answer(s.readMethod(ctx, args.MethodRef))
}

func (s *Server) readMethod(ctx context.Context, ref code.MethodRef) (*code.Method, error) {
	source, side, err := askAboutMethod[string](ctx, s, "SOURCE", ref)
	if err != nil {
		return nil, err
	}
	if ref.Side != code.ClassSide || side == code.ClassSide {
		ref.Side = side
		return &code.Method{MethodRef: ref, FullName: ref.Class, Source: source}, nil
	}
	class, err := s.readWholeClass(ctx, ref.Class)
	if found := methodOf(class, code.ClassSide, ref.Selector); found != nil {
		return found, nil
	}
	return nil, cmp.Or(err, methodNotFound(ref.Selector))
}

func (s *Server) messages(ctx context.Context, args arguments) (*wire.Reply, error) {
	messages, side, err := askAboutMethod[map[string]json.RawMessage](ctx, s, "MESSAGES", args.MethodRef)
	if err != nil {
		return nil, err
	}
	if args.Side == code.ClassSide && side != code.ClassSide {
		return nil, unsupported("the original CLI Bridge server cannot reach %s class>>%s, because the instance side has that selector", args.Class, args.Selector)
	}
	if messages != nil {
		messages["side"] = json.RawMessage(strconv.Quote(string(side)))
	}
	return answer(messages, nil)
}
