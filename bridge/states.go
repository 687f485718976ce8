package bridge

import (
	"cmp"
	"context"
	"slices"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// maxStateQueries keeps a request for states well under the size limit.
const maxStateQueries = 5000

// States reads the states of many targets, in one round trip where the server allows. It waits for the changes
// that are under way, so it never sees code that a change set is still trying out.
func (c *Client) States(ctx context.Context, queries []code.StateQuery) ([]code.Found, error) {
	var all []code.Found
	for part := range slices.Chunk(queries, maxStateQueries) {
		found, err := c.readStates(ctx, part)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func (c *Client) readStates(ctx context.Context, queries []code.StateQuery) ([]code.Found, error) {
	r := wire.Call("STATES", struct {
		Targets []code.StateQuery `json:"targets"`
	}{queries})
	found, err := dataOf[[]code.Found](c.read(ctx, r))
	switch {
	case CodeOf(err) == CodeTooLarge && len(queries) > 1:
		first, err := c.readStates(ctx, queries[:len(queries)/2])
		if err != nil {
			return nil, err
		}
		second, err := c.readStates(ctx, queries[len(queries)/2:])
		return append(first, second...), err
	case len(found) != len(queries):
		return nil, cmp.Or[error](err, &Error{Code: CodeBadReply, Message: "the image answered for other code than was asked for"})
	}
	for _, each := range found {
		each.State.Received()
	}
	return found, nil
}

// Peek reads states without waiting for the changes that are under way. Of a class, it gives the definition.
func (c *Client) Peek(ctx context.Context, targets []code.Target) (map[code.Target]*code.State, error) {
	states := map[code.Target]*code.State{}
	var methods, others []code.Target
	for _, target := range targets {
		if _, listed := states[target]; !listed && target.Kind == code.KindMethod {
			methods = append(methods, target)
		} else if !listed {
			others = append(others, target)
		}
		states[target] = nil
	}
	for part := range slices.Chunk(append(methods, others...), maxStateQueries) {
		var refs []code.MethodRef
		var classes []string
		for _, target := range part {
			if target.Kind == code.KindMethod {
				refs = append(refs, target.Method())
			} else {
				classes = append(classes, target.Class)
			}
		}
		found, err := c.Sources(ctx, refs, classes)
		if err != nil {
			return nil, err
		}
		for at, method := range found.Methods {
			states[part[at]] = method.State()
		}
		for at, class := range found.Classes {
			if target := part[len(refs)+at]; class != nil && target.Kind == code.KindComment {
				states[target] = class.CommentState()
			} else if class != nil {
				states[target] = &code.State{Class: class.Definition()}
			}
		}
	}
	return states, nil
}
