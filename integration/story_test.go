package integration

import (
	"strings"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

func fix(image, body string) string {
	return `{"image":"` + image + `","tests":["BankAccountTest"],"changes":[` +
		`{"class_name":"BankAccount","source":"shareAmong: people\n\t` + body + `"},` +
		`{"class_name":"BankAccount","protocol":"sharing","source":"noShare\n\t^0"}]}`
}

// docs/walkthrough.md tells this story.
func TestFixingAProductionBug(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		s, staging, production := newHops(t), startBank(t, runtime), startBank(t, runtime)
		s.write(configFile, remoteProfile("staging", staging.Port)+remoteProfile("production", production.Port, "read_only = true"))
		ask(t, production.Addr, "AUTH:"+imageKey+" EVAL BankTeller new payOutTo: #()\n").has("#failed")
		a := s.startAgent()
		const account = `{"image":"staging","class_name":"BankAccount"}`
		first := a.call("fullsource", account).text

		a.call("recent_errors", `{"image":"production"}`).has("ZeroDivide", "BankAccount>>shareAmong:", "BankTeller>>payOutTo:", "self = a BankAccount")
		a.call("source", `{"image":"production","class_name":"BankAccount","selector":"shareAmong:"}`).has("^balance / people size")

		a.refused("apply_changes", fix("staging", "^self noShare")).has("FAILURE in BankAccountTest>>testEqualShares")
		a.call("fullsource", account).is(first)

		const right = `people isEmpty ifTrue: [^self noShare].\n\t^balance / people size`
		a.call("apply_changes", fix("staging", right)).has("Applied 2 methods in staging (change #2)", "2 run, 2 passed")
		a.call("diff_images", `{"image":"production","other":"staging"}`).has(
			"2 differences between production and staging", "  BankAccount>>noShare: only in staging\n  BankAccount>>shareAmong:: differs\n",
			"-\t\"What each of them gets.\"\n+\tpeople isEmpty ifTrue: [^self noShare].\n \t^balance / people size")
		a.refused("apply_changes", fix("production", right)).has("read-only")
		a.call("changes", `{"image":"staging"}`).has("#2 ").lacks("#1 ", "[")

		export := a.call("changes", `{"image":"staging","format":"filein"}`).text
		fresh := testrig.StartImage(t, runtime, testrig.ImageOptions{FileIns: []string{bank, export}})
		ask(t, fresh.Addr, "EVAL BankTeller new payOutTo: #()\n").has(`"result":"0"`)

		a.stop(syscall.SIGKILL)
		a = s.startAgent()
		a.call("revert", `{"image":"staging"}`).has("Reverted #2 in staging")
		a.call("fullsource", account).is(first)
		a.call("diff_images", `{"image":"production","other":"staging"}`).has("No differences")
		a.call("changes", `{"image":"staging"}`).has("[reverted by #")
	}, testrig.GNU, testrig.Squeak)
}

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
	}, testrig.GNU, testrig.Squeak)
}

func TestRevertRefusesUnlessForced(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	colleague := newUser(t)
	colleague.write(configFile, directProfile("bank", image.Port))
	edit := func(who *user, source string) { who.typing(source).run("edit", "BankAccount", "label") }

	edit(u, "label ^'mine'")
	edit(colleague, "label ^'theirs'")
	u.run("changes").has("#1 ", "[not in the image]")
	u.fails(1, "revert").has("has changed since #1", "label ^'theirs'")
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
	u.read(".local/state/clibridge/journal-bank.jsonl").lacks(imageKey)
}
