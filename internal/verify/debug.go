package verify

import (
	"context"
	"slices"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/wire"
)

const (
	haltingSource = "ratio: amount\n\t| double |\n\tdouble := self twice: amount.\n\tself halt.\n\t^double + total"
	twiceSource   = "twice: amount\n\t^amount * 2"
)

var debugChecks = []check{
	{name: "give a frame's line and fields", writes: true, command: "DEBUG", needs: "lines", run: func(p *probe) {
		p.install("setUp total := 5", haltingSource, twiceSource)
		frame := frameOf(p.fails("Scratch new setUp ratio: 3", bridge.Job{}, bridge.CodeException).Failure, ">>ratio:")
		equal(p, "the line", frame.Line, 4)
		p.contains("its text", frame.Text, "self halt")
		isTotal := func(field bridge.Variable) bool { return field.Name == "total" && field.Value == "5" }
		p.expect(slices.ContainsFunc(frame.Fields, isTotal), "total = 5 among the fields")
	}},
	{name: "hold a process, and resume it", writes: true, command: "DEBUG", run: func(p *probe) {
		held := p.startHalting()
		defer held.release()
		p.expect(hasFrame(held.do(bridge.DebugFrames).Stack, ">>ratio:"), "ratio: on the held stack")
		held.finishes("11")
	}},
	{name: "evaluate in a frame", writes: true, command: "DEBUG", needs: "frameEvaluation", run: func(p *probe) {
		held := p.startHalting()
		defer held.release()
		held.evaluates("double := (self twice: double) + amount + total", "20")
		held.finishes("25")
	}},
	{name: "step, and restart a frame", writes: true, command: "DEBUG", needs: "stepping", run: func(p *probe) {
		held := p.startHalting()
		defer held.release()
		held.stops(bridge.DebugRestart, ">>ratio:", 3)
		held.stops(bridge.DebugStepInto, ">>twice:", 2)
		p.install("twice: amount\n\t^amount * 20")
		held.stops(bridge.DebugRestart, ">>twice:", 2)
		equal(p, "the frame's answer", held.do(bridge.DebugStepOut).Returned, "60")
		held.stops(bridge.DebugStepOver, ">>ratio:", 4)
		equal(p, "why it stopped", held.do(bridge.DebugResume).Reason, "error")
		held.finishes("65")
	}},
	{name: "terminate a held process", writes: true, command: "DEBUG", run: func(p *probe) {
		p.install("mark ^Shared", "guarded [self halt] ensure: [Shared := 7]")
		held := p.start("Scratch new guarded")
		defer held.release()
		equal(p, "the state", held.do(bridge.DebugTerminate).State, "terminated")
		p.evaluates("Scratch new mark", "7")
	}},
	{name: "end a runaway loop", writes: true, command: "DEBUG", needs: "processes", run: func(p *probe) {
		loop := p.startLoop()
		defer loop.release()
		_, err := p.client.Eval(p.ctx, p.scratch("Scratch new late"), bridge.Job{Timeout: 500 * time.Millisecond})
		// An application that is busy too may be the one that is named.
		p.contains("the refusal", p.refused("the evaluation", err, wire.Busy).Message, "has the processor")
		equal(p, "the state", loop.do(bridge.DebugSuspend).State, "held")
		equal(p, "the state", loop.do(bridge.DebugResume).State, "resumed")
		equal(p, "the state", loop.do(bridge.DebugTerminate).State, "terminated")
		p.evaluates("Scratch new mark", "#unwound")
	}},
}

// debuggee is a process that a check has made.
type debuggee struct {
	*probe
	number int
}

func (p *probe) start(expression string) debuggee {
	report, err := p.client.Debug(p.ctx, bridge.DebugRequest{Action: bridge.DebugStart, Expression: p.scratch(expression)}, bridge.Job{})
	if p.ok(err); err == nil {
		equal(p, "why it stopped", report.State+" "+report.Reason, "held error")
	}
	return debuggee{p, report.Process}
}

func (p *probe) startHalting() debuggee {
	p.install("setUp total := 5", haltingSource, twiceSource)
	return p.start("Scratch new setUp ratio: 3")
}

// fork runs a method of a new scratch object in a process of its own, just above the priority of requests. That
// leaves the processor to all of the application but its background work. The method must end by itself.
func (p *probe) fork(selector string) debuggee {
	p.install("fork: selector (" + platform + " newProcess: [self perform: selector] at: " + platform + " jobPriority + 1 named: self class name asString, ' ', selector) resume")
	p.evaluates("Scratch new fork: #"+selector+". 1", "1")
	return debuggee{p, p.awaitProcess(selector, func(bridge.Process) bool { return true }).Number}
}

// startLoop forks a loop that leaves no time to requests, and gives up after 20 seconds.
func (p *probe) startLoop() debuggee {
	p.install("mark ^Shared", "late Shared := #late", "crunch 1 to: 1000 do: [:each | total := each]", `spin | end |
		end := CliBridgeDeadline inSeconds: 20.
		[CliBridgeServer current jobs isEmpty or: [end hasPassed]] whileFalse: [(Delay forMilliseconds: 5) wait].
		[[end hasPassed] whileFalse: [1 to: 100 do: [:each | self crunch]]] ensure: [Shared isNil ifTrue: [Shared := #unwound]]`)
	loop := p.fork("spin")
	p.awaitProcess("spin", func(process bridge.Process) bool {
		return hasFrame(&bridge.Failure{Frames: process.Frames}, ">>crunch")
	})
	return loop
}

// awaitProcess looks at the process that runs a selector, until it is as wanted.
func (p *probe) awaitProcess(selector string, wanted func(bridge.Process) bool) bridge.Process {
	for range 100 {
		list, err := p.client.FindProcesses(p.ctx, bridge.ProcessQuery{Pattern: p.class + " " + selector, WithoutBridge: true}, everything)
		if !p.ok(err) {
			return bridge.Process{}
		}
		if at := slices.IndexFunc(list.Items, wanted); at >= 0 {
			return list.Items[at]
		}
		time.Sleep(50 * time.Millisecond)
	}
	p.expect(false, "to find the process of "+selector+" in its state")
	return bridge.Process{}
}

func (d debuggee) ask(request bridge.DebugRequest) bridge.DebugReport {
	request.Process = d.number
	report, err := d.client.Debug(d.ctx, request, bridge.Job{})
	d.ok(err)
	return report
}

func (d debuggee) do(action bridge.DebugAction) bridge.DebugReport {
	return d.ask(bridge.DebugRequest{Action: action})
}

func (d debuggee) stops(action bridge.DebugAction, selector string, line int) {
	equal(d.probe, "the line of "+selector+" after "+string(action), frameOf(d.do(action).Stack, selector).Line, line)
}

func (d debuggee) evaluates(expression, want string) {
	equal(d.probe, expression, resultOf(d.ask(bridge.DebugRequest{Action: bridge.DebugEval, Expression: expression})), want)
}

func (d debuggee) finishes(want string) {
	equal(d.probe, "the result", resultOf(d.do(bridge.DebugResume)), want)
}

// release ends the process if the check has not, also after an interrupt.
func (d debuggee) release() {
	if d.number != 0 {
		_, _ = d.client.Debug(context.WithoutCancel(d.ctx), bridge.DebugRequest{Action: bridge.DebugTerminate, Process: d.number}, bridge.Job{})
	}
}

func resultOf(report bridge.DebugReport) string {
	if report.Value == nil {
		return "none, as the process is " + report.State
	}
	return report.Value.Result
}

// frameOf gives the innermost frame of a method, or an empty one.
func frameOf(failure *bridge.Failure, selector string) bridge.Frame {
	if failure != nil {
		for _, frame := range failure.Frames {
			if strings.HasSuffix(frame.Method, selector) {
				return frame
			}
		}
	}
	return bridge.Frame{}
}
