package verify

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
)

const (
	scratchCategory = "CliBridge-Scratch"
	// maxScratchClasses are removed together, since each removal searches the whole image for their users.
	maxScratchClasses = 20
)

// attempt runs a check, with a scratch class if it writes.
func (p *probe) attempt(c check) {
	// A check that goes on after a failed request may meet a missing result.
	defer func() {
		if cause := recover(); cause != nil {
			p.ok(fmt.Errorf("the check could not go on: %v", cause))
		}
	}()
	if c.writes {
		p.createScratchClass()
	}
	c.run(p)
}

// createScratchClass falls back on an evaluation, so that an adapter which cannot define classes fails only the
// checks that are about that. All the dialects understand this form of definition.
func (p *probe) createScratchClass() {
	p.class = "VerifyScratch" + strings.ToLower(rand.Text()[:10])
	p.created = append(p.created, p.class)
	_, p.creationError = p.change(bridge.CreateClassStep(code.Class{Name: p.class, Category: scratchCategory, InstanceVariables: []string{"total", "items"}, ClassVariables: []string{"Shared"}}))
	if isLate(p.creationError) {
		p.ok(p.creationError)
	} else if p.creationError != nil {
		// If this fails too, a check that needs the class says so.
		_, _ = p.client.Eval(p.ctx, fmt.Sprintf("Object subclass: #%s instanceVariableNames: 'total items' classVariableNames: 'Shared' "+
			"poolDictionaries: '' category: '%s'", p.class, scratchCategory), bridge.Job{})
	}
}

func (p *probe) create(class code.Class) {
	class.Category = scratchCategory
	p.created = append(p.created, class.Name)
	_, err := p.change(bridge.CreateClassStep(class))
	p.ok(err)
}

// removeScratch removes the scratch classes, also after an interrupt, and notes each that is left.
func (s *suite) removeScratch(ctx context.Context) {
	p := &probe{ctx: context.WithoutCancel(ctx), client: s.client}
	var names []string
	var steps []bridge.Step
	for _, name := range slices.Backward(s.scratch) {
		if _, err := s.client.Class(p.ctx, name); bridge.CodeOf(err) != bridge.CodeNotFound {
			names, steps = append(names, name), append(steps, bridge.DeleteClassStep(name))
		}
	}
	if s.scratch = nil; len(steps) == 0 {
		return
	}
	if _, err := p.trySet(steps...); err == nil {
		return
	}
	for at, step := range steps {
		if _, err := p.change(step); err != nil && bridge.CodeOf(err) != bridge.CodeNotFound {
			s.leftOver = append(s.leftOver, fmt.Errorf("%s, in the category %s, is left over: %w", names[at], scratchCategory, err))
		}
	}
	// These faults belong to no check.
	s.report.Handled = distinct(s.report.Handled, s.faults(p.ctx, bridge.FaultQuery{}), bridge.FaultFailed)
}
