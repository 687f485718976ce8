package mcpserver

import (
	"context"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/bridge"
)

// heartbeat is the time between signs of life. Clients give up on a call after 60 s with no progress. Tests shorten it.
var heartbeat = 10 * time.Second

// progressReporter sends the progress of one request. The protocol wants each figure to be higher than the last.
type progressReporter struct {
	ctx    context.Context
	token  mcp.ProgressToken
	output *replyStream

	mu      sync.Mutex
	stopped bool
	step    bridge.Progress
	// earlier counts the tests of earlier runs, as promote has one run for each image.
	earlier int
	// whole is the highest count of tests that was sent. Its repeats creep towards the next whole number.
	whole, repeats int
	timer          *time.Timer
}

// reportProgress gives the function that hears of each test, or nil if the client wants no progress. Nothing is sent after stop.
func reportProgress(ctx context.Context, meta *mcp.Meta, output *replyStream) (report func(bridge.Progress), stop func()) {
	if meta == nil || meta.ProgressToken == nil {
		return nil, func() {}
	}
	r := &progressReporter{ctx: ctx, token: meta.ProgressToken, output: output, whole: -1}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.timer = time.AfterFunc(heartbeat, r.beat)
	return r.report, r.stop
}

func (r *progressReporter) report(step bridge.Progress) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if step.Done <= r.step.Done {
		r.earlier += r.step.Total
	}
	r.step = step
	r.send()
}

func (r *progressReporter) beat() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.send()
}

func (r *progressReporter) send() {
	if r.stopped || r.ctx.Err() != nil {
		return
	}
	if r.repeats++; r.earlier+r.step.Done > r.whole {
		r.whole, r.repeats = r.earlier+r.step.Done, 0
	}
	params := mcp.ProgressNotificationParams{
		ProgressToken: r.token, Message: r.step.Test,
		Progress: float64(r.whole) + float64(r.repeats)/float64(r.repeats+1), Total: float64(r.earlier + r.step.Total),
	}
	notify(r.output, mcp.MethodNotificationProgress, params)
	r.timer.Reset(heartbeat)
}

func (r *progressReporter) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
	r.timer.Stop()
}
