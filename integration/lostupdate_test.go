package integration

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

func TestNoWriteErasesWhatTheAgentHasNotSeen(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	shared, colleague := u.startAgent(), newUser(t)
	colleague.write(configFile, directProfile("bank", image.Port))
	const label, teller, savings = `{"class_name":"BankAccount","selector":"label"}`, `{"class_name":"BankTeller"}`, `{"class_name":"BankSavings"}`
	for _, each := range []struct{ name, read, readArguments, theirs, input, write, arguments, shown string }{
		{"edit", "source", label, "edit BankAccount label", "label ^1", "edit_method", `{"class_name":"BankAccount","selector":"label","source":"label ^0"}`, "label ^1"},
		{"undo", "source", label, "edit BankAccount label", "label ^2", "undo_edit", label, "label ^2"},
		{"delete", "source", label, "edit BankAccount label", "label ^3", "delete", label, "label ^3"},
		{"comment", "class_comment", teller, "comment BankTeller -", "Theirs.", "class_comment", `{"class_name":"BankTeller","comment":"Mine."}`, "Theirs."},
		{"definition", "class_info", teller, "edit-class BankTeller --category Theirs", "", "edit_class", `{"class_name":"BankTeller","category":"Mine"}`, "Category: Theirs"},
		{"class with a changed method", "source", `{"class_name":"BankTeller","selector":"float"}`, "edit BankTeller float --side class", "float ^4", "delete", teller, "+float ^4"},
		{"class with a new method", "fullsource", savings, "edit BankSavings fresh", "fresh ^5", "delete", savings, "+fresh ^5"},
	} {
		t.Run(each.name, func(t *testing.T) {
			a := shared.in(t)
			a.call(each.read, each.readArguments)
			colleague.typing(each.input).run(strings.Fields(each.theirs)...)
			a.refused(each.write, each.arguments).has("since you last saw it", each.shown)
			if each.write == "undo_edit" {
				a.refused(each.write, each.arguments).has("a colleague's change")
			} else {
				a.call(each.write, each.arguments)
			}
		})
	}
}

// heldEdit is an edit by the same user that has left its connector, and waits in a silent link.
func heldEdit(t *testing.T) (*user, *testrig.Link, *agent) {
	u, image := newUser(t), startBank(t, testrig.GNU)
	link := testrig.StartLink(t, image.Addr)
	u.write(configFile, directProfile("bank", link.Port))
	a := u.startAgent()
	a.call("source", `{"class_name":"BankAccount","selector":"label"}`)
	link.Strand()
	go func() {
		_, _, _ = a.try(t.Context(), "edit_method", `{"class_name":"BankAccount","selector":"label","source":"label ^'late'"}`)
	}()
	eventually(t, "the edit to leave", func() bool { return link.Waiting() > 0 })
	return u, link, a
}

func TestRevertIsRefusedWhileTheEditIsOnItsWay(t *testing.T) {
	t.Parallel()
	u, link, _ := heldEdit(t)
	u.run("changes").has("[running]").lacks("unknown")
	u.fails(1, "revert").has("#100000001 is still running")
	link.Release()
	eventually(t, "the edit to end", func() bool { return !strings.Contains(u.run("changes").text, "running") })
	u.run("revert")
	u.run("eval", "BankAccount new label").has("'account'")
}

func TestEditOfADeadConnectorCannotLandAfterItsRevert(t *testing.T) {
	t.Parallel()
	u, link, a := heldEdit(t)
	a.stop(syscall.SIGKILL)
	u.run("changes").has("[outcome unknown; not in the image]")
	u.run("revert").has("was as before already")
	link.Release()
	eventually(t, "the edit to arrive", func() bool { return link.Open() == 0 })
	u.run("eval", "BankAccount new label").has("'account'")
}

func TestConcurrentEditsThroughTheTunnelJournalTheirOwnText(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	address := u.start("tunnel", "--listen", "0").await(listening)
	var editing sync.WaitGroup
	for number := range 12 {
		editing.Go(func() {
			_, _ = converse(address, "EDIT BankAccount label instance "+encoded(fmt.Sprintf("label ^%d", 100+number))+"\n")
		})
	}
	editing.Wait()
	diffs := u.run("changes", "--class-name", "BankAccount", "--selector", "label").text
	for number := range 12 {
		if got := strings.Count(diffs, fmt.Sprintf("\n+label ^%d\n", 100+number)); got != 1 {
			t.Fatalf("%d entries have the text of edit %d:\n%s", got, number, diffs)
		}
	}
	for range 12 {
		u.run("revert", "--force")
	}
}

func TestAgentsOwnChangesAreNoConflict(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	a.call("fullsource", `{"class_name":"BankTeller"}`)
	a.call("apply_changes", `{"changes":[{"class_name":"BankTeller","source":"payOutTo: people ^0"},{"action":"delete","class_name":"BankTeller"}]}`)

	a.call("class_info", `{"class_name":"BankSavings"}`)
	a.call("rename", renaming("class", "BankAccount", "BankPurse"))
	a.call("edit_class", `{"class_name":"BankSavings","add_variables":["rate"]}`)

	a.call("apply_changes", `{"changes":[{"action":"create_class","name":"BankRow","superclass":"Array"},
		{"action":"edit_class","class_name":"BankRow","add_variables":["title"]}]}`)
	a.eval("(BankRow new: 2) size + BankRow instSize").has("3 (")
}
