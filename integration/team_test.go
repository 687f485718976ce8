package integration

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

const teamReadKey = "reading-key-0123456789"

// hostedBank is an image that comes back in the same home and on the same port: on GNU Smalltalk from the file that
// it was last saved in, and on Squeak as it was built.
type hostedBank struct {
	t       testing.TB
	runtime testrig.Runtime
	home    *testrig.ImageHome
	process *testrig.ImageProcess
	port    int
}

func hostBank(t testing.TB, runtime testrig.Runtime) *hostedBank {
	h := &hostedBank{t: t, runtime: runtime, home: testrig.NewImageHome(t, runtime)}
	h.build()
	if runtime == testrig.GNU {
		h.save()
	}
	return h
}

func (h *hostedBank) build() {
	h.process = h.home.Run([]string{
		h.home.LoadBridge(), h.home.LoadSUnit(), h.home.Load(bank), h.home.Load(bankTests),
		"CliBridge apiKey: '" + imageKey + "'; readOnlyKey: '" + teamReadKey + "'",
		h.home.Report(fmt.Sprintf("(CliBridge startOn: %d) port printString", h.port)),
	})
	h.port = h.process.AwaitPort()
}

func (h *hostedBank) address() string { return "127.0.0.1:" + strconv.Itoa(h.port) }

// original sends a line as a client of the original server does.
func (h *hostedBank) original(line string) output {
	h.t.Helper()
	return ask(h.t, h.address(), "AUTH:"+imageKey+" "+line+"\n")
}

func plainEdit(class, source string) string {
	return "EDIT " + class + " " + strings.Fields(source)[0] + " instance " + base64.StdEncoding.EncodeToString([]byte(source))
}

func (h *hostedBank) save() {
	statement, _ := h.home.Save()
	h.original("EVAL " + statement).has(`"ok"`)
}

func (h *hostedBank) crash() {
	if h.process.Stop(); h.runtime != testrig.GNU {
		h.build()
		return
	}
	h.process = h.home.Resume([]string{h.home.Report("'up'")})
	h.process.AwaitReport()
	eventually(h.t, "the bridge to listen again", func() bool {
		_, err := converse(h.address(), "PING\n")
		return err == nil
	})
}

func (h *hostedBank) file(name string) string {
	return filepath.Join(h.home.Dir, ".clibridge", strconv.Itoa(h.port), name)
}

func (h *hostedBank) member(name string, lines ...string) *user {
	u := newUser(h.t).with("USER=" + name)
	u.write(configFile, directProfile("bank", h.port, lines...))
	return u
}

func (h *hostedBank) holderOf(key string) *user {
	u := newUser(h.t)
	u.write(configFile, fmt.Sprintf("[images.bank]\nport = %d\napi_key = %q\n", h.port, key))
	return u
}

func (u *user) edit(class, source string) output {
	u.t.Helper()
	return u.typing(source).run("edit", class, strings.Fields(source)[0])
}

// inStep names a part of a story whose users belong to the whole test.
func inStep(t *testing.T, name string, run func()) {
	defer func() {
		if t.Failed() {
			t.Log("It failed in, or before, the step:", name)
		}
	}()
	run()
}

func TestTeamSharesOneHistory(t *testing.T) {
	t.Parallel()
	h := hostBank(t, testrig.GNU)
	ben := h.member("ben")
	anasKey := strings.TrimSpace(ben.run("access", "add", "ana").text)
	ana := h.holderOf(anasKey)
	anas, bens := changeID(ana.edit("BankAccount", "label ^'ana €'")), changeID(ben.edit("BankTeller", "label ^'ben'"))
	h.original(plainEdit("BankSavings", "label ^'old'")).has(`"ok"`)
	h.original("EVAL 'a secret' size").has(`"8"`)

	inStep(t, "a new laptop lists everybody's entries", func() {
		fresh := h.member("cleo")
		fresh.run("changes").has("#"+anas+" ", " ana: updated BankAccount>>label", "#"+bens+" ", " ben@", "(unproven): created BankTeller>>label",
			"an unnamed client: created BankSavings>>label").lacks("secret", "[")
		fresh.run("changes", "--all").has("an unnamed client: eval 'a secret' size")
		fresh.run("changes", anas).has("Client: command line", "+label ^'ana €'")
		fresh.run("changes", "--format", "filein").has("'ana €'", "'ben'", "'old'")
		fresh.fails(1, "revert").has("no change left")
	})
	inStep(t, "an entry that both have is listed once", func() {
		if listed := ana.run("changes", "--all").text; strings.Count(listed, "BankAccount>>label") != 1 {
			t.Error(listed)
		}
	})
	inStep(t, "who and since", func() {
		ben.run("changes", "--who", "Ana").has("BankAccount").lacks("BankTeller", "BankSavings")
		ben.run("changes", "--who", "me", "--since", "1h").has("BankTeller").lacks("BankAccount")
		ana.run("changes", "--who", "ben", "--format", "filein").has("'ben'").lacks("ana")
		_, notes := ben.exits(0, "changes", "--who", "anna")
		notes.has("There are entries by: an unnamed client, ben@", ", ana")
		ben.run("changes", "--all").has(": access add ana")
		ben.run("changes", "--since", "2999-01-01").is("")
		ben.fails(2, "changes", "--since", "lately").has("neither a time nor a duration")
	})
	inStep(t, "source and a lost update name the author", func() {
		a := ben.startAgent()
		a.call("source", `{"class_name":"BankAccount","selector":"label"}`).has("Last changed by ana at 20")
		a.call("source", `{"class_name":"BankAccount","selectors":["label","shareAmong:"]}`).has("label, last changed by ana", "shareAmong: ---")
		ana.edit("BankAccount", "label ^'ana again'")
		a.refused("edit_method", `{"class_name":"BankAccount","source":"label ^'late'"}`).has("has changed since", "last changed by ana at 20")
		a.refused("undo_edit", `{"class_name":"BankAccount","selector":"label"}`).has("is by ana", "nothing was undone")
		ana.run("undo", "BankAccount", "label")
		h.original("EVAL BankTeller compile: 'label [ ^0 ]'")
		a.call("source", `{"class_name":"BankTeller","selector":"label"}`).has("Changed inside the image since the last edit by ben@")
		a.refused("undo_edit", `{"class_name":"BankTeller","selector":"label"}`).has("changed inside the image")
		ben.run("revert", bens, "--force")
	})
	inStep(t, "a colleague's entry is reverted by its ID", func() {
		ben.run("revert", anas).has("Reverted #" + anas)
		ben.run("eval", "BankAccount new label").has("'account'")
		ana.run("changes", anas).has("[reverted by #")
	})
	inStep(t, "a refusal does not take a colleague's ID", func() {
		dan := h.member("dan")
		for range 4 {
			dan.fails(1, "delete", "BankNothing")
		}
		dan.run("changes", anas).has("+label ^'ana €'")
	})
	inStep(t, "the read-only key sees no expressions", func() {
		h.original("EVAL self error: 'a secret', (String new: 5000 withAll: $x)")
		ask(t, h.address(), "AUTH:"+teamReadKey+" EVAL 'forbidden'\n").has("READ_ONLY")
		h.holderOf(teamReadKey).run("changes", "--all", "--json").has("EVAL", "ana €").lacks("secret", "forbidden")
		ask(t, h.address(), "AUTH:"+teamReadKey+` CALL HISTORY {"series":"requests","bytes":1}`+"\n").has("READ_ONLY").lacks("xxx", "forbidden")
		ben.run("changes", "--all", "--limit", "1").has("eval 'forbidden' [refused: ")
		reader := h.holderOf(teamReadKey)
		reader.typing("label ^0").fails(1, "edit", "BankAccount", "label")
		reader.run("changes", "--all").has("eval [failed]", "eval [refused]", "edit BankAccount>>label [refused: ")
	})
	inStep(t, "the files hold no key, and code that had one is not installed without it", func() {
		h.original(plainEdit("BankTeller", "keys ^#('"+imageKey+"' '"+teamReadKey+"' '"+anasKey+"')")).has(`"ok"`)
		h.original("EVAL64 " + base64.StdEncoding.EncodeToString([]byte("'"+imageKey+"' size. nil apiKey: 'the-next-key'")))
		deletion := changeID(ben.run("delete", "BankTeller", "keys"))
		for _, name := range []string{"changes.jsonl", "requests.jsonl"} {
			output{t, name, string(must(os.ReadFile(h.file(name))))}.has("hidden-key").lacks(imageKey, teamReadKey, anasKey, "the-next-key")
		}
		ana.fails(1, "revert", deletion).has("it holds a key")
	})
	inStep(t, "a list entry is one short line", func() {
		ben.typing(methodsAnswering(40, 1)).run("apply")
		if line := ben.run("changes", "--limit", "1").has(" more").text; len(line) > 200 {
			t.Error(line)
		}
	})
	inStep(t, "an entry larger than a piece of the history is read whole", func() {
		long := changeID(ben.edit("BankTeller", "long ^'"+strings.Repeat("größe ", 8000)+"'"))
		ana.run("changes", long).has(strings.Repeat("größe ", 8000))
		h.holderOf(teamReadKey).run("changes", long).has(strings.Repeat("größe ", 8000))
	})
	inStep(t, "a torn line costs only itself", func() {
		h.save()
		h.process.Stop()
		whole := must(os.ReadFile(h.file("changes.jsonl")))
		check(t, os.WriteFile(h.file("changes.jsonl"), append(whole, `{"v":1,"last":9`...), 0o600))
		h.crash()
		ben.edit("BankTeller", "later ^1")
		listed, notes := h.member("eve").exits(0, "changes")
		listed.has("BankTeller>>later", "BankTeller>>long").lacks("lost")
		notes.has("1 unreadable line")
	})
	inStep(t, "a set that the host has lost the end of is replayed from its sender's journal", func() {
		torn := changeID(ben.edit("BankTeller", "torn ^1"))
		h.process.Stop()
		check(t, os.Truncate(h.file("changes.jsonl"), must(os.Stat(h.file("changes.jsonl"))).Size()-5))
		h.crash()
		ben.run("changes", torn).has("ben@", "lost in a restart")
		ben.run("replay").has("created BankTeller>>later", "created BankTeller>>torn")
	})
}

func TestIDsFromBeforeTheHistoryKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	h := hostBank(t, testrig.GNU)
	ana, ben := h.member("ana"), h.member("ben")
	old := `{"v":2,"last":%[1]d,"id":%[1]d,"time":"2026-01-05T09:00:00Z","address":"` + h.address() + `","entry":{"command":"SETCOMMENT","dialect":"gnu",` +
		`"changes":[{"kind":"comment","class":"BankTeller","before":{"text":"Old %[1]d."},"after":{"text":"Pays out."}}]}}` + "\n" +
		`{"v":2,"last":%[1]d,"id":%[1]d,"time":"2026-01-05T09:00:00Z","outcome":{"status":"done"}}` + "\n"
	ana.write(bankJournal, numbered(3, func(number int) string { return fmt.Sprintf(old, number+1) }))

	ben.edit("BankAccount", "label ^'ben'").has("#2")
	ana.run("changes", "2").has("-Old 2.").lacks("ben")
	ana.run("changes", "--limit", "1").has("#100000002 ", "ben@")
	ana.run("revert", "100000002").has("(change #4)")
	ben.run("changes").has("#4 ", "revert of #2", "[reverted by #4]")
	ana.run("revert").has("Reverted #3")

	ana.write(configFile, directProfile("production", h.port))
	ana.run("changes", "1").has("-Old 1.")
}

func TestHistoryGoesOnInMemoryWhereItCannotBeWritten(t *testing.T) {
	t.Parallel()
	h := hostBank(t, testrig.GNU)
	ana := h.member("ana")
	check(t, os.Mkdir(h.file("changes.jsonl"), 0o700))
	ana.edit("BankAccount", "label ^'kept'")
	listed, notes := h.member("ben").exits(0, "changes")
	listed.has("ana@", "BankAccount>>label")
	notes.has("only in the image's memory")
	ana.run("doctor").has("only in the image's memory")

	check(t, os.Remove(h.file("changes.jsonl")))
	ana.edit("BankTeller", "label ^'next'")
	ana.run("doctor").lacks("memory")
	h.crash()
	ana.run("replay").has("BankAccount>>label", "BankTeller>>label")
}

func TestBoundOfTheHistoryKeepsWhatAReplayNeeds(t *testing.T) {
	t.Parallel()
	h := hostBank(t, testrig.GNU)
	size := func(series string) (bytes int) {
		for _, name := range []string{series + ".jsonl", series + ".old.jsonl"} {
			content, _ := os.ReadFile(h.file(name))
			bytes += len(content)
		}
		return bytes
	}
	h.original("EVAL CliBridge limit: #historyBytes put: 8000")
	h.save()
	for number := range 30 {
		h.original(plainEdit("BankTeller", fmt.Sprintf("method%d ^%[1]d", number))).has(`"ok"`)
	}
	if size("requests") > 5000 || size("changes") < 8000 {
		t.Fatalf("requests take %d bytes, and unsaved changes %d", size("requests"), size("changes"))
	}
	h.crash()
	h.save()
	for range 10 {
		h.original(plainEdit("BankTeller", "other ^1"))
	}
	ana := h.member("ana")
	ana.run("replay")
	ana.run("eval", "BankTeller new method0 + BankTeller new method29").has("29")
	for range 3 {
		h.save()
		for range 7 {
			h.original(plainEdit("BankTeller", "other ^2"))
		}
	}
	if size("changes") > 8000 {
		t.Fatalf("saved changes take %d bytes", size("changes"))
	}
}

func TestPromotionIsShownAndUndone(t *testing.T) {
	t.Parallel()
	h, live := hostBank(t, testrig.GNU), startBank(t, testrig.GNU)
	ana, ben := h.member("ana"), h.member("ben")
	ana.write(configFile, "default = 'bank'\n"+directProfile("bank", h.port)+directProfile("live", live.Port))
	ben.write(configFile, "default = 'bank'\n"+directProfile("bank", h.port)+directProfile("production", live.Port))
	ben.edit("BankAccount", "label ^'fixed'").has("#2")
	ben.edit("BankTeller", "label ^'new'")

	ana.run("promote", "2", "3", "--to", "live")
	ben.run("changes").has("[promoted to live as #2]")
	ana.fails(1, "promote", "2", "--undo").has("in one set with other entries")
	ben.fails(2, "promote", "2", "3", "--undo").has("went to live")
	ana.run("promote", "2", "3", "--undo", "--dry-run").has("would go ahead")
	ana.run("-i", "live", "eval", "BankAccount new label").has("fixed")
	ben.run("promote", "2", "3", "--undo", "--to", "production").has("production: took back #2")
	ana.run("-i", "live", "eval", "BankAccount new label").has("account")
	ana.run("eval", "BankAccount new label").has("fixed")
	ana.run("changes").has("[promotion to live undone]")
	ana.fails(1, "promote", "2", "3", "--undo").has("no promotion")

	ana.run("promote", "2", "--to", "live")
	ana.run("promote", "2", "--undo").has("live: took back")
}
