package ops

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/text"
)

// Eval evaluates an expression.
func (c Call) Eval(ctx context.Context, expression string, job bridge.Job, page bridge.Page) (Result, error) {
	return c.once("eval "+expression, page, func() (Result, error) {
		value, err := c.Client.Eval(ctx, expression, job)
		layout := "Result: %s\nClass: %s%s"
		if c.budget > 0 {
			layout = "%s (%s)%s"
		}
		result := newResult(value, fmt.Sprintf(layout, value.Result, value.Class, describeTranscript(value.Transcript)))
		if value.Truncated {
			result.note(fmt.Sprintf("The image sent only the beginning of the print string, which has %d characters.", value.Size))
		}
		return result, err
	})
}

// Inspect shows the slots of an expression's value, or of what a path leads to from there.
func (c Call) Inspect(ctx context.Context, expression string, path []string, job bridge.Job, page bridge.Page) (Result, error) {
	if page.Limit == 0 {
		page.Limit = 100
	}
	object, err := c.Client.Inspect(ctx, expression, path, c.bounded(page), job)
	result := listResult(c.Session, bridge.List[bridge.Slot]{Items: object.Slots, Total: object.Total}, page, listing[bridge.Slot]{
		heading: fmt.Sprintf("%s (%s)", text.OneLine(object.Print, 1000), object.Class),
		line: func(slot bridge.Slot) string {
			return fmt.Sprintf("  %s: %s (%s)", text.OneLine(slot.Name, 200), text.OneLine(slot.Print, 300), slot.Class)
		},
	})
	result.encode = newResult(object, "").encode
	return result, err
}

// RunTests runs SUnit tests. The result is failed unless some ran and all passed.
func (c Call) RunTests(ctx context.Context, tests bridge.Tests, job bridge.Job, page bridge.Page) (Result, error) {
	return c.once(fmt.Sprintf("tests %q", tests), page, func() (Result, error) {
		outcome, err := c.Client.RunTests(ctx, tests, job)
		result := newResult(outcome, describeTests(outcome))
		result.Failed = outcome.Run == 0 || outcome.Passed < outcome.Run
		return result, err
	})
}

// Processes lists the image's processes with their stacks.
func (c Call) Processes(ctx context.Context, page bridge.Page) (Result, error) {
	processes, err := c.Client.Processes(ctx, c.bounded(page))
	return listResult(c.Session, processes, page, listing[bridge.Process]{empty: "No processes.", line: func(process bridge.Process) string {
		return strings.TrimSpace(fmt.Sprintf("%s (priority %d, %s)%s", process.Name, process.Priority, process.State, describeFrames(process.Frames)))
	}}), err
}

// RecentErrors lists the errors that the application has recorded.
func (c Call) RecentErrors(ctx context.Context, page bridge.Page) (Result, error) {
	failures, err := c.Client.RecentErrors(ctx, c.bounded(page))
	return listResult(c.Session, failures, page, listing[bridge.Failure]{
		empty: "No errors are recorded. An application records one with `CliBridge record: anException`, inside its handler.",
		line:  func(failure bridge.Failure) string { return failure.Time + " " + describeFailure(failure) },
	}), err
}

// Raw sends a protocol line. The reply is the result, also when it is an error.
func (c Call) Raw(ctx context.Context, line string) (Result, error) {
	reply, err := c.Client.Raw(ctx, line)
	if reply == "" {
		return Result{}, err
	}
	result := newResult(json.RawMessage(reply), reply)
	result.Failed = err != nil
	return result, nil
}
