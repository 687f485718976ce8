package login

import (
	"fmt"
	"time"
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
	Err   error `json:"-"`

	Advice  string
	Refused bool // trying again with the same credentials only risks a lock-out
	Unused  bool // the server closed a login that had no connection on it
}

func (e *Error) Error() string { return fmt.Sprintf("ssh %s: %s: %v", e.Hop, e.Stage, e.Err) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Hint says what to do about the failure. It may be empty.
func (e *Error) Hint() string { return e.Advice }

// ConfigError is a mistake in a profile, in ssh_config or in a listen address. Trying again does not help.
type ConfigError struct {
	Err    error
	Advice string
}

func (e *ConfigError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *ConfigError) Unwrap() error { return e.Err }

// Hint says what to do about the mistake. It may be empty.
func (e *ConfigError) Hint() string { return e.Advice }

// ConfigErrorf describes a mistake, and what to do about it.
func ConfigErrorf(hint, format string, arguments ...any) *ConfigError {
	return &ConfigError{Err: fmt.Errorf(format, arguments...), Advice: hint}
}

// TimeoutError is a deadline of clibridge's own. It does not match context.DeadlineExceeded, which is the caller's.
type TimeoutError time.Duration

func (e TimeoutError) Error() string { return fmt.Sprintf("no answer within %v", time.Duration(e)) }
