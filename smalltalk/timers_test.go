package smalltalk_test

import (
	"testing"

	"clibridge/internal/testrig"
)

// The sleeper is nearly always inside the system's timers when the expression wakes up and starves it.
func checkDeadlineWithAStarvedSleeper(s server) {
	s.eval("Smalltalk at: #Finished put: false")
	s.eval("[[Finished] whileFalse: [(Delay forMilliseconds: 0) wait]] forkAt: Processor userBackgroundPriority - 1")
	for range 12 {
		s.fails("TIMEOUT", evalCall("(Delay forMilliseconds: 2) wait. [true] whileTrue", `,"timeoutMs":60`))
	}
	s.eval("Finished := true")
}

// A change set lowers its priority from that of GNU Smalltalk's timer, which may then be left in the middle of its round.
func checkNoSleeperIsForgotten(s server) {
	s.eval("Smalltalk at: #Finished put: false")
	s.eval("[[Finished] whileFalse: [(Delay forMilliseconds: 0) wait]] forkAt: Processor userBackgroundPriority - 1")
	s.eval(`[20 timesRepeat: [
		CliBridgePlatform current runAt: CliBridgePlatform current freezingPriority.
		(Delay forMilliseconds: 1) wait.
		CliBridgePlatform current runAt: CliBridgePlatform current serverPriority.
		(Delay forMilliseconds: 1) wait].
		Finished := true] fork`)
	s.await("Finished")
}

// The bridge's timers and sockets preempt the application at any point, such as the last steps of a process.
func TestProcessesEndUnderPreemption(t *testing.T) {
	t.Parallel()
	s := serverAt(t, testrig.GNU, testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{}).Port, "")
	s.eval(`[[(Delay forNanoseconds: 70000) wait] repeat] forkAt: Processor lowIOPriority`)
	s.evaluatesTo(`| ended | ended := 0. 200000 timesRepeat: [[ended := ended + 1] fork]. ended > 199000`, "true")
}
