// Package lazy compiles a package's patterns at their first use. Together they would cost every command a millisecond
// at its start, and every MCP server half a megabyte.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp gives the compiled pattern.
type Regexp func() *regexp.Regexp

// Compile is [regexp.MustCompile], put off.
func Compile(pattern string) Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
