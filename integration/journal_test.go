package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestRevertToAnyDepth(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, image := localBank(t, runtime)
		state := func(u *user) string {
			text := u.run("classes", "Bank").text
			for _, class := range strings.Fields(text) {
				text += u.run("fullsource", class, "--json").text
			}
			return text
		}
		first := state(u)
		u.typing("label ^'one!'").run("edit", "BankAccount", "label")
		u.typing("label ^'two'").run("edit", "BankAccount", "label", "--protocol", "naming")
		u.run("undo", "BankAccount", "label")
		u.run("delete", "BankAccount", "label", "--side", "class")
		u.typing("It's new, in €!").run("comment", "BankAccount", "-")
		u.run("create-class", "BankVault", "--class-variables", "Code", "--class-instance-variables", "count")
		u.typing("open ^Code").run("edit", "BankVault", "open", "--side", "class")
		u.run("create-class", "BankPassing")
		u.run("delete", "BankPassing")
		u.run("delete", "BankTeller")
		last := state(u)

		export := u.run("changes", "--format", "filein").lacks("BankPassing", "two").text
		fresh := newUser(t)
		freshImage := testrig.StartImage(t, runtime, testrig.ImageOptions{SUnit: true, FileIns: []string{bank, bankTests, export}})
		fresh.write(configFile, directProfile("bank", freshImage.Port))
		output{t, "the image that loaded the export", state(fresh)}.is(strings.TrimSpace(last))

		u.fails(1, "revert", "6").has("BankVault has changed since #6")
		for range 10 {
			u.run("revert")
		}
		u.fails(1, "revert").has("no change left")
		output{t, "the reverted image", state(u)}.is(strings.TrimSpace(first))
		u.run("eval", "BankTeller new payOutTo: #(1 2)").has("Result: 45")
		u.run("changes", "--format", "filein").is("")

		u.run("revert", "#20").has("Reverted #20")
		u.run("eval", "BankAccount new label").has("one!")
		image.Restart()
		u.run("changes", "--limit", "2", "--offset", "0").has("revert of #20", "[not in the image]")
	}, testrig.GNUFirst(testrig.Squeak)...)
}

func TestRevertRefusesUnlessForced(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	colleague := newUser(t)
	colleague.write(configFile, directProfile("bank", image.Port))
	edit := func(who *user, source string) { who.typing(source).run("edit", "BankAccount", "label") }

	edit(u, "label ^'mine'")
	edit(colleague, "label ^'theirs'")
	u.run("changes").has("#1 ", "[replaced by #2]")
	u.fails(1, "revert").has("has changed since #1 (last changed by ", "in #2)", "label ^'theirs'")
	u.run("revert", "--force")
	u.run("source", "BankAccount", "label").is("label\n\t^'account'")
	u.fails(1, "revert", "1").has("reverted already")

	// Another image with the very same edit: first at another address, then at the same one.
	edit(u, "label ^'mine'")
	u.write(configFile, directProfile("bank", startBank(t, testrig.GNU).Port))
	u.fails(1, "revert").has("now points at another image")
	u.write(configFile, directProfile("bank", image.Port))
	image.Restart()
	edit(colleague, "label ^'mine'")
	u.fails(1, "revert").has("another image")
	u.run("source", "BankAccount", "label").is("label ^'mine'")
}

func TestCodeThatHoldsTheKeyKeepsIt(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.typing("key ^'"+imageKey+"'").run("edit", "BankTeller", "key")
	shown := u.run("source", "BankTeller", "key").lacks(imageKey).text
	u.typing(strings.TrimSpace(shown)+" copy").run("edit", "BankTeller", "key")
	u.run("delete", "BankTeller")
	u.run("revert")
	u.run("eval", "BankTeller new key = CliBridge apiKey").has("true")
	u.read(bankJournal).lacks(imageKey)
}

const bankJournal = ".local/state/clibridge/journal-bank.jsonl"

// loseLastOutcome leaves the journal as a connector does that dies before the reply.
func (u *user) loseLastOutcome() {
	content := strings.TrimSuffix(u.read(bankJournal).text, "\n")
	u.write(bankJournal, content[:strings.LastIndex(content, "\n")+1])
}

// A server that keeps no history cannot tell an outcome, but its code can.
func TestUnknownOutcomesAreSettledByTheImage(t *testing.T) {
	t.Parallel()
	u, _ := releasedBank(t, testrig.GNU, testrig.LastRelease)
	u.startAgent().call("create_class", `{"name":"BankVault"}`)
	u.loseLastOutcome()
	u.run("changes").has("[outcome unknown; the image has it]")
	u.run("revert").has("deleted class")

	u.typing("label ^'undone'").run("edit", "BankAccount", "label")
	u.run("undo", "BankAccount", "label")
	u.loseLastOutcome()
	u.run("changes", "--limit", "1").has("undo: ", "the image has it")
	u.run("changes", "--format", "filein").lacks("undone")
	u.fails(1, "revert").has("outcome of the undo")
}

func TestClassOfTheSameNameAgain(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.run("create-class", "BankVault", "--instance-variables", "old")
	u.typing("old ^old").run("edit", "BankVault", "old")
	image.Restart()
	u.run("create-class", "BankVault", "--instance-variables", "fresh")
	u.run("changes", "--format", "filein").has("fresh").lacks("old")

	u.run("delete", "BankTeller")
	u.run("create-class", "BankTeller")
	u.fails(1, "revert", "4").has("has changed since")
	u.run("revert", "4", "--force")
	u.run("eval", "BankTeller float").has("90")
	u.run("changes").has("[reverted by #6]")
}

func TestCodeUnderTrialIsNeverTakenForWhatWasThere(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	colleague := newUser(t)
	colleague.write(configFile, directProfile("bank", image.Port))
	colleague.write("set.json", `[{"class_name":"BankTeller","side":"class","source":"float ^666"},
		{"class_name":"BankAccountTest","source":"testSlow BankCounter := 1. [BankCounter = 1] whileTrue: [(Delay forMilliseconds: 10) wait]"}]`)
	colleague.start("apply", "set.json", "--test", "BankAccountTest")
	eventually(t, "the tests to start", func() bool { return strings.Contains(u.run("eval", "BankCounter").text, "Result: 1") })

	u.typing("label ^'late'").fails(1, "edit", "BankAccount", "label", "--timeout", "3s").has("Another request is changing code")
	deletion := u.start("delete", "BankTeller")
	eventually(t, "the deletion to queue", func() bool {
		return strings.Contains(u.run("eval", "CliBridgeServer current editors size").text, "Result: 2")
	})
	u.run("eval", "BankCounter := 2")
	deletion.await("Deleted class")
	u.run("revert")
	u.run("eval", "BankTeller float printString, BankAccount new label").has("'90account'")
}

// GNU Smalltalk keeps source in the file that it came from.
func TestMethodsWithNoSource(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, "default = 'bank'\n"+directProfile("bank", startBank(t, testrig.GNU).Port)+directProfile("twin", startBank(t, testrig.GNU).Port))
	for rate, image := range []string{"bank", "twin"} {
		u.write("rate.st", fmt.Sprintf("!BankSavings methodsFor: 'rates'!\nrate ^%d! !\n", 10+rate))
		u.run("-i", image, "eval", "FileStream fileIn: '"+u.path("rate.st")+"'")
		check(t, os.Remove(u.path("rate.st")))
	}
	u.run("source", "BankSavings", "rate").is("(source not available)")
	u.run("diff", "twin", "BankSavings").has("BankSavings>>rate: may differ")
	u.run("delete", "BankSavings")
	u.fails(1, "revert").has("cannot be reverted exactly", "BankSavings>>rate")
	u.run("revert", "--force")
	u.run("methods", "BankSavings").is("")
}

func TestLargeFileInIsRevertedClassByClass(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.write("large.st", classicClass("Object", "Large", "")+"!Large methodsFor: 'sums'!\n"+
		numbered(500, func(number int) string { return fmt.Sprintf("method%d ^%[1]d!\n", number) })+" !\n")
	loaded := changeID(u.run("file-in", "large.st"))
	u.run("eval", "Large compile: 'method7 [ ^0 ]'")
	u.fails(1, "revert", loaded).has("Large>>method7 has changed since")
	u.run("revert", changeID(u.run("revert", loaded, "--force").has("deleted class Large").lacks("method")))
	u.run("eval", "Large new method7 + Large new method499").has("Result: 499")
	u.run("delete", "Large")

	u.run("file-in", "large.st")
	_, requests := u.exits(0, "--verbose", "revert")
	requests.has("CHANGESET").lacks("STATES")
	u.fails(1, "methods", "Large").has("not found")
}
