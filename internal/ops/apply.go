package ops

import (
	"context"
	"fmt"

	"clibridge/bridge"
)

func init() {
	define[ApplyChanges](Operation{
		Name: "apply_changes", Title: "Apply changes", Effect: Evaluates,
		Description: "Make several changes as one, and run tests; all is rolled back unless they pass. The changes are live meanwhile. " +
			"Each takes the arguments of its action's tool.",
	})
}

// ApplyChanges applies a set of changes, and keeps it only if the tests pass.
type ApplyChanges struct {
	Changes []Action `arg:"changes,required"`
	Tests   []string `arg:"tests" help:"Classes, Class>>selector or packages"`
	DryRun  bool     `arg:"dry_run" help:"Only check it, and show the diff"`
	Deadline
}

func (r ApplyChanges) Run(ctx context.Context, c Call) (Result, error) {
	set := bridge.ChangeSet{Tests: r.Tests, DryRun: r.DryRun}
	for at, item := range r.Changes {
		step, err := item.step()
		if err != nil {
			return Result{}, fmt.Errorf("change %d: %w", at+1, err)
		}
		set.Steps = append(set.Steps, step)
	}
	data, err := c.applySet(ctx, set, r.Deadline)
	if err != nil {
		return Result{}, err
	}
	summary := data.placed("Applied "+countChanges(data.Changes)) + listChanges(data.Changes)
	if len(r.Tests) == 0 {
		summary, data.Tests = summary+"\nNo tests were named.", &bridge.TestResult{}
	}
	return data.report(summary), nil
}
