package text

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Inert spells out the characters that a terminal would obey. The spelling is JSON's, so JSON stays valid.
func Inert(text string) string {
	var safe strings.Builder
	for _, char := range text {
		if (unicode.IsControl(char) && char != '\n' && char != '\t') || unicode.Is(unicode.Bidi_Control, char) {
			fmt.Fprintf(&safe, `\u%04x`, char)
		} else {
			safe.WriteRune(char)
		}
	}
	return safe.String()
}

// Head gives the first count characters.
func Head(text string, count int) string {
	for at := range text {
		if count <= 0 {
			return text[:at]
		}
		count--
	}
	return text
}

// OneLine gives the text as one line of at most width characters.
func OneLine(text string, width int) string {
	line := strings.Join(strings.Fields(Head(text, 8*width)), " ")
	if len(Head(line, width)) < len(line) || len(Head(text, 8*width)) < len(text) {
		return Head(line, width-1) + "…"
	}
	return line
}

// Indent puts the prefix before every line.
func Indent(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+prefix)
}

// Count gives "1 test" or "2 tests".
func Count(number int, noun string) string {
	switch {
	case number == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return fmt.Sprintf("%d %ses", number, noun)
	}
	return fmt.Sprintf("%d %ss", number, noun)
}

// Some lists at most so many items, and counts the rest.
func Some[Item any](items []Item, most int) string {
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, fmt.Sprint(item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(items)-most)
	}
	return strings.Join(names, ", ")
}

// Duration gives "10m" or "1h30m", as a person would write it.
func Duration(length time.Duration) string {
	written := length.String()
	if strings.HasSuffix(written, "m0s") {
		written = strings.TrimSuffix(written, "0s")
	}
	return strings.Replace(written, "h0m", "h", 1)
}

// Hint gives the first advice that an error in the chain has, or "".
func Hint(err error) string {
	for ; err != nil; err = errors.Unwrap(err) {
		if advised, ok := err.(interface{ Hint() string }); ok && advised.Hint() != "" {
			return advised.Hint()
		}
	}
	return ""
}

type hinted struct {
	error
	hint string
}

func (h hinted) Hint() string  { return h.hint }
func (h hinted) Unwrap() error { return h.error }

// WithHint adds advice to an error.
func WithHint(err error, hint string) error {
	return hinted{error: err, hint: hint}
}
