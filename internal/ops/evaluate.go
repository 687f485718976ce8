package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/text"
)

func init() {
	define[Eval](Operation{
		Name: "eval_smalltalk", Title: "Evaluate", Effect: Evaluates,
		Description: "Evaluate Smalltalk statements; answers the last value and its class, or the error's stack. Declare temporaries first (| a b |). " +
			"Side effects cannot be reverted. offset reads on in a cut result without evaluating again.",
	})
	define[Inspect](Operation{
		Name: "inspect", Title: "Inspect", Effect: Evaluates,
		Description: "Evaluate an expression, on every call, and list the slots of its value.",
	})
	define[RunTests](Operation{
		Name: "run_tests", Title: "Run tests", Effect: Evaluates,
		Description: "Run the SUnit tests of a class, one selector of it, or a package.",
	})
	define[Processes](Operation{
		Name: "processes", Title: "List processes", Effect: Reads,
		Description: "List the image's processes with priority, state and stack.",
	})
	define[RecentErrors](Operation{
		Name: "recent_errors", Title: "Recent errors", Effect: Reads,
		Description: "List the errors that the application recorded, newest first, with stacks and variables.",
	})
	define[Raw](Operation{Name: "raw", Effect: Evaluates, NoTool: true})
}

// Eval evaluates an expression.
type Eval struct {
	Expression string `arg:"expression,required,verbatim"`
	Deadline
	TextPage
	// Labelled puts the value and its class on lines of their own, as scripts that call vwcli expect.
	Labelled bool
}

func (r Eval) Run(ctx context.Context, c Call) (Result, error) {
	return c.runOnce("eval "+r.Expression, r.page(), func() (Result, error) {
		value, err := c.Client.Eval(ctx, r.Expression, c.job(r.Deadline))
		layout := "%s (%s)%s"
		if r.Labelled {
			layout = "Result: %s\nClass: %s%s"
		}
		result := newResult(value, fmt.Sprintf(layout, value.Result, value.Class, describeTranscript(value.Transcript)))
		if value.Truncated {
			result.note(fmt.Sprintf("The image sent only the beginning of the print string, which has %d characters.", value.Size))
		}
		return result, err
	})
}

// Inspect shows the slots of an expression's value, or of what a path leads to from there.
type Inspect struct {
	Expression string   `arg:"expression,required,verbatim"`
	Path       []string `arg:"path,path" help:"Slot names to follow"`
	Deadline
	ListPage
}

func (r Inspect) Run(ctx context.Context, c Call) (Result, error) {
	page := bridge.Page{Limit: cmp.Or(r.Limit, 100), Offset: r.Offset}
	object, err := c.Client.Inspect(ctx, r.Expression, r.Path, c.limitPage(page), c.job(r.Deadline))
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
type RunTests struct {
	Class    string `arg:"class_name"`
	Selector string `arg:"selector,selector"`
	Package  string `arg:"package" help:"A package or category"`
	Deadline
	TextPage
}

func (r RunTests) Run(ctx context.Context, c Call) (Result, error) {
	tests := bridge.Tests{Class: r.Class, Selector: r.Selector, Package: r.Package}
	return c.runOnce(fmt.Sprintf("tests %q", tests), r.page(), func() (Result, error) {
		outcome, err := c.Client.RunTests(ctx, tests, c.job(r.Deadline))
		result := newResult(outcome, describeTests(outcome))
		result.Failed = outcome.Run == 0 || outcome.Passed < outcome.Run
		return result, err
	})
}

// Processes lists the image's processes with their stacks.
type Processes struct {
	ListPage
}

func (r Processes) Run(ctx context.Context, c Call) (Result, error) {
	processes, err := c.Client.Processes(ctx, c.limitPage(r.page()))
	return listResult(c.Session, processes, r.page(), listing[bridge.Process]{empty: "No processes.", line: func(process bridge.Process) string {
		return strings.TrimSpace(fmt.Sprintf("%s (priority %d, %s)%s", process.Name, process.Priority, process.State, describeFrames(process.Frames)))
	}}), err
}

// RecentErrors lists the errors that the application has recorded.
type RecentErrors struct {
	ListPage
}

func (r RecentErrors) Run(ctx context.Context, c Call) (Result, error) {
	failures, err := c.Client.RecentErrors(ctx, c.limitPage(r.page()))
	return listResult(c.Session, failures, r.page(), listing[bridge.Failure]{
		empty: "No errors are recorded. An application records one with `CliBridge record: anException`, inside its handler.",
		line:  func(failure bridge.Failure) string { return failure.Time + " " + describeFailure(failure) },
	}), err
}

// Raw sends a protocol line. The reply is the result, also when it is an error.
type Raw struct {
	Line string
}

func (r Raw) Run(ctx context.Context, c Call) (Result, error) {
	reply, err := c.Client.Raw(ctx, r.Line)
	if reply == "" {
		return Result{}, err
	}
	result := newResult(json.RawMessage(reply), reply)
	result.Failed = err != nil
	return result, nil
}
