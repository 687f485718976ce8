package journal

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"clibridge/internal/code"
)

func open(folder, profile string) *Journal {
	return New(folder, profile, func(context.Context) (string, error) { return "here", nil }, slog.New(slog.DiscardHandler))
}

// history is a whole journal, oldest first.
type history struct {
	Items   []Item
	Damaged int
}

func read(t testing.TB, journal *Journal, all bool) (whole history) {
	t.Helper()
	var report Report
	err := journal.Scan(t.Context(), Query{All: all}, &report, func(item Item) bool {
		whole.Items = slices.Insert(whole.Items, 0, item)
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	whole.Damaged = report.Damaged
	return whole
}

func logEval(t testing.TB, journal *Journal, expression string) int {
	recording := Recording{Journal: journal}
	finish, err := recording.Begin(t.Context(), code.Entry{Command: "EVAL", Text: expression})
	if err != nil {
		t.Error(err)
		return 0
	}
	finish(code.Outcome{Status: code.StatusDone})
	return recording.ID
}

// The file is what format 1 looks like. It is never edited: every later release has to read it like this.
func TestFormatOneIsReadWhole(t *testing.T) {
	const address = "ops@app:22 -> 127.0.0.1:9999"
	at := func(minute int) time.Time { return time.Date(2026, 1, 5, 9, minute, 0, 0, time.UTC) }
	total := code.Target{Kind: code.KindMethod, Class: "Bank.Ledger", Side: code.InstanceSide, Selector: "total"}
	audit := &code.Class{
		Name: "Audit", FullName: "Audit", Superclass: "Object", InstanceVariables: []string{"a"}, ClassVariables: []string{"B"},
		ClassInstanceVariables: []string{"c"}, Category: "Bank", Comment: "Checks.", Shape: "pointer",
		Methods: []code.Method{{
			MethodRef: code.MethodRef{Class: "Audit", Side: code.ClassSide, Selector: "run"}, FullName: "Audit", Source: "run ^c", Protocol: "running",
		}},
	}
	entry := func(command, text string, change code.Change) code.Entry {
		return code.Entry{Command: command, Text: text, Image: "a1", Dialect: "gnu", Changes: []code.Change{change}}
	}
	want := []Item{
		{ID: 1, Time: at(0), Address: address, Status: code.StatusDone, RevertedBy: 4, Entry: entry("EDIT", "Ledger>>total", code.Change{
			Target: total, Before: &code.State{Text: "total ^1", Protocol: "sums", Decompiled: true}, After: &code.State{Text: "total\n\t^2", Protocol: "sums"},
		})},
		{ID: 3, Time: at(2), Address: address, Status: code.StatusUnknown, Entry: entry("DELETECLASS", "Audit", code.Change{
			Target: code.Target{Kind: code.KindClass, Class: "Audit"}, Before: &code.State{Class: audit},
		})},
		{ID: 4, Time: at(3), Address: address, Status: code.StatusDone, Reverts: 1, Entry: entry("EDIT", "", code.Change{
			Target: total, Before: &code.State{Unknown: true}, After: &code.State{Text: "total ^1"},
		})},
	}
	journal := open("testdata", "v1")
	for at := range want {
		want[at].Who, want[at].Own, want[at].proposed, want[at].isPart = journal.identity(), true, want[at].ID, true
	}
	if got := read(t, journal, false); !reflect.DeepEqual(got, history{Items: want}) {
		t.Fatalf("got %+v", got)
	}
	if all := read(t, journal, true).Items; len(all) != 5 || all[1].Text != "3 + 4" || all[1].Status != code.StatusFailed || all[1].Error != "no" {
		t.Fatalf("got %+v", all)
	}
}

// Each writer has a Journal of its own, as a process has, so only the file lock keeps them apart.
func TestWritersGetDistinctNumbers(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "state")
	var writing sync.WaitGroup
	for writer := range 8 {
		writing.Go(func() {
			for range 10 {
				logEval(t, open(folder, "p"), strings.Repeat("x", writer*3000))
			}
		})
	}
	writing.Wait()
	history := read(t, open(folder, "p"), true)
	for at, item := range history.Items {
		if item.ID != at+1 || item.Status != code.StatusDone {
			t.Fatalf("item %d is #%d, %s", at, item.ID, item.Status)
		}
	}
	if info, err := os.Stat(open(folder, "p").Path()); err != nil || info.Mode().Perm() != 0o600 || len(history.Items) != 80 || history.Damaged != 0 {
		t.Fatalf("%d items, %d damaged, %v, %v", len(history.Items), history.Damaged, info, err)
	}
}

func TestTornRecordLosesNothingElse(t *testing.T) {
	whole := open(t.TempDir(), "p")
	logEval(t, whole, "first")
	intact, _ := os.ReadFile(whole.Path())
	logEval(t, whole, "second")
	content, _ := os.ReadFile(whole.Path())
	for length := len(intact); length < len(content); length += 7 {
		if err := os.WriteFile(whole.Path(), content[:length], 0o600); err != nil {
			t.Fatal(err)
		}
		id := logEval(t, whole, "third")
		items := read(t, whole, true).Items
		first, last := items[0], items[len(items)-1]
		if first.Text != "first" || first.Status != code.StatusDone || last.Text != "third" || last.Status != code.StatusDone || last.ID != id || id != len(items) {
			t.Fatalf("cut at %d: %+v", length, items)
		}
	}
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	journal := open(t.TempDir(), "p")
	if err := os.WriteFile(journal.Path(), []byte(`{"v":3,"last":9,"id":9}`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, readErr := journal.Find(t.Context(), &Report{}, 9)
	_, writeErr := journal.Begin(t.Context(), code.Entry{Command: "EVAL"})
	for _, err := range []error{readErr, writeErr} {
		if err == nil || !strings.Contains(err.Error(), "newer clibridge") {
			t.Errorf("got %v", err)
		}
	}
}

func TestFileNames(t *testing.T) {
	for profile, want := range map[string]string{"prod-1": "journal-prod-1.jsonl", "Prod": "journal-%50rod.jsonl", "../x": "journal-%2E%2E%2Fx.jsonl"} {
		if got := fileName(profile); got != want {
			t.Errorf("%q: got %q", profile, got)
		}
	}
}
