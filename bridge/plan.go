package bridge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
)

// Guard sees each change after the present code has been read, and stops the request by returning an error.
// With our server, the code is then changed only if it is still what the guard saw.
type Guard func(code.Change) error

// plan turns the steps of a set into changes. It reads what they replace in one request, unless the caller has
// all of it in set.Seen; fromSeen tells which.
func (c *Client) plan(ctx context.Context, set ChangeSet) (changes []code.Change, fromSeen bool, err error) {
	numbered := func(at int, err error) error {
		if len(set.Steps) == 1 {
			return err
		}
		return fmt.Errorf("change %d: %w", at+1, err)
	}
	var queries []code.StateQuery
	for at, step := range set.Steps {
		if step.invalid != nil {
			return nil, false, numbered(at, step.invalid)
		}
		if step.next != nil {
			queries = append(queries, code.StateQuery{Target: step.change.Target, WithMethods: step.deletesClass})
		}
	}
	found, fromSeen := c.seenStates(set, queries)
	if !fromSeen {
		if found, err = c.States(ctx, queries); err != nil {
			return nil, false, err
		}
	}
	draft := draft{latest: map[code.Target]*code.State{}, edited: map[code.Target]bool{}}
	for at, step := range set.Steps {
		var present code.Found
		if step.next != nil {
			present, found = found[0], found[1:]
		}
		if err := draft.add(step, present); err != nil {
			return nil, false, numbered(at, err)
		}
	}
	for at, change := range draft.changes {
		draft.changes[at] = change.WithTexts(c.wire.Key.Hide)
	}
	return draft.changes, fromSeen, draft.guard(set.Guard)
}

// seenStates is of use only with a server that checks the whole state, protocol included, before it changes it.
func (c *Client) seenStates(set ChangeSet, queries []code.StateQuery) ([]code.Found, bool) {
	if set.Seen == nil || len(queries) == 0 || c.peers.server() == nil || c.peers.lacks(changeSetCommand) {
		return nil, false
	}
	found := make([]code.Found, len(queries))
	for at, query := range queries {
		var seen bool
		if found[at], seen = set.Seen(query.Target); !seen || query.Kind != code.KindMethod {
			return nil, false
		}
	}
	return found, true
}

// draft follows the image through the steps of a set, since each begins where the earlier ones ended.
type draft struct {
	changes []code.Change
	latest  map[code.Target]*code.State
	edited  map[code.Target]bool
	// created has the classes that the set makes, which the image cannot tell about yet.
	created []string
	// firsts has the first change of each target, with what the image has now as its Before.
	firsts []code.Change
}

func (d *draft) add(step Step, present code.Found) error {
	change := step.change
	if step.next != nil {
		if err := d.begin(&change, present, step.deletesClass); err != nil {
			return err
		}
		if err := step.next(&change); err != nil {
			return err
		}
	}
	if step.edits && d.edited[change.Target] {
		return badRequest(fmt.Sprintf("%v is changed twice", change.Target))
	}
	if _, touched := d.latest[change.Target]; !touched {
		first := change
		if step.deletesClass && present.State != nil {
			first.Before = present.State // The change's own has the set's earlier edits in it.
		}
		d.firsts = append(d.firsts, first)
	}
	d.changes, d.latest[change.Target], d.edited[change.Target] = append(d.changes, change), change.After, step.edits
	if step.createsClass {
		d.created = append(d.created, change.Class)
		d.latest[code.Target{Kind: code.KindComment, Class: change.Class}] = change.After.Class.CommentState()
		for _, method := range change.After.Class.Methods {
			method.Class = change.Class
			d.latest[code.MethodTarget(method.MethodRef)] = method.State()
		}
	}
	return nil
}

// begin gives a change its qualified class name, and the state that the earlier steps have left.
func (d *draft) begin(change *code.Change, present code.Found, withMethods bool) error {
	typed := change.Class
	if at := slices.IndexFunc(d.created, func(name string) bool { return name == typed || strings.HasSuffix(name, "."+typed) }); at >= 0 {
		present = code.Found{Class: d.created[at]}
	}
	change.Class, change.Before = present.Class, present.State
	class, classChanged := d.latest[code.Target{Kind: code.KindClass, Class: present.Class}]
	if present.Class == "" || (classChanged && class == nil) {
		return &Error{Code: CodeNotFound, Message: cmp.Or(present.Missing, "Class not found: "+typed)}
	}
	if state, changed := d.latest[change.Target]; changed {
		change.Before = state
	}
	if withMethods && len(d.changes) > 0 {
		change.Before = d.wholeClass(change.Class, *change.Before.Class, cmp.Or(present.State, change.Before).Class)
	}
	return nil
}

// wholeClass joins a definition with the comment and the methods that were read, as the earlier steps have left them.
func (d *draft) wholeClass(name string, class code.Class, read *code.Class) *code.State {
	class.Comment, class.CommentExact, class.Methods = read.Comment, read.CommentExact, slices.Clone(read.Methods)
	for _, change := range d.changes {
		switch {
		case change.Redefines() && change.Before.Class.Name != change.After.Class.Name &&
			(class.Superclass == change.Before.Class.Name || class.Superclass == change.Class):
			class.Superclass = cmp.Or(change.After.Class.FullName, change.After.Class.Name)
		case change.Class != name:
		case change.Kind == code.KindComment:
			class.Comment, class.CommentExact = change.After.Text, change.After.Exact
		case change.Kind == code.KindMethod:
			class.Methods = slices.DeleteFunc(class.Methods, func(m code.Method) bool { return m.Side == change.Side && m.Selector == change.Selector })
			if change.After != nil {
				class.Methods = append(class.Methods, change.After.AsMethod(change.Method()))
			}
		}
	}
	return &code.State{Class: &class}
}

// guard shows the guard each change that begins from the image's present code, and gives its first refusal.
func (d *draft) guard(guard Guard) error {
	var err error
	for _, first := range d.firsts {
		if guard != nil {
			err = cmp.Or(err, guard(first))
		}
	}
	return err
}
