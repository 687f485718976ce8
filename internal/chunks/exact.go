package chunks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// asInImage applies a [code.State.Exact] to a text: it gives the very string that the image has.
func asInImage(text, exact, usualLineEnd string) string {
	if slices.Contains(strings.Fields(exact), "latin1") {
		text, _ = charmap.ISO8859_1.NewEncoder().String(text) // It was decoded from Latin-1.
	}
	return withLineEnds(text, exact, map[string]string{"": usualLineEnd, "cr": "\r", "lf": "\n", "crlf": "\r\n"})
}

// withLineEnds ends each line with what ends has for its kind in exact, or for "" if it is not named there.
func withLineEnds(text, exact string, ends map[string]string) string {
	kinds := map[string]string{}
	for word := range strings.FieldsSeq(exact) {
		kind, numbers, _ := strings.Cut(word, "=")
		for number := range strings.SplitSeq(numbers, ",") {
			kinds[number] = kind
		}
	}
	lines := strings.Split(text, "\n")
	for at := range len(lines) - 1 {
		lines[at] += ends[kinds[strconv.Itoa(at+1)]]
	}
	return strings.Join(lines, "")
}

// byNumber is an expression for a string of these characters. It gives those by number that a file or a terminal
// could change, and all that are not in keep. The class character makes a character from a code with value:.
func byNumber[Code byte | rune](codes []Code, keep, character string) string {
	var parts strings.Builder
	for _, code := range codes {
		switch {
		case code == '\'':
			parts.WriteString("''")
		case (code >= ' ' && code <= '~') || strings.ContainsRune(keep, rune(code)):
			parts.WriteByte(byte(code))
		default:
			fmt.Fprintf(&parts, "' %d '", code)
		}
	}
	return "(#('" + parts.String() + "')\n\t\tinject: '' into: [:text :part | text, " +
		"(part isString ifTrue: [part] ifFalse: [String with: (" + character + " value: part)])])"
}
