package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/ops"
	"clibridge/internal/text"
)

// maxParallelImages is how many images a task runs on at once.
const maxParallelImages = 32

// eachAnnotation marks the commands that take --each. The others refuse it.
const eachAnnotation = "each"

func allowEach(command *cobra.Command) *cobra.Command {
	if command.Annotations == nil {
		command.Annotations = map[string]string{}
	}
	command.Annotations[eachAnnotation] = "true"
	return command
}

// imageTask is a command's work on one image.
type imageTask struct {
	// writes says what the task does, for the question under --each. It is empty for a read.
	writes string
	// toleratesReadOnly is true of a task that leaves out its writes on a read-only image.
	toleratesReadOnly bool
	// check, if set, refuses an image for what its profile says. Under --each, that stops the run before it begins.
	check func(*images.Image) error
	// provesSafe, if set, says after each image of a write whether the remaining ones may now run side by side.
	provesSafe func() bool
	run        func(context.Context, *images.Image) (ops.Result, error)
}

// imageOutcome is how a task went on one image, as --json shows it.
type imageOutcome struct {
	Image   string          `json:"image"`
	OK      bool            `json:"ok"`
	Skipped bool            `json:"skipped,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	*errorReport

	result ops.Result
	err    error
}

// runTask runs a task on the named image or the default one or, with --each, on every image that matches.
func (a *app) runTask(ctx context.Context, name string, task imageTask) error {
	catalog := a.open(a.atTerminal())
	if a.each != "" {
		return a.runOnEach(ctx, catalog, task)
	}
	image, err := catalog.Open(name)
	if err != nil {
		return err
	}
	done := a.console.waitFor(image.Profile.Name)
	outcome := task.runOn(ctx, image)
	done()
	if outcome.err != nil {
		return outcome.err
	}
	return a.show(outcome.result)
}

func (t imageTask) runOn(ctx context.Context, image *images.Image) imageOutcome {
	outcome := imageOutcome{Image: image.Profile.Name}
	if t.check != nil {
		outcome.err = t.check(image)
	}
	if outcome.err == nil {
		outcome.result, outcome.err = t.run(ctx, image)
	}
	if outcome.err != nil {
		outcome.err = fmt.Errorf("%s: %w", outcome.Image, image.Advise(outcome.err))
	}
	outcome.OK = outcome.err == nil && !outcome.result.Failed
	return outcome
}

func (a *app) runOnEach(ctx context.Context, catalog *images.Catalog, task imageTask) error {
	targets, err := catalog.OpenMatching(a.each)
	if err != nil {
		return err
	}
	outcomeOf := func(at int) imageOutcome { return task.runOn(ctx, targets[at]) }
	sideBySide := task.writes == ""
	if sideBySide {
		outcomeOf = inParallel(0, len(targets), outcomeOf)
	} else if err := a.confirmTargets(ctx, task, targets); err != nil {
		return err
	}
	outcomes := make([]imageOutcome, len(targets))
	stopped := false
	for at, image := range targets {
		outcomes[at] = imageOutcome{Image: image.Profile.Name, Skipped: true}
		if !a.json {
			_ = a.console.print("== " + image.Profile.Name)
		}
		if !stopped {
			done := a.console.waitFor(image.Profile.Name)
			outcomes[at] = outcomeOf(at)
			done()
			// Writes that have begun are waited for, whatever happens.
			stopped = (task.writes == "" || !sideBySide) && (ctx.Err() != nil || (task.writes != "" && !outcomes[at].OK))
		}
		a.showOutcome(&outcomes[at])
		if !stopped && !sideBySide && task.provesSafe != nil && task.provesSafe() {
			outcomeOf, sideBySide = inParallel(at+1, len(targets), oneAtATimePerBridge(ctx, targets, outcomeOf)), true
		}
	}
	if a.json {
		if err := printJSON(a.console, outcomes); err != nil {
			return err
		}
	}
	return a.summarise(task, outcomes)
}

// oneAtATimePerBridge keeps two profiles of one image from writing to it at once.
func oneAtATimePerBridge(ctx context.Context, targets []*images.Image, run func(at int) imageOutcome) func(at int) imageOutcome {
	var locks sync.Map
	return func(at int) imageOutcome {
		profile := targets[at].Profile
		place := strconv.Itoa(profile.Port)
		if route, _ := targets[at].Route(ctx); route != nil { // The run reports a route that cannot be resolved.
			place += " via " + route.String()
		}
		lock, _ := locks.LoadOrStore(place, new(sync.Mutex))
		lock.(*sync.Mutex).Lock()
		defer lock.(*sync.Mutex).Unlock()
		return run(at)
	}
}

// inParallel starts the runs from the first on, and gives a function that waits for one of them.
func inParallel(first, count int, run func(at int) imageOutcome) func(at int) imageOutcome {
	outcomes := make([]chan imageOutcome, count)
	for at := range outcomes {
		outcomes[at] = make(chan imageOutcome, 1)
	}
	slots := make(chan struct{}, maxParallelImages)
	for at := first; at < count; at++ {
		go func() {
			slots <- struct{}{}
			outcomes[at] <- run(at)
			<-slots
		}()
	}
	return func(at int) imageOutcome { return <-outcomes[at] }
}

// confirmTargets lists the images that a task will write to, and asks.
func (a *app) confirmTargets(ctx context.Context, task imageTask, targets []*images.Image) error {
	order := ", one after another:"
	if task.provesSafe != nil {
		order = ", side by side once the first has passed:"
	}
	lines := []string{"On " + text.Count(len(targets), "image") + order}
	for at, image := range targets {
		if image.ReadOnly && !task.toleratesReadOnly {
			refusal := &bridge.Error{Code: bridge.CodeReadOnly, Message: image.Profile.Name + " is read-only; nothing was sent to any image"}
			return text.WithHint(refusal, "give --each a pattern that leaves it out, or a list of names with commas between")
		}
		if task.check != nil {
			if err := task.check(image); err != nil {
				return fmt.Errorf("%s: %w; nothing was sent to any image", image.Profile.Name, err)
			}
		}
		lines = append(lines, "  "+image.Profile.Name+": "+image.Profile.Where())
		if twin := slices.IndexFunc(targets, func(other *images.Image) bool { return isSameBridge(other.Profile, image.Profile) }); twin < at {
			lines = append(lines, "    That is the image of "+targets[twin].Profile.Name+" too, which so gets this twice.")
		}
	}
	plan := strings.Join(append(lines, task.writes), "\n")
	if a.yes || !isTerminal(a.console.stderr) {
		if !a.json {
			a.console.tell(plan)
		}
		if a.yes {
			return nil
		}
	}
	return a.console.askToGoOn(ctx, plan, "Go on?")
}

func isSameBridge(a, b config.Profile) bool {
	sameRoute := (a.SSH == nil) == (b.SSH == nil) && (a.SSH == nil || a.SSH.String() == b.SSH.String())
	return sameRoute && a.Port == b.Port && (strings.EqualFold(a.Host, b.Host) || (a.IsLoopback() && b.IsLoopback()))
}

// showOutcome prints an outcome or, under --json, fills in its JSON.
func (a *app) showOutcome(outcome *imageOutcome) {
	switch {
	case a.json && outcome.err != nil:
		outcome.errorReport = reportOf(outcome.err)
	case a.json && !outcome.Skipped:
		var encoded strings.Builder
		_ = outcome.result.WriteJSON(&encoded) // A result's data always encodes.
		outcome.Result = json.RawMessage(encoded.String())
		for _, note := range outcome.result.Notes {
			a.console.tell(outcome.Image + ": " + note)
		}
	case a.json:
	case outcome.Skipped:
		_ = a.console.print("Not run.")
	case outcome.err != nil:
		_ = a.console.print("Failed.")
		a.console.fail(outcome.err, false)
	default:
		_ = a.show(outcome.result) // The summary reports a result that failed.
	}
}

func (a *app) summarise(task imageTask, outcomes []imageOutcome) error {
	var failed, skipped []string
	var failure error
	for _, outcome := range outcomes {
		if outcome.Skipped {
			skipped = append(skipped, outcome.Image)
		} else if !outcome.OK {
			failed, failure = append(failed, outcome.Image), cmp.Or(failure, outcome.err, errFailed)
		}
	}
	succeeded := len(outcomes) - len(failed) - len(skipped)
	summary := fmt.Sprintf("%d of %s succeeded.", succeeded, text.Count(len(outcomes), "image"))
	if len(failed) > 0 {
		summary += " Failed: " + strings.Join(failed, ", ") + "."
	}
	if len(skipped) > 0 {
		summary += " Not run: " + strings.Join(skipped, ", ") + "."
	}
	if !a.json {
		a.console.tell(summary)
	}
	switch {
	case succeeded == len(outcomes):
		return nil
	case failure == nil || (task.writes != "" && succeeded > 0):
		// The failure's own exit code could tell a script that nothing has changed, and that it may try again.
		return reported{errFailed}
	}
	return reported{failure}
}

var errFailed = errors.New("failed")
