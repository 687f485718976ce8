package smalltalk_test

import (
	"testing"

	"clibridge/internal/testrig"
)

func TestRequestsAndReplies(t *testing.T) {
	runChecks(t, dialects, []namedCheck{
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
		{"damaged requests", checkDamagedRequests},
	})
}

func TestEvaluations(t *testing.T) {
	runChecks(t, dialects, []namedCheck{
		{"failures", checkFailures},
		{"endless allocation is stopped", checkEndlessAllocationIsStopped},
		{"expressions that do not compile", checkExpressionsThatDoNotCompile},
		{"harmless exceptions go on", checkHarmlessExceptionsGoOn},
		{"expression may define a name", checkExpressionMayDefineAName},
		{"frames", checkFrames},
		{"transcript of an evaluation is cut", checkTranscriptOfAnEvaluationIsCut},
		{"printing", checkPrinting},
		{"long result is cut", checkLongResultIsCut},
		{"inspect", checkInspect},
		{"recorded errors", checkRecordedErrors},
		{"error in recorded frames", checkErrorInRecordedFrames},
	})
}

func TestStoppingARequest(t *testing.T) {
	runChecks(t, dialects, []namedCheck{
		{"deadlines", checkDeadlines},
		{"default deadline", checkDefaultDeadline},
		{"deadline in the bridge's own work", checkDeadlineInOwnWork},
		{"cancel", checkCancel},
		{"stopping loses no lock", checkStoppingLosesNoLock},
		{"stopping waits for unsafe steps", checkStoppingWaitsForUnsafeSteps},
		{"unwind blocks run under a busy application", checkUnwindBlocksRunUnderABusyApplication},
		{"changes are whole", checkChangesAreWhole},
		{"many timers", checkManyTimers},
		{"deadline with a starved sleeper", checkDeadlineWithAStarvedSleeper},
		{"no sleeper is forgotten", checkNoSleeperIsForgotten},
		{"half-made process", checkHalfMadeProcess},
		{"application keeps running", checkApplicationKeepsRunning},
		{"status answers under a busy application", checkStatusAnswersUnderABusyApplication},
	})
}

func TestLimitsAndLoad(t *testing.T) {
	runChecks(t, dialects, []namedCheck{
		{"request size limit", checkRequestSizeLimit},
		{"JSON depth limit", checkJSONDepthLimit},
		{"reply size limit", checkReplySizeLimit},
		{"strangers keep nobody out", checkStrangersKeepNobodyOut},
		{"key is checked before the line is read", checkKeyIsCheckedBeforeTheLineIsRead},
		{"idlest connection makes way", checkIdlestConnectionMakesWay},
		{"too many busy connections", checkTooManyBusyConnections},
		{"time limits", checkTimeLimits},
		{"concurrent callers", checkConcurrentCallers},
		{"steady load", checkSteadyLoadLeavesNoProcesses},
	})
}

func TestReadingAndChangingCode(t *testing.T) {
	runChecks(t, testrig.Runtimes, []namedCheck{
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
	})
}
