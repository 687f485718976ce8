package journal

import (
	"os"
	"strings"
	"testing"

	"clibridge/internal/code"
)

// begin records a request with one change, and gives the function that records it as done.
func begin(t *testing.T, journal *Journal, command string, reverts int) (finish func()) {
	t.Helper()
	change := code.Change{Target: code.Target{Kind: code.KindComment, Class: "A"}, Before: &code.State{}, After: &code.State{Text: "New."}}
	end, err := (&Recording{Journal: journal, Reverts: Item{ID: reverts}}).Begin(t.Context(), code.Entry{Command: command, Changes: []code.Change{change}})
	if err != nil {
		t.Fatal(err)
	}
	return func() { end(code.Outcome{Status: code.StatusDone}) }
}

func firstItem(t *testing.T, journal *Journal) Item {
	t.Helper()
	items, err := journal.Find(t.Context(), &Report{}, 1)
	if err != nil || len(items) != 1 {
		t.Fatalf("got %+v, %v", items, err)
	}
	return items[0]
}

func TestRequestIsRunningUntilItsOutcome(t *testing.T) {
	folder := t.TempDir()
	finish := begin(t, open(folder, "p"), "EDIT", 0)
	during := firstItem(t, open(folder, "p")).Status
	finish()
	left, _ := os.ReadDir(folder)
	if after := firstItem(t, open(folder, "p")).Status; during != StatusRunning || after != code.StatusDone || len(left) != 2 {
		t.Fatalf("%s, then %s, with the files %v", during, after, left)
	}
}

func TestRevertedRevertDoesNotCount(t *testing.T) {
	journal := open(t.TempDir(), "p")
	for reverts, want := range []int{0, 2, 0, 2} {
		begin(t, journal, "REVERT", reverts)()
		if got := firstItem(t, journal).RevertedBy; got != want {
			t.Fatalf("after %d reverts, it is reverted by #%d", reverts, got)
		}
	}
}

func TestRevertThatCameBeforeTheChangeDoesNotCount(t *testing.T) {
	journal := open(t.TempDir(), "p")
	finish := begin(t, journal, "EDIT", 0)
	begin(t, journal, NoRequest, 1)()
	finish()
	if got := firstItem(t, journal).RevertedBy; got != 0 {
		t.Fatalf("it is reverted by #%d", got)
	}
}

func TestScanReadsNoFurtherThanItIsAsked(t *testing.T) {
	journal := open(t.TempDir(), "p")
	if err := os.WriteFile(journal.Path(), []byte(`{"v":99,"last":0,"id":0}`+"\n"+`{"v":1,"last":0,"id":0}`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	logEval(t, journal, "1")
	if err := journal.Scan(t.Context(), Query{All: true}, &Report{}, func(Item) bool { return false }); err != nil {
		t.Fatal(err)
	}
	if err := journal.Scan(t.Context(), Query{All: true}, &Report{}, func(Item) bool { return true }); err == nil {
		t.Fatal("a whole scan passed over the first line")
	}
}

func TestJournalSavedByAnEditorReadsTheSame(t *testing.T) {
	content, err := os.ReadFile(open("testdata", "v1").Path())
	if err != nil {
		t.Fatal(err)
	}
	journal := open(t.TempDir(), "p")
	if err := os.WriteFile(journal.Path(), []byte("\ufeff"+strings.ReplaceAll(string(content), "\n", " \r\n\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := read(t, journal, true); len(got.Items) != 5 || got.Damaged != 0 || got.Items[0].RevertedBy != 4 || logEval(t, journal, "1") != 6 {
		t.Fatalf("got %+v", got)
	}
}
