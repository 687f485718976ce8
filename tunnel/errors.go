package tunnel

import (
	"context"
	"errors"

	"clibridge/internal/login"
	"clibridge/internal/text"
)

// asConfigError marks an error from reading ssh_config, unless it only says that the caller's context has ended.
func asConfigError(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return &login.ConfigError{Err: err, Advice: text.Hint(err)}
}

func stageOf(err error) login.Stage {
	if failure, ok := errors.AsType[*login.Error](err); ok {
		return failure.Stage
	}
	return ""
}
