package changeset_test

import (
	"slices"
	"testing"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
)

func TestSeriesHasTheNetResultOfItsChanges(t *testing.T) {
	forRandomSets(t, func(first, last image, changes []code.Change) error {
		var series changeset.Series
		for _, change := range slices.Backward(changes) {
			series.Prepend([]code.Change{change})
		}
		return leadsTo(first, last, changeset.Net(series.Changes()), false)
	})
}

func TestSeriesKeepsOneChangeForManyEdits(t *testing.T) {
	var series changeset.Series
	series.Prepend([]code.Change{edit("m ^2", "m ^3"), edit("m ^3", "m ^4")})
	series.Prepend([]code.Change{edit("m ^1", "m ^2")})
	if got := series.Changes(); len(got) != 1 || got[0].Before.Text != "m ^1" || got[0].After.Text != "m ^4" {
		t.Fatal(changeset.Diff(got))
	}
}
