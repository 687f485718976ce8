// Package approval has a person approve what is sent to an image whose profile says confirm = true.
//
// The image's client calls [Ask] for every request that is not a read. Who is asked, a terminal or an MCP client,
// depends on the call under way, and so travels in its context. With nobody there, the request is refused.
package approval

import (
	"context"

	"clibridge/bridge"
	"clibridge/internal/text"
)

// Approver puts a question to a person. It gives the words in which the journal records the approval, or a [Refusal].
type Approver func(context.Context, Question) (answer string, err error)

type approverKey struct{}

// WithApprover says who approves the requests that are made with the context.
func WithApprover(ctx context.Context, approver Approver) context.Context {
	return context.WithValue(ctx, approverKey{}, approver)
}

type grantKey struct{ image string }

// WithGrant lets further requests to one image pass under an answer that has been given.
func WithGrant(ctx context.Context, image, answer string) context.Context {
	return context.WithValue(ctx, grantKey{image}, answer)
}

// Ask has the question approved, unless the context has a grant for its image.
func Ask(ctx context.Context, question Question) (answer string, err error) {
	if answer, granted := ctx.Value(grantKey{question.Image}).(string); granted && len(question.Others) == 0 {
		return answer, nil
	}
	approver, ok := ctx.Value(approverKey{}).(Approver)
	if !ok {
		return "", Refusal("nobody can be asked", "")
	}
	return approver(ctx, question)
}

// Refusal is the error of a request that was not approved.
func Refusal(why, hint string) error {
	return text.WithHint(&bridge.Error{Code: bridge.CodeRefused, Message: "not approved: " + why + "; nothing was sent"}, hint)
}
