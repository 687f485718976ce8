package smalltalk_test

import (
	"regexp"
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

// TestBridge runs the checks in turn on one image of each kind, which must still answer after each.
func TestBridge(t *testing.T) {
	t.Parallel()
	checks := []struct {
		name string
		run  func(server)
	}{
		{"plain replies", checkPlainReplies},
		{"plain edits", checkPlainEdits},
		{"line ends of requests", checkLineEndsOfRequests},
		{"one request without HELLO", checkOneRequestWithoutHello},
		{"pipelined requests", checkPipelinedRequests},
		{"HELLO describes the server", checkHelloDescribesTheServer},
		{"faulty command row fails the load", checkFaultyCommandRowFailsTheLoad},
		{"not a request", checkNotARequest},
		{"any text", checkAnyText},
		{"keys", checkKeys},
		{"setting the key", checkSettingTheKey},
		{"read-only key", checkReadOnlyKey},
		{"read-only key sees no other key", checkReadOnlyKeySeesNoOtherKey},
		{"cut leaves no part of a key", checkCutLeavesNoPartOfAKey},
		{"failures", checkFailures},
		{"endless allocation is stopped", checkEndlessAllocationIsStopped},
		{"expressions that do not compile", checkExpressionsThatDoNotCompile},
		{"harmless exceptions go on", checkHarmlessExceptionsGoOn},
		{"expression may define a name", checkExpressionMayDefineAName},
		{"frames", checkFrames},
		{"transcript of an evaluation is cut", checkTranscriptOfAnEvaluationIsCut},
		{"deadlines", checkDeadlines},
		{"default deadline", checkDefaultDeadline},
		{"cancel", checkCancel},
		{"stopping loses no lock", checkStoppingLosesNoLock},
		{"stopping waits for unsafe steps", checkStoppingWaitsForUnsafeSteps},
		{"unwind blocks run under a busy application", checkUnwindBlocksRunUnderABusyApplication},
		{"changes are whole", checkChangesAreWhole},
		{"printing", checkPrinting},
		{"long result is cut", checkLongResultIsCut},
		{"inspect", checkInspect},
		{"recorded errors", checkRecordedErrors},
		{"error in recorded frames", checkErrorInRecordedFrames},
		{"many timers", checkManyTimers},
		{"half-made process", checkHalfMadeProcess},
		{"application keeps running", checkApplicationKeepsRunning},
		{"status answers under a busy application", checkStatusAnswersUnderABusyApplication},
		{"request size limit", checkRequestSizeLimit},
		{"JSON depth limit", checkJSONDepthLimit},
		{"reply size limit", checkReplySizeLimit},
		{"strangers keep nobody out", checkStrangersKeepNobodyOut},
		{"key is checked before the line is read", checkKeyIsCheckedBeforeTheLineIsRead},
		{"idlest connection makes way", checkIdlestConnectionMakesWay},
		{"too many busy connections", checkTooManyBusyConnections},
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
		{"fence", checkFence},
		{"staged set", checkStagedSet},
		{"set checks what it expects", checkSetChecksWhatItExpects},
		{"set warns of what it leaves", checkSetWarnsOfWhatItLeaves},
		{"refused class changes", checkRefusedClassChanges},
		{"running code keeps its variables", checkRunningCodeKeepsItsVariables},
		{"application sees no half of a set", checkApplicationSeesNoHalfOfASet},
		{"class change stopped at any moment", checkClassChangeStoppedAtAnyMoment},
		{"names outside ASCII", checkNamesOutsideASCII},
		{"digest in slices", checkDigestInSlices},
		{"damaged requests", checkDamagedRequests},
		{"concurrent callers", checkConcurrentCallers},
		{"steady load", checkSteadyLoadLeavesNoProcesses},
		{"nothing is left behind", checkNothingIsLeftBehind},
	}
	onEach(t, testrig.Runtimes, func(t *testing.T, runtime testrig.Runtime) {
		image := testrig.StartImage(t, runtime, testrig.ImageOptions{Key: fullKey, ReadOnlyKey: readKey, SUnit: true})
		for _, check := range checks {
			if runtime == testrig.SqueakDeployed && !aboutSource.MatchString(check.name) {
				continue
			}
			t.Run(check.name, func(t *testing.T) { check.run(serverAt(t, runtime, image.Port, fullKey)) })
			serverAt(t, runtime, image.Port, fullKey).evaluatesTo("3 + 4", "7")
		}
	})
}

// aboutSource picks the checks that could go otherwise in an image with no sources file.
var aboutSource = regexp.MustCompile(`plain|HELLO|failures|frames|edits|source|class|references|digest|tests|apply|set |variables|names|nothing`)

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
