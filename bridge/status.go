package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"clibridge/internal/wire"
)

// Process is a Smalltalk process.
type Process struct {
	// Number is what [DebugRequest] takes. The first release's server gives none.
	Number   int    `json:"process,omitempty"`
	Name     string `json:"name"`
	Priority int    `json:"priority"`
	State    string `json:"state"`
	// Owner is "bridge" or "system" for a process that cannot be debugged, and otherwise empty.
	Owner string `json:"owner,omitempty"`
	// WaitsFor is "lock", "delay" or "semaphore". HeldBy is the process that has the lock, where that is known.
	WaitsFor string  `json:"waitsFor,omitempty"`
	HeldBy   int     `json:"heldBy,omitempty"`
	Frames   []Frame `json:"frames"`
}

// ProcessQuery picks processes.
type ProcessQuery struct {
	// Pattern is looked for in a process's name and in the methods on its stack.
	Pattern string `json:"pattern,omitempty"`
	// WithoutBridge leaves out the bridge's own processes.
	WithoutBridge bool `json:"withoutBridge,omitempty"`
}

// FindProcesses lists processes with their stacks, by falling priority.
func (c *Client) FindProcesses(ctx context.Context, query ProcessQuery, page Page) (List[Process], error) {
	if err := cmp.Or(checkLabel("pattern", query.Pattern), checkPage(page)); err != nil {
		return List[Process]{}, err
	}
	reply, err := c.read(ctx, paged(wire.Call("PROCESSES", query), page))
	switch {
	case err != nil || query == ProcessQuery{} || reply.Server.Commands["DEBUG"] != "":
		return listOf[Process](reply, err)
	case query.Pattern != "":
		return List[Process]{}, publicError(wire.NeedsUpgrade("patterns for processes"))
	}
	// An older server has ignored the query.
	all, err := c.FindProcesses(ctx, ProcessQuery{}, Page{})
	items := slices.DeleteFunc(all.Items, func(process Process) bool { return strings.HasPrefix(process.Name, "CliBridge ") })
	rest := items[min(page.Offset, len(items)):]
	return List[Process]{Items: rest[:min(cmp.Or(page.Limit, len(rest)), len(rest))], Total: len(items)}, err
}

// RecentErrors lists the errors that the image has recorded, newest first.
func (c *Client) RecentErrors(ctx context.Context, page Page) (RecordedErrors, error) {
	if err := checkPage(page); err != nil {
		return RecordedErrors{}, err
	}
	reply, err := c.read(ctx, paged(wire.Call("ERRORS", noArguments{}), page))
	list, err := listOf[Failure](reply, err)
	if err != nil {
		return RecordedErrors{}, err
	}
	beside := extraFields[struct{ RecordsUnhandled bool }](reply)
	return RecordedErrors{List: list, RecordsUnhandled: beside.RecordsUnhandled}, nil
}

// RecordedErrors is a page of the errors that an image keeps.
type RecordedErrors struct {
	List[Failure]
	// RecordsUnhandled is true if the image says that it records every error that nobody handles.
	RecordsUnhandled bool
}

// Transcript is a part of what has been written to the image's Transcript.
type Transcript struct {
	Text string `json:"text"`
	// Cursor stands for the end of Text.
	Cursor int64 `json:"cursor"`
	// Skipped counts the characters that are missing before Text: since the cursor that was given, or since the start.
	Skipped int64 `json:"skipped"`
	// More is true when the limit has cut Text short.
	More bool `json:"more"`
}

// Transcript gives what follows a cursor or, for nil, the end. Limit counts characters, and zero is all that the image has kept.
func (c *Client) Transcript(ctx context.Context, since *int64, limit int) (Transcript, error) {
	return dataOf[Transcript](c.read(ctx, wire.Call("TRANSCRIPT", struct {
		Since *int64 `json:"since,omitempty"`
		Limit int    `json:"limit,omitempty"`
	}{since, limit})))
}
