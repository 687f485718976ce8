// Package testrig starts the real parts that tests run against: SSH servers, Smalltalk images and faulty links.
package testrig

import (
	"os"
	"path/filepath"
	"runtime"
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
	path := filepath.Join(Root(), ".tools", "bin", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%s is missing; run `make tools`: %v", name, err)
	}
	return path
}
