package wire

import (
	"errors"
	"fmt"
)

// The codes of an [Error]. docs/protocol.md says what each means.
const (
	AuthRequired   = "AUTH_REQUIRED"
	AuthFailed     = "AUTH_FAILED"
	ReadOnly       = "READ_ONLY"
	UnknownCommand = "UNKNOWN_COMMAND"
	BadRequest     = "BAD_REQUEST"
	NotFound       = "NOT_FOUND"
	Ambiguous      = "AMBIGUOUS"
	Refused        = "REFUSED"
	CompileError   = "COMPILE_ERROR"
	Conflict       = "CONFLICT"
	Exception      = "EXCEPTION"
	Timeout        = "TIMEOUT"
	Cancelled      = "CANCELLED"
	TestsFailed    = "TESTS_FAILED"
	TooLarge       = "TOO_LARGE"
	Busy           = "BUSY"
	Unsupported    = "UNSUPPORTED"
	Internal       = "INTERNAL"

	// The connector alone gives these three.
	BadReply       = "BAD_REPLY"
	Unreachable    = "UNREACHABLE"
	OutcomeUnknown = "OUTCOME_UNKNOWN"
)

// UpgradeHint says how an image gets this build's server.
const UpgradeHint = "`clibridge upgrade` replaces the server while the image runs"

// Error is a refusal by the image, a rule or the connection.
type Error struct {
	Code, Message, Hint string
	Cause               error
	// Reply is the image's whole reply as JSON, if the refusal is the image's.
	Reply []byte
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// CodeOf gives the code of the [Error] in err's chain, or "" when there is none.
func CodeOf(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

// ErrAnotherImage refuses a request that was planned for one image and would reach another.
var ErrAnotherImage = &Error{Code: Conflict, Message: "another image answers at this address than a moment ago; nothing was sent"}

// RequestTooLarge is the refusal of a line over [MaxRequest].
func RequestTooLarge() error {
	return &Error{Code: TooLarge, Message: fmt.Sprintf("the request is over the limit of %d MiB", MaxRequest>>20)}
}

// NeedsUpgrade is the refusal of something that the image's server is too old for.
func NeedsUpgrade(what string) error {
	return &Error{Code: Unsupported, Message: "the server in the image needs an upgrade: it lacks " + what, Hint: UpgradeHint}
}

// NotSent says that a request did not leave, and why.
func NotSent(cause error) error {
	return &Error{Code: Unreachable, Message: cause.Error(), Cause: cause}
}

func outcomeUnknown(command string, cause error) *Error {
	return &Error{
		Code:    OutcomeUnknown,
		Message: fmt.Sprintf("outcome unknown: %v. %s may have run, or may still run, and was not sent again", cause, command),
		Hint:    "look at the image's state before you repeat it",
		Cause:   cause,
	}
}

// NoReply is how a [Transport] reports a request that got no reply.
type NoReply struct {
	Cause error
	// Sent is true once any of the request may have left.
	Sent bool
	// Hint is for a read whose last try ends so.
	Hint string
}

func (n *NoReply) Error() string { return n.Cause.Error() }

// NoHello is a server that does not know HELLO. It has not run the request.
type NoHello struct {
	// LineEnd is how it ended its reply.
	LineEnd byte
}

func (*NoHello) Error() string { return "the server does not know HELLO" }
