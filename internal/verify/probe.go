package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
)

const scratchCategory = "CliBridge-Scratch"

// probe is one check's hold on the image. It keeps the first thing that goes wrong.
type probe struct {
	ctx    context.Context
	client *bridge.Client
	server bridge.Server
	// class is the check's scratch class, and created has all that are to be removed.
	class   string
	created []string
	err     error
}

// ok notes an error, and reports that there has been none so far.
func (p *probe) ok(err error) bool {
	if p.err == nil {
		p.err = err
	}
	return p.err == nil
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

func (p *probe) create(class bridge.Class) {
	class.Category = scratchCategory
	p.created = append(p.created, class.Name)
	_, err := p.client.CreateClass(p.ctx, class)
	p.ok(err)
}

func (p *probe) method(selector string) bridge.MethodRef {
	return bridge.MethodRef{Class: p.class, Side: bridge.InstanceSide, Selector: selector}
}

func (p *probe) newEdit(source string) bridge.Edit {
	return bridge.Edit{MethodRef: p.method(""), Source: source}
}

func (p *probe) edit(edit bridge.Edit) bridge.Change {
	change, err := p.client.Edit(p.ctx, edit, nil)
	p.ok(err)
	return change
}

func (p *probe) install(sources ...string) {
	for _, source := range sources {
		p.edit(p.newEdit(source))
	}
}

func (p *probe) source(ref bridge.MethodRef) bridge.Method {
	method, err := p.client.Source(p.ctx, ref)
	p.ok(err)
	return method
}

// scratch puts the scratch class's name in place of "Scratch".
func (p *probe) scratch(code string) string {
	return strings.ReplaceAll(code, "Scratch", p.class)
}

func (p *probe) evaluates(expression, want string) {
	value, err := p.client.Eval(p.ctx, p.scratch(expression), bridge.Job{})
	p.ok(err)
	equal(p, expression, value.Result, want)
}

func (p *probe) fails(expression string, job bridge.Job, code bridge.Code) bridge.Error {
	_, err := p.client.Eval(p.ctx, p.scratch(expression), job)
	return p.refused(expression, err, code)
}

// found gives a search's matches as "Class>>selector", with any access.
func (p *probe) found(matches bridge.List[bridge.Match], err error) []string {
	p.ok(err)
	var names []string
	for _, match := range matches.Items {
		ref := bridge.MethodRef{Class: match.Class, Side: match.Side, Selector: match.Selector}
		names = append(names, strings.TrimSuffix(strings.TrimSpace(ref.String()+" "+match.Access), ">>"))
	}
	return names
}

func hasFrame(failure *bridge.Failure, selector string) bool {
	return failure != nil && slices.ContainsFunc(failure.Frames, func(frame bridge.Frame) bool { return strings.HasSuffix(frame.Method, selector) })
}
