package images

import (
	"context"
	"errors"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/approval"
	"clibridge/internal/code"
)

// approve is the one hook through which every request that is not a read passes, under confirm = true.
func (i *Image) approve(ctx context.Context, entry code.Entry) (string, error) {
	return ask(ctx, []Series{{i, entry}})
}

// ask puts one question about all the series.
func ask(ctx context.Context, all []Series) (answer string, err error) {
	questions := make([]approval.Question, len(all))
	for at, series := range all {
		questions[at] = approval.Question{Image: series.Image.Profile.Name, Address: series.Image.Profile.Where(), Entry: series.Entry}
		if questions[at].Subject, err = series.Image.subjectOf(ctx, series.Entry); err != nil {
			return "", err
		}
	}
	questions[0].Others = questions[1:]
	answer, err = approval.Ask(ctx, questions[0])
	// A person can take minutes, in which a profile may have become read-only, or may have been pointed elsewhere.
	if err == nil && slices.ContainsFunc(all, func(series Series) bool { return series.Image.isOutdated() }) {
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
	var series interface{ LostLink() bool }
	switch err = run(); {
	case err == nil:
		finish(code.Outcome{Status: code.StatusDone})
	case bridge.CodeOf(err) == bridge.CodeOutcomeUnknown || (errors.As(err, &series) && series.LostLink()):
		finish(code.Outcome{Status: code.StatusUnknown, Error: err.Error()})
	default:
		finish(code.Outcome{Status: code.StatusFailed, Error: err.Error()})
	}
	return err
}

// ApproveAll asks one question for a series of requests, such as those of verify. The entry describes the series, and
// its requests are to be made with the context that is returned. Without confirm = true, it asks nothing.
func (i *Image) ApproveAll(ctx context.Context, entry code.Entry) (context.Context, error) {
	return ApproveTogether(ctx, Series{i, entry})
}

// Series is what is about to be sent to one image, in any number of requests.
type Series struct {
	Image *Image
	Entry code.Entry
}

// ApproveTogether is [Image.ApproveAll] for several images, with one question for all of them.
func ApproveTogether(ctx context.Context, all ...Series) (context.Context, error) {
	all = slices.DeleteFunc(slices.Clone(all), func(series Series) bool { return !series.Image.Profile.Confirm || series.Image.ReadOnly })
	if len(all) == 0 {
		return ctx, nil
	}
	answer, err := ask(ctx, all)
	granted := ctx
	for _, series := range all {
		if err == nil {
			granted = approval.WithGrant(granted, series.Image.Profile.Name, answer+", as a part of "+strings.ToLower(series.Entry.Command))
		} else if finish, unwritten := series.Image.Journal.Begin(ctx, series.Entry); unwritten == nil {
			// The request is refused whether or not the journal can be written.
			finish(code.Outcome{Status: code.StatusRefused, Error: err.Error()})
		}
	}
	return granted, err
}
