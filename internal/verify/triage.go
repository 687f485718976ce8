package verify

import (
	"context"
	"slices"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/code"
)

var triageChecks = []check{
	{name: "sample the application", command: "PROFILE", run: func(p *probe) {
		profile, err := p.client.ProfileApplication(p.ctx, 300*time.Millisecond)
		p.ok(err)
		p.expect(profile.Samples > 0, "some samples")
	}},
	{name: "find a hot method", writes: true, command: "PROFILEEVAL", needs: "stacks", run: func(p *probe) {
		p.install("crunch 1 to: 1000 do: [:each | total := each]",
			"work | end | end := CliBridgeDeadline in: 400. [end hasPassed] whileFalse: [1 to: 100 do: [:each | self crunch]]")
		profile, err := p.client.ProfileExpression(p.ctx, p.scratch("Scratch new work"), bridge.Job{})
		p.ok(err)
		p.expect(slices.ContainsFunc(profile.Nodes, func(node bridge.ProfileNode) bool {
			return node.Label == p.class+">>crunch" && node.Samples > 0
		}), "samples in crunch")
	}},
	{name: "find a leak's holder", writes: true, command: "HOLDERS", run: func(p *probe) {
		p.install("hold: anObject items := anObject", "leak Shared := Array with: (self class new hold: self class new) with: self class new")
		p.evaluates("Scratch new leak. 1", "1")
		found, err := p.client.FindHolders(p.ctx, p.class, bridge.Job{})
		p.ok(err)
		p.expect(found.Count >= 3, "three instances")
		includes(p, "the holders", found.Holders, bridge.Holder{Path: p.scratch("Scratch.Shared"), Count: 2})
		includes(p, "the holders", found.Holders, bridge.Holder{Path: p.scratch("Scratch.Shared -> Scratch.items"), Count: 1})
	}},
	{name: "find both sides of a deadlock", writes: true, command: "DEBUG", needs: "processes", run: func(p *probe) {
		p.install("prepare Shared := Array with: Semaphore new signal with: Semaphore new signal with: Semaphore new",
			"open Shared last signal; signal",
			"left self take: 1 then: 2", "right self take: 2 then: 1",
			"take: first then: second (Shared at: first) critical: [Shared last wait. (Shared at: second) critical: [total := 1]]")
		p.evaluates("Scratch new prepare. 1", "1")
		left, right := p.fork("left"), p.fork("right")
		defer left.release()
		defer right.release()
		p.evaluates("Scratch new open. 1", "1")
		waitsForLock := func(process bridge.Process) bool { return process.WaitsFor == "lock" }
		equal(p, "the holder of the second lock", p.awaitProcess("left", waitsForLock).HeldBy, right.number)
		equal(p, "the holder of the first lock", p.awaitProcess("right", waitsForLock).HeldBy, left.number)
	}},
	{name: "name a process that is inside an old method", writes: true, command: "DEBUG", needs: "processes", run: func(p *probe) {
		p.install("linger (Delay forSeconds: 20) wait")
		defer p.fork("linger").release()
		applied := p.applySet(bridge.EditStep(p.newEdit("linger ^self")))
		p.contains("the warnings", strings.Join(applied.Warnings, " "), "still inside the old "+p.class+">>linger")
	}},
	{name: "read the Transcript from a cursor", writes: true, command: "TRANSCRIPT", needs: "transcript", run: func(p *probe) {
		before, err := p.client.Transcript(p.ctx, nil, 10)
		p.ok(err)
		p.evaluates("Transcript show: 'clibridge verify: Scratch'; cr. 1", "1")
		after, err := p.client.Transcript(p.ctx, &before.Cursor, 0)
		p.ok(err)
		p.expect(strings.Contains(after.Text, p.class+"\n"), "the line that was written")
	}},
	{name: "record an unhandled error", writes: true, command: "DEBUG", needs: "unhandledErrors", run: func(p *probe) {
		if p.isTrial {
			p.skipped = "the running bridge may be using the same hook"
			return
		}
		raise := p.harmlessUnhandledError()
		was, err := p.client.Eval(p.ctx, "CliBridgeServer current errors recordsUnhandled", bridge.Job{})
		if !p.ok(err) {
			return
		}
		defer func() {
			_, err := p.client.Eval(context.WithoutCancel(p.ctx), "CliBridge recordUnhandledErrors: "+was.Result, bridge.Job{})
			p.ok(err)
		}()
		if raise == "" {
			p.evaluates("CliBridge recordUnhandledErrors. "+platform+" notifiers current class == CliBridgeVisualWorksNotifier", "true")
			return
		}
		p.evaluates("CliBridge recordUnhandledErrors. "+raise, "7")
		recorded, err := p.client.RecentErrors(p.ctx, everything)
		p.ok(err)
		p.expect(slices.ContainsFunc(recorded.Items, func(failure bridge.Failure) bool { return strings.Contains(failure.Message, p.class) }),
			"the error among the recorded ones")
	}},
}

// harmlessUnhandledError gives an expression that takes the way of an unhandled error whose message names the scratch
// class. Where the image would open its debugger or quit, it answers 7.
func (p *probe) harmlessUnhandledError() string {
	superclass, setter := p.traits().UnhandledError, p.traits().UnhandledSetter
	if superclass == "" {
		p.skipped = "the hook can be set, but no harmless way is known to leave an error unhandled"
		return ""
	}
	p.create(code.Class{Name: p.class + "Unhandled", Superclass: superclass})
	p.edit(bridge.Edit{MethodRef: code.MethodRef{Class: p.class + "Unhandled"}, Source: "defaultActionWithoutCliBridge ^7"})
	return "ScratchUnhandled new " + setter + " (Error new messageText: 'clibridge verify: Scratch'; yourself); defaultAction"
}
