package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"clibridge/internal/approval"
	"clibridge/internal/text"
)

// maxQuestion is the size in bytes of the largest question. A part of a request is never shown in place of the whole.
const maxQuestion = 256 << 10

// answerTime is how long a person has to answer. Tests shorten it.
var answerTime = 10 * time.Minute

// canElicit reports whether the client has declared that it shows forms. A capability with no mode means forms.
func canElicit(ctx context.Context) bool {
	var capability *mcp.ElicitationCapability
	if server.IsModernRequest(ctx) {
		capability = server.RequestProtocolInfoFromContext(ctx).ClientCapabilities.Elicitation
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		capability = session.GetClientCapabilities().Elicitation
	}
	return capability != nil && (capability.Form != nil || capability.URL == nil)
}

func cannotAsk(context.Context, approval.Question) (string, error) {
	return "", approval.Refusal("this image has confirm = true, and this MCP client cannot ask a person (it lacks elicitation)",
		"tell the user, who can do it with the clibridge command, or from a client that can ask")
}

// elicit asks under the protocols before 2026-07-28, in which a server may send requests of its own.
func (s *toolServer) elicit(ctx context.Context, question approval.Question) (string, error) {
	return askPerson(ctx, question, func(ctx context.Context, form mcp.ElicitationParams) (*mcp.ElicitationResult, error) {
		done := s.output.watchForm(&form)
		answer, err := s.mcp.RequestElicitation(ctx, mcp.ElicitationRequest{Params: form})
		if id := done(); id != nil && err != nil && ctx.Err() != nil {
			notify(s.output, mcp.MethodNotificationCancelled, mcp.CancelledNotificationParams{RequestId: *id, Reason: "the call has ended"})
		}
		return answer, err
	})
}

// approvalForm has a box to tick, because some clients accept a form with no fields unasked.
const approvalForm = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Send exactly this","default":false}},"required":["approve"]}`

func isTicked(answer *mcp.ElicitationResult) bool {
	content, _ := answer.Content.(map[string]any)
	return content["approve"] == true
}

// askPerson has the client show a question as a form, and takes nothing but "accept" with the box ticked for a yes.
func askPerson(ctx context.Context, question approval.Question, show func(context.Context, mcp.ElicitationParams) (*mcp.ElicitationResult, error)) (string, error) {
	message := question.String()
	if len(message) > maxQuestion {
		return "", approval.Refusal(fmt.Sprintf("it is too long to show to a person (%d KiB, and the limit is %d)", len(message)>>10, maxQuestion>>10),
			"send it in smaller parts")
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	answer, err := show(ctx, mcp.ElicitationParams{Message: message, RequestedSchema: json.RawMessage(approvalForm)})
	const askFirst = "do not send it again, or by another way, unless the user asks for that"
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", approval.Refusal(fmt.Sprintf("no answer came within %v", answerTime), askFirst)
	case ctx.Err() != nil, errors.Is(err, server.ErrStdioServerClosed):
		return "", approval.Refusal("the call ended before an answer came", "")
	case err != nil:
		return "", approval.Refusal("the MCP client could not ask: "+text.OneLine(err.Error(), 200), "")
	case answer != nil && answer.Action == mcp.ElicitationResponseActionAccept && isTicked(answer):
		return "approved in the MCP client", nil
	case answer != nil && answer.Action == mcp.ElicitationResponseActionAccept:
		return "", approval.Refusal("the form was accepted with its box not ticked", askFirst)
	case answer != nil && answer.Action == mcp.ElicitationResponseActionDecline:
		return "", approval.Refusal("the user declined", askFirst)
	}
	return "", approval.Refusal("the question was dismissed with no answer", askFirst)
}
