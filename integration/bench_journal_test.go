package integration

import (
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func BenchmarkExportOfALongJournal(b *testing.B) {
	image := startBank(b, testrig.GNU)
	peak := func(entries int) int {
		u := newUser(b)
		u.write(configFile, directProfile("bank", image.Port))
		u.typing(fmt.Sprint("label ^", entries)).run("edit", "BankAccount", "label")
		entry := u.read(bankJournal).text
		u.write(bankJournal, numbered(entries, func(number int) string {
			return strings.ReplaceAll(entry, `"last":1,"id":1,`, fmt.Sprintf(`"last":%d,"id":%[1]d,`, number+1))
		}))
		a := u.startAgent()
		a.call("changes", `{"format":"filein"}`).has(fmt.Sprint("^", entries))
		return memory(a.pid(), "VmHWM")
	}
	short, long := peak(200), peak(200_000)
	row("Export of 200,000 entries: memory", ratio(long, short), "of 200 entries", "at most 2", mib(long))
}

func BenchmarkRevertOfALargeFileIn(b *testing.B) {
	u := newUser(b)
	u.write(configFile, directProfile("bank", startBank(b, testrig.GNU).Port, `timeout = "10m"`))
	u.write("large.st", strings.ReplaceAll(samplePackage("Large", 100, "yourself"), "What each", strings.Repeat("A long comment. ", 50)))
	loading := timed(func() { u.run("file-in", "large.st") })
	reverting := timed(func() { u.run("revert") })
	row("Reverting a file-in of 2.5 MB", ratio(reverting, loading), "of loading it", "at most 1", ms(reverting)+" against "+ms(loading))
}
