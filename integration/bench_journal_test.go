package integration

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

// withEntries gives a user who has made that many edits, in the host's history and in the journal.
func (h *hostedBank) withEntries(count int) *user {
	u := h.member("ana", `timeout = "5m"`)
	u.edit("BankAccount", "label ^0")
	numbers, tokens := regexp.MustCompile(`("last"|"id"|"number"):\d+`), regexp.MustCompile(`"request":"`)
	for _, path := range []string{u.path(bankJournal), h.file("changes.jsonl")} {
		entry := tokens.ReplaceAllString(numbers.ReplaceAllString(string(must(os.ReadFile(path))), "$1:<N>"), `$0<N>-`)
		check(h.t, os.WriteFile(path, []byte(numbered(count, func(number int) string { return strings.ReplaceAll(entry, "<N>", fmt.Sprint(number+2)) })), 0o600))
	}
	return u
}

func BenchmarkHistory(b *testing.B) {
	s := newSite(b)
	a := s.startAgent()
	for number := range 30 {
		a.call("edit_method", `{"class_name":"BankTeller","source":`+quoted(tellerMethod(0, fmt.Sprint("sent", number)))+`}`)
	}
	trip := slowDown(b, s.link)
	took := inTurn(11, timing(func() { a.call("changes", `{"limit":5}`) }))[0]
	row("changes with limit 5", ratio(took, trip), "round trips", "at most 3", ms(took))
}

// The 500 changes are filed in as one set, and lost as 500 entries.
func BenchmarkReplay(b *testing.B) {
	h := hostBank(b, testrig.GNU)
	u := h.member("ana")
	a := u.startAgent()
	for number := range 500 {
		a.call("edit_method", `{"class_name":"BankTeller","source":`+quoted(tellerMethod(number, "yourself"))+`}`)
	}
	u.write("fixes.st", u.run("changes", "--format", "filein").text)
	h.process.Stop()
	history := must(os.ReadFile(h.file("changes.jsonl")))
	afterCrash := func(args ...string) func() time.Duration {
		return func() time.Duration {
			check(b, os.WriteFile(h.file("changes.jsonl"), history, 0o600))
			h.crash()
			colleague := h.member("ben")
			defer func() { colleague.run("source", "BankTeller", strings.Fields(sampleMethod(499, ""))[0]) }()
			return timed(func() { colleague.run(args...) })
		}
	}
	times := inTurn(5, afterCrash("replay"), afterCrash("file-in", u.path("fixes.st")))
	row("Replaying 500 changes", ratio(times[0], times[1]), "of filing them in", "at most 1.5", ms(times[0])+" against "+ms(times[1]))
}

func BenchmarkExportOfALongJournal(b *testing.B) {
	peak := func(entries int) int {
		a := hostBank(b, testrig.GNU).withEntries(entries).startAgent()
		a.call("changes", `{"format":"filein"}`).has("^0")
		return memory(a.pid(), "VmHWM")
	}
	short, long := peak(200), peak(200_000)
	row("Export of 200,000 entries: memory", ratio(long, short), "of 200 entries", "at most 2", mib(long))
}

func BenchmarkRevertOfALargeFileIn(b *testing.B) {
	u := newUser(b)
	u.write(configFile, directProfile("bank", startBank(b, testrig.GNU).Port, `timeout = "10m"`))
	u.write("large.st", strings.ReplaceAll(samplePackage("Large", 400, "yourself"), "What each", strings.Repeat("A long comment. ", 50)))
	loading := timed(func() { u.run("file-in", "large.st") })
	reverting := timed(func() { u.run("revert") })
	row("Reverting a file-in of 10 MB", ratio(reverting, loading), "of loading it", "at most 1", ms(reverting)+" against "+ms(loading))
}

func tellerMethod(number int, sent string) string {
	return strings.Replace(sampleMethod(number, sent), "items", "people", 1)
}
