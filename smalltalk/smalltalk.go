// Package smalltalk holds the server that runs inside an image, and assembles it into a file-in for each dialect.
//
// The server is a portable core (core/) and an adapter per dialect (gnu/, squeak/, visualworks/), all in chunk format.
package smalltalk

import (
	"fmt"
	"strings"
)

// Dialect names a Smalltalk that the server runs in.
type Dialect string

// The dialects that have an adapter.
const (
	VisualWorks Dialect = "visualworks"
	GNU         Dialect = "gnu"
	Squeak      Dialect = "squeak"
)

// ParseDialect reads the name of a dialect in any letter case.
func ParseDialect(name string) (Dialect, error) {
	dialect := Dialect(strings.ToLower(name))
	if _, known := adapters[dialect]; !known {
		return "", fmt.Errorf("unknown dialect %q: use %s, %s or %s", name, VisualWorks, GNU, Squeak)
	}
	return dialect, nil
}

// LoadInstructions returns the Smalltalk lines that load the file-in at path and start the bridge with a key.
// They can be evaluated together, although the class CliBridge does not exist when they are compiled.
func LoadInstructions(d Dialect, path string, port int) string {
	const bridge = "(Smalltalk at: #CliBridge)"
	quoted := "'" + strings.ReplaceAll(path, "'", "''") + "'"
	start := fmt.Sprintf("%s startWithAuthOn: %d.\n", bridge, port)
	switch d {
	case GNU:
		return "FileStream fileIn: " + quoted + ".\n" + start
	case Squeak:
		// Squeak can neither read the environment nor make a secure key. An empty answer is refused.
		return "(FileStream readOnlyFileNamed: " + quoted + ") fileIn.\n" +
			bridge + " apiKey: (FillInTheBlank requestPassword: 'Key for the bridge').\n" + start
	default:
		return quoted + " asFilename fileIn.\n" + start
	}
}
