// Command clibridge browses, edits and evaluates code in live Smalltalk images, through SSH, for MCP clients and people.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"clibridge/bridge"
	"clibridge/internal/approval"
	"clibridge/internal/config"
	"clibridge/internal/login"
	"clibridge/internal/prompt"
)

const (
	exitDone        = 0
	exitRefused     = 1
	exitUsage       = 2
	exitUnreachable = 3
	exitInterrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	var interrupted atomic.Bool
	prompt.OnInterrupt = func() { interrupted.Store(true); stop() }
	code := run(ctx, os.Args, newConsole(os.Stdin, os.Stdout, os.Stderr))
	if interrupted.Load() {
		code = exitInterrupted // The command may have taken the missing answer for a no.
	}
	os.Exit(code)
}

func run(ctx context.Context, args []string, console *console) int {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(args[0])), ".exe")
	a := &app{console: console, loader: config.Loader{AsVwcli: name == "vwcli"}}
	defer a.close()
	root := a.rootCommand(args[1:]...)
	root.SetArgs(escapeDashes(root, args[1:]))
	command, err := root.ExecuteContextC(approval.WithApprover(ctx, a.approve))
	if err == nil {
		return exitDone
	}
	if !a.started {
		err = usageError{err, "see `" + command.CommandPath() + " --help`"}
	}
	if !errors.As(err, new(reported)) {
		console.fail(err, a.json)
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return exitCodeOf(err)
}

// usageError is a mistake on the command line.
type usageError struct {
	error
	hint string
}

func (e usageError) Hint() string  { return e.hint }
func (e usageError) Unwrap() error { return e.error }

// reported is a failure that the command's own output has shown.
type reported struct{ error }

func (e reported) Unwrap() error { return e.error }

func exitCodeOf(err error) int {
	switch code := bridge.CodeOf(err); {
	case code == bridge.CodeOutcomeUnknown:
		// Not exitUnreachable, on which a script may well try again.
		return exitRefused
	case errors.As(err, new(usageError)), errors.As(err, new(*config.Error)), errors.As(err, new(*login.ConfigError)), code == bridge.CodeBadRequest:
		return exitUsage
	case code == bridge.CodeUnreachable, code == bridge.CodeAuthRequired, code == bridge.CodeAuthFailed, code == bridge.CodeBadReply,
		errors.As(err, new(*login.Error)):
		return exitUnreachable
	}
	return exitRefused
}
