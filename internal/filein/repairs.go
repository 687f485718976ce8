package filein

import (
	"context"
	"fmt"
	"slices"

	"clibridge/internal/chunks"
	"clibridge/internal/code"
)

var repairForm = form(fmt.Sprintf(chunks.RepairStatements, "NAME", "TEXT", "ARGUMENT", "ARGUMENT", "ARGUMENT") + "END")

// planRepairs plans everything up to the last repair, and gives the other declarations. A repair is a step of the change
// set, in its place, because it may read a variable that a later definition removes.
func (p *planner) planRepairs(ctx context.Context, image Image, declarations []Origin) (rest []Origin, _ error) {
	for {
		at := slices.IndexFunc(declarations, func(d Origin) bool { return d.repair != nil })
		if at < 0 {
			return declarations, nil
		}
		if err := p.foldAll(declarations[:at]); err != nil {
			return nil, err
		}
		p.planClasses()
		if p.repaired == nil {
			p.repaired = map[methodKey]*code.State{}
		}
		if err := p.planMethods(ctx, image); err != nil {
			return nil, err
		}
		p.finishPart()
		p.add(declarations[at], *declarations[at].repair)
		declarations, p.methods, p.order = declarations[at+1:], map[methodKey]*method{}, nil
	}
}
