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
Object subclass: #Stepped instanceVariableNames: 'log fuel halts isLost process priority lock locals' classVariableNames: '' poolDictionaries: '' category: 'Stepped'!
!SteppedQuestion methodsFor: 'testing'!
isResumable
	^true! !
!Stepped methodsFor: 'running'!
runHalting: aBoolean
	log := OrderedCollection new.
	fuel := 12.
	halts := aBoolean.
	process := Processor activeProcess.
	priority := process priority.
	lock := (Smalltalk at: #Monitor ifAbsent: [Smalltalk at: #RecursionLock]) new.
	locals := IdentityDictionary new.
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
!ProcessorScheduler methodsFor: 'Stepped'!
activeProcessHalting: aBoolean
	aBoolean ifTrue: [self halt].
	^activeProcess! !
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
	"m1\n| p |\nself pause.\np := Processor activeProcess.\n^Array with: p == process with: (Processor perform: #activeProcess) == process",
	"m1\n^lock critical: [self pause.\nlock critical: [\nself note: 1]]",
	"m1\nself pause.\nProcessor activeProcess priority: priority + 1.\nself pause.\nself note: [nil] newProcess priority.\n^Processor activePriority",
	"m1\n^(Processor activeProcessHalting: halts) == process",
	"m1\n[[[self pause.\nnil missing] ensure: [\n^1]] ensure: [\nself raise: SteppedError]] ensure: [\nself note: 2]",
}

// starvedProgram is kept from the processor for long enough that the bridge would raise the priority of its own work.
const starvedProgram = `m1
| end |
end := Time millisecondClockValue + 200.
[[Time millisecondClockValue < end] whileTrue] forkAt: priority + 1.
^Processor activePriority`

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
		for _, action := range []string{"step_into", "step_over", "step_out"} {
			c.checkStepsEndWithTheProcess(action)
			c.checkStepsWaitWithTheProcess(action)
		}
		if !c.compareWithRun("starved", []string{starvedProgram}, func() (string, int) { return "resume", 1 }) {
			t.Errorf("this does not run:\n%s", starvedProgram)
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

// stepThrough halts before the statements, and repeats the action until the process has ended or suspended itself.
func (c *connection) stepThrough(action, statements string) debugReport {
	c.Helper()
	c.expect(c.ask(call("EDIT", `{"class":"Stepped","selector":"m1","source":%s}`,
		"m1\nSmalltalk at: #SteppedLog put: (log := OrderedCollection new).\nself halt.\n"+statements)), "")
	report := data[debugReport](c.server, c.expect(c.ask(`CALL DEBUG {"action":"start","expression":"Stepped new m1"}`), ""))
	for steps := 0; report.State == "held" && !report.WasSuspended && steps < 20; steps++ {
		report = data[debugReport](c.server, c.expect(c.ask(call("DEBUG", `{"action":%s,"process":%d,"timeoutMs":300}`, action, report.Process)), ""))
	}
	return report
}

const steppedLog = "(Smalltalk at: #SteppedLog) inject: 0 into: [:digits :each | digits * 10 + each]"

func (c *connection) checkStepsEndWithTheProcess(action string) {
	c.Helper()
	for _, end := range []string{"Processor activeProcess terminate", "Processor terminateActive"} {
		report := c.stepThrough(action, "[self note: 1.\n"+end+".\nself note: 2] ensure: [\nself note: 3].\nself note: 4")
		if log := c.eval(steppedLog); report.State != "failed" || log != "13" {
			c.Errorf("%s, %s: the process is %s, and has noted %s", action, end, report.State, log)
		}
	}
}

func (c *connection) checkStepsWaitWithTheProcess(action string) {
	c.Helper()
	report := c.stepThrough(action, "self note: 1.\nProcessor activeProcess suspend.\nself note: 2")
	if log := c.eval(steppedLog); !report.WasSuspended || log != "1" {
		c.Errorf("%s: the process that suspends itself is %s, and has noted %s", action, report.State, log)
		return
	}
	c.expect(c.ask(call("DEBUG", `{"action":"resume","process":%d}`, report.Process)), "")
	c.evaluatesTo(steppedLog, "12")
}

type debugReport struct {
	Process      int
	State        string
	WasSuspended bool
	Value        struct{ Result string }
	Stack        struct {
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
	if g.random.IntN(5) == 0 {
		form = g.pick("self note: Processor activeProcess == process", "self note: Processor activePriority",
			"Processor activeProcess priority: priority + (NUMBER \\\\ 2)", "self note: [nil] newProcess priority",
			"locals at: Processor activeProcess put: NUMBER", "self note: (locals at: process ifAbsent: [0])")
	}
	if g.room > 0 && g.random.IntN(depth+2) < 2 {
		g.room--
		handler := g.pick("eNUMBER return: NUMBER", "NUMBER", "self leave: thisContext. ^NUMBER", "eNUMBER pass", "self hasFuel ifTrue: [eNUMBER retry]. NUMBER",
			"eNUMBER isResumable ifTrue: [eNUMBER resume: NUMBER]. NUMBER")
		form = g.pick("self note: [\nLAST] value", "self twice: [\nLAST]", "#(1 2) do: [:eNUMBER |\nLAST]", "1 to: 2 do: [:eNUMBER |\nBODY]",
			"x odd ifTrue: [\nLAST] ifFalse: [\nBODY]", "Semaphore forMutualExclusion critical: [\nLAST]",
			"lock critical: [\nBODY.\nlock critical: [\nLAST]]",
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
