package integration

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

// pauseWatcher is an application that wants to run every millisecond, and notes the longest that it had to wait.
const pauseWatcher = `Object subclass: #PauseWatcher instanceVariableNames: '' classVariableNames: 'Longest Last Kept' poolDictionaries: '' category: 'Pause'!
Object subclass: #PauseItem instanceVariableNames: 'amount' classVariableNames: '' poolDictionaries: '' category: 'Pause'!
!PauseWatcher class methodsFor: 'watching'!
start
	Kept := (1 to: 100000) asArray collect: [:each | PauseItem new].
	Longest := 0.
	Last := Time millisecondClockValue.
	[[true] whileTrue: [(Delay forMilliseconds: 1) wait. self note]] forkAt: Processor userSchedulingPriority!
note
	| now |
	now := Time millisecondClockValue.
	Longest := Longest max: now - Last.
	Last := now!
take
	| longest |
	(Delay forMilliseconds: 5) wait.
	longest := Longest.
	Longest := 0.
	^longest! !
PauseWatcher start!
`

// BenchmarkLongestPause compares each operation with what the image itself needs to walk its heap or to change the class.
func BenchmarkLongestPause(b *testing.B) {
	for _, runtime := range []testrig.Runtime{testrig.GNU, testrig.Squeak} {
		u, image := newUser(b), testrig.StartImage(b, runtime, testrig.ImageOptions{Key: imageKey, FileIns: []string{pauseWatcher}})
		u.write(configFile, directProfile("pause", image.Port))
		a, round := u.startAgent(), 0
		pauseOf := func(work func()) func() time.Duration {
			return func() time.Duration {
				round++
				a.eval("PauseWatcher take")
				work()
				return time.Duration(must(strconv.Atoi(strings.Fields(a.eval("PauseWatcher take").text)[0]))) * time.Millisecond
			}
		}
		natively := func(statement string) {
			a.eval("CliBridgePlatform current urgently: [" + statement + "]. 0")
		}
		pauses := inTurn(5,
			pauseOf(func() { a.call("ping", `{}`) }),
			pauseOf(func() { natively("CliBridgePlatform current collectGarbage") }),
			pauseOf(func() { a.call("edit_method", fmt.Sprintf(`{"class_name":"PauseItem","source":"label ^%d"}`, round)) }),
			pauseOf(func() { a.call("instances", `{"class_name":"PauseItem","holders":true}`).has("PauseWatcher.Kept") }))
		idle, collection := pauses[0], pauses[1]
		row(fmt.Sprintf("Longest pause on %s: an edit", runtime), ratio(pauses[2], collection), "of a full GC", "no heap walk",
			ms(pauses[2])+", "+ms(idle)+" for a ping")
		row(fmt.Sprintf("Longest pause on %s: holders of 100,000", runtime), ratio(pauses[3], collection), "of a full GC", "",
			ms(pauses[3])+", "+ms(collection)+" for the GC")

		ours := inTurn(3, pauseOf(func() {
			a.call("edit_class", fmt.Sprintf(`{"class_name":"PauseItem","add_variables":["added%d"]}`, round))
		}))[0]
		own := pauseOf(func() { natively("PauseItem addInstVarName: 'native'") })()
		row(fmt.Sprintf("Longest pause on %s: a variable for 100,000", runtime), ratio(ours, own), "of its own way", "", ms(ours)+", its own "+ms(own))
		image.Stop()
	}
}
