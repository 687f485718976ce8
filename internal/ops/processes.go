package ops

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/text"
)

const (
	framesPerProcess = 10
	// transcriptTail is how many characters are shown when no cursor says where to begin.
	transcriptTail = 10_000
)

func init() {
	define[Processes](Operation{
		Name: "processes", Title: "List processes", Effect: Reads,
		Description: "List processes with number, priority, state, what they wait for, and stack.",
	})
	define[RecentErrors](Operation{
		Name: "recent_errors", Title: "Recent errors", Effect: Reads,
		Description: "List the errors that the application recorded, newest first, with stacks and variables.",
	})
	define[Transcript](Operation{
		Name: "transcript", Title: "Transcript", Effect: Reads,
		Description: "Show the end of the Transcript, and a cursor.",
	})
}

// Processes lists the image's processes with their stacks.
type Processes struct {
	Pattern string `arg:"pattern" help:"In the name or the stack"`
	All     bool   `arg:"all" help:"The bridge's own too"`
	ListPage
}

func (r Processes) Run(ctx context.Context, c Call) (Result, error) {
	processes, err := c.Client.FindProcesses(ctx, bridge.ProcessQuery{Pattern: r.Pattern, WithoutBridge: !r.All}, c.limitPage(r.page()))
	result := listResult(c.Session, processes, r.page(), listing[bridge.Process]{empty: "No processes.", line: describeProcess})
	result.Notes = append(deadlocks(processes.Items), result.Notes...)
	return result, err
}

func processTitle(number int, name string) string {
	name = text.OneLine(name, 200)
	switch {
	case number == 0:
		return name
	case name == "":
		return fmt.Sprint("process ", number)
	}
	return fmt.Sprintf("process %d %q", number, name)
}

func describeProcess(process bridge.Process) string {
	line := fmt.Sprintf("%s (priority %d, %s", processTitle(process.Number, process.Name), process.Priority, process.State)
	if process.WaitsFor != "" {
		line += " for a " + process.WaitsFor
	}
	if process.HeldBy != 0 {
		line += fmt.Sprintf(" that process %d holds", process.HeldBy)
	}
	if at := slices.IndexFunc(process.Frames, isCallerOfWait); process.State == "waiting" && at >= 0 {
		line += ", in " + process.Frames[at].Method
	}
	frames := process.Frames[:min(len(process.Frames), framesPerProcess)]
	if process.Owner == "system" {
		return line + "; the system's own)" + describeFrames(frames[:min(len(frames), 1)])
	}
	line += ")" + describeFrames(frames)
	if len(frames) < len(process.Frames) {
		line += "\n  (and more frames)"
	}
	return line
}

// isCallerOfWait skips the frames that only do the waiting.
func isCallerOfWait(frame bridge.Frame) bool {
	class, _, _ := strings.Cut(strings.TrimPrefix(frame.Method, "[] in "), ">>")
	return !slices.Contains([]string{"Semaphore", "RecursionLock", "Delay", "BlockClosure", "BlockContext"}, strings.TrimSuffix(class, " class"))
}

// deadlocks finds the circles of processes in which each waits for a lock that the next holds.
func deadlocks(processes []bridge.Process) (notes []string) {
	holders := map[int]int{}
	for _, process := range processes {
		holders[process.Number] = process.HeldBy
	}
	for _, process := range processes {
		var path []int
		next := process.Number
		for ; holders[next] != 0 && !slices.Contains(path, next); next = holders[next] {
			path = append(path, next)
		}
		if len(path) > 0 && next == process.Number && next == slices.Min(path) {
			var circle strings.Builder
			for _, number := range path {
				fmt.Fprintf(&circle, "process %d waits for process %d, ", number, holders[number])
			}
			notes = append(notes, "Deadlock: "+strings.TrimSuffix(circle.String(), ", ")+".")
		}
	}
	return notes
}

// RecentErrors lists the errors that the application has recorded.
type RecentErrors struct {
	ListPage
}

func (r RecentErrors) Run(ctx context.Context, c Call) (Result, error) {
	failures, err := c.Client.RecentErrors(ctx, c.limitPage(r.page()))
	unhandled := "Evaluate `CliBridge recordUnhandledErrors` to record those that nobody handles."
	if failures.RecordsUnhandled {
		unhandled = "Recording is on for those that nobody handles."
	}
	return listResult(c.Session, failures.List, r.page(), listing[bridge.Failure]{
		empty: "No errors are recorded. " + unhandled + " An application records others with `CliBridge record: anException`, inside its handler.",
		line:  describeRecorded,
	}), err
}

func describeRecorded(failure bridge.Failure) string {
	line := failure.Time + " " + failure.Exception + ": " + failure.Message
	if failure.Number > 0 {
		line = fmt.Sprintf("error %d at %s", failure.Number, line)
	}
	if failure.ProcessName != "" {
		line += fmt.Sprintf(" (in the process %q)", text.OneLine(failure.ProcessName, 200))
	}
	if failure.Count > 1 {
		line += fmt.Sprintf(" (%d times; this is the last)", failure.Count)
	}
	return line + describeFrames(failure.Frames)
}

// Transcript shows the end of the Transcript, or what has been added since an earlier call.
type Transcript struct {
	// Since is a string because a cursor may outgrow the numbers that arguments take.
	Since string `arg:"since" help:"A cursor: show what came after it"`
	Limit int    `arg:"limit"`
}

func (r Transcript) Run(ctx context.Context, c Call) (Result, error) {
	var since *int64
	limit := r.Limit
	if r.Since != "" {
		cursor, err := strconv.ParseInt(r.Since, 10, 64)
		if err != nil || cursor < 0 {
			return Result{}, refusal(bridge.CodeBadRequest, fmt.Sprintf("%.60q is not a cursor", r.Since), "give the number that an earlier call ended with")
		}
		since = &cursor
	} else if limit == 0 {
		limit = transcriptTail
	}
	if limit == 0 || limit > c.maxCharacters {
		limit = min(c.maxCharacters, bridge.MaxReply)
	}
	part, err := c.Client.Transcript(ctx, since, limit)
	result := NewResult(part, strings.TrimSuffix(part.Text, "\n"))
	switch {
	case part.Skipped > 0 && since != nil:
		result.note(fmt.Sprintf("The image no longer has the %d characters before this.", part.Skipped))
	case part.Skipped > 0:
		result.note(fmt.Sprintf("%d earlier characters are left out; %s 0 begins with the oldest that the image has.", part.Skipped, c.spell("since")))
	case part.Text == "":
		result.note("Nothing has been written.")
	}
	if part.More {
		result.note(fmt.Sprintf("There is more. Go on with %s %d.", c.spell("since"), part.Cursor))
	} else {
		result.note(fmt.Sprintf("For what comes later, give %s %d.", c.spell("since"), part.Cursor))
	}
	return result, err
}
