package changeset

import (
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/text"
)

// uncounted gives a repair without what one image has reported of it. One that the image skipped is to be made again.
func uncounted(change code.Change) code.Change {
	details := change.RepairOf()
	details.Count, details.AtMost, change.Sample = nil, nil, nil
	if change.Repairs() {
		return code.NewRepair(details.ID, details.Objects, change.Selector, change.After.Text)
	}
	return change.WithRepair(details)
}

// withStandingRepairs leaves out the reverts of repairs, the repairs that they took back, and repeats.
func withStandingRepairs(changes []code.Change) []code.Change {
	standing := map[string]int{}
	for at, change := range changes {
		if _, stands := standing[change.RepairOf().ID]; change.Repairs() && !stands {
			standing[change.RepairOf().ID] = at
		} else if change.Kind == code.KindRepair && !change.Repairs() {
			delete(standing, change.RepairOf().ID)
		}
	}
	var kept []code.Change
	for at, change := range changes {
		if place, stands := standing[change.RepairOf().ID]; change.Kind != code.KindRepair || (stands && place == at) {
			kept = append(kept, change)
		}
	}
	return kept
}

// Net gives the net result of a series of changes, in an order in which a dialect's own loader can take them one at
// a time. A class that is created has no comment and no methods there: they follow as changes of their own.
// A repair keeps its place, since it needs the code as it was then.
func Net(changes []code.Change) (net []code.Change) {
	changes = withStandingRepairs(changes)
	for {
		at := slices.IndexFunc(changes, code.Change.Repairs)
		if at < 0 {
			return append(net, netOfCode(changes)...)
		}
		net, changes = append(append(net, netOfCode(changes[:at])...), uncounted(changes[at])), changes[at+1:]
	}
}

// Migrates reports whether a class loses a variable after a repair. The repaired variable is then the only one with its data.
func Migrates(changes []code.Change) bool {
	first := slices.IndexFunc(changes, code.Change.Repairs)
	return first >= 0 && slices.ContainsFunc(changes[first:], func(change code.Change) bool {
		if !change.Redefines() {
			return false
		}
		before, after := change.Before.Class, change.After.Class
		remaining := slices.Concat(after.InstanceVariables, after.ClassInstanceVariables)
		return slices.ContainsFunc(slices.Concat(before.InstanceVariables, before.ClassInstanceVariables), func(name string) bool { return !slices.Contains(remaining, name) })
	})
}

func describeRepair(change code.Change) string {
	objects := text.OneLine(change.RepairOf().Objects, 80)
	if count := change.RepairOf().Count; count != nil {
		objects = text.Count(*count, "object")
	}
	switch {
	case change.WasSkipped():
		return fmt.Sprintf("left %s as it is", change.Selector)
	case change.Repairs():
		return fmt.Sprintf("repaired %s in %s", change.Selector, objects)
	}
	return fmt.Sprintf("put back %s in %s", change.Selector, objects)
}

// diffOfRepair shows both expressions whole, since a person approves what it shows.
func diffOfRepair(change code.Change) string {
	lines := []string{"=== " + describeRepair(change), "objects: " + change.RepairOf().Objects}
	if change.Repairs() {
		lines = append(lines, "value: "+change.After.Text)
	}
	for _, each := range change.Sample {
		lines = append(lines, strings.ReplaceAll(fmt.Sprintf("  %s -> %s  in %s", each.Old, each.New, each.Object), "\n", `\n`))
	}
	return strings.Join(lines, "\n")
}
