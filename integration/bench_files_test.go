package integration

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

// timedInImage gives the time that statements take by the image's own clock.
func timedInImage(a *agent, statements string) time.Duration {
	answer := a.eval("Time millisecondsToRun: [" + statements + "]")
	return time.Duration(must(strconv.Atoi(strings.Fields(answer.text)[0]))) * time.Millisecond
}

func sampleMethod(number int, sent string) string {
	return fmt.Sprintf("share%d: people\n\t\"What each of them gets.\"\n\t| total |\n\ttotal := items inject: %[1]d into: [:sum :each | sum + each].\n"+
		"\tpeople isEmpty ifTrue: [^self %s].\n\t^total / people size", number, sent)
}

// samplePackage has so many classes with 25 methods each.
func samplePackage(prefix string, classes int, sent string) string {
	return numbered(classes, func(class int) string {
		name := fmt.Sprint(prefix, class)
		return classicClass("Object", name, "items") + "!" + name + " methodsFor: 'sums'!\n" +
			strings.TrimSuffix(numbered(25, func(number int) string { return sampleMethod(number, sent) + "!\n" }), "\n") + " !\n\n"
	})
}

func againstAllowance(measure string, took, own, trip time.Duration, trips int) {
	row(measure, ratio(took, 2*own+time.Duration(trips)*trip), "of allowance", "at most 1",
		fmt.Sprintf("%s; twice the image's own %s, plus %d round trips", ms(took), ms(own), trips))
}

func BenchmarkFileIn(b *testing.B) {
	for _, runtime := range []testrig.Runtime{testrig.GNU, testrig.Squeak} {
		s, home := newHops(b), testrig.NewImageHome(b, runtime)
		start := []string{home.LoadBridge(), "CliBridge apiKey: '" + imageKey + "'", home.Report("(CliBridge startOn: 0) port printString")}
		s.write(configFile, remoteProfile("bank", home.Run(start).AwaitPort(), `timeout = "5m"`))
		a, loads := s.startAgent(), 0
		if runtime == testrig.Squeak {
			a.eval("Utilities setAuthorInitials: 'bench'")
		}
		a.call("ping", `{}`)
		trip := slowDown(b, s.link)
		next := func() string {
			loads++
			return samplePackage(fmt.Sprint("Load", loads, "Part"), 20, "yourself")
		}
		times := inTurn(3,
			func() time.Duration { return timedInImage(a, home.Load(next())) },
			timing(func() { a.call("file_in", fromSource(next())).has("Filed in") }))
		againstAllowance("file_in of 500 methods on "+string(runtime), times[1], times[0], trip, 5)
	}
}

func BenchmarkRename(b *testing.B) {
	s, selectors := newHops(b), [2]string{"noShareAtAll", "emptyShare"}
	code := "Utilities setAuthorInitials: 'bench'!\n" + samplePackage("Sender", 8, selectors[0]) + methodChunk("Object", selectors[0]+" ^0")
	s.write(configFile, remoteProfile("bank", testrig.StartImage(b, testrig.Squeak, testrig.ImageOptions{Key: imageKey, FileIns: []string{code}}).Port, `timeout = "5m"`))
	a := s.startAgent()
	a.call("ping", `{}`)
	trip := slowDown(b, s.link)
	times := inTurn(3,
		func() time.Duration {
			return timedInImage(a, `0 to: 7 do: [:number | | class | class := Smalltalk at: ('Sender', number printString) asSymbol.
				class selectors do: [:each | class compile: (class sourceCodeAt: each) asString classified: 'sums']]`)
		},
		timing(func() {
			a.call("rename", renaming("selector", selectors[0], selectors[1], `,"force":true`)).has("and 172 more")
			selectors[0], selectors[1] = selectors[1], selectors[0]
		}))
	againstAllowance("rename with 200 senders on Squeak", times[1], times[0], trip, 6)
}
