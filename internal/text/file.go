// Package text reads the text that people save, and makes text safe and short enough to show.
package text

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// WithLF gives the text with LF for every kind of line end.
func WithLF(text string) string { return lineEnds.Replace(text) }

// Decode gives content as text, in the encoding that a byte order mark names or else the given one. BadLine is the
// first line with bytes that are not of that encoding, or 0.
func Decode(content []byte, given encoding.Encoding) (decoded string, badLine int) {
	const replacement = string(utf8.RuneError)
	// Decoders do not fail: they put the replacement character in place of such bytes, or let them pass.
	decoded, _, _ = transform.String(unicode.BOMOverride(given.NewDecoder()), string(content))
	decoded = strings.ToValidUTF8(decoded, replacement)
	if strings.Count(decoded, replacement) > bytes.Count(content, []byte(replacement)) {
		before, _, _ := strings.Cut(decoded, replacement)
		return "", strings.Count(WithLF(before), "\n") + 1
	}
	return decoded, 0
}

// Read gives at most limit bytes of UTF-8 text, or of what a byte order mark says it is.
func Read(source io.Reader, limit int) (string, error) {
	content, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	if len(content) > limit && limit >= 1<<20 {
		return "", fmt.Errorf("it is over the limit of %d MiB", limit>>20)
	} else if len(content) > limit {
		return "", fmt.Errorf("it is over the limit of %d KiB", limit>>10)
	}
	decoded, badLine := Decode(content, unicode.UTF8)
	if err == nil && badLine > 0 {
		err = fmt.Errorf("line %d is not UTF-8 text; save it as UTF-8", badLine)
	}
	return decoded, err
}

// ReadFile is [Read] of a file. Its errors name the file.
func ReadFile(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := Read(file, limit)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return content, nil
}
