package ops

import (
	"context"
	"sync"
	"time"

	"clibridge/bridge"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/journal"
)

func init() {
	define[Repair](Operation{
		Name: "repair", Title: "Repair data", Effect: Evaluates,
		Description: "Set one variable in many live objects, all or none; revert puts the old values back. " +
			"In apply_changes it sees only the changes before it: add a variable, repair it, then change methods and remove the old one.",
	})
}

// Repair sets one variable in the objects that an expression selects.
type Repair struct {
	Objects  string `arg:"objects,required,verbatim" help:"An expression that answers a collection"`
	Variable string `arg:"variable,required"`
	Value    string `arg:"value,required,verbatim" help:"An expression, with each object as self"`
	DryRun   bool   `arg:"dry_run" help:"Only show the count, and old and new values"`
	Deadline
}

func (r Repair) step() (bridge.Step, error) {
	return bridge.RepairStep(r.Objects, r.Variable, r.Value), nil
}

func (r Repair) Run(ctx context.Context, c Call) (Result, error) {
	return c.applyStep(ctx, r, bridge.ChangeSet{Command: "REPAIR", DryRun: r.DryRun}, r.Deadline)
}

// describeRepairs continues a line with the count of each repair.
func describeRepairs(changes []code.Change) (counts string) {
	for _, change := range changes {
		if change.Kind == code.KindRepair {
			counts += "; " + changeset.Describe(change)
		}
	}
	return counts
}

// previewLifetime is for how long the dry run that a person has approved can stand in the question about the repair itself.
const previewLifetime = 5 * time.Minute

// lastPreview is the last dry run that had repairs.
type lastPreview struct {
	mu      sync.Mutex
	key     cacheKey
	changes []code.Change
	taken   time.Time
}

func (p *lastPreview) store(key cacheKey, changes []code.Change) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.key, p.changes, p.taken = key, changes, time.Now()
}

// take gives it once, or nil.
func (p *lastPreview) take(key cacheKey) []code.Change {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.key != key || time.Since(p.taken) > previewLifetime {
		return nil
	}
	p.key = cacheKey{}
	return p.changes
}

// sendWithPreview lets the question under confirm show what a repair would do. Only a dry run can tell that, and it
// runs the repair's expressions, so it needs an approval of its own.
func (c Call) sendWithPreview(ctx context.Context, set bridge.ChangeSet, deadline Deadline, recording journal.Recording) (changed, error) {
	key := cacheKey{c.Name + " " + c.Address, set.Repairs()}
	if key.request == "" || !c.opened.Profile.Confirm {
		return c.sendSet(ctx, set, deadline, recording)
	}
	if !set.DryRun {
		set.Preview = c.preview.take(key)
	}
	if set.Preview == nil {
		trial := set
		trial.DryRun = true
		data, err := c.sendSet(ctx, trial, deadline, journal.Recording{})
		if err == nil && set.DryRun {
			c.preview.store(key, data.Changes)
		}
		if err != nil || set.DryRun {
			return data, err
		}
		set.Preview = data.Changes
	}
	return c.sendSet(ctx, set, deadline, recording)
}
