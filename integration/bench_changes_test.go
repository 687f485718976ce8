package integration

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

func methodsAnswering(count, answer int) string {
	methods := numbered(count, func(number int) string {
		return fmt.Sprintf(`,{"class_name":"BankTeller","source":"method%d ^%d"}`, number, answer)
	})
	return `{"changes":[` + methods[1:] + `]}`
}

func BenchmarkChangeSets(b *testing.B) {
	s := newSite(b)
	a, round := s.startAgent(), 0
	a.call("apply_changes", methodsAnswering(40, round))
	trip := slowDown(b, s.link)
	var stranger *agent
	times := inTurn(11,
		func() time.Duration {
			round++
			stranger = s.startAgent()
			stranger.call("ping", `{}`)
			return timed(func() { stranger.call("apply_changes", methodsAnswering(40, round)) })
		},
		func() time.Duration {
			defer stranger.stop(syscall.SIGKILL)
			return timed(func() { stranger.call("revert", `{}`) })
		})
	row("Applying 40 methods that were not read", ratio(times[0], trip), "round trips", "at most 4", ms(times[0]))
	row("Reverting them", ratio(times[1], trip), "round trips", "at most 4", ms(times[1]))

	added := strings.ReplaceAll(methodsAnswering(40, 0), `"method`, `"added`)
	times = inTurn(11, timing(func() { a.call("apply_changes", added) }), timing(func() { a.call("revert", `{}`) }))
	row("Adding 40 new methods", ratio(times[0], trip), "round trips", "at most 4", ms(times[0]))
	row("Reverting them", ratio(times[1], trip), "round trips", "at most 4", ms(times[1]))
}

func BenchmarkPromote(b *testing.B) {
	const count = 20
	s := newSite(b)
	var names []string
	s.write(configFile, "default = 'bank'\n"+remoteProfile("bank", s.image.Port)+numbered(count, func(number int) string {
		names = append(names, fmt.Sprint("image", number))
		return remoteProfile(names[number], startBank(b, testrig.GNU).Port)
	}))
	trip, round := slowDown(b, s.link), 0
	took := inTurn(5, func() time.Duration {
		round++
		s.typing(methodsAnswering(5, round)).run("apply")
		return timed(func() {
			s.run("promote", fmt.Sprint(round), "--to", strings.Join(names, ",")).has("image19: applied 5 methods")
		})
	})[0]
	row("Promoting to 20 images, logins included", ratio(took, trip)/count, "trips an image", "at most 3", ms(took))
}

func BenchmarkLongJournal(b *testing.B) {
	type cost struct {
		took time.Duration
		peak int
	}
	measure := func(entries int) (listing, reverting cost) {
		u := hostBank(b, testrig.GNU).withEntries(entries)
		// An MCP server is still there to be asked for its peak, which a command's exit status would mix with this test's.
		call := func(into *cost, tool, arguments string) func() time.Duration {
			return func() time.Duration {
				u.typing("label ^1").run("edit", "BankAccount", "label")
				var a *agent
				took := timed(func() {
					a = u.startAgent()
					a.call(tool, arguments)
				})
				into.peak = memory(a.pid(), "VmHWM")
				a.stop(syscall.SIGKILL)
				return took
			}
		}
		times := inTurn(11, call(&listing, "changes", `{"limit":5}`), call(&reverting, "revert", `{}`))
		listing.took, reverting.took = times[0], times[1]
		return listing, reverting
	}
	shortList, shortRevert := measure(200)
	longList, longRevert := measure(200_000)
	for _, each := range []struct {
		name        string
		short, long cost
	}{{"changes with limit 5", shortList, longList}, {"revert", shortRevert, longRevert}} {
		row(each.name+", 200,000 entries: time", ratio(each.long.took, each.short.took), "of 200 entries", "at most 2", ms(each.long.took))
		row(each.name+", 200,000 entries: memory", ratio(each.long.peak, each.short.peak), "of 200 entries", "at most 2", mib(each.long.peak))
	}
}
