package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// Edit replaces a part of a source text.
type Edit struct {
	Span
	Text string
}

// Keywords splits a selector into the parts that a message spells.
func Keywords(selector string) []string {
	parts := strings.SplitAfter(selector, ":")
	if len(parts) > 1 {
		return parts[:len(parts)-1]
	}
	return parts
}

// Rename gives the edits that spell the message with another selector of the same form.
func (m Message) Rename(selector string) []Edit {
	edits := make([]Edit, len(m.Parts))
	for i, keyword := range Keywords(selector) {
		edits[i] = Edit{m.Parts[i], keyword}
	}
	return edits
}

// RenameSends gives the edits for each message that the method sends with a selector.
func (m *Method) RenameSends(selector, newSelector string) []Edit {
	var edits []Edit
	for _, send := range m.Sends {
		if send.Selector == selector {
			edits = append(edits, send.Rename(newSelector)...)
		}
	}
	return edits
}

// Apply gives the source with edits that do not overlap. Everything else stays, but for a blank where a new name
// would otherwise run into its neighbour, as in 3e for 3abs, or @-3 for %%3.
func (m *Method) Apply(edits []Edit) string {
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var source strings.Builder
	copied := 0
	for _, edit := range edits {
		source.WriteString(m.Source[copied:edit.Start])
		if m.joinsNumber(edit) {
			source.WriteByte(' ')
		}
		source.WriteString(edit.Text)
		if copied = edit.End; IsBinary(edit.Text) && takesSign(edit.Text, m.Source[copied:]) {
			source.WriteByte(' ')
		}
	}
	return source.String() + m.Source[copied:]
}

// takesSign reports whether the minus at the end of a binary selector would be read as the sign of a number.
func takesSign(selector, rest string) bool {
	return len(selector) > 1 && strings.HasSuffix(selector, "-") && numberLength(rest) > 0
}

func (m *Method) joinsNumber(edit Edit) bool {
	return slices.ContainsFunc(m.Literals, func(l Literal) bool {
		digits := strings.TrimLeft(m.Source[l.Start:l.End], "- ")
		return l.Kind == Number && l.End == edit.Start && numberLength(digits+edit.Text) != len(digits)
	})
}
