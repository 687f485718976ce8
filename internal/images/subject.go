package images

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/text"
)

// topFrames is how much of a stack a question shows, unless it is about a deeper frame.
const topFrames = 6

// subjectOf describes the process that a request to the debugger acts on. A number alone tells a person nothing.
func (i *Image) subjectOf(ctx context.Context, entry code.Entry) (string, error) {
	var action string
	var number, frame int
	// The text is that of [bridge.DebugRequest.String], in which the process and the frame are optional.
	if _, _ = fmt.Sscanf(entry.Text, "%s process %d frame %d", &action, &number, &frame); entry.Command != "DEBUG" || number == 0 {
		return "", nil
	}
	processes, err := i.Client.FindProcesses(ctx, bridge.ProcessQuery{}, bridge.Page{})
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(processes.Items, func(process bridge.Process) bool { return process.Number == number })
	if at < 0 {
		return fmt.Sprintf("Process %d is not among the image's processes. It may have ended.", number), nil
	}
	process, name := processes.Items[at], "has no name"
	if process.Name != "" {
		name = fmt.Sprintf("is %q", text.OneLine(process.Name, 200))
	}
	lines := []string{fmt.Sprintf("Process %d %s (priority %d, %s):", number, name, process.Priority, process.State)}
	for at, each := range process.Frames[:min(len(process.Frames), max(topFrames, frame))] {
		lines = append(lines, fmt.Sprintf("  %d. %s", at+1, text.OneLine(each.Method, 200)))
	}
	return strings.Join(lines, "\n"), nil
}
