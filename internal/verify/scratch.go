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

const scratchCategory = "CliBridge-Scratch"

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

// cleanUp removes the scratch classes, also after an interrupt, and gives an error for each that is left.
func (p *probe) cleanUp() (left []error) {
	p.ctx = context.WithoutCancel(p.ctx)
	for _, name := range slices.Backward(p.created) {
		if _, err := p.change(bridge.DeleteClassStep(name)); err != nil && bridge.CodeOf(err) != bridge.CodeNotFound {
			left = append(left, fmt.Errorf("%s, in the category %s, is left over: %w", name, scratchCategory, err))
		}
	}
	return left
}
