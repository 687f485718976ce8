package text

import (
	"strings"
	"unicode"
)

// Printable keeps text from a server or a child process from driving the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r == '\n' || r == '\t' || unicode.IsPrint(r):
			return r
		}
		return '?'
	}, text)
}

// Excerpt makes such text fit for a one-line message. Of a long text it keeps the end, where a program names its failure.
func Excerpt(text string) string {
	const limit = 1000
	text = strings.Join(strings.Fields(Printable(text)), " ")
	if len(text) > limit {
		return "..." + strings.ToValidUTF8(text[len(text)-limit:], "")
	}
	return text
}
