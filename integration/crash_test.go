package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

type journalItem struct {
	ID      int
	Command string
	Text    string
	Image   string
	Status  string
	InImage *bool
	Changes []struct {
		Selector string
		After    *struct{ Text string }
	}
}

func (u *user) journal(args ...string) []journalItem {
	u.t.Helper()
	var list struct{ Items []journalItem }
	check(u.t, json.Unmarshal([]byte(u.run(append([]string{"changes", "--all", "--json", "--limit", "1000000"}, args...)...).text), &list))
	return list.Items
}

// The link stops after each few bytes of an edit in turn; then it is cut, or the connector is killed.
func TestJournalTellsTheTruthAfterAFaultAtEachStep(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), startBank(t, testrig.GNU)
	link := testrig.StartLink(t, image.Addr)
	u.write(configFile, directProfile("bank", link.Port))
	u.typing("step0000 ^1").run("edit", "BankSavings", "step0000")
	whole, seen := link.Bytes(), map[string]bool{}

	for step, after := 1, int64(1); after < whole+30; step, after = step+1, after+30 {
		selector := fmt.Sprintf("step%04d", step)
		u.write("edit.st", selector+" ^1")
		start := link.Bytes()
		link.SilenceAfter(after)
		edit := u.start("edit", "BankSavings", selector, "edit.st")
		eventually(t, "the link to stop", func() bool { return link.Bytes()-start >= min(after, whole) })
		if step%2 == 0 {
			edit.stop(syscall.SIGKILL)
		}
		link.Cut()
		link.Restore()
		code := edit.exitCode()
		// A request that arrived whole goes on after the cut. Only the connection that asks may be left.
		eventually(t, "the image to finish with the request", func() bool {
			return strings.Contains(ask(t, image.Addr, "AUTH:"+imageKey+" EVAL CliBridgeServer current connections clients size\n").text, `"result":"1"`)
		})

		status, inImage := "absent", strings.Contains(ask(t, image.Addr, "AUTH:"+imageKey+" SOURCE BankSavings "+selector+"\n").text, `"ok"`)
		if newest := u.journal("--who", "me", "--limit", "1")[0]; strings.HasSuffix(newest.Text, selector) {
			status = newest.Status
			if newest.InImage != nil && *newest.InImage != inImage {
				t.Errorf("after %d bytes, changes is wrong about the image", after)
			}
		}
		if inImage != (status == "done") || (code == 0 && status != "done") {
			t.Errorf("after %d bytes: exit code %d, in the image: %v, in the journal: %s", after, code, inImage, status)
		}
		seen[fmt.Sprint(status, " ", code == 0)] = true
	}
	// The host's history knows the outcome of an edit whose reply was lost.
	if !seen["absent false"] || !seen["unknown false"] || !seen["done false"] || !seen["done true"] {
		t.Fatalf("the faults reached only %v", seen)
	}

	for strings.Contains(u.run("methods", "BankSavings").text, "step") {
		u.run("revert")
	}
	u.fails(1, "revert").has("no change left")
}

func TestRollbackHoldsWhenTheConnectorDies(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.write("set.json", `[{"class_name":"BankAccount","source":"shareAmong: people BankCounter := 1. [BankCounter = 1] whileTrue: [(Delay forMilliseconds: 10) wait]. ^-1"}]`)
	apply := u.start("apply", "set.json", "--test", "BankAccountTest")
	eventually(t, "the tests to start", func() bool { return strings.Contains(u.run("eval", "BankCounter").text, "Result: 1") })
	apply.stop(syscall.SIGKILL)
	eventually(t, "the rollback", func() bool {
		u.run("eval", "BankCounter := 2")
		return strings.Contains(u.run("source", "BankAccount", "shareAmong:").text, "What each of them gets")
	})
	u.run("changes").is("")
	u.run("changes", "--all").has("shareAmong: [failed: ")
}

func TestNoChangeWithoutAJournal(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.write("file", "")
	blocked := u.with("XDG_STATE_HOME=" + u.path("file"))
	blocked.fails(1, "delete", "BankSavings").has("nothing was sent", "journal")
	blocked.fails(1, "eval", "BankCounter := 1").has("nothing was sent")
	blocked.run("class", "BankSavings")
	u.run("eval", "BankCounter").has("Result: 0")
	u.wantPrivate(bankJournal)
}
