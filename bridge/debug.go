package bridge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/wire"
)

// DebugAction is what the debugger is to do.
type DebugAction string

// The debugger's actions.
const (
	// DebugStart runs an expression or one test in a new process, and holds that at its first error or halt.
	DebugStart DebugAction = "start"
	// DebugFrames shows the stack, from a frame on.
	DebugFrames DebugAction = "frames"
	// DebugEval evaluates an expression with a frame's receiver, fields and temporaries.
	DebugEval     DebugAction = "eval"
	DebugStepInto DebugAction = "step_into"
	DebugStepOver DebugAction = "step_over"
	DebugStepOut  DebugAction = "step_out"
	// DebugRestart calls a frame's method again, as it now reads, and holds the process at its first line. A process that
	// was not held first finishes the turn of its loop, and runs on; its frame is by default the outermost with old code.
	DebugRestart DebugAction = "restart"
	// DebugResume runs a started process to its end or next stop, and gives any other back to the application.
	DebugResume  DebugAction = "resume"
	DebugSuspend DebugAction = "suspend"
	// DebugTerminate ends a process, which runs its unwind blocks.
	DebugTerminate DebugAction = "terminate"
)

// DebugRequest is one action on one process.
type DebugRequest struct {
	Action DebugAction `json:"action"`
	// Process is a [Process.Number]. Every action but the start needs it.
	Process int `json:"process,omitempty"`
	// Frame counts from 1, the innermost, which is the default.
	Frame      int    `json:"frame,omitempty"`
	Expression string `json:"expression,omitempty"`
	// Test is Class>>selector.
	Test string `json:"test,omitempty"`
}

// DebugReport says what has become of a process.
type DebugReport struct {
	Process int    `json:"process"`
	Name    string `json:"name"`
	// State is "held", "finished", "failed", "resumed", "terminated", or a [Process.State].
	State string `json:"state"`
	// Started is true of a process that the debugger started. When its lease ends it is terminated, and any other resumed.
	Started bool `json:"started"`
	// Reason is why it is held: "error", "step", "suspended" or "deadline". Each action on it renews its lease.
	Reason       string `json:"reason,omitempty"`
	LeaseSeconds int    `json:"leaseSeconds,omitempty"`
	// WasSuspended is true of a process that the application had suspended. The end of its lease leaves it so.
	WasSuspended bool `json:"wasSuspended,omitempty"`
	// Killed is true if a terminated process's unwind blocks did not end in time, and were cut short.
	Killed bool `json:"killed,omitempty"`
	// Resumable tells of an error whether the process can go on from there.
	Resumable bool `json:"resumable,omitempty"`
	// Stack has the frames from FirstFrame on, and the exception if there is one.
	Stack      *Failure `json:"stack,omitempty"`
	FirstFrame int      `json:"firstFrame,omitempty"`
	MoreFrames bool     `json:"moreFrames,omitempty"`
	// Restarted is the method that a running process has begun again.
	Restarted string `json:"restarted,omitempty"`
	// Returned is the print string of what the frame answered, after a step out of it.
	Returned string `json:"returned,omitempty"`
	// Value is that of the expression in a frame, or of a process that has finished.
	Value      *Evaluation `json:"value,omitempty"`
	Transcript string      `json:"transcript,omitempty"`
}

func (r DebugRequest) check() error {
	starts, evaluates := r.Action == DebugStart, r.Action == DebugEval
	switch {
	case starts && (r.Expression == "") == (r.Test == ""):
		return badRequest("start takes either an expression or a test")
	case starts && r.Process != 0:
		return badRequest("start makes a new process; suspend holds one that exists")
	case !starts && r.Process < 1:
		return badRequest(fmt.Sprintf("%s needs the number of a process", r.Action))
	case !starts && r.Test != "":
		return badRequest(fmt.Sprintf("%s takes no test", r.Action))
	case !starts && !evaluates && r.Expression != "":
		return badRequest(fmt.Sprintf("%s takes no expression", r.Action))
	case evaluates || r.Expression != "":
		return checkCode("expression", r.Expression)
	}
	return checkLabel("test", r.Test)
}

// String is the request as the journal has it, and as a person approves it.
func (r DebugRequest) String() string {
	words := []string{string(r.Action)}
	if r.Process != 0 {
		words = append(words, fmt.Sprint("process ", r.Process))
	}
	if r.Frame != 0 {
		words = append(words, fmt.Sprint("frame ", r.Frame))
	}
	if code := cmp.Or(r.Expression, r.Test); code != "" {
		return strings.Join(words, " ") + ": " + code
	}
	return strings.Join(words, " ")
}

// Debug acts on a process. The image holds it between requests, whatever becomes of the connection. A process that is
// still running at the job's deadline is held where it is.
func (c *Client) Debug(ctx context.Context, request DebugRequest, job Job) (DebugReport, error) {
	request.Test = strings.TrimSpace(request.Test)
	if request.Action == DebugFrames && c.wire.ReadData && request.check() == nil {
		r := wire.Call("DEBUG", request)
		r.ShowsData = true
		return dataOf[DebugReport](c.showData(ctx, c.withDeadline(r), request.String()))
	}
	return dataOf[DebugReport](c.run(ctx, wire.Call("DEBUG", request), request.String(), job, request.check()))
}

// needsDebugger refuses an argument that a server from before DEBUG would ignore.
func (c *Client) needsDebugger(ctx context.Context, what string) error {
	server, err := c.KnownServer(ctx)
	if err == nil && !slices.Contains(server.Commands, "DEBUG") {
		return publicError(wire.NeedsUpgrade(what))
	}
	return err
}
