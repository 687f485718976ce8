// Package text reads the text that people save, and makes text safe and short enough to show.
package text

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// WithLF gives the text with LF for every kind of line end.
func WithLF(text string) string { return lineEnds.Replace(text) }

// Read gives at most limit bytes of UTF-8 text, or of what a byte order mark says it is.
func Read(source io.Reader, limit int) (string, error) {
	decoded := transform.NewReader(source, unicode.BOMOverride(encoding.UTF8Validator))
	content, err := io.ReadAll(io.LimitReader(decoded, int64(limit)+1))
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return "", errors.New("it is not UTF-8 text; save it as UTF-8")
	case len(content) > limit:
		return "", fmt.Errorf("it is over the limit of %d KiB", limit>>10)
	}
	return string(content), err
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
