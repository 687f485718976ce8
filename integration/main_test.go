package integration

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	// buildFlags make the binary watch for races when the tests do.
	buildFlags []string
	// binary is the program under test. The peers are beside it.
	binary string
)

// patience is how long anything may take before a test calls it a hang.
const patience = 3 * time.Minute

func TestMain(m *testing.M) {
	flag.Parse()
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	folder, err := os.MkdirTemp("", "clibridge-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	build := exec.Command("go", slices.Concat([]string{"build", "-o", folder}, buildFlags, []string{"../cmd/clibridge", "./peers/..."})...)
	if buildFlags == nil {
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if output, err := build.CombinedOutput(); err != nil {
		fmt.Printf("%s%v\n", output, err)
		return 1
	}
	binary = filepath.Join(folder, "clibridge")
	return m.Run()
}

func peer(name string) string { return filepath.Join(filepath.Dir(binary), name) }

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// output is what a command, a tool or a port has said.
type output struct {
	t    testing.TB
	what string
	text string
}

func (o output) is(want string) {
	o.t.Helper()
	if got := strings.TrimRight(o.text, "\n"); got != want {
		o.t.Fatalf("%s gave:\n%.3000s\nwant:\n%.3000s", o.what, got, want)
	}
}

func (o output) has(parts ...string) output {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(o.text, part) {
			o.t.Fatalf("%s lacks %q:\n%.3000s", o.what, part, o.text)
		}
	}
	return o
}

func (o output) lacks(parts ...string) output {
	o.t.Helper()
	for _, part := range parts {
		if strings.Contains(o.text, part) {
			o.t.Fatalf("%s has %q:\n%.3000s", o.what, part, o.text)
		}
	}
	return o
}
