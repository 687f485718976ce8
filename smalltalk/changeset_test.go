package smalltalk_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

const anyState = `{"unknown":true}`

// changeSet takes further members of the JSON object, each after a comma.
func changeSet(more string, changes ...string) string {
	return `CALL CHANGESET {"changes":[` + strings.Join(changes, ",") + "]" + more + "}"
}

func setMethod(class, source string) string {
	return call("", `{"kind":"method","class":%s,"before":%s,"after":{"text":%s}}`, class, raw(anyState), source)
}

// redefine takes the members of a definition, other than its name and category.
func redefine(class, members string) string {
	return call("", `{"kind":"class","class":%s,"before":%s,"after":{"definition":{"category":"Scratch",%s}}}`, class, raw(anyState), raw(members))
}

func forced(change string) string { return `{"force":true,` + change[1:] }

func (s server) says(r reply, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(r.Line, part) {
			s.Errorf("the reply lacks %q: %.1500s", part, r.Line)
		}
	}
}

func checkFence(s server) {
	s.eval("Smalltalk at: #Started put: false; at: #Gate put: Semaphore new")
	s.scratch("Scratch", "Object", "answer ^1")
	s.gives(`CALL FENCE {"id":"late"}`, `{"ran":false,"done":true,"running":false}`)
	s.fails("CANCELLED", changeSet(`,"id":"late"`, setMethod("Scratch", "answer ^2")))
	s.evaluatesTo("Scratch new answer", "1")

	s.scratch("ScratchTest", "TestCase", "testWaits Started := true. Gate wait")
	slow, fence := s.dial(), s.dial()
	request := changeSet(`,"id":"slow","tests":["ScratchTest"],"timeoutMs":600000`, setMethod("Scratch", "answer ^3"))
	slow.send(request)
	s.await("Started")
	s.gives(`CALL FENCE {"id":"slow","peek":true}`, `{"ran":null,"done":false,"running":true}`)
	fence.send(`CALL FENCE {"id":"slow","timeoutMs":600000}`)
	s.await("CliBridgeServer current editors size = 2")
	s.eval("Gate signal")
	s.expect(slow.read(), "")
	s.says(fence.read(), `"ran":true`)
	s.says(s.fails("REFUSED", request), "made already")
}

func checkStagedSet(s server) {
	s.scratch("Scratch", "Object")
	stage := func(index int, text string) string {
		return call("STAGE", `{"id":"big","index":%d,"text":%s}`, index, text)
	}
	text := `{"changes":[` + setMethod("Scratch", "answer ^'é€'") + "]}"
	s.fails("NOT_FOUND", stage(1, text[20:]))
	s.ok(stage(0, text[:20]))
	s.ok(stage(1, text[20:]))
	s.ok(stage(1, text[20:]))
	s.ok(`CALL CHANGESET {"staged":"big"}`)
	s.gives("SOURCE Scratch answer", `"answer ^'é€'"`)
	s.fails("NOT_FOUND", `CALL CHANGESET {"staged":"big"}`)

	s.eval("CliBridge limit: #stagedBytes put: 30")
	defer s.eval("CliBridge limit: #stagedBytes put: 67108864")
	s.ok(stage(0, text[:20]))
	s.fails("TOO_LARGE", stage(1, text[20:]))
	s.fails("NOT_FOUND", `CALL CHANGESET {"staged":"big"}`)
}

func checkSetChecksWhatItExpects(s server) {
	s.scratch("Scratch", "Object", "answer ^1")
	const states = `CALL STATES {"targets":[{"kind":"class","class":"Scratch","withMethods":true},{"kind":"comment","class":"Nothing"}]}`
	before := string(s.ok(states).Data)
	for _, stale := range []string{
		`{"kind":"method","class":"Scratch","before":null,"after":{"text":"answer ^2"}}`,
		`{"kind":"method","class":"Scratch","selector":"answer","before":{"text":"answer ^0"}}`,
		`{"kind":"method","class":"Scratch","selector":"answer","before":{"text":"answer ^1","protocol":"other"}}`,
		`{"kind":"comment","class":"Scratch","before":{"text":"Old."},"after":{"text":"New."}}`,
		`{"kind":"class","class":"Scratch","before":{"definition":{"category":"Scratch","instanceVariables":["other"]}}}`,
		`{"kind":"class","class":"Scratch","before":{"definition":{"category":"Scratch","instanceVariables":["slotScratch"],"methods":[]}}}`,
	} {
		s.says(s.fails("CONFLICT", changeSet("", setMethod("Scratch", "fresh ^1"), stale)), `"index":1`, `"rolledBack":true`, `"state":{`)
		s.gives(states, before)
	}
}

func checkSetWarnsOfWhatItLeaves(s server) {
	s.scratch("ScratchPart", "Object", "scratchTotal ^1")
	s.scratch("Scratch", "Object", "part ^ScratchPart new scratchTotal")
	s.eval("Smalltalk at: #Kept put: ScratchPart new")
	defer s.eval("Kept := nil")
	s.says(s.ok(changeSet(`,"dryRun":true`,
		setMethod("Scratch", "typo ^self scratchTotl + self part"),
		`{"kind":"method","class":"ScratchPart","selector":"scratchTotal","before":`+anyState+`}`)),
		"Scratch>>typo sends #scratchTotl, which no class implements", "#scratchTotal is still sent by Scratch>>part")
	s.says(s.ok(changeSet(`,"dryRun":true`, `{"kind":"class","class":"ScratchPart","before":`+anyState+`}`)),
		"still used by Scratch>>part", "still has 1 live instance")
	s.evaluatesTo("Scratch new part = Kept scratchTotal and: [Kept class == ScratchPart]", "true")
}

func checkRefusedClassChanges(s server) {
	s.scratch("Scratch", "Object", "slot ^slotScratch")
	s.scratch("ScratchChild", "Scratch")
	s.scratch("ScratchRow", "Array")
	s.eval("Smalltalk at: #Kept put: (Array with: (ScratchChild new instVarAt: 2 put: 5; yourself) with: (ScratchRow new: 3))")
	defer s.eval("Kept := nil")
	const describe = `CALL SOURCES {"classes":["Scratch","ScratchChild","ScratchRow","Array"]}`
	before := string(s.ok(describe).Data)
	for _, each := range []struct{ code, change, says string }{
		{"REFUSED", redefine("Scratch", `"instanceVariables":[]`), "slotScratch is still used by Scratch>>slot"},
		{"REFUSED", redefine("ScratchChild", `"instanceVariables":[]`), "slotScratchChild holds a value in 1 live instance"},
		{"REFUSED", redefine("ScratchRow", `"superclass":"Object"`), "indexed elements"},
		{"REFUSED", redefine("Array", `"instanceVariables":["extra"]`), "belongs to the system"},
		{"REFUSED", redefine("Collection", `"instanceVariables":["extra"]`), "belongs to the system"},
		{"REFUSED", redefine("Collection", `"name":"Gathering"`), "belongs to the system"},
		{"REFUSED", `{"kind":"class","class":"Date","before":` + anyState + `}`, "belongs to the system"},
		{"REFUSED", redefine("CliBridgeServer", `"instanceVariables":[]`), "part of the bridge"},
		{"REFUSED", redefine("ScratchChild", `"name":"Bag"`), "already exists"},
		{"BAD_REQUEST", redefine("Scratch", `"instanceVariables":["slotScratch","slotScratchChild"]`), "slotScratchChild is taken"},
		{"BAD_REQUEST", redefine("Scratch", `"instanceVariables":["slotScratch","self"]`), "self is taken"},
		{"BAD_REQUEST", redefine("Scratch", `"instanceVariables":["slotScratch","a b"]`), "Not a valid name"},
		{"BAD_REQUEST", redefine("Scratch", `"superclass":"ScratchChild"`), "its own superclass"},
		{"BAD_REQUEST", redefine("ScratchChild", `"superclass":"ByteArray","instanceVariables":["slotScratchChild"],"shape":"indexed: odd"`), "shape"},
	} {
		s.says(s.fails(each.code, changeSet("", each.change)), each.says)
		s.gives(describe, before)
		s.evaluatesTo("(Kept first instVarAt: 2) + Kept last size", "8")
	}
	// On Squeak, this category makes it one of the system's.
	s.ok(`CALL CREATECLASS {"name":"ScratchBag","category":"Collections-Scratch"}`)
	s.ok(changeSet("", `{"kind":"class","class":"ScratchBag","before":`+anyState+`}`))
}

func checkRunningCodeKeepsItsVariables(s server) {
	s.scratch("Scratch", "Object", "reader slotScratch := 7. ^[slotScratch]")
	s.eval("Smalltalk at: #Kept put: Scratch new reader")
	defer s.eval("Kept := nil")
	s.says(s.fails("REFUSED", changeSet("", redefine("Scratch", `"instanceVariables":["first","slotScratch"]`))), "stored blocks", "held by Kept")
	s.ok(changeSet("", redefine("Scratch", `"instanceVariables":["slotScratch","last"]`)))
	s.evaluatesTo("Kept value", "7")
}

// The application wakes every millisecond, and sums methods that a set changes together.
func checkApplicationSeesNoHalfOfASet(s server) {
	s.scratch("Scratch", "Object", "sum ^0")
	s.eval("Smalltalk at: #Finished put: false; at: #Kept put: Scratch new; at: #Sums put: Set new")
	defer s.eval("Finished := true. Kept := nil")
	s.eval("[[Finished] whileFalse: [Sums add: Kept sum. (Delay forMilliseconds: 1) wait]] forkAt: Processor userInterruptPriority")
	for round, variables := range []string{`["a","slotScratch"]`, `["slotScratch","a"]`} {
		changes := []string{forced(redefine("Scratch", `"instanceVariables":`+variables)), setMethod("Scratch", "sum ^self m0 + self m19")}
		for at := range 20 {
			changes = append(changes, setMethod("Scratch", fmt.Sprintf("m%d a := slotScratch. ^%d", at, (at*2-19)*(round+1))))
		}
		s.ok(changeSet("", changes...))
	}
	s.evaluatesTo("Sums size = 1 and: [Sums includes: 0]", "true")
}

func checkClassChangeStoppedAtAnyMoment(s server) {
	s.scratch("Scratch", "Object", "slot ^slotScratch")
	s.scratch("ScratchChild", "Scratch", "own ^slotScratchChild")
	s.scratch("ScratchTest", "TestCase", "testWaits Semaphore new wait")
	s.eval("Smalltalk at: #Kept put: (ScratchChild new instVarAt: 1 put: 3; instVarAt: 2 put: 4; yourself)")
	defer s.eval("Kept := nil")
	const describe = `CALL FULLSOURCE {"class":"ScratchChild"}`
	before := string(s.ok(describe).Data)
	for _, milliseconds := range []int{1, 20, 45, 90, 200} {
		r := s.ask(changeSet(fmt.Sprintf(`,"tests":["ScratchTest"],"timeoutMs":%d`, milliseconds),
			forced(redefine("Scratch", `"instanceVariables":["first","second"]`)), setMethod("Scratch", "slot ^second"),
			forced(redefine("ScratchChild", `"name":"ScratchOther","instanceVariables":["slotScratchChild"]`)),
			`{"kind":"class","class":"ScratchOther","before":`+anyState+`}`))
		s.expectStopped(r)
		s.gives(describe, before)
		s.evaluatesTo("Kept class == ScratchChild ifTrue: [Kept slot * 10 + Kept own]", "34")
	}
}

func checkNamesOutsideASCII(s server) {
	s.scratch("Scratch", "Object")
	for _, source := range []string{"m: größe ^größe", "m | größe | größe := 1. ^größe", "m ^[:größe | größe]"} {
		s.fails("COMPILE_ERROR", changeSet("", setMethod("Scratch", source)))
	}
	s.gives("METHODS Scratch", "[]")
}

func checkDigestInSlices(s server) {
	s.scratch("Scratch", "Object", "answer ^1")
	const digest = `CALL DIGEST {"pattern":"Sc"`
	whole, sliced := data[map[string]string](s, s.ok(digest+"}")), map[string]string{}
	for after, requests := "", 0; requests == 0 || after != ""; requests++ {
		r := s.ok(digest + fmt.Sprintf(`,"sliceMs":0,"after":%q}`, after))
		slice := data[map[string]string](s, r)
		if len(slice) > 1 || requests > len(whole) {
			s.Fatalf("slice %d is %s", requests, r.Line)
		}
		maps.Copy(sliced, slice)
		after = r.After
	}
	if !maps.Equal(sliced, whole) || !slices.Contains(slices.Collect(maps.Keys(whole)), "Scratch") {
		s.Errorf("in slices: %v\nat once: %v", sliced, whole)
	}
	s.ok(changeSet("", setMethod("Scratch", "answer ^2")))
	if data[map[string]string](s, s.ok(digest+"}"))["Scratch"] == whole["Scratch"] {
		s.Error("the hash was kept after an edit")
	}
}

// These methods were filed in within a name space that their classes do not see, or have names that are bound late.
func TestGNUsOwnMethodsCanBeWrittenBack(t *testing.T) {
	t.Parallel()
	s := serverAt(t, testrig.GNU, testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{}).Port, "")
	source := s.source("StoredZipMember", "open:mode:ifFail:")
	const bound = "((VFS.StoredZipMember >> #open:mode:ifFail:) literals detect: [:each | (each isKindOf: LookupKey) and: [each key == #LimitedStream]]) value"
	class := s.eval(bound)
	for _, text := range []string{source, source + ` "edited"`, source} {
		s.ok(changeSet("", setMethod("StoredZipMember", text)))
		s.evaluatesTo(bound, class)
	}
}
