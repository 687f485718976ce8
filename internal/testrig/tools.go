// Package testrig starts the real parts that tests run against: SSH servers, Smalltalk images and faulty links.
package testrig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// root is found as the tests start, since some of them change their folder. A path compiled in would not outlast -trimpath.
var root = func() string {
	folder, _ := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
	}
	return folder
}()

// Root is the folder of the checkout.
func Root() string { return root }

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
