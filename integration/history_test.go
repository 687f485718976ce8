package integration

import (
	"os"
	"testing"

	"clibridge/internal/testrig"
)

// editedBank has three entries: a set of three, an edit of one of its methods, and a new class with a method.
func editedBank(t *testing.T) (*user, *agent) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	a.call("apply_changes", `{"changes":[{"class_name":"BankAccount","source":"label ^1"},{"class_name":"BankAccount class","source":"label ^2"},{"class_name":"BankTeller","source":"label ^3"}]}`)
	a.call("edit_method", `{"class_name":"BankAccount","selector":"label","source":"label ^4"}`)
	a.call("apply_changes", `{"changes":[{"action":"create_class","name":"BankVault"},{"class_name":"BankVault","source":"label ^5"}]}`)
	return u, a
}

func TestChangesShowsDiffsAndHistory(t *testing.T) {
	u, a := editedBank(t)
	a.call("changes", `{"ids":[2]}`).has("#2 ", "=== updated BankAccount>>label", "-label ^1\n+label ^4").lacks("#1 ", "#3 ")
	a.call("changes", `{"ids":[],"class_name":"BankAccount","selector":"label"}`).has("+label ^4", "+label ^2", "+label ^1").lacks("^3", "^5")
	a.call("changes", `{"class_name":"BankAccount class","selector":"#label"}`).has("+label ^2").lacks("^4", "^1")
	a.call("changes", `{"class_name":"BankVault"}`).has("+Class: BankVault", "+label ^5").lacks("#2 ")
	a.call("changes", `{"class_name":"BankSavings"}`).has("no changes to that code")
	a.refused("changes", `{"ids":[2,9]}`).has("no change #9")
	u.run("delete", "BankVault")
	u.run("changes", "--class-name", "BankVault", "--selector", "label").has("#4 ", "-label ^5")
	u.run("changes", "1", "#3", "--format", "filein").has("^1", "^5").lacks("^4")
}

func TestMarksCountEachChange(t *testing.T) {
	u, _ := editedBank(t)
	u.run("changes").has("[1 of 3 replaced by #2]")
	u.run("eval", "BankTeller removeSelector: #label")
	u.typing("more ^6").run("edit", "BankVault", "more")
	u.run("changes", "--offset", "3").has("[1 of 3 replaced by #2; 1 of 3 not in the image]")
	u.run("changes", "--limit", "3").lacks("[")
}

func TestExportSaysWhereTheImageDiffers(t *testing.T) {
	u, _ := editedBank(t)
	u.run("eval", "BankVault addInstVarName: 'secret'; compile: 'extra [ ^secret ]'. BankTeller compile: 'label [ ^0 ]'. BankAccount class removeSelector: #label")
	_, notes := u.exits(0, "changes", "--format", "filein")
	notes.has("differ in 4 places", "class BankVault has been changed in the image: added instance variable secret", "BankVault>>extra is only in the image",
		"BankTeller>>label has been changed in the image", "BankAccount class>>label is not in the image")
}

func TestUnknownEntryIsExportedMethodByMethod(t *testing.T) {
	t.Parallel()
	u, _ := releasedBank(t, testrig.GNU, testrig.LastRelease)
	u.typing(`[{"class_name":"BankTeller","source":"one ^1"},{"class_name":"BankTeller","source":"two ^2"}]`).run("apply")
	u.loseLastOutcome()
	u.typing("two ^22").run("edit", "BankTeller", "two")
	export, notes := u.exits(0, "changes", "--format", "filein")
	export.has("one [", " ^1\n", "two [", " ^22\n")
	notes.has("Left out of #1", "BankTeller>>two").lacks("BankTeller>>one")
}

func TestDoctorChecksTheJournal(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	check(t, os.MkdirAll(u.path(bankJournal), 0o700))
	said, _ := u.exits(1, "doctor")
	said.has("cannot write the journal")
}

func TestClearedCommentIsShown(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.startAgent().call("class_comment", `{"class_name":"BankTeller","comment":""}`).has("Cleared the comment of BankTeller", "It was:\nPays out.")
}

func TestExportSaysWhichValuesItCannotCarry(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.run("edit-class", "BankSavings", "--add-variables", "bonus")
	u.run("rename", "variable", "balance", "amount", "BankAccount")
	u.typing(`[{"action":"edit_class","class_name":"BankSavings","remove_variables":["bonus"]},
		{"action":"edit_class","class_name":"BankAccount","add_variables":["bonus"]}]`).run("apply")
	_, notes := u.exits(0, "changes", "2", "3", "--format", "filein")
	notes.has("loses the values", "balance of BankAccount, now amount", "bonus of BankSavings, now in BankAccount")
}

func TestSubclassesFollowAChangeOfIndexing(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := localBank(t, runtime)
		u.run("create-class", "BankJunior", "--superclass", "BankSavings")
		u.run("edit-class", "BankAccount", "--superclass", "Array")
		u.run("changes").lacks("not in the image")
		export, notes := u.exits(0, "changes", "--format", "filein")
		notes.has("Its subclasses followed it in the image")
		fresh, _ := loadedWithoutBridge(t, runtime, func(home *testrig.ImageHome) []string {
			return []string{home.Load(bank), ownLoader(home, "export.st", export.text)}
		})
		output{t, "a new instance's size", evaluated(t, fresh, "(BankAccount new: 3) size")}.is("3")
	}, testrig.GNU, testrig.Squeak)
}
