package ops

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"clibridge/bridge"
	"clibridge/internal/text"
)

// Result is what an operation has to show.
type Result struct {
	Text string
	// Notes are about the result and no part of it, such as that it was cut.
	Notes []string
	// Failed is true when the operation worked and its answer is no, as with failing tests.
	Failed bool
	// IsCode is true of a text that may be sent back or saved as it is. Its line ends stay, and notes are kept apart.
	IsCode bool

	encode func(*json.Encoder) error
}

// NewResult gives a result whose data is what --json prints.
func NewResult[Data any](data Data, text string) Result {
	return Result{Text: text, encode: func(encoder *json.Encoder) error { return encoder.Encode(data) }}
}

// Display gives the text to show. Squeak and VisualWorks print a CR to end a line, which no terminal takes for that.
func (r Result) Display() string {
	if r.IsCode {
		return r.Text
	}
	return text.WithLF(r.Text)
}

// WriteJSON writes the result's data as one line.
func (r Result) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return r.encode(encoder)
}

func (r *Result) note(note string) {
	r.Notes = append(r.Notes, note)
}

// listing says how to show a list.
type listing[Item any] struct {
	heading, empty string
	line           func(Item) string
	// isTotalAtLeast is true of a list that was not counted to its end.
	isTotalAtLeast bool
}

func pageOf[Item any](all []Item, page bridge.Page) bridge.List[Item] {
	items := all[min(max(page.Offset, 0), len(all)):]
	if page.Limit > 0 {
		items = items[:min(page.Limit, len(items))]
	}
	return bridge.List[Item]{Items: items, Total: len(all)}
}

// limitPage keeps an agent from fetching more than it can be shown.
func (s *Session) limitPage(page bridge.Page) bridge.Page {
	if s.maxItems > 0 {
		page.Limit = min(cmp.Or(page.Limit, s.maxItems), s.maxItems)
	}
	return page
}

// listResult shows as many whole items as fit a page, and says where to go on.
func listResult[Item any](s *Session, list bridge.List[Item], page bridge.Page, format listing[Item]) Result {
	var lines []string
	if format.heading != "" {
		lines = append(lines, format.heading)
	}
	used, count := utf8.RuneCountInString(format.heading), 0
	for _, item := range list.Items {
		line := format.line(item)
		if used += utf8.RuneCountInString(line) + 1; used > s.maxCharacters {
			if count > 0 {
				break
			}
			line = text.Head(line, s.maxCharacters/2) + "…"
		}
		lines = append(lines, line)
		count++
	}
	list.Items = append([]Item{}, list.Items[:count]...)
	result := NewResult(list, strings.Join(lines, "\n"))
	switch next := page.Offset + count; {
	case list.Total == 0 && format.empty != "":
		result.note(format.empty)
	case count == 0 && list.Total > 0:
		result.note(fmt.Sprintf("Nothing at offset %d: the total is %d.", page.Offset, list.Total))
	case format.isTotalAtLeast:
		result.note(fmt.Sprintf("Showing %d-%d of %d or more. Go on with %s %d.", page.Offset+1, next, list.Total, s.offsetName, next))
	case next < list.Total:
		result.note(fmt.Sprintf("Showing %d-%d of %d. Go on with %s %d.", page.Offset+1, next, list.Total, s.offsetName, next))
	}
	if list.MayBeCut && !format.isTotalAtLeast {
		result.note("The list may be cut: the original CLI Bridge server stops at 100.")
	}
	return result
}

// cutText narrows a result to a page of characters, which ends at a line end if the session's limit cuts it.
func (s *Session) cutText(result Result, page bridge.Page) Result {
	total := utf8.RuneCountInString(result.Text)
	rest := result.Text[len(text.Head(result.Text, page.Offset)):]
	if page.Limit > 0 {
		rest = text.Head(rest, page.Limit)
	}
	if fits := text.Head(rest, s.maxCharacters); len(fits) < len(rest) {
		rest = fits
		if end := strings.LastIndexByte(fits, '\n'); end > len(fits)/2 {
			rest = fits[:end+1]
		}
	}
	result.Text = rest
	switch next := page.Offset + utf8.RuneCountInString(rest); {
	case rest == "" && total > 0:
		result.note(fmt.Sprintf("Nothing at offset %d: the total is %d characters.", page.Offset, total))
	case next < total:
		result.note(fmt.Sprintf("Showing characters %d-%d of %d. Go on with %s %d.", page.Offset+1, next, total, s.offsetName, next))
	}
	return result
}

// abridged cuts a text that is only a part of a result, and cannot be read on with an offset.
func (s *Session) abridged(part string) string {
	if head := text.Head(part, s.maxCharacters/2); len(head) < len(part) {
		return fmt.Sprintf("%s\n(and %d more characters)", head, utf8.RuneCountInString(part[len(head):]))
	}
	return part
}

func itself(name string) string { return name }

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for at, item := range items {
		converted[at] = convert(item)
	}
	return converted
}

func refusal(code bridge.Code, message, hint string) error {
	return text.WithHint(&bridge.Error{Code: code, Message: message}, hint)
}
