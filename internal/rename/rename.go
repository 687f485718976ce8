// Package rename works out the change set that renames a selector, a class or a variable.
package rename

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

// Image is the code that a rename reads.
type Image interface {
	Uses(context.Context, code.UseQuery) (code.Uses, error)
	// LookUp gives the classes that have one of some short names.
	LookUp(ctx context.Context, names []string) ([]code.Class, error)
	Implementors(ctx context.Context, selector string) ([]code.Match, error)
	Senders(ctx context.Context, selector string) ([]code.Match, error)
	// References gives the users of the variable that a name means in a class. It is false if there is no such variable.
	References(ctx context.Context, name, class string) ([]code.Match, bool, error)
	// Methods gives nil for a method that does not exist.
	Methods(context.Context, []code.MethodRef) ([]*code.Method, error)
}

// Reason is why a rename cannot be made, even by force.
type Reason int

// The reasons.
const (
	Invalid Reason = iota + 1
	Missing
	Unsafe
)

// Refusal is the error of a rename that cannot be planned.
type Refusal struct {
	Reason  Reason
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Renaming is what to rename, and where.
type Renaming struct {
	code.UseQuery
	// Force goes on in spite of the plan's objections.
	Force bool
}

// Plan is a change set, with what somebody should look at before or after it.
type Plan struct {
	Changes []code.Change
	// Doubts are places that may mean the name and stay as they are, and code that was not changed from its own source.
	Doubts []string
	// Objections say how the rename may break code or change its meaning. They need force.
	Objections []string
}

type planner struct {
	Plan
	Renaming
	image   Image
	dialect smalltalk.Dialect
	system  []code.MethodRef
	// reached names the classes and methods of the system that the plan changes.
	reached []string
}

// New reads what uses a name, and plans its renaming.
func New(ctx context.Context, image Image, dialect smalltalk.Dialect, renaming Renaming) (*Plan, error) {
	p := &planner{Renaming: renaming, image: image, dialect: dialect}
	plan := map[string]func(context.Context) error{"selector": p.renameSelector, "class": p.renameClass, "variable": p.renameVariable}[p.Kind]
	switch {
	case plan == nil:
		return nil, refuse(Invalid, "the kind is selector, class or variable")
	case p.Name == p.NewName:
		return nil, refuse(Invalid, "the new name is the old one")
	}
	if err := plan(ctx); err != nil {
		return nil, err
	}
	if len(p.reached) > 0 {
		objection := "it reaches the system's own classes: " + text.Some(p.reached, 10)
		if p.Kind == "selector" && p.Package == "" {
			objection += "; a package limits it to the application"
		}
		p.Objections = append(p.Objections, objection)
	}
	return &p.Plan, nil
}

func (p *planner) uses(ctx context.Context) (code.Uses, error) {
	uses, err := p.image.Uses(ctx, p.UseQuery)
	if p.system = uses.System; uses.IsSystemClass {
		p.reached = append(p.reached, uses.Class.Name)
	}
	return uses, err
}

func refuse(reason Reason, format string, values ...any) error {
	return &Refusal{Reason: reason, Message: fmt.Sprintf(format, values...) + "; nothing was changed"}
}

// parse gives nil, and a doubt, for a method that cannot be rewritten.
func (p *planner) parse(method code.Method) *syntax.Method {
	parsed, err := syntax.ParseMethod(method.Source, p.dialect)
	switch {
	case method.Source == "":
		p.Doubts = append(p.Doubts, fmt.Sprintf("%v has no source, and was not changed", method.MethodRef))
	case method.Inexact != "" && !method.Decompiled:
		p.Doubts = append(p.Doubts, fmt.Sprintf("%v was not changed: %s", method.MethodRef, method.Inexact))
	case err != nil:
		p.Doubts = append(p.Doubts, fmt.Sprintf("%v was not changed, because it does not parse: %v", method.MethodRef, err))
	default:
		return parsed
	}
	return nil
}

// doubt notes the first of some places in a method.
func (p *planner) doubt(method code.Method, what string, places []syntax.Span) {
	if len(places) > 0 {
		_, line := syntax.LineAt(method.Source, places[0].Start)
		p.Doubts = append(p.Doubts, fmt.Sprintf("%v %s  | %s", method.MethodRef, what, text.OneLine(line, 100)))
	}
}

func targetOf(method code.Method) code.Target {
	return code.Target{Kind: code.KindMethod, Class: method.FullName, Side: method.Side, Selector: method.Selector}
}

// rewritten gives the change that edits a method in place. It may go on naming whatever it has named so far.
func (p *planner) rewritten(method code.Method, parsed *syntax.Method, edits []syntax.Edit) code.Change {
	if slices.Contains(p.system, method.MethodRef) {
		p.reached = append(p.reached, method.String())
	}
	if method.Decompiled {
		p.Doubts = append(p.Doubts, fmt.Sprintf("%v has no source, and was changed from its decompiled form", method.MethodRef))
	}
	after := &code.State{Text: parsed.Apply(edits), Protocol: method.Protocol, Package: method.Package, Exact: method.Exact}
	return code.Change{Target: targetOf(method), Before: method.State(), After: after, AllowUndeclared: true}
}

// checkNewName refuses what cannot name a class or a variable in the image.
func (p *planner) checkNewName() error {
	if !syntax.IsIdentifier(p.NewName) || syntax.IsReserved(p.NewName) || !p.canSpell(p.NewName) {
		return refuse(Invalid, "%.80q cannot be the name of a %s", p.NewName, p.Kind)
	}
	return nil
}

// canSpell tells whether the image's compiler would read a name as it is meant.
func (p *planner) canSpell(name string) bool {
	signature := strings.ReplaceAll(name, ":", ": argument ")
	if syntax.IsBinary(name) {
		signature += " argument"
	}
	parsed, err := syntax.ParseMethod(signature, p.dialect)
	return err == nil && parsed.Signature.Selector == name
}

// mentionsNewName tells whether a method has the new name already, for something else that would hide it or be hidden.
func (p *planner) mentionsNewName(parsed *syntax.Method) bool {
	return slices.ContainsFunc(parsed.Variables, func(variable syntax.Variable) bool { return variable.Name == p.NewName })
}
