package changeset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clibridge/internal/code"

	"github.com/aymanbagabas/go-udiff"
)

// Describe says in a few words what a change does.
func Describe(change code.Change) string {
	before, after := change.Before, change.After
	switch {
	case change.Kind == code.KindInitializer:
		return fmt.Sprintf("ran %v", change.Target)
	case change.Kind == code.KindRepair:
		return describeRepair(change)
	case change.Kept:
		return fmt.Sprintf("kept %v for running code", change.Target)
	case after == nil:
		return fmt.Sprintf("deleted %v", change.Target)
	case before == nil:
		return fmt.Sprintf("created %v", change.Target)
	case NewName(change) != change.Class:
		return fmt.Sprintf("renamed %v to %s", change.Target, code.Path(NewName(change)))
	case change.Renamed.From != "":
		return fmt.Sprintf("renamed the variable %s of %v to %s", change.Renamed.From, change.Target, change.Renamed.To)
	case change.Redefines():
		return fmt.Sprintf("redefined %v (%s)", change.Target, DescribeRedefinition(before.Class, after.Class))
	case change.Kind == code.KindMethod && before.Text == after.Text && !sameWhereKnown(before.Protocol, after.Protocol):
		return fmt.Sprintf("moved %v to the protocol %q", change.Target, after.Protocol)
	}
	return fmt.Sprintf("updated %v", change.Target)
}

// Variables are a class's own variables of one kind.
type Variables struct {
	Kind  string
	Names *[]string
}

// VariablesOf gives the instance, class and class-instance variables.
func VariablesOf(class *code.Class) []Variables {
	return []Variables{{"instance", &class.InstanceVariables}, {"class", &class.ClassVariables}, {"class-instance", &class.ClassInstanceVariables}}
}

// DescribeRedefinition says in a few words how two definitions of a class differ.
func DescribeRedefinition(before, after *code.Class) string {
	var parts []string
	for at, is := range VariablesOf(after) {
		was := VariablesOf(before)[at]
		added, removed := without(*is.Names, *was.Names), without(*was.Names, *is.Names)
		if len(added) > 0 {
			parts = append(parts, fmt.Sprintf("added %s variable %s", is.Kind, strings.Join(added, ", ")))
		}
		if len(removed) > 0 {
			parts = append(parts, fmt.Sprintf("removed %s variable %s", is.Kind, strings.Join(removed, ", ")))
		}
		if len(added)+len(removed) == 0 && is.Kind != "class" && !slices.Equal(*is.Names, *was.Names) {
			parts = append(parts, "reordered "+is.Kind+" variables")
		}
	}
	if !sameClassName(before.Superclass, after.Superclass) {
		parts = append(parts, "superclass "+code.Path(after.Superclass))
	}
	for _, detail := range [][3]string{{"category", before.Category, after.Category}, {"package", before.Package, after.Package}, {"shape", before.Shape, after.Shape}} {
		if detail[1] != detail[2] {
			parts = append(parts, fmt.Sprintf("%s %q", detail[0], detail[2]))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), "no difference")
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// Diff shows each change as a unified diff, with everything that it changes.
func Diff(changes []code.Change) string {
	var diffs []string
	for _, change := range changes {
		for _, part := range Expand(change) {
			diffs = append(diffs, diffOf(part))
		}
	}
	return strings.Join(diffs, "\n")
}

// DiffAgainst shows how a change's After, which is the code of the named image, differs from its Before.
func DiffAgainst(change code.Change, image string) string {
	whole := func(state *code.State) string {
		if state != nil && state.Protocol != "" {
			return StateText(state) + "(protocol: " + state.Protocol + ")\n"
		}
		text, parts := StateText(state), Parts("", state)
		for _, target := range slices.SortedFunc(maps.Keys(parts), CompareTargets) {
			text += StateText(parts[target])
		}
		return text
	}
	return strings.TrimSuffix(udiff.Unified("expected", image, whole(change.Before), whole(change.After)), "\n")
}

func diffOf(change code.Change) string {
	if change.Kind == code.KindRepair {
		return diffOfRepair(change)
	}
	before, after := cmp.Or(change.Before, &code.State{}), cmp.Or(change.After, &code.State{})
	heading := Describe(change)
	for _, detail := range [][3]string{{"protocol", before.Protocol, after.Protocol}, {"package", before.Package, after.Package}} {
		if name, was, is := detail[0], detail[1], detail[2]; is != "" && was == "" {
			heading += fmt.Sprintf(", %s %q", name, is)
		} else if is != "" && is != was && strings.HasPrefix(heading, "moved") && name == "protocol" {
			heading += fmt.Sprintf(" (was %q)", was)
		} else if is != "" && is != was {
			heading += fmt.Sprintf(", %s %q (was %q)", name, is, was)
		}
	}
	if change.Force {
		heading += ", forced"
	}
	diff := udiff.Unified("before", "after", StateText(change.Before), StateText(change.After))
	return strings.TrimSuffix("=== "+heading+"\n"+strings.TrimPrefix(diff, "--- before\n+++ after\n"), "\n")
}

// StateText gives a state as lines to compare. It is empty only for what does not exist, and an empty comment.
func StateText(state *code.State) string {
	switch {
	case state == nil:
		return ""
	case state.Class != nil:
		return definitionText(state.Class)
	case state.Unknown:
		return "(source not available)\n"
	case state.Exact != "":
		return fmt.Sprintf("%s\n(encoding and line ends: %s)\n", state.Text, state.Exact)
	case state.Text == "":
		return ""
	}
	return strings.TrimSuffix(state.Text, "\n") + "\n"
}

func definitionText(class *code.Class) string {
	var text strings.Builder
	for _, line := range [][2]string{
		{"Class", class.Name}, {"Superclass", code.Path(class.Superclass)},
		{"Instance Variables", strings.Join(class.InstanceVariables, " ")},
		{"Class Variables", strings.Join(slices.Sorted(slices.Values(class.ClassVariables)), " ")},
		{"Class Instance Variables", strings.Join(class.ClassInstanceVariables, " ")},
		{"Category", class.Category}, {"Package", class.Package}, {"Shape", class.Shape},
	} {
		if line[1] != "" {
			text.WriteString(line[0] + ": " + line[1] + "\n")
		}
	}
	return text.String()
}
