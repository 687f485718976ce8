package bridge

import (
	"cmp"
	"slices"

	"clibridge/internal/code"
)

// changeSetResult is the reply to CHANGESET.
type changeSetResult struct {
	Changes  []reportedChange `json:"changes"`
	Tests    TestResult       `json:"tests"`
	Warnings []string         `json:"warnings"`
}

// reportedChange is a change as the image made it.
type reportedChange struct {
	Class        string               `json:"class"`
	Before       *reportedState       `json:"before"`
	After        *reportedState       `json:"after"`
	Irreversible string               `json:"irreversible"`
	Kept         bool                 `json:"kept"`
	Sample       []code.RepairedValue `json:"sample"`
}

// reportedState is left empty, with Same set, where it equals the state that was sent.
type reportedState struct {
	code.State
	Same bool `json:"same"`
}

func (r *reportedState) or(sent *code.State) *code.State {
	switch {
	case r == nil:
		return nil
	case r.Same:
		return sent
	}
	return r.Received()
}

// revise gives the planned changes as the image reports them.
func revise(planned []code.Change, reported []reportedChange) []code.Change {
	changes := slices.Clone(planned)
	for at := range min(len(changes), len(reported)) {
		change, report := &changes[at], reported[at]
		change.Class, change.Irreversible = cmp.Or(report.Class, change.Class), report.Irreversible
		change.Kept, change.Sample = report.Kept, report.Sample
		change.Before, change.After = report.Before.or(change.Before), report.After.or(change.After)
	}
	return changes
}
