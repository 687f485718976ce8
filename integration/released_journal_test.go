package integration

import (
	"regexp"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestReleasedJournalsListExportAndRevert(t *testing.T) {
	t.Parallel()
	for _, release := range testrig.Releases {
		t.Run(string(release), func(t *testing.T) {
			t.Parallel()
			// Somebody else brings an image to where the release left its own.
			other, image := localBank(t, testrig.GNU)
			first := other.viewOfBank()
			other.makeEveryKindOfChange()
			last, written := other.viewOfBank(), release.File(t, "journal.jsonl")
			id := output{t, "the journal", written}.group(`"image":"(\w+)"`)
			written = strings.ReplaceAll(written, id, other.run("raw", "HELLO").group(`"image":"([\w-]+)"`))
			written = regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllString(written, image.Addr)

			u := newUser(t)
			u.write(configFile, directProfile("bank", image.Port))
			u.write(bankJournal, written)
			u.run("changes").has("#1 ", "BankAccount>>label", "#10 ", "BankTeller").lacks("not in the image", "unknown")
			u.run("changes", "--all").has("6 * 7", "[reverted by #12]")

			export := u.run("changes", "--format", "filein").text
			fresh := newUser(t)
			fresh.write(configFile, directProfile("bank", testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{SUnit: true, FileIns: []string{bank, bankTests, export}}).Port))
			output{t, "the image that loaded the export", fresh.viewOfBank()}.is(last)

			for range 9 {
				u.run("revert")
			}
			u.fails(1, "revert").has("no change left")
			output{t, "the reverted image", u.viewOfBank()}.is(first)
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

// viewOfBank is all the bank's code.
func (u *user) viewOfBank() (code string) {
	for class := range strings.FieldsSeq(u.run("classes", "Bank").text) {
		code += u.run("fullsource", class, "--json").text
	}
	return strings.TrimSpace(code)
}
