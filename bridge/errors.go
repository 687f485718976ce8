package bridge

import (
	"errors"
	"fmt"
	"strings"
)

// Code is the kind of an [Error].
type Code string

// The codes that callers act on. The image may send others; the protocol's documentation lists them.
const (
	CodeAuthRequired   Code = "AUTH_REQUIRED"
	CodeAuthFailed     Code = "AUTH_FAILED"
	CodeReadOnly       Code = "READ_ONLY"
	CodeBadRequest     Code = "BAD_REQUEST"
	CodeNotFound       Code = "NOT_FOUND"
	CodeRefused        Code = "REFUSED"
	CodeCompileError   Code = "COMPILE_ERROR"
	CodeConflict       Code = "CONFLICT"
	CodeException      Code = "EXCEPTION"
	CodeTimeout        Code = "TIMEOUT"
	CodeCancelled      Code = "CANCELLED"
	CodeTestsFailed    Code = "TESTS_FAILED"
	CodeTooLarge       Code = "TOO_LARGE"
	CodeUnsupported    Code = "UNSUPPORTED"
	CodeBadReply       Code = "BAD_REPLY"
	CodeUnreachable    Code = "UNREACHABLE"
	CodeOutcomeUnknown Code = "OUTCOME_UNKNOWN"

	codeUnknownCommand Code = "UNKNOWN_COMMAND"
	codeBusy           Code = "BUSY"
	codeInternal       Code = "INTERNAL"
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
	// Tests are the results that made [Client.Apply] roll back.
	Tests *TestResult `json:"tests,omitempty"`
	// Current is, after [CodeConflict], the text that the image has now; nil when it has none.
	Current *string `json:"current,omitempty"`

	hint  string
	cause error
}

func (e *Error) Error() string { return e.Message }

// Unwrap gives the error of the dial function, the key source or the connection, if there was one.
func (e *Error) Unwrap() error { return e.cause }

// Hint says what to do about the error, or is empty.
func (e *Error) Hint() string {
	switch {
	case e.hint != "":
		return e.hint
	case e.Code == CodeAuthRequired:
		return "the image needs an API key: give its profile one, usually the file ~/.clibridge/api-key on the image's host"
	case e.Code == CodeAuthFailed:
		return "the image has another key: compare the profile's key with `CliBridge apiKey` in the image"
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

func unreachable(cause error) *Error {
	return &Error{Code: CodeUnreachable, Message: cause.Error(), cause: cause}
}

func outcomeUnknown(command string, cause error) *Error {
	return &Error{
		Code:    CodeOutcomeUnknown,
		Message: fmt.Sprintf("outcome unknown: %v. %s may have run, or may still run, and was not sent again", cause, command),
		hint:    "look at the image's state before you repeat it",
		cause:   cause,
	}
}

const upgradeHint = "file in what `clibridge smalltalk --dialect visualworks` prints; it replaces the running bridge"

// ErrOriginalServer is returned for what the original CLI Bridge server cannot do.
var ErrOriginalServer error = &Error{
	Code:    CodeUnsupported,
	Message: "this needs clibridge's own server, and the image runs the original CLI Bridge",
	hint:    upgradeHint,
}

func requestTooLarge() error {
	return &Error{Code: CodeTooLarge, Message: fmt.Sprintf("the request is over the limit of %d MiB", MaxRequest>>20)}
}

// errUpgraded ends a read that was meant for the original server and reached ours.
var errUpgraded error = &Error{Code: CodeUnreachable, Message: "the bridge was replaced during the request; try again"}

// originalCodes gives codes to the original server's errors, which have none.
var originalCodes = map[string]Code{
	"Unknown command":      codeUnknownCommand,
	"Class not found":      CodeNotFound,
	"Superclass not found": CodeNotFound,
	"Method not found":     CodeNotFound,
	"Compile error":        CodeCompileError,
	"Evaluation error":     CodeException,
}

func codeOfMessage(message string) Code {
	prefix, _, _ := strings.Cut(message, ":")
	if code, known := originalCodes[prefix]; known {
		return code
	}
	return CodeRefused
}
