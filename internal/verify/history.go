package verify

import (
	"strings"
	"time"

	"clibridge/bridge"
)

// historyChecks read what the server has just written to the history on its host.
var historyChecks = []check{
	{name: "keep a history, with authors", writes: true, ours: true, command: "HISTORY", run: func(p *probe) {
		p.install("greet\n\t^'größe €'")
		method, err := p.client.WithAuthors().Source(p.ctx, p.method("greet"))
		if p.ok(err) {
			p.expect(method.Author != nil && !method.Author.Outdated, "the method to have its author")
		}
		p.evaluates("Scratch new greet isString", "true")
		p.fails("Scratch new error: 'on purpose'", bridge.Job{}, bridge.CodeException)

		changes, err := p.client.History(p.ctx, "changes", 0, 256<<10)
		p.ok(err)
		p.contains("the history of changes", linesWith(changes.Text, p.class), `"greet\n\t^'größe €'"`)
		p.expect(time.Since(time.Unix(changes.Now, 0)).Abs() < 20*time.Minute, "the history's clock to agree with this one")
		requests, err := p.client.History(p.ctx, "requests", 0, 256<<10)
		p.ok(err)
		p.contains("the history of requests", linesWith(requests.Text, p.class), `"private":true,"text":"`+p.class+` new greet isString"`)
		p.contains("the history of requests", linesWith(requests.Text, `"failed"`), `"code":"EXCEPTION"`)
		// What the server reads at a start, to go on counting and to find what it has lost.
		p.evaluates("(CliBridgeLogFile named: 'changes') open > 0 or: [(CliBridgeServer current log describe at: 'problem') notNil]", "true")
	}},
}

func linesWith(text, part string) (lines string) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, part) {
			lines += line
		}
	}
	return lines
}
