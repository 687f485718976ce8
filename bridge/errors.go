package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"clibridge/internal/original"
	"clibridge/internal/text"
	"clibridge/internal/wire"
)

// Code is the kind of an [Error].
type Code string

// The codes that callers act on. The image may send others; the protocol's documentation lists them.
const (
	CodeAuthRequired   Code = wire.AuthRequired
	CodeAuthFailed     Code = wire.AuthFailed
	CodeReadOnly       Code = wire.ReadOnly
	CodeBadRequest     Code = wire.BadRequest
	CodeNotFound       Code = wire.NotFound
	CodeRefused        Code = wire.Refused
	CodeCompileError   Code = wire.CompileError
	CodeConflict       Code = wire.Conflict
	CodeException      Code = wire.Exception
	CodeTimeout        Code = wire.Timeout
	CodeCancelled      Code = wire.Cancelled
	CodeTestsFailed    Code = wire.TestsFailed
	CodeTooLarge       Code = wire.TooLarge
	CodeUnsupported    Code = wire.Unsupported
	CodeBadReply       Code = wire.BadReply
	CodeUnreachable    Code = wire.Unreachable
	CodeOutcomeUnknown Code = wire.OutcomeUnknown
	CodeAmbiguous      Code = wire.Ambiguous
)

// Error is what a [Client] returns when the image, a rule or the connection says no.
//
// After [CodeUnreachable], nothing in the image has changed. After [CodeOutcomeUnknown], the request may or may not
// have run, and it was not sent again.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Failure says where evaluated code failed or was stopped.
	Failure *Failure `json:"failure,omitempty"`
	// Tests are the results that made [Client.ApplySet] roll back, or those so far of a run that was stopped.
	Tests *TestResult `json:"tests,omitempty"`
	// Profile has the samples of a profiled expression that failed or was stopped.
	Profile *Profile `json:"profile,omitempty"`
	// Current is, after [CodeConflict], the text that the image has now; nil when it has none.
	Current *string `json:"current,omitempty"`
	// RolledBack is true when the image says that it has put back everything that a change set had changed.
	RolledBack bool `json:"rolledBack,omitempty"`
	// StillInPlace is true when a set has failed, and running code kept the image from putting it back.
	StillInPlace bool `json:"stillInPlace,omitempty"`
	// NeedsForce is true when [code.Change.Force] would allow what was refused.
	NeedsForce bool `json:"needsForce,omitempty"`
	// Index is the place in its set, from 0, of the change that the image has refused.
	Index *int `json:"index,omitempty"`
	// Problems are all the compile errors of a change set. Message lists them too.
	Problems []Problem `json:"problems,omitzero"`

	// Reply is the whole reply as JSON, if the refusal is the image's.
	Reply string `json:"-"`

	hint  string
	cause error
}

func (e *Error) Error() string { return e.Message }

// Unwrap gives the error of the dial function, the key source or the connection, if there was one.
func (e *Error) Unwrap() error { return e.cause }

// WrongKeyHint is the hint of a key that the image has rejected.
const WrongKeyHint = "the image has another key: compare the profile's key with `CliBridge apiKey` in the image. " +
	"If yours is a personal key, it may have been removed: ask the image's owner"

// Hint says what to do about the error, or is empty.
func (e *Error) Hint() string {
	switch {
	case e.hint != "":
		return e.hint
	case e.NeedsForce:
		return "with force it goes ahead all the same"
	case e.Code == CodeAuthRequired:
		return "the image needs an API key: give its profile one, usually the file ~/.clibridge/api-key on the image's host"
	case e.Code == CodeAuthFailed:
		return WrongKeyHint
	}
	return ""
}

// CodeOf gives the code of the [Error] in err's chain, or "" when there is none.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

func badRequest(message string) *Error {
	return &Error{Code: CodeBadRequest, Message: message}
}

// errOriginalServer is returned for what the original CLI Bridge server cannot do.
var errOriginalServer error = errorOf(original.ErrUnsupported)

// publicError turns an error of the layers below into an [Error].
func publicError(err error) error {
	if errors.Is(err, original.ErrUnsupported) {
		return errOriginalServer
	}
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		return errorOf(refusal)
	}
	return err
}

// Problem is one compile error of a change set.
type Problem struct {
	// Index is the place of the change in its set, from 0.
	Index   int    `json:"index"`
	Target  string `json:"target"`
	Message string `json:"message"`
	// Line, counted in the method's source, is 0 if the image does not tell it. Text is that line's.
	Line int    `json:"line,omitempty"`
	Text string `json:"text,omitempty"`
}

func errorOf(refusal *wire.Error) *Error {
	var public Error
	_ = json.Unmarshal(refusal.Reply, &public) // The details are extras: there may be none, or some of another shape.
	public.Code, public.Message, public.hint, public.cause = Code(refusal.Code), refusal.Message, refusal.Hint, refusal.Cause
	public.Reply = string(refusal.Reply)
	public.Message += describeProblems(public.Problems, refusal.Message)
	if public.RolledBack {
		public.sayRolledBack()
	}
	return &public
}

// describeProblems lists compile errors with the text of their lines. One that the message tells is not told again.
func describeProblems(problems []Problem, message string) string {
	var list strings.Builder
	for _, each := range problems {
		if len(problems) > 1 || !strings.Contains(message, each.Message) {
			fmt.Fprintf(&list, "\n%s: %s", each.Target, each.Message)
		}
		if each.Line > 0 && each.Text != "" {
			fmt.Fprintf(&list, "\n  line %d: %s", each.Line, text.OneLine(each.Text, 200))
		}
	}
	return list.String()
}

// sayRolledBack is for a request that was under way when it ended.
func (e *Error) sayRolledBack() {
	cutShort := e.Code == CodeException || e.Code == CodeTimeout || e.Code == CodeCancelled
	if cutShort && !strings.Contains(e.Message, "rolled back") {
		e.Message += "; all changes were rolled back"
	}
}
