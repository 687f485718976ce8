// Package testrig starts the real parts that tests run against: SSH servers, Smalltalk images and faulty links.
package testrig

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Root is the folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Tool is the path of a program that scripts/tools provides. A missing one fails the test.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, dir := range toolDirs() {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	t.Fatalf("%s is missing; run `make tools`", name)
	return ""
}

// Path is $PATH with those programs first.
func Path() string {
	return strings.Join(append(toolDirs(), os.Getenv("PATH")), string(os.PathListSeparator))
}

// toolDirs lets `make test-openssh` put another OpenSSH before the usual one.
func toolDirs() []string {
	return append(filepath.SplitList(os.Getenv("CLIBRIDGE_TEST_TOOLS")), filepath.Join(Root(), ".tools", "bin"))
}
