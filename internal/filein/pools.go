package filein

import (
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
)

// A file may make a pool dictionary in an expression, and then define classes that import it. Expressions run last,
// so such a class is made without the pool, and imports it in a second change set once the pool has been filled.

// deferPools takes the pools that the expressions make out of a class's definition, unless it has them already.
func (p *planner) deferPools(c *class) {
	shape := c.now.ShapeParts()
	wanted, last := shape["pools"], -1
	early := slices.DeleteFunc(strings.Fields(wanted), func(pool string) bool {
		if c.before != nil && slices.Contains(strings.Fields(c.before.ShapeParts()["pools"]), pool) {
			return false
		}
		at, isMade := p.lastToFill(code.ShortName(pool))
		if isMade {
			last = max(last, at)
		}
		return isMade
	})
	if last < 0 {
		return
	}
	whole := c.now.Shape
	shape["pools"] = strings.Join(early, " ")
	c.now.Shape = shapeOf(shape)
	p.Imports[last] = append(p.Imports[last], code.Class{FullName: c.now.FullName, Shape: whole})
}

// lastToFill gives the last expression that names a global, and whether one of them may define it.
func (p *planner) lastToFill(name string) (last int, isMade bool) {
	for at, expression := range p.Expressions {
		if !strings.Contains(expression.Text, name) {
			continue
		}
		if parsed, err := syntax.ParseExpression(expression.Text, p.dialect); err == nil {
			last, isMade = at, isMade || len(parsed.Symbols(name)) > 0
		}
	}
	return last, isMade
}
