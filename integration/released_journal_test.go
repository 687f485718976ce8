package integration

import (
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestReleasedJournalListsExportsAndReverts(t *testing.T) {
	for name, start := range map[string]func(testing.TB, testrig.Runtime) (*user, *testrig.Image){"released server": releasedBank, "this server": localBank} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, _ := start(t, testrig.GNU)
			first := u.releasedViewOfBank()
			u.released().makeEveryKindOfChange()
			last, written := u.releasedViewOfBank(), u.read(bankJournal).text

			u.run("changes").has("#1 ", "BankAccount>>label", "#10 ", "BankTeller").lacks("not in the image", "unknown")
			u.run("changes", "--all").has("6 * 7", "[reverted by #12]")

			export := u.run("changes", "--format", "filein").text
			fresh := newUser(t)
			fresh.write(configFile, directProfile("bank", testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{SUnit: true, FileIns: []string{bank, bankTests, export}}).Port))
			output{t, "the image that loaded the export", fresh.releasedViewOfBank()}.is(last)

			for range 9 {
				u.run("revert")
			}
			u.fails(1, "revert").has("no change left")
			output{t, "the reverted image", u.releasedViewOfBank()}.is(first)
			u.read(bankJournal).has(written)
		})
	}
}

func (u *user) makeEveryKindOfChange() {
	u.typing("label ^'one!'").run("edit", "BankAccount", "label")
	u.typing("label ^'two'").run("edit", "BankAccount", "label", "--protocol", "naming")
	u.run("undo", "BankAccount", "label")
	u.run("delete", "BankAccount", "label", "--side", "class")
	u.typing("It's new, in €!").run("comment", "BankAccount", "-")
	u.run("create-class", "BankVault", "--class-variables", "Code", "--class-instance-variables", "count")
	u.typing("open ^Code").run("edit", "BankVault", "open", "--side", "class")
	u.write("set.json", `[{"class_name":"BankVault","source":"shut ^1"},{"class_name":"BankTeller","side":"class","source":"float ^91"}]`)
	u.run("apply", "set.json")
	u.run("eval", "6 * 7")
	u.run("delete", "BankTeller")
	u.run("create-class", "BankPassing")
	u.run("revert")
}

// releasedViewOfBank is all the bank's code. The release reads it, so that the text does not depend on this checkout.
func (u *user) releasedViewOfBank() (code string) {
	for class := range strings.FieldsSeq(u.released().run("classes", "Bank").text) {
		code += u.released().run("fullsource", class, "--json").text
	}
	return strings.TrimSpace(code)
}
