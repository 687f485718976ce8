package tunnel

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Stage is one link in the chain from this machine to the far port.
type Stage string

// The stages, in the order in which a hop passes them.
const (
	StageConnect Stage = "connect"    // reaching the hop and agreeing on encryption
	StageHostKey Stage = "host key"   // checking that it is the right host
	StageLogin   Stage = "login"      // proving who we are
	StageForward Stage = "forwarding" // whether the hop allows forwarding
	StagePort    Stage = "port"       // whether the final address accepts a connection
	StageFile    Stage = "file"       // reading or writing a file on the last hop
	StageLink    Stage = "link"       // a working login was lost
)

// Error is a failure at one hop of a route.
type Error struct {
	Hop   string // the hop's name, and its address when that differs
	Stage Stage
	Err   error

	hint    string
	refused bool // trying again with the same credentials only risks a lock-out
}

func (e *Error) Error() string { return fmt.Sprintf("ssh %s: %s: %v", e.Hop, e.Stage, e.Err) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Hint says what to do about the failure. It may be empty.
func (e *Error) Hint() string { return e.hint }

// ConfigError is a mistake in a [Spec], in ssh_config or in a listen address. Trying again does not help.
type ConfigError struct {
	Err error

	file string // empty when no file is at fault
	line int    // 0 when no one line is
	hint string
}

func (e *ConfigError) Error() string {
	switch {
	case e.line > 0:
		return fmt.Sprintf("%s line %d: %v", e.file, e.line, e.Err)
	case e.file != "":
		return fmt.Sprintf("%s: %v", e.file, e.Err)
	}
	return e.Err.Error()
}

// Unwrap returns the cause.
func (e *ConfigError) Unwrap() error { return e.Err }

// Hint says what to do about the mistake. It may be empty.
func (e *ConfigError) Hint() string { return e.hint }

func configError(hint, format string, arguments ...any) *ConfigError {
	return &ConfigError{Err: fmt.Errorf(format, arguments...), hint: hint}
}

// timeoutError is a deadline of this package's own. It does not match context.DeadlineExceeded, which is the caller's.
type timeoutError time.Duration

func (e timeoutError) Error() string { return fmt.Sprintf("no answer within %v", time.Duration(e)) }

func stageOf(err error) Stage {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Stage
	}
	return ""
}

// printable keeps text from a server or a child process from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r == '\n' || r == '\t' || unicode.IsPrint(r):
			return r
		}
		return '?'
	}, text)
}

// excerpt is foreign text made fit for a one-line message.
func excerpt(text string) string {
	const limit = 1000
	text = strings.Join(strings.Fields(printable(text)), " ")
	if len(text) > limit {
		return "..." + strings.ToValidUTF8(text[len(text)-limit:], "")
	}
	return text
}
