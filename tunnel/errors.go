package tunnel

import (
	"context"
	"errors"

	"clibridge/internal/login"
	"clibridge/internal/text"
)

// These are defined where most of them arise.
type (
	// Error is a failure at one hop of a route.
	Error = login.Error
	// ConfigError is a mistake in a [Spec], in ssh_config or in a listen address.
	ConfigError = login.ConfigError
	// Step is a link of the chain that works.
	Step = login.Step
)

// The stages of an [Error] that come after the login.
const (
	StageForward = login.StageForward
	StagePort    = login.StagePort
	StageFile    = login.StageFile
)

// asConfigError marks an error from reading ssh_config, unless it only says that the caller's context has ended.
func asConfigError(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return &ConfigError{Err: err, Advice: text.Hint(err)}
}

func stageOf(err error) login.Stage {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Stage
	}
	return ""
}
