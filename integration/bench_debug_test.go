package integration

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

func BenchmarkStep(b *testing.B) {
	for _, runtime := range []testrig.Runtime{testrig.GNU, testrig.Squeak} {
		s := newHops(b)
		s.write(configFile, remoteProfile("shop", startShop(b, runtime).Port))
		held := s.startAgent().debug("| order sum | self halt.\n[true] whileTrue: [\norder := ShopOrder of: #(3 4).\nsum := order total]")
		trip := slowDown(b, s.link)
		for _, action := range []string{"step_over", "step_into"} {
			took := inTurn(31, timing(func() { held.do(action).has("after a step") }))[0]
			row(fmt.Sprintf("debug %s on %s", action, runtime), ratio(took, trip), "round trips", "at most 1.3", ms(took))
		}
	}
}

// workload computes, allocates, handles an error and writes a line to the Transcript, some thousand times a second.
const workload = `!ShopWorker class methodsFor: 'measuring'!
round: count
	^Time millisecondsToRun: [1 to: count do: [:each |
		5 timesRepeat: [self new checksum].
		100 timesRepeat: [(ShopOrder of: (Array with: each with: 2)) total].
		[(ShopOrder of: #(1)) average] on: ZeroDivide do: [:error | error return: 0].
		Transcript show: 'order ', each printString; cr]]!
best
	^(1 to: 5) inject: 1000000 into: [:best :each | best min: (self round: 1000)]! !
`

// BenchmarkSlowdown compares the best times, since the noise of a machine only ever adds.
func BenchmarkSlowdown(b *testing.B) {
	milliseconds := func(text string) time.Duration {
		return time.Duration(must(strconv.Atoi(strings.Fields(text)[0]))) * time.Millisecond
	}
	show := func(measure, target string, times [2][]time.Duration) {
		without, with := slices.Min(times[0]), slices.Min(times[1])
		row(measure, 100*(ratio(with, without)-1), "% slower", target, ms(with)+", without "+ms(without))
	}
	for _, runtime := range []testrig.Runtime{testrig.GNU, testrig.Squeak} {
		var idle, profiled [2][]time.Duration
		for turn := range map[testrig.Runtime]int{testrig.GNU: 60, testrig.Squeak: 24}[runtime] {
			home := testrig.NewImageHome(b, runtime)
			script := []string{home.Load(orders), home.Load(workload)}
			if turn%2 == 1 {
				script = append(script, home.LoadBridge(), "CliBridge startOn: 0; recordUnhandledErrors")
			}
			image := home.Run(append(script, home.Report("ShopWorker best printString")))
			idle[turn%2] = append(idle[turn%2], milliseconds(image.AwaitReport()))
			image.Stop()
		}
		show(fmt.Sprintf("The application on %s, with the bridge recording", runtime), "at most 2", idle)

		u, image := newUser(b), testrig.StartImage(b, runtime, testrig.ImageOptions{Key: imageKey, FileIns: []string{orders, workload}})
		u.write(configFile, directProfile("shop", image.Port))
		a := u.startAgent()
		measure := func() time.Duration {
			a.eval("ShopMarks := nil. [(Delay forMilliseconds: 100) wait. ShopMarks := ShopWorker best] forkAt: Processor userSchedulingPriority")
			// A request would set the bridge's ticker going, so none comes before the work is likely to be done.
			time.Sleep(7 * slices.Min(idle[1]))
			return milliseconds(a.eval("[ShopMarks isNil] whileTrue: [(Delay forMilliseconds: 50) wait]. ShopMarks").text)
		}
		for range 5 {
			profiled[0] = append(profiled[0], measure())
			sampled := make(chan string)
			go func() {
				text, _, _ := a.try(context.Background(), "profile", fmt.Sprintf(`{"seconds":%f}`, 1+8*slices.Min(idle[1]).Seconds()))
				sampled <- text
			}()
			profiled[1] = append(profiled[1], measure())
			output{b, "the profile", <-sampled}.has("ShopWorker>>checksum")
		}
		show(fmt.Sprintf("The application on %s, while profiled", runtime), "at most 10", profiled)
		image.Stop()
	}
}
