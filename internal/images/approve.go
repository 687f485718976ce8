package images

import (
	"context"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/approval"
	"clibridge/internal/code"
)

// approve is the one hook through which every request that is not a read passes, under confirm = true.
func (i *Image) approve(ctx context.Context, entry code.Entry) (string, error) {
	answer, err := approval.Ask(ctx, approval.Question{Image: i.Profile.Name, Address: i.Profile.Where(), Entry: entry})
	// A person can take minutes, in which the profile may have become read-only, or may have been pointed elsewhere.
	if err == nil && i.isOutdated() {
		return "", approval.Refusal("the configuration has changed since the question was asked", "try again")
	}
	return answer, err
}

// Record journals a series of requests as one entry, under the approval that [Image.ApproveAll] has got for it.
func (i *Image) Record(ctx context.Context, entry code.Entry, run func() error) (err error) {
	if i.Profile.Confirm {
		if entry.Approval, err = i.approve(ctx, entry); err != nil {
			return err
		}
	}
	finish, err := i.Journal.Begin(ctx, entry)
	if err != nil {
		return &bridge.Error{Code: bridge.CodeRefused, Message: "nothing was sent: " + err.Error()}
	}
	if err = run(); err != nil {
		finish(code.Outcome{Status: code.StatusFailed, Error: err.Error()})
	} else {
		finish(code.Outcome{Status: code.StatusDone})
	}
	return err
}

// ApproveAll asks one question for a series of requests, such as those of verify. The entry describes the series, and
// its requests are to be made with the context that is returned. Without confirm = true, it asks nothing.
func (i *Image) ApproveAll(ctx context.Context, entry code.Entry) (context.Context, error) {
	if !i.Profile.Confirm || i.ReadOnly {
		return ctx, nil
	}
	answer, err := i.approve(ctx, entry)
	if err != nil {
		// The request is refused whether or not the journal can be written.
		if finish, unwritten := i.Journal.Begin(ctx, entry); unwritten == nil {
			finish(code.Outcome{Status: code.StatusRefused, Error: err.Error()})
		}
		return ctx, err
	}
	return approval.WithGrant(ctx, i.Profile.Name, answer+", as a part of "+strings.ToLower(entry.Command)), nil
}
