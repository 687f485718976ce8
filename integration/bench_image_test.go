package integration

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

func BenchmarkSearches(b *testing.B) {
	u, _ := localBank(b, testrig.Squeak)
	a := u.startAgent()
	for _, search := range [][2]string{{"senders", "allCallsOn:"}, {"implementors", "allImplementorsOf:"}} {
		times := inTurn(15,
			func() time.Duration {
				own := a.eval("Time millisecondsToRun: [10 timesRepeat: [SystemNavigation default " + search[1] + " #inject:into:]]")
				return time.Duration(must(strconv.Atoi(strings.Fields(own.text)[0]))) * time.Millisecond / 10
			},
			timing(func() { a.call(search[0], `{"selector":"inject:into:"}`) }))
		row(search[0]+" on Squeak", ratio(times[1], times[0]), "of its own", "at most 2", ms(times[1])+", "+search[1]+" "+ms(times[0]))
	}
}

func BenchmarkDiff(b *testing.B) {
	s := newHops(b)
	s.write(configFile, remoteProfile("one", startBank(b, testrig.Squeak).Port)+remoteProfile("two", startBank(b, testrig.Squeak).Port))
	a := s.startAgent()
	a.call("ping", `{"image":"one"}`)
	for _, class := range strings.Fields("Point Rectangle Bag Date Time Morph Color Fraction Interval Association") {
		a.call("edit_method", `{"image":"two","class_name":"`+class+`","selector":"benchmarkMark","source":"benchmarkMark ^1"}`)
	}
	slowDown(b, s.link)
	diff := timing(func() { a.call("diff_images", `{"image":"one","other":"two"}`).has("10 differences") })
	before := s.link.Bytes()
	first := diff()
	moved := s.link.Bytes() - before
	row("diff_images of two Squeak images, the first time", first.Seconds(), "s", "under 3", "later "+ms(inTurn(3, diff)[0]))
	row("diff_images, moved", float64(moved)/1000, "KB", "under 500", "")
}
