package verify

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/smalltalk"
)

// probe is one check's access to the image. It collects what goes wrong, and the check goes on.
type probe struct {
	ctx    context.Context
	giveUp context.CancelFunc
	client *bridge.Client
	dial   func(context.Context) (net.Conn, error)
	server bridge.Server
	// isTrial is as in Target.
	isTrial bool
	// class is the check's scratch class, and created has all that are to be removed.
	class         string
	created       []string
	creationError error
	problems      []error
	// skipped is set by a check that finds that it does not apply, and says why.
	skipped string
}

// ok notes an error, and reports that there has been none so far. A request that was not answered in time ends the
// check, as each further one would wait as long.
func (p *probe) ok(err error) bool {
	if err != nil && !slices.ContainsFunc(p.problems, isLate) {
		p.problems = append(p.problems, err)
	}
	if isLate(err) {
		p.giveUp()
	}
	return len(p.problems) == 0
}

func (p *probe) expect(holds bool, what string) {
	if !holds {
		p.ok(errors.New("expected " + what))
	}
}

func equal[Value comparable](p *probe, what string, got, want Value) {
	if got != want {
		p.ok(fmt.Errorf("%s is %.200q, not %.200q", what, fmt.Sprint(got), fmt.Sprint(want)))
	}
}

func includes[Item comparable](p *probe, what string, items []Item, want Item) {
	if !slices.Contains(items, want) {
		p.ok(fmt.Errorf("%s lacks %v", what, want))
	}
}

func (p *probe) contains(what, text, part string) {
	if !strings.Contains(text, part) {
		p.ok(fmt.Errorf("%s lacks %q: it is %.200q", what, part, text))
	}
}

// refused expects an error with a code, and gives it.
func (p *probe) refused(what string, err error, code bridge.Code) bridge.Error {
	refusal, ok := errors.AsType[*bridge.Error](err)
	switch {
	case !ok:
		p.ok(fmt.Errorf("%s was not refused with %s", what, code))
		return bridge.Error{}
	case refusal.Code != code:
		p.ok(fmt.Errorf("%s gave %s, not %s: %w", what, refusal.Code, code, err))
	}
	return *refusal
}

// firstClass gives the first of the names that stands for exactly one class, or else the last.
func (p *probe) firstClass(names ...string) string {
	for _, name := range names[:len(names)-1] {
		if _, err := p.client.Class(p.ctx, name); err == nil {
			return name
		}
	}
	return names[len(names)-1]
}

func (p *probe) method(selector string) code.MethodRef {
	return code.MethodRef{Class: p.class, Side: code.InstanceSide, Selector: selector}
}

func (p *probe) newEdit(source string) bridge.Edit {
	return bridge.Edit{MethodRef: p.method(""), Source: p.forServer(source)}
}

// change makes one change, which the original server takes too.
func (p *probe) change(step bridge.Step) (code.Change, error) { return p.changeGuarded(step, nil) }

func (p *probe) changeGuarded(step bridge.Step, guard bridge.Guard) (code.Change, error) {
	applied, err := p.client.ApplySet(p.ctx, bridge.ChangeSet{Steps: []bridge.Step{step}, Guard: guard, AllowPiecemeal: true}, bridge.Job{})
	if err != nil {
		return code.Change{}, err
	}
	return applied.Changes[0], nil
}

func (p *probe) tryEdits(tests []string, edits ...bridge.Edit) (bridge.Applied, error) {
	set := bridge.ChangeSet{Tests: tests}
	for _, edit := range edits {
		set.Steps = append(set.Steps, bridge.EditStep(edit))
	}
	return p.client.ApplySet(p.ctx, set, bridge.Job{})
}

func (p *probe) edit(edit bridge.Edit) code.Change {
	change, err := p.change(bridge.EditStep(edit))
	p.ok(err)
	return change
}

func (p *probe) install(sources ...string) {
	for _, source := range sources {
		p.edit(p.newEdit(source))
	}
}

func (p *probe) source(ref code.MethodRef) code.Method {
	method, err := p.client.Source(p.ctx, ref)
	p.ok(err)
	return method
}

// scratch puts the scratch class's name in place of "Scratch".
func (p *probe) scratch(code string) string {
	return p.forServer(strings.ReplaceAll(code, "Scratch", p.class))
}

// forServer makes code that names the bridge's classes name those of the server that is being checked.
func (p *probe) forServer(code string) string {
	if p.isTrial {
		return smalltalk.InTrial(code)
	}
	return code
}

func (p *probe) evaluates(expression, want string) {
	value, err := p.client.Eval(p.ctx, p.scratch(expression), bridge.Job{})
	if p.ok(err); err == nil {
		equal(p, expression, value.Result, want)
	}
}

func (p *probe) fails(expression string, job bridge.Job, code bridge.Code) bridge.Error {
	_, err := p.client.Eval(p.ctx, p.scratch(expression), job)
	return p.refused(expression, err, code)
}

// found gives a search's matches as "Class>>selector", with any access.
func (p *probe) found(matches bridge.List[code.Match], err error) []string {
	p.ok(err)
	var names []string
	for _, match := range matches.Items {
		ref := code.MethodRef{Class: match.Class, Side: match.Side, Selector: match.Selector}
		names = append(names, strings.TrimSuffix(strings.TrimSpace(ref.String()+" "+match.Access), ">>"))
	}
	return names
}

func hasFrame(failure *bridge.Failure, selector string) bool {
	return failure != nil && slices.ContainsFunc(failure.Frames, func(frame bridge.Frame) bool { return strings.HasSuffix(frame.Method, selector) })
}
