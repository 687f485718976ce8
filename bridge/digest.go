package bridge

import (
	"cmp"
	"context"
	"maps"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

type listArguments struct {
	Methods []code.MethodRef `json:"methods,omitempty"`
	Classes []string         `json:"classes,omitempty"`
}

// ClassHashes gives a hash for each class whose name contains the pattern. Equal hashes mean equal code; unequal
// ones mean only that the text has to be compared. A large image takes several requests, each well within the time limit.
func (c *Client) ClassHashes(ctx context.Context, pattern string) (map[string]string, error) {
	if err := checkPattern(pattern); err != nil {
		return nil, err
	}
	all := map[string]string{}
	for args := (query{Pattern: pattern, SliceMs: c.sliceMs()}); ; {
		reply, err := c.read(ctx, wire.Call("DIGEST", args))
		hashes, err := dataOf[map[string]string](reply, err)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, hashes)
		reached := extraFields[query](reply).After
		if reached == "" || reached == args.After {
			return all, nil
		}
		args.After = reached
	}
}

// MethodHashes gives a hash, as [Client.ClassHashes] does, for each method of the named classes.
func (c *Client) MethodHashes(ctx context.Context, classes []string) (map[code.MethodRef]string, error) {
	if err := checkEach(classes, checkClass); err != nil {
		return nil, err
	}
	nested, err := dataOf[map[string]map[code.Side]map[string]string](c.read(ctx, wire.Call("METHODDIGEST", listArguments{Classes: classes})))
	hashes := map[code.MethodRef]string{}
	for class, sides := range nested {
		for side, selectors := range sides {
			for selector, hash := range selectors {
				hashes[code.MethodRef{Class: class, Side: side, Selector: selector}] = hash
			}
		}
	}
	return hashes, err
}

// Sources is the answer to [Client.Sources], in the order of the question; nil stands for what is missing.
type Sources struct {
	Methods []*code.Method `json:"methods"`
	Classes []*code.Class  `json:"classes"`
}

// Sources gives many methods and class definitions: in one round trip, or from the original server class by class.
// The names may be any that the image itself has listed.
func (c *Client) Sources(ctx context.Context, methods []code.MethodRef, classes []string) (Sources, error) {
	sources, err := dataOf[Sources](c.read(ctx, c.askingForAuthors(wire.Call("SOURCES", listArguments{methods, classes}))))
	if len(sources.Methods) != len(methods) || len(sources.Classes) != len(classes) {
		return Sources{}, cmp.Or[error](err, &Error{Code: CodeBadReply, Message: "the image answered for other methods than were asked for"})
	}
	return sources, err
}
