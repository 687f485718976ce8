package verify

import (
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
)

// habitChecks are for what dialects do with the same messages in different ways.
var habitChecks = []check{
	{name: "give an expression's line", writes: true, command: "OBJECTS", needs: "lines", run: func(p *probe) {
		failure := p.fails("3 + 4.\nnil noSuchMessage.\n5", bridge.Job{}, bridge.CodeException).Failure
		if p.expect(failure != nil && len(failure.Frames) > 0, "a stack"); failure == nil || len(failure.Frames) == 0 {
			return
		}
		outermost := failure.Frames[len(failure.Frames)-1]
		equal(p, "the outermost frame's line", outermost.Line, 2)
		equal(p, "its text", outermost.Text, "nil noSuchMessage.")
	}},
	{name: "resume a test past a halt", writes: true, command: "OBJECTS", needs: "tests", run: func(p *probe) {
		tests := p.createTests()
		p.edit(bridge.Edit{MethodRef: code.MethodRef{Class: tests}, Source: "testHalt self halt. self assert: true"})
		report, err := p.client.Debug(p.ctx, bridge.DebugRequest{Action: bridge.DebugStart, Test: tests + ">>testHalt"}, bridge.Job{})
		p.ok(err)
		held := debuggee{p, report.Process}
		defer held.release()
		held.finishes("#passed")
	}},
	{name: "keep the line ends in a literal", writes: true, command: "OBJECTS", run: func(p *probe) {
		const size = "Scratch new lines size"
		p.evaluates(platform+" inPackage: nil for: Scratch selector: #lines do: ["+platform+
			" compile: 'lines ^''a', (String with: (Character value: 13) with: (Character value: 10)), 'b''' in: Scratch protocol: 'lines']. "+size, "4")
		_, err := p.trySet(bridge.EditStep(p.newEdit("lines ^0")), bridge.EditStep(p.newEdit("broken ^(")))
		p.refused("the set", err, bridge.CodeCompileError)
		p.evaluates(size, "4")
		applied, err := p.trySet(bridge.EditStep(p.newEdit("lines ^0")))
		if p.ok(err) {
			change := applied.Changes[0]
			p.expect(change.Before.Exact != "" || change.WhyIrreversible() != "", "the line ends in the old text, or word that they are lost")
		}
	}},
	{name: "find the users of a shared variable", writes: true, command: "OBJECTS", needs: "references", run: func(p *probe) {
		p.install("mark ^Shared")
		includes(p, "the users", p.found(p.client.Find("", everything).References(p.ctx, "Shared", p.class, "")), p.class+">>mark")
		p.evaluates("("+platform+" bindingsIn: Scratch) size", "1")
	}},
	{name: "restart a running worker", writes: true, command: "OBJECTS", needs: "stepping", run: func(p *probe) {
		const loop = "poll | end | end := CliBridgeDeadline inSeconds: 20. [end hasPassed] whileFalse: [Shared := 1. (Delay forMilliseconds: 10) wait]"
		p.install("mark ^Shared", loop)
		worker := p.fork("poll")
		defer worker.release()
		p.install(strings.Replace(loop, "Shared := 1", "Shared := 2", 1))
		equal(p, "the method", worker.do(bridge.DebugRestart).Restarted, p.class+">>poll")
		p.evaluates("[Scratch new mark = 2] whileFalse: [(Delay forMilliseconds: 10) wait]. 2", "2")
	}},
}
