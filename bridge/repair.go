package bridge

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/lazy"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/internal/wire"
	"clibridge/smalltalk"
)

// RepairStep sets one variable in the objects of the collection that an expression answers. The value is an expression
// too, with each object as self. Both see the steps before this one, and none after it.
func RepairStep(objects, variable, value string) Step {
	change := code.NewRepair(rand.Text(), text.WithLF(objects), variable, text.WithLF(value))
	step := ExactStep(change)
	step.invalid = cmp.Or(checkCode("objects", objects), checkCode("value", value), checkAssignments(value), checkNoBlock(value))
	if !syntax.IsIdentifier(variable) {
		step.invalid = badRequest(fmt.Sprintf("%.60q is not the name of a variable", variable))
	}
	return step
}

// checkAssignments refuses the slip "total := 0", which would change the objects even in a dry run.
func checkAssignments(value string) error {
	for _, dialect := range smalltalk.DialectNames() {
		parsed, err := syntax.ParseExpression(value, smalltalk.Dialect(dialect))
		if err != nil {
			continue
		}
		if at := slices.IndexFunc(parsed.Variables, func(each syntax.Variable) bool { return each.Access == syntax.Write && !each.IsLocal }); at >= 0 {
			return badRequest(fmt.Sprintf("the value assigns to %s, and that could not be taken back; give only the new value", parsed.Variables[at].Name))
		}
		break
	}
	return nil
}

var oneArgumentBlock = lazy.Compile(`(?s)^\s*\[\s*:\s*\w+\s*\|.*\]\s*\.?\s*$`)

// checkNoBlock refuses the slip "[:each | each total + 1]", which would put that block into every object.
func checkNoBlock(value string) error {
	if oneArgumentBlock().MatchString(value) {
		return badRequest("the value is a block; give an expression, in which each object is self. To store a block, write yourself after it")
	}
	return nil
}

// Repairs identifies what the set's repairs do, and where they stand. It is empty if it has none.
func (s ChangeSet) Repairs() string {
	var all strings.Builder
	for at, step := range s.Steps {
		if step.isRepair {
			fmt.Fprintln(&all, at, len(s.Steps), step.subject)
		}
	}
	return all.String()
}

// checkRepairs refuses a repair for a server from before OBJECTS, which came with it.
func (c *Client) checkRepairs(changes []code.Change) error {
	if !c.peers.has("OBJECTS") && slices.ContainsFunc(changes, func(change code.Change) bool { return change.Kind == code.KindRepair }) {
		return publicError(wire.NeedsUpgrade("repairs"))
	}
	return nil
}
