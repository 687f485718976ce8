package ops

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"clibridge/bridge"
	"clibridge/internal/text"
)

const maxKeptValues = 8

// keptValues holds the last results that were too long to show, so that reading on never evaluates a second time.
type keptValues struct {
	mu     sync.Mutex
	values []keptValue
}

type keptValue struct{ image, expression, text string }

func (k *keptValues) keep(value keptValue, wasCut bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.values = slices.DeleteFunc(k.values, func(old keptValue) bool { return old.image == value.image && old.expression == value.expression })
	if wasCut {
		k.values = append(slices.Delete(k.values, 0, max(0, len(k.values)+1-maxKeptValues)), value)
	}
}

func (k *keptValues) find(image, expression string) (string, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, value := range k.values {
		if value.image == image && value.expression == expression {
			return value.text, true
		}
	}
	return "", false
}

// Eval evaluates an expression. For an agent, an offset reads on in the result of the last evaluation.
func (c Call) Eval(ctx context.Context, expression string, job bridge.Job, page bridge.Page) (Result, error) {
	if c.values != nil && page.Offset > 0 {
		kept, ok := c.values.find(c.Name, expression)
		if !ok {
			return Result{}, refusal(bridge.CodeBadRequest, "no cut result of this expression is kept; nothing was evaluated", "leave out offset to evaluate it")
		}
		return c.cutText(newResult(kept, kept), page), nil
	}
	value, err := c.Client.Eval(ctx, expression, job)
	if err != nil {
		return Result{}, err
	}
	result := newResult(value, fmt.Sprintf("Result: %s\nClass: %s%s", value.Result, value.Class, describeTranscript(value.Transcript)))
	if c.values != nil {
		whole := fmt.Sprintf("%s (%s)%s", value.Result, value.Class, describeTranscript(value.Transcript))
		result = c.cutText(newResult(value, whole), page)
		c.values.keep(keptValue{c.Name, expression, whole}, len(result.Text) < len(whole))
	}
	if value.Truncated {
		result.note(fmt.Sprintf("The image sent only the beginning of the print string, which has %d characters.", value.Size))
	}
	return result, nil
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
	outcome, err := c.Client.RunTests(ctx, tests, job)
	result := c.cutText(newResult(outcome, describeTests(outcome)), page)
	result.Failed = outcome.Run == 0 || outcome.Passed < outcome.Run
	return result, err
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
