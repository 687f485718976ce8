package smalltalk_test

import (
	"strings"
	"sync"
	"testing"

	"clibridge/internal/testrig"
	"clibridge/smalltalk"
)

const (
	fullKey = `k'e"y\!~0123456789`
	readKey = "only-reading"
)

// TestBridge runs every check in turn on one image of each kind, which must still answer after each.
func TestBridge(t *testing.T) {
	t.Parallel()
	checks := []struct {
		name string
		run  func(server)
	}{
		{"plain replies", checkPlainReplies},
		{"plain edits", checkPlainEdits},
		{"framing", checkFraming},
		{"not a request", checkNotARequest},
		{"any text", checkAnyText},
		{"keys", checkKeys},
		{"read-only key", checkReadOnlyKey},
		{"failures", checkFailures},
		{"frames", checkFrames},
		{"deadlines", checkDeadlines},
		{"cancel", checkCancel},
		{"stops spare locks", checkStopsSpareLocks},
		{"changes are whole", checkChangesAreWhole},
		{"printing", checkPrinting},
		{"inspect", checkInspect},
		{"recorded errors", checkRecordedErrors},
		{"error in recorded frames", checkErrorInRecordedFrames},
		{"many timers", checkManyTimers},
		{"half-made process", checkHalfMadeProcess},
		{"application keeps running", checkApplicationKeepsRunning},
		{"size limits", checkSizeLimits},
		{"connection limits", checkConnectionLimits},
		{"time limits", checkTimeLimits},
		{"refused edits", checkRefusedEdits},
		{"guarded edits", checkGuardedEdits},
		{"shown source is accepted", checkShownSourceIsAccepted},
		{"class comes back whole", checkClassComesBackWhole},
		{"name spaces", checkNameSpaces},
		{"references", checkReferences},
		{"digests", checkDigests},
		{"sources", checkSources},
		{"tests", checkTests},
		{"apply", checkApply},
		{"damaged requests", checkDamagedRequests},
		{"concurrent callers", checkConcurrentCallers},
		{"steady load", checkSteadyLoadLeavesNoProcesses},
		{"nothing is left behind", checkNothingIsLeftBehind},
	}
	onEach(t, testrig.Runtimes, func(t *testing.T, runtime testrig.Runtime) {
		image := testrig.StartImage(t, runtime, testrig.ImageOptions{Key: fullKey, ReadOnlyKey: readKey, SUnit: true})
		for _, check := range checks {
			t.Run(check.name, func(t *testing.T) { check.run(serverAt(t, runtime, image.Port, fullKey)) })
			serverAt(t, runtime, image.Port, fullKey).evaluatesTo("3 + 4", "7")
		}
	})
}

var dialects = []testrig.Runtime{testrig.GNU, testrig.Squeak}

// onEach runs the subtests side by side however few processors there are, since they mostly wait for deadlines.
func onEach(t *testing.T, runtimes []testrig.Runtime, test func(*testing.T, testrig.Runtime)) {
	var group sync.WaitGroup
	for _, runtime := range runtimes {
		group.Go(func() { t.Run(string(runtime), func(t *testing.T) { test(t, runtime) }) })
	}
	group.Wait()
}

func TestParseDialect(t *testing.T) {
	if got, err := smalltalk.ParseDialect("VisualWorks"); got != smalltalk.VisualWorks || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := smalltalk.ParseDialect("core"); err == nil || !strings.Contains(err.Error(), "squeak") {
		t.Errorf("the error should list the dialects: %v", err)
	}
	if _, err := smalltalk.FileIn("pharo"); err == nil {
		t.Error("a file-in for an unknown dialect")
	}
}
