package ops

import (
	"context"
	"fmt"
	"reflect"

	"clibridge/bridge"
	"clibridge/internal/text"
)

func init() {
	define[Debug](Operation{
		Name: "debug", Title: "Debug", Effect: Evaluates, OfferedWithData: true,
		Description: "start runs an expression or a test, and holds its process at the first error or halt. suspend holds a process of the application. " +
			"eval sees a frame's self, fields and temporaries. Steps go by lines. After an edit, restart reruns a frame with the new code, or moves a running worker onto it. " +
			"End with resume or terminate.",
	})
}

// Debug is one action of the debugger.
type Debug struct {
	Action     bridge.DebugAction `arg:"action,required" choices:"start,frames,eval,step_into,step_over,step_out,restart,resume,suspend,terminate"`
	Process    int                `arg:"process" help:"The N of \"process N\""`
	Frame      int                `arg:"frame" help:"1, the innermost, by default"`
	Expression string             `arg:"expression,verbatim"`
	Test       string             `arg:"test" help:"Class>>selector"`
	Deadline
	TextPage
}

// DebugActions lists the debugger's actions.
func DebugActions() []string {
	arguments, _ := argumentsOf(reflect.TypeFor[Debug]())
	return arguments[0].Choices
}

func (r Debug) Run(ctx context.Context, c Call) (Result, error) {
	request := bridge.DebugRequest{Action: r.Action, Process: r.Process, Frame: r.Frame, Expression: r.Expression, Test: r.Test}
	return c.runOnce("debug "+request.String(), r.page(), func() (Result, error) {
		report, err := c.Client.Debug(ctx, request, c.job(r.Deadline))
		if err != nil {
			return Result{}, explainLostStart(request, err)
		}
		result := NewResult(report, describeReport(r.Action, report))
		result.Failed = report.State == "failed"
		if report.Value != nil {
			result.noteValue(*report.Value)
		}
		if report.MoreFrames && r.Action == bridge.DebugFrames {
			result.note(fmt.Sprintf("There are more frames. Go on with %s %d.", c.spell("frame"), report.FirstFrame+len(report.Stack.Frames)))
		}
		if report.Reason == "error" && !report.Resumable && r.Action != bridge.DebugEval {
			result.note("It cannot go on from this error: restart a frame, or terminate it.")
		}
		if report.State == "held" && (r.Action == bridge.DebugStart || r.Action == bridge.DebugSuspend) {
			result.note(describeLease(report))
		}
		return result, nil
	})
}

func explainLostStart(request bridge.DebugRequest, err error) error {
	if request.Action == bridge.DebugStart && bridge.CodeOf(err) == bridge.CodeOutcomeUnknown {
		return text.WithHint(err, `if it started, the list of processes has it, with "debugged" in its name`)
	}
	return err
}

func describeLease(report bridge.DebugReport) string {
	fate := "resumed"
	if report.Started {
		fate = "terminated"
	} else if report.WasSuspended {
		fate = "let go, and stays suspended as it was found"
	}
	return fmt.Sprintf("If it is left alone for %s, it is %s.", text.Count(report.LeaseSeconds, "second"), fate)
}

func describeReport(action bridge.DebugAction, report bridge.DebugReport) string {
	if action == bridge.DebugEval && report.Value != nil {
		return describeValue(*report.Value)
	}
	lines := processTitle(report.Process, report.Name) + " " + describeState(action, report)
	if report.Returned != "" {
		lines += "\nThe frame answered " + text.OneLine(report.Returned, 200)
	}
	if report.State == "failed" && report.Stack != nil {
		lines += describeFrames(report.Stack.Frames)
	} else if report.Stack != nil {
		lines += describeFramesFrom(max(report.FirstFrame, 1), report.Stack.Frames)
	}
	if report.MoreFrames && action != bridge.DebugFrames {
		lines += "\n  (and more frames)"
	}
	return lines + describeTranscript(report.Transcript)
}

func describeState(action bridge.DebugAction, report bridge.DebugReport) string {
	var exception string
	if report.Stack != nil {
		exception = report.Stack.Exception + ": " + report.Stack.Message
	}
	switch {
	case report.State == "finished" && report.Value != nil:
		return "has finished: " + describeValue(*report.Value)
	case report.State == "finished":
		return "has finished."
	case report.State == "failed":
		return "has failed: " + exception
	case report.Restarted != "":
		return "has begun " + report.Restarted + " again with the present code, and runs on."
	case report.Killed:
		return "was terminated. Its unwind blocks had not ended after a second, and were cut short."
	case report.State == "resumed" || report.State == "terminated":
		return "was " + report.State + "."
	case report.State != "held":
		return "is " + report.State + ", and not held"
	case report.Reason == "error":
		return "is held at " + exception
	case report.Reason == "step" && action == bridge.DebugRestart:
		return "is held at the start of the frame"
	case report.Reason == "step":
		return "is held after a step"
	case report.Reason == "deadline":
		return "was still running at the deadline, and is held"
	}
	return "is suspended and held"
}
