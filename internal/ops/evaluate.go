package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"clibridge/bridge"
	"clibridge/internal/journal"
	"clibridge/internal/relay"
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
		result := NewResult(value, fmt.Sprintf(layout, value.Result, value.Class, describeTranscript(value.Transcript)))
		result.noteValue(value)
		return result, err
	})
}

func describeValue(value bridge.Evaluation) string {
	return fmt.Sprintf("%s (%s)%s", value.Result, value.Class, describeTranscript(value.Transcript))
}

// noteValue says why a print string is not whole.
func (r *Result) noteValue(value bridge.Evaluation) {
	if value.Truncated {
		r.note(fmt.Sprintf("The image sent only the beginning of the print string, which has %d characters.", value.Size))
	}
	if failure := value.PrintFailure; failure != nil {
		where := describeFrames(withoutValues(failure.Frames[:min(len(failure.Frames), 2)]))
		r.note(fmt.Sprintf("The expression ran, so do not repeat it. Its value is shown by class, because printing it failed: %s: %s%s",
			failure.Exception, text.OneLine(failure.Message, 200), where))
	}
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
	result.encode = NewResult(object, "").encode
	return result, err
}

// Raw sends a protocol line. The reply is the result, also when it is an error.
type Raw struct {
	Line string
}

func (r Raw) Run(ctx context.Context, c Call) (Result, error) {
	reply, err := relay.Line(journal.WithClient(ctx, "raw"), c.Client, r.Line)
	if reply == "" {
		return Result{}, err
	}
	result := NewResult(json.RawMessage(reply), reply)
	result.Failed = err != nil
	return result, nil
}
