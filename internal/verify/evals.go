package verify

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"clibridge/bridge"
	"clibridge/internal/code"
)

var evalChecks = []check{
	{name: "evaluate", writes: true, run: func(p *probe) {
		value, err := p.client.Eval(p.ctx, "3 + 4", bridge.Job{})
		p.ok(err)
		equal(p, "3 + 4", value.Result+" "+value.Class, "7 SmallInteger")
		p.evaluates("| a b |\na := 6.\nb := 7.\na * b", "42")
		p.fails("nil noSuchMessage", bridge.Job{}, bridge.CodeException)
	}},
	{name: "cut a long result", writes: true, ours: true, run: func(p *probe) {
		value, err := p.client.Eval(p.ctx, "(1 to: 18) inject: 'éabc' into: [:text :each | text, text]", bridge.Job{})
		p.ok(err)
		p.expect(value.Truncated && !strings.ContainsRune(value.Result, utf8.RuneError), "a cut between two characters")
	}},
	{name: "report a syntax error", writes: true, ours: true, run: func(p *probe) {
		p.fails("3 + (", bridge.Job{}, bridge.CodeCompileError)
	}},
	{name: "report an error's stack", writes: true, needs: "stacks", run: func(p *probe) {
		p.install("divide: amount ^amount / 0")
		failure := p.fails("Scratch new divide: 1234", bridge.Job{}, bridge.CodeException).Failure
		p.expect(hasFrame(failure, ">>divide:"), "divide: on the stack")
		p.expect(failure != nil && slices.ContainsFunc(failure.Frames, func(frame bridge.Frame) bool {
			return slices.ContainsFunc(frame.Variables, func(variable bridge.Variable) bool { return variable.Value == "1234" })
		}), "the argument 1234 in its frame")
	}},
	{name: "return Transcript output", writes: true, needs: "transcript", run: func(p *probe) {
		value, err := p.client.Eval(p.ctx, "Transcript show: 'clibridge verify'; cr. 1", bridge.Job{})
		p.ok(err)
		p.contains("the transcript", value.Transcript, "clibridge verify")
	}},
	{name: "inspect along a path", writes: true, ours: true, run: func(p *probe) {
		p.install("knot total := 5. items := Array with: self with: 'two'")
		object, err := p.client.Inspect(p.ctx, p.scratch("Scratch new knot"), []string{"items", "1"}, everything, bridge.Job{})
		p.ok(err)
		equal(p, "the class", object.Class, p.class)
		includes(p, "the slots", object.Slots, bridge.Slot{Name: "total", Class: "SmallInteger", Print: "5"})
	}},
	{name: "survive halt", writes: true, ours: true, run: func(p *probe) {
		p.fails("self halt. 1", bridge.Job{}, bridge.CodeException)
	}},
	{name: "survive a non-Boolean receiver", writes: true, ours: true, run: func(p *probe) {
		p.fails("3 yourself ifTrue: [1] ifFalse: [2]", bridge.Job{}, bridge.CodeException)
	}},
	{name: "fail on an exception that nobody handles", writes: true, ours: true, run: func(p *probe) {
		p.create(code.Class{Name: p.class + "Alarm", Superclass: p.exceptionClass()})
		failure := p.fails(platform+" raise: ScratchAlarm new. 1", bridge.Job{}, bridge.CodeException).Failure
		p.expect(failure == nil || failure.Exception == p.class+"Alarm", "the failure to name the exception that was raised")
		p.fails(platform+" raise: Warning new. 1", bridge.Job{}, bridge.CodeException)
	}},
	{name: "go on after a harmless exception", writes: true, ours: true, command: "FAULTS", run: func(p *probe) {
		p.evaluates(platform+" raise: Notification new. 1", "1")
		p.create(code.Class{Name: p.class + "Hint", Superclass: p.exceptionClass()})
		for _, source := range []string{"defaultAction ^7", "isResumable ^true"} {
			p.edit(bridge.Edit{MethodRef: code.MethodRef{Class: p.class + "Hint"}, Source: source})
		}
		p.evaluates("("+platform+" raise: ScratchHint new) + 1", "8")
	}},
	{name: "survive a failing printOn:", writes: true, ours: true, run: func(p *probe) {
		p.install("printOn: aStream ^self error: 'unprintable'")
		if slices.Contains(p.server.Commands, "DEBUG") {
			p.evaluates("Scratch new", "<"+p.class+">")
		} else {
			p.fails("Scratch new", bridge.Job{}, bridge.CodeException)
		}
	}},
	{name: "stop an endless loop at its deadline", writes: true, ours: true, run: func(p *probe) {
		p.install("spin [true] whileTrue: [total := 1]")
		failure := p.fails("Scratch new spin", bridge.Job{Timeout: 300 * time.Millisecond}, bridge.CodeTimeout).Failure
		p.expect(!p.server.Can("stacks") || hasFrame(failure, ">>spin"), "spin on the stack")
	}},
	{name: "stop a suspended evaluation at its deadline", writes: true, ours: true, run: func(p *probe) {
		p.fails("Processor activeProcess suspend", bridge.Job{Timeout: 300 * time.Millisecond}, bridge.CodeTimeout)
	}},
	{name: "stop a cancelled evaluation", writes: true, ours: true, run: func(p *probe) {
		ctx, cancel := context.WithTimeout(p.ctx, 300*time.Millisecond)
		defer cancel()
		_, err := p.client.Eval(ctx, "(Delay forSeconds: 20) wait", bridge.Job{})
		p.refused("the evaluation", err, bridge.CodeCancelled)
	}},
	{name: "kill a process that does not unwind", writes: true, ours: true, run: func(p *probe) {
		// The unwind block waits, and ends by itself, so that it does no harm where it cannot be killed.
		p.install("count ^Shared", "linger [(Delay forSeconds: 20) wait] ensure: [1 to: 1000 do: [:each | Shared := each. (Delay forMilliseconds: 20) wait]]")
		p.fails("Scratch new linger", bridge.Job{Timeout: time.Second}, bridge.CodeTimeout)
		p.evaluates("| count | count := Scratch new count. (Delay forMilliseconds: 100) wait. count notNil and: [count = Scratch new count]", "true")
	}},
	{name: "stop endless recursion", writes: true, ours: true, run: func(p *probe) {
		p.install("deeper ^1 + self deeper")
		p.fails("Scratch new deeper", bridge.Job{Timeout: 20 * time.Second}, bridge.CodeException)
	}},
}

func (p *probe) exceptionClass() string {
	return p.firstClass("Core.Exception", "Exception")
}
