package changeset_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
)

// forRandomSets checks a property of seeded sets, each between a first image and a last one.
func forRandomSets(t *testing.T, holds func(first, last image, changes []code.Change) error) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 12))
		_, first := image{}.evolve(random, 12)
		changes, last := first.evolve(random, 1+random.IntN(14))
		if err := holds(first, last, changes); err != nil {
			t.Fatalf("seed %d: %v\nThe first image:\n%v\nThe changes:\n%s", seed, err, first, changeset.Diff(changes))
		}
	}
}

// leadsTo loads changes. If checked, each must also find its Before, as in a change set.
func leadsTo(from, want image, changes []code.Change, checked bool) error {
	got := from.clone()
	for _, change := range changes {
		if now := got.state(code.StateQuery{Target: change.Target}); checked && !changeset.Same(now, change.Before) {
			return fmt.Errorf("%s: expects\n%s\nand finds\n%s", changeset.Describe(change), changeset.StateText(change.Before), changeset.StateText(now))
		}
		if err := got.load(change); err != nil {
			return fmt.Errorf("%s: %w, in\n%s", changeset.Describe(change), err, changeset.Diff(changes))
		}
	}
	if got.String() != want.String() {
		return fmt.Errorf("got\n%v\nwant\n%v\nfrom\n%s", got, want, changeset.Diff(changes))
	}
	return nil
}

func TestNetResultLoadsAndGivesTheLastImage(t *testing.T) {
	forRandomSets(t, func(first, last image, changes []code.Change) error {
		return leadsTo(first, last, changeset.Net(changes), false)
	})
}

func TestSetAndItsInverseComeToNothing(t *testing.T) {
	forRandomSets(t, func(_, _ image, changes []code.Change) error {
		if net := changeset.Net(slices.Concat(changes, changeset.Inverse(changes))); len(net) > 0 {
			return fmt.Errorf("they come to\n%s", changeset.Diff(net))
		}
		return nil
	})
}

func TestFittedSetLeadsThereAndItsInverseBack(t *testing.T) {
	forRandomSets(t, func(first, last image, changes []code.Change) error {
		there, conflicts := first.snapshot(changes).Fit(changes)
		back, backConflicts := last.snapshot(changes).Fit(changeset.Inverse(changes))
		if conflicts = append(conflicts, backConflicts...); len(conflicts) > 0 {
			return fmt.Errorf("a conflict at: %s", changeset.Describe(conflicts[0].Change))
		}
		if err := leadsTo(first, last, there, true); err != nil {
			return err
		}
		return leadsTo(last, first, back, true)
	})
}

func TestLastImageHasEveryChangeAndEveryResult(t *testing.T) {
	forRandomSets(t, func(_, last image, changes []code.Change) error {
		if at := slices.Index(last.snapshot(changes).Has(changes), false); at >= 0 {
			return fmt.Errorf("it lacks change %d", at+1)
		}
		for _, result := range changeset.Results(changes) {
			if !changeset.Same(last.state(code.StateQuery{Target: result.Target}), result.After) {
				return fmt.Errorf("it lacks the result: %s", changeset.Describe(result))
			}
		}
		return nil
	})
}

func edit(before, after string) code.Change {
	target := code.Target{Kind: code.KindMethod, Class: "A", Side: code.InstanceSide, Selector: "m"}
	return code.Change{Target: target, Before: &code.State{Text: before}, After: &code.State{Text: after}}
}

func TestFitNamesCodeThatIsNeitherBeforeNorAfter(t *testing.T) {
	hotfixed := image{"A": {Name: "A", Superclass: "Object", Methods: []code.Method{edit("", "m ^#hotfix").After.AsMethod(edit("", "").Method())}}}
	changes := []code.Change{edit("m ^1", "m ^2")}
	fitted, conflicts := hotfixed.snapshot(changes).Fit(changes)
	if len(conflicts) != 1 || conflicts[0].Now.Text != "m ^#hotfix" || fitted[0].Before.Text != "m ^#hotfix" {
		t.Fatalf("got %+v and %+v", fitted, conflicts)
	}
}

func TestLineEndsCountOnlyInsideLiterals(t *testing.T) {
	layout, literal := edit("m\r\n\t^1\r\n", "m\n\t^1"), edit("m ^'\n'", "m ^'\n'")
	literal.Before.Exact = "crlf=1"
	if !changeset.Same(layout.Before, layout.After) || changeset.Same(literal.Before, literal.After) {
		t.Error("the comparison is wrong")
	}
	if diff := changeset.Diff([]code.Change{literal}); !strings.Contains(diff, "-(encoding and line ends: crlf=1)") {
		t.Errorf("the diff is\n%s", diff)
	}
}
