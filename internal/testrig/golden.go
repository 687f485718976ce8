package testrig

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

// Generated fails when a file of the checkout is not what the code generates. `make generate` rewrites it.
func Generated(t *testing.T, name, content string) {
	t.Helper()
	path := filepath.Join(Root(), name)
	if os.Getenv("CLIBRIDGE_GENERATE") != "" {
		mustWork(t, os.WriteFile(path, []byte(content), 0o644))
	}
	existing, err := os.ReadFile(path)
	mustWork(t, err)
	if diff := udiff.Unified(name, "generated", string(existing), content); diff != "" {
		t.Fatalf("%s has drifted; run `make generate`:\n%s", name, diff)
	}
}
