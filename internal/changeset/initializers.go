package changeset

import (
	"slices"

	"clibridge/internal/code"
)

// fitRun fits a step that only runs something. An initializer that ran because its class or variable was new is left out
// where the image has that already, since it would overwrite live values.
func fitRun(step code.Change, earlier, fitted []code.Change) []code.Change {
	if step.Kind == code.KindInitializer {
		if introduces(earlier, step.Target) && !introduces(fitted, step.Target) {
			return nil
		}
		step.After = &code.State{Text: step.After.Text}
	}
	return []code.Change{step}
}

// introduces reports whether some changes make the class or the variable that an initializer is for.
func introduces(changes []code.Change, initializer code.Target) bool {
	has := func(state *code.State) bool {
		return state != nil && (initializer.Selector == "" || slices.Contains(state.Class.ClassVariables, initializer.Selector))
	}
	return slices.ContainsFunc(changes, func(change code.Change) bool {
		return change.Kind == code.KindClass && !has(change.Before) && has(change.After) && code.Path(NewName(change)) == code.Path(initializer.Class)
	})
}

type initializer struct {
	class *history
	step  code.Change
}

// lastInitializers gives each initializer once, under its class's last name, unless its class or its variable has gone.
func (n *histories) lastInitializers() (steps []code.Change) {
	taken := map[code.Target]bool{}
	for _, each := range slices.Backward(n.initializers) {
		h, step := each.class, each.step
		step.Class, step.After = h.name, &code.State{Text: step.After.Text}
		isGone := h.deleted() || (h.definition != nil && step.Selector != "" && !slices.Contains(h.definition.last.Class.ClassVariables, step.Selector))
		if !isGone && !taken[step.Target] {
			steps, taken[step.Target] = append(steps, step), true
		}
	}
	slices.Reverse(steps)
	return steps
}
