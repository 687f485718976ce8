package smalltalk_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

var (
	steppedPrograms = flag.Int("stepping.programs", 15, "how many generated programs are stepped on each dialect")
	steppedSeed     = flag.Uint64("stepping.seed", 1, "the seed of the first generated program")
)

// steppedBase is what generated programs call. It raises only so many errors, so that every program ends.
const steppedBase = `Error subclass: #SteppedError instanceVariableNames: '' classVariableNames: '' poolDictionaries: '' category: 'Stepped'!
Error subclass: #SteppedQuestion instanceVariableNames: '' classVariableNames: '' poolDictionaries: '' category: 'Stepped'!
Object subclass: #Stepped instanceVariableNames: 'log fuel halts isLost' classVariableNames: '' poolDictionaries: '' category: 'Stepped'!
!SteppedQuestion methodsFor: 'testing'!
isResumable
	^true! !
!Stepped methodsFor: 'running'!
runHalting: aBoolean
	log := OrderedCollection new.
	fuel := 12.
	halts := aBoolean.
	self pause.
	self note: ([self m1] on: Error do: [:error | error return: error class name]).
	^(isLost == true and: [halts not]) ifTrue: [#lost] ifFalse: [log asArray]!
leave: aContextOrException
	^self!
pause
	halts ifTrue: [self halt].
	^0!
note: anObject
	log add: anObject.
	^anObject!
hasFuel
	^(fuel := fuel - 1) > 0!
raise: aClass
	^self hasFuel ifTrue: [aClass new signal] ifFalse: [0]!
twice: aBlock
	aBlock value.
	^aBlock value! !
`

// steppedOnGNU notices a fault of the virtual machine: a return to a frame that is being left loses the next frame too.
const steppedOnGNU = `!Stepped methodsFor: 'running'!
leave: where
	((where isKindOf: Exception) ifTrue: [where context] ifFalse: [where home]) parentContext isDisabled ifTrue: [isLost := true]! !
`

// knownPrograms once went otherwise when they were stepped.
var knownPrograms = []string{
	"m1\n[self pause.\n^#left] ensure: [\nnil].\n^#ranOn",
	"m1\n[^#left] ensure: [self pause.\nself note: 1].\n^#ranOn",
	"m1\n| x |\n[x := #ran] ensure: [nil].\n^x",
	"m1\n[[self pause.\n12] ensure: [\n^34]] ensure: [\nself note: 56].\n^78",
	"m1\n[[[self pause.\nnil missing] ensure: [\n^1]] ensure: [\nself raise: SteppedError]] ensure: [\nself note: 2]",
}

func TestSteppingChangesNoResult(t *testing.T) {
	t.Parallel()
	onEach(t, dialects, func(t *testing.T, runtime testrig.Runtime) {
		code := []string{steppedBase}
		if runtime == testrig.GNU {
			code = append(code, steppedOnGNU)
		}
		image := testrig.StartImage(t, runtime, testrig.ImageOptions{FileIns: code})
		c := serverAt(t, runtime, image.Port, "").session()
		for _, program := range knownPrograms {
			for _, action := range []string{"step_into", "step_over", "step_out"} {
				if !c.compareWithRun(action, []string{program}, func() (string, int) { return action, 1 }) {
					t.Errorf("this does not run:\n%s", program)
				}
			}
		}
		actions := strings.Fields("step_into step_into step_into step_into step_into step_over step_over step_over step_out resume frames")
		compared := 0
		for seed := *steppedSeed; seed < *steppedSeed+uint64(*steppedPrograms); seed++ {
			random := rand.New(rand.NewPCG(seed, 0))
			next := func() (string, int) { return actions[random.IntN(len(actions))], max(1, random.IntN(12)-8) }
			if c.compareWithRun(fmt.Sprint("seed ", seed), generateProgram(random), next) {
				compared++
			}
		}
		if compared < *steppedPrograms/2 {
			t.Errorf("only %d programs ran", compared)
		}
	})
}

type debugReport struct {
	Process int
	State   string
	Value   struct{ Result string }
	Stack   struct {
		Exception string
		Frames    []struct {
			Method string
			Line   int
		}
	}
}

// compareWithRun runs the methods freely, and then under the debugger with the actions and frames that next gives.
// It returns false if the free run has met the fault that steppedOnGNU looks for.
func (c *connection) compareWithRun(name string, methods []string, next func() (action string, frame int)) bool {
	c.Helper()
	for _, source := range methods {
		c.expect(c.ask(call("EDIT", `{"class":"Stepped","selector":%s,"source":%s}`, source[:2], source)), "")
	}
	run := c.ask(evalCall("Stepped new runHalting: false", ""))
	if run.Code == "EXCEPTION" || strings.Contains(run.Line, "#lost") {
		return false
	}
	want := data[struct{ Result string }](c.server, c.expect(run, "")).Result
	last := c.ask(`CALL DEBUG {"action":"start","expression":"Stepped new runHalting: true"}`)
	report := data[debugReport](c.server, last)
	var trail []string
	for report.State == "held" && last.Status == "ok" {
		action, frame := next()
		trail = append(trail, fmt.Sprintf("%s %d at %s%v", action, frame, report.Stack.Exception, report.Stack.Frames[:min(2, len(report.Stack.Frames))]))
		last = c.ask(call("DEBUG", `{"action":%s,"process":%d,"frame":%d}`, action, report.Process, max(1, min(frame, len(report.Stack.Frames)))))
		if last.Status == "ok" {
			if next := data[debugReport](c.server, last); action != "frames" {
				report = next
			}
		}
	}
	if report.State != "finished" || report.Value.Result != want {
		c.Errorf("%s: the run gave %s\nthe steps ended with %.600s\n\n%s\n\n%s",
			name, want, last.Line, strings.Join(methods, "\n\n"), strings.Join(trail[max(0, len(trail)-40):], "\n"))
		c.ask(call("DEBUG", `{"action":"terminate","process":%d}`, report.Process))
	}
	return true
}

// generateProgram returns the methods m1 to m3, of which each may call those after it.
func generateProgram(random *rand.Rand) []string {
	var methods []string
	for method := 1; method <= 3; method++ {
		g := programGenerator{random: random, method: method, room: 14 - 3*method}
		methods = append(methods, fmt.Sprintf("m%d\n| x |\nx := 0.\n%s.\n^x", method, g.statements(0)))
	}
	return methods
}

type programGenerator struct {
	random              *rand.Rand
	method, room, count int
}

func (g *programGenerator) pick(choices ...string) string {
	return choices[g.random.IntN(len(choices))]
}

func (g *programGenerator) statements(depth int) string {
	lines := make([]string, 1+g.random.IntN(3))
	for at := range lines {
		lines[at] = g.statement(depth)
	}
	return strings.Join(lines, ".\n")
}

// statement fills in a form: NUMBER is one that is used nowhere else, BODY some statements, and LAST a body that may return.
func (g *programGenerator) statement(depth int) string {
	form := g.pick("self note: NUMBER", "self note: NUMBER", "x := x + NUMBER", "self note: x", "self pause", "Processor yield",
		"self note: (self raise: SteppedError)", "self note: (self raise: SteppedQuestion)", "self note: CALL", "self note: CALL",
		"self hasFuel ifTrue: ["+g.pick("1 / (x - x)", "nil missing", "#(1) at: 2")+"]")
	if g.room > 0 && g.random.IntN(depth+2) < 2 {
		g.room--
		handler := g.pick("eNUMBER return: NUMBER", "NUMBER", "self leave: thisContext. ^NUMBER", "eNUMBER pass", "self hasFuel ifTrue: [eNUMBER retry]. NUMBER",
			"eNUMBER isResumable ifTrue: [eNUMBER resume: NUMBER]. NUMBER")
		form = g.pick("self note: [\nLAST] value", "self twice: [\nLAST]", "#(1 2) do: [:eNUMBER |\nLAST]", "1 to: 2 do: [:eNUMBER |\nBODY]",
			"x odd ifTrue: [\nLAST] ifFalse: [\nBODY]", "Semaphore forMutualExclusion critical: [\nLAST]",
			"self note: ([\nLAST] ensure: [\nLAST])", "self note: ([\nLAST] ensure: [\nBODY])", "self note: ([\nLAST] ifCurtailed: [\nBODY])",
			"self note: ([\nLAST] on: Error do: [:eNUMBER | self leave: eNUMBER.\nBODY.\n"+handler+"])",
			"self note: ([\nBODY.\nself raise: SteppedQuestion] on: SteppedQuestion do: [:eNUMBER | self leave: eNUMBER.\nBODY.\n"+handler+"])")
	}
	g.count++
	callee := "0"
	if g.method < 3 {
		callee = fmt.Sprintf(g.pick("self m%d", "(self perform: #m%d)"), g.method+1)
	}
	form = strings.NewReplacer("NUMBER", fmt.Sprint(g.method*100+g.count), "CALL", callee).Replace(form)
	for strings.Contains(form, "LAST") {
		form = strings.Replace(form, "LAST", "BODY.\n"+g.pick("x", "x", "self leave: thisContext. ^x + 1000"), 1)
	}
	for strings.Contains(form, "BODY") {
		form = strings.Replace(form, "BODY", g.statements(depth+1), 1)
	}
	return form
}
