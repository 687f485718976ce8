package mcpserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/internal/ops"
	"clibridge/internal/text"
)

const (
	// failurePage, with its notes, stays below the 11,000 UTF-16 units at which Claude Code cuts the middle out of a failed result.
	failurePage     = 9_000
	maxKeptFailures = 8
)

// failure is the whole text of a failed result.
type failure struct{ body, notes string }

// keptFailures are the last failed results that took more than a page. Repeating a call with an offset reads on in
// its failure, and sends nothing to the image.
type keptFailures struct {
	mu   sync.Mutex
	kept []keptFailure
}

type keptFailure struct {
	call string
	failure
}

// pageRequest is a call's arguments, with those for paging set apart.
type pageRequest struct {
	// call is the same for each page.
	call          string
	offset, limit int
	// arguments are those that the operation is to decode.
	arguments json.RawMessage
}

// readPaging gives every tool an offset, as any can fail at length. What it cannot read is left for the operation to refuse.
func readPaging(operation ops.Operation, arguments json.RawMessage) pageRequest {
	page := pageRequest{arguments: arguments}
	var given map[string]json.RawMessage
	if json.Unmarshal(arguments, &given) != nil {
		return page
	}
	take := func(name string) (count int, valid bool) {
		var number json.Number // It takes "5" too.
		_ = json.Unmarshal(given[name], &number)
		delete(given, name)
		value, err := number.Int64()
		return int(max(value, 0)), err == nil && value >= 0
	}
	var hasOffset bool
	if page.offset, hasOffset = take("offset"); hasOffset && !ops.HasArgument(operation.Arguments, "offset") {
		page.arguments, _ = json.Marshal(given)
	}
	page.limit, _ = take("limit")
	delete(given, "timeout_seconds")
	call, _ := json.Marshal(given)
	page.call = operation.Name + string(call)
	return page
}

// readOn gives a later page of a failure, or nil if the operation is to run.
func (k *keptFailures) readOn(operation ops.Operation, page pageRequest) *mcp.CallToolResult {
	k.mu.Lock()
	defer k.mu.Unlock()
	at := slices.IndexFunc(k.kept, func(kept keptFailure) bool { return kept.call == page.call })
	switch {
	case page.offset > 0 && at >= 0:
		result, _ := k.kept[at].page(page.offset, page.limit)
		return result
	case page.offset > 0 && !ops.HasArgument(operation.Arguments, "offset"):
		return errorResult(text.WithHint(errors.New("no cut result of this call is kept; nothing was sent"), "leave out offset to run it"))
	case at >= 0:
		k.kept = slices.Delete(k.kept, at, at+1)
	}
	return nil
}

// firstPage keeps a failure if there is more of it.
func (k *keptFailures) firstPage(call string, whole failure, limit int) *mcp.CallToolResult {
	result, isCut := whole.page(0, limit)
	if isCut {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.kept = append(slices.Delete(k.kept, 0, max(0, len(k.kept)+1-maxKeptFailures)), keptFailure{call, whole})
	}
	return result
}

func (f failure) page(offset, limit int) (result *mcp.CallToolResult, isCut bool) {
	all := []rune(f.body)
	if offset > 0 && offset >= len(all) {
		return toolResult("", fmt.Sprintf("Nothing at offset %d: the total is %d characters.", offset, len(all)), true), false
	}
	end, lineEnd, units := offset, 0, 0
	for ; end < len(all) && units < failurePage && (limit == 0 || end-offset < limit); end++ {
		if units += utf16.RuneLen(all[end]); all[end] == '\n' && units > failurePage/2 {
			lineEnd = end + 1
		}
	}
	if end == len(all) {
		return toolResult(string(all[offset:]), f.notes, true), false
	}
	if units >= failurePage && lineEnd > 0 {
		end = lineEnd
	}
	onward := fmt.Sprintf("Showing characters %d-%d of %d. Go on with offset %d. That runs nothing again.", offset+1, end, len(all), end)
	return toolResult(string(all[offset:end]), strings.TrimSpace(onward+"\n"+f.notes), true), true
}
