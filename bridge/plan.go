package bridge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
)

// Guard sees each change after the present code has been read, and stops the request by returning an error.
// With our server, the code is then changed only if it is still what the guard saw.
type Guard func(code.Change) error

// plan turns the steps of a set into changes. It reads what they replace in one request, unless the caller has
// all of it in set.Seen; fromSeen tells which.
func (c *Client) plan(ctx context.Context, set ChangeSet) (changes []code.Change, fromSeen bool, err error) {
	var queries []code.StateQuery
	for at, step := range set.Steps {
		if step.invalid != nil {
			return nil, false, set.numbered(at, step.invalid)
		}
		queries = append(queries, step.reads...)
	}
	var planned *draft
	// What the caller has seen may be out of date, so only the image's own code can make a step fail.
	if found, seen := c.seenStates(set, queries); seen {
		planned, _ = newDraft(set, queries, found)
	}
	if fromSeen = planned != nil; !fromSeen {
		found, err := c.States(ctx, queries)
		if err != nil {
			return nil, false, err
		}
		if planned, err = newDraft(set, queries, found); err != nil {
			return nil, false, err
		}
	}
	for _, change := range planned.changes {
		changes = append(changes, change.WithTexts(c.wire.Key.Hide))
	}
	for _, first := range planned.firsts {
		if set.Guard != nil {
			err = cmp.Or(err, set.Guard(first))
		}
	}
	return changes, fromSeen, err
}

func (s ChangeSet) numbered(at int, err error) error {
	if len(s.Steps) == 1 {
		return err
	}
	return fmt.Errorf("change %d: %w", at+1, err)
}

// seenStates is of use only with a server that checks the whole state, protocol included, before it changes it.
func (c *Client) seenStates(set ChangeSet, queries []code.StateQuery) ([]code.Found, bool) {
	if set.Seen == nil || len(queries) == 0 || !c.peers.has(changeSetCommand) {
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
	image   changeset.Snapshot
	changes []code.Change
	// firsts has the first change of each target, with what the image has now as its Before.
	firsts  []code.Change
	touched map[code.Target]bool
	edited  map[code.Target]bool
	// created and deleted are the classes that the steps so far make and remove.
	created, deleted []string
}

func newDraft(set ChangeSet, queries []code.StateQuery, found []code.Found) (*draft, error) {
	qualified := slices.Clone(queries)
	for at := range qualified {
		qualified[at].Class = found[at].Class
	}
	d := &draft{image: changeset.NewSnapshot(qualified, found), touched: map[code.Target]bool{}, edited: map[code.Target]bool{}}
	for at, step := range set.Steps {
		if err := d.add(step, found[:len(step.reads)]); err != nil {
			return nil, set.numbered(at, err)
		}
		found = found[len(step.reads):]
	}
	return d, nil
}

func (d *draft) add(step Step, found []code.Found) error {
	present := make([]code.Change, len(found))
	for at, query := range step.reads {
		class := d.classNamed(query.Class, found[at])
		if class == "" && !step.mayCreate {
			return &Error{Code: CodeNotFound, Message: cmp.Or(found[at].Missing, "Class not found: "+query.Class)}
		}
		present[at].Target = query.Target
		present[at].Class = cmp.Or(class, query.Class)
		present[at].Before = d.image.State(present[at])
	}
	changes, err := step.changes(present)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if first := change; !d.touched[change.Target] {
			if change.Kind == code.KindClass && change.After == nil && len(found) > 0 {
				first.Before = found[0].State // The change's own has the set's earlier edits in it.
			}
			d.firsts = append(d.firsts, first)
		}
		if err := d.append(change, step.edit); err != nil {
			return err
		}
	}
	return nil
}

// classNamed gives the qualified name of a class as the earlier steps have left it, or "" if there is none.
func (d *draft) classNamed(typed string, found code.Found) string {
	if at := slices.IndexFunc(d.created, func(class string) bool { return changeset.IsNamed(class, typed) }); at >= 0 {
		return d.created[at]
	}
	if slices.Contains(d.deleted, found.Class) {
		return ""
	}
	return found.Class
}

func (d *draft) append(change code.Change, edit editKind) error {
	switch {
	case edit == wholeEdit && d.edited[change.Target]:
		return badRequest(fmt.Sprintf("%v is changed twice", change.Target))
	case edit == partEdit && d.edited[change.Target]:
		// The two become one, since the method need not compile in between.
		at := len(d.changes) - 1
		for d.changes[at].Target != change.Target {
			at--
		}
		change.Before = d.changes[at].Before
		d.changes = slices.Delete(d.changes, at, at+1)
	case change.Kind == code.KindRepair:
		clear(d.edited) // It sees the methods as they are so far.
	case change.Kind == code.KindClass && change.Before == nil:
		d.created = append(d.created, change.Class)
	case change.Kind == code.KindClass && change.After == nil:
		d.created = slices.DeleteFunc(d.created, func(class string) bool { return class == change.Class })
		d.deleted = append(d.deleted, change.Class)
	}
	d.image.Apply(change)
	d.changes, d.touched[change.Target], d.edited[change.Target] = append(d.changes, change), true, edit != noEdit
	return nil
}
