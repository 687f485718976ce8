package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"clibridge/bridge"
	"clibridge/internal/approval"
)

const (
	maxWaitingCalls = 100
	// formID names the one form of a result that asks for input.
	formID = "approval"
)

// waitingCalls asks under protocol 2026-07-28, in which a call returns its question, and the client repeats the call
// with the answer. The operation is not run again: it waits in a goroutine, at the very request that was shown.
// Each question has a random token that works once, so an answer can be neither forged nor replayed.
type waitingCalls struct {
	running sync.WaitGroup

	mu      sync.Mutex
	byToken map[string]*detachedCall
}

// detachedCall is an operation that may outlive the request which started it.
type detachedCall struct {
	toolCall
	cancel context.CancelFunc
	// progress belongs to the request that is being served at present.
	progress  atomic.Pointer[func(bridge.Progress)]
	questions chan mcp.ElicitationParams
	answers   chan *mcp.ElicitationResult
	// result is set before done is closed.
	result *mcp.CallToolResult
	done   chan struct{}
}

type runFunc func(context.Context, toolCall, func(bridge.Progress)) *mcp.CallToolResult

func (w *waitingCalls) start(ctx context.Context, arguments toolCall, progress func(bridge.Progress), run runFunc) *mcp.CallToolResult {
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	call := &detachedCall{
		toolCall: arguments, cancel: cancel,
		questions: make(chan mcp.ElicitationParams), answers: make(chan *mcp.ElicitationResult), done: make(chan struct{}),
	}
	if progress != nil {
		call.progress.Store(new(progress))
		progress = func(step bridge.Progress) { (*call.progress.Load())(step) }
	}
	w.running.Go(func() {
		defer close(call.done)
		defer cancel()
		defer func() {
			// The library's recovery covers only the handler's own goroutine.
			if cause := recover(); cause != nil {
				call.result = errorResult(fmt.Errorf("internal error: %v", cause))
			}
		}()
		call.result = run(approval.WithApprover(detached, call.approve), arguments, progress)
	})
	return w.await(ctx, call)
}

func (c *detachedCall) approve(ctx context.Context, question approval.Question) (string, error) {
	return askPerson(ctx, question, func(ctx context.Context, form mcp.ElicitationParams) (*mcp.ElicitationResult, error) {
		select {
		case c.questions <- form:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		select {
		case answer := <-c.answers:
			return answer, nil
		case <-ctx.Done():
			c.cancel() // A late answer must not be taken for that to a later question.
			return nil, ctx.Err()
		}
	})
}

// await gives the call's result, or its next question.
func (w *waitingCalls) await(ctx context.Context, call *detachedCall) *mcp.CallToolResult {
	select {
	case form := <-call.questions:
		if token, ok := w.add(call); ok && ctx.Err() == nil {
			return server.NewInputRequestBuilder(token).Elicit(formID, form).ToolResult()
		}
	case <-call.done:
	case <-ctx.Done():
	}
	call.cancel()
	<-call.done
	return call.result
}

// add gives the call a token. When too many wait, those that have ended make room.
func (w *waitingCalls) add(call *detachedCall) (token string, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byToken == nil {
		w.byToken = map[string]*detachedCall{}
	}
	for token, other := range w.byToken {
		select {
		case <-other.done:
			if len(w.byToken) >= maxWaitingCalls {
				delete(w.byToken, token)
			}
		default:
		}
	}
	if len(w.byToken) >= maxWaitingCalls {
		return "", false
	}
	token = rand.Text()
	w.byToken[token] = call
	return token, true
}

func (w *waitingCalls) resume(ctx context.Context, arguments toolCall, retry mcp.MultiRoundTripParams, progress func(bridge.Progress)) *mcp.CallToolResult {
	w.mu.Lock()
	call := w.byToken[retry.RequestState]
	delete(w.byToken, retry.RequestState)
	w.mu.Unlock()
	switch {
	case call == nil:
		return errorResult(errors.New("this answer is to no open question: it has been used, or the server has restarted. Nothing was sent for it"))
	case !reflect.DeepEqual(call.toolCall, arguments):
		call.cancel()
		<-call.done
		return errorResult(approval.Refusal("the call is not the one that the question was about", ""))
	case progress != nil:
		call.progress.Store(&progress)
	}
	select {
	case call.answers <- server.ElicitationResponse(retry.InputResponses, formID):
	case <-call.done:
	}
	return w.await(ctx, call)
}

// close ends the calls that wait, and lets them journal that they got no answer.
func (w *waitingCalls) close() {
	w.mu.Lock()
	for _, call := range w.byToken {
		call.cancel()
	}
	w.mu.Unlock()
	w.running.Wait()
}
