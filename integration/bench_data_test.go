package integration

import (
	"fmt"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

func BenchmarkObjectsOnAPath(b *testing.B) {
	for _, runtime := range []testrig.Runtime{testrig.GNU, testrig.Squeak} {
		s := newHops(b)
		s.write(configFile, remoteProfile("shop", startPurchases(b, runtime).Port))
		a := s.startAgent()
		a.eval("Purchase open: 1000. 1")
		trip := slowDown(b, s.link)
		took := inTurn(31, timing(func() { a.call("objects", `{"name":"Purchase.Book","path":["500","buyer","name"]}`).is("'Ann'") }))[0]
		row(fmt.Sprintf("objects on a path, on %s", runtime), ratio(took, trip), "round trips", "at most 1.1", ms(took))
	}
}

// BenchmarkFilter also counts the trades that a worker makes meanwhile, of which it wants one every 5 ms.
func BenchmarkFilter(b *testing.B) {
	for _, runtime := range []testrig.Runtime{testrig.GNU, testrig.Squeak} {
		u, image := newUser(b), startPurchases(b, runtime)
		u.write(configFile, directProfile("shop", image.Port, "timeout = '5m'"))
		a := u.startAgent()
		a.eval("Purchase open: 500000. Purchase startTrading. 1")
		trades := func() (count int) {
			must(fmt.Sscan(a.call("objects", `{"name":"Purchase.Trades"}`).text, &count))
			return count
		}
		var made []int
		times := inTurn(5,
			func() time.Duration { return timedInImage(a, "Purchase allInstances select: [:each | each id = 77]") },
			func() time.Duration {
				before := trades()
				defer func() { made = append(made, trades()-before) }()
				return timed(func() { a.call("objects", `{"class_name":"Purchase","where":{"id":77}}`).has("(1)") })
			})
		row(fmt.Sprintf("Filtering 500,000 instances on %s", runtime), ratio(times[1], times[0]), "of its own", "at most 3",
			fmt.Sprintf("%s, allInstances select: %s; the worker ran %d times meanwhile", ms(times[1]), ms(times[0]), median(made)))
		image.Stop()
	}
}

func BenchmarkRepair(b *testing.B) {
	for _, runtime := range []testrig.Runtime{testrig.GNU, testrig.Squeak} {
		u, image := newUser(b), startPurchases(b, runtime)
		u.write(configFile, directProfile("shop", image.Port, "timeout = '5m'"))
		a := u.startAgent()
		repairing := func(count int) time.Duration {
			a.eval(fmt.Sprintf("Purchase open: %d. 1", count))
			return inTurn(3, timing(func() {
				a.call("repair", repairOf("Purchase book", "total", "total + 1")).has(fmt.Sprint(count, " objects"))
			}))[0]
		}
		few, many := repairing(10000), repairing(100000)
		row(fmt.Sprintf("Repairing 100,000 objects on %s", runtime), ratio(many, few), "of 10,000", "about 10", ms(many)+", 10,000 in "+ms(few))
		image.Stop()
	}
}
