package filein

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
)

type methodKey struct {
	class    *class
	side     code.Side
	selector string
}

// method is the last word of the files on a method.
type method struct {
	methodKey
	// origin defines or removes the method, or else only classifies it.
	origin   Origin
	protocol string
}

func keyOf(c *class, d Origin) methodKey {
	if d.ClassSide {
		return methodKey{c, code.ClassSide, d.Name}
	}
	return methodKey{c, code.InstanceSide, d.Name}
}

func (p *planner) foldMethod(c *class, d Origin) {
	key := keyOf(c, d)
	m := p.methods[key]
	if m == nil {
		m = &method{methodKey: key, origin: d}
		p.methods[key], p.order = m, append(p.order, m)
	}
	if m.protocol = d.Protocol; d.Kind != syntax.Classify {
		m.origin = d
	}
}

func (m *method) target(class string) code.Target {
	return code.Target{Kind: code.KindMethod, Class: class, Side: m.side, Selector: m.selector}
}

func (p *planner) planMethods(ctx context.Context, image Image) error {
	methods := slices.DeleteFunc(p.order, func(m *method) bool { return m.class.removal != nil })
	var queries []code.StateQuery
	for _, m := range methods {
		if m.class.original != nil {
			queries = append(queries, code.StateQuery{Target: m.target(m.class.original.FullName)})
		}
	}
	found, err := image.States(ctx, queries)
	if err != nil {
		return err
	}
	for _, m := range methods {
		var before *code.State
		if m.class.original != nil {
			before, found = found[0].State, found[1:]
		}
		if earlier, isPlanned := p.repaired[m.methodKey]; isPlanned {
			before = earlier
		}
		after := p.stateAfter(m, before)
		if p.repaired != nil {
			p.repaired[m.methodKey] = after
		}
		switch {
		case before == nil && after == nil:
		case before != nil && after != nil && *before == *after:
			p.Unchanged++
		default:
			// Code that is only moved to another protocol has been accepted before.
			allowed := p.Force || m.origin.Kind == syntax.Classify
			p.add(m.origin, code.Change{Target: m.target(m.class.now.FullName), Before: before, After: after, AllowUndeclared: allowed})
		}
	}
	return nil
}

func (p *planner) stateAfter(m *method, before *code.State) *code.State {
	if m.origin.Kind == syntax.RemoveMethod || (m.origin.Kind == syntax.Classify && before == nil) {
		return nil
	}
	present := *cmp.Or(before, &code.State{})
	after := &present
	if m.origin.Kind == syntax.DefineMethod {
		given := textState(m.origin, func(line int) bool { return p.endsInLiteral(m.origin.Text, line) })
		if given.Text != present.Text || (given.Exact != "" && given.Exact != present.Exact) || (present.Inexact != "" && !present.Decompiled) {
			after = given
		}
	}
	after.Protocol, after.Package = cmp.Or(m.protocol, present.Protocol), cmp.Or(m.origin.Package, present.Package)
	return after
}

// endsInLiteral tells whether the end of a line is part of a string or a character.
func (p *planner) endsInLiteral(source string, line int) bool {
	parsed, err := syntax.ParseMethod(source, p.dialect)
	if err != nil {
		return false
	}
	end := len(strings.Join(strings.SplitN(source, "\n", line+1)[:line], "\n"))
	return slices.ContainsFunc(parsed.Literals, func(l syntax.Literal) bool { return l.Kind != syntax.Array && l.Start <= end && end < l.End })
}
