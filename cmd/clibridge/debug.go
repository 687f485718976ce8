package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/ops"
)

func init() {
	operation[ops.Eval]{
		group: debugGroup, use: "eval WORDS...", short: "Evaluate an expression; - reads it from standard input",
		words: map[string]string{"WORDS": ""}, prepared: []string{"expression"}, each: true,
		prepare: func(ctx context.Context, in invocation, request *ops.Eval) (err error) {
			request.Labelled = true
			request.Expression, err = in.expression(ctx, in.args)
			return err
		},
	}.register()
	operation[ops.Inspect]{
		group: debugGroup, use: "inspect EXPRESSION [SLOT...]", short: "List the slots of a value, or of what the slots lead to from there",
		words: map[string]string{"SLOT": "path"},
	}.register()
	operation[ops.RunTests]{group: debugGroup, use: "test [CLASS] [SELECTOR]", short: "Run SUnit tests", each: true}.register()
	operation[ops.Processes]{group: debugGroup, use: "processes [PATTERN]", short: "List processes with their stacks"}.register()
	operation[ops.RecentErrors]{group: debugGroup, use: "errors", short: "List the errors that the application has recorded"}.register()
	operation[ops.Debug]{
		group: debugGroup, use: "debug ACTION [WORDS...]", short: "Hold a process, look into it, and step through it",
		long: "The actions are " + strings.Join(ops.DebugActions(), ", ") + ". " +
			"After start, the words are the expression. After any other action they are the process's number and, for eval, the expression.",
		example: "  clibridge debug start 'Ledger new total'\n  clibridge debug eval 7 'entries size' --frame 2\n  clibridge debug resume 7",
		words:   map[string]string{"WORDS": ""}, prepare: prepareDebug,
	}.register()
	operation[ops.Profile]{
		group: debugGroup, use: "profile [WORDS...]", short: "Show where an expression, or the whole application, spends its time",
		example: "  clibridge profile --seconds 10\n  clibridge profile 'Ledger new total'",
		words:   map[string]string{"WORDS": ""},
		prepare: func(ctx context.Context, in invocation, request *ops.Profile) error {
			return in.takeExpression(ctx, in.args, &request.Expression)
		},
	}.register()
	operation[ops.Instances]{group: debugGroup, use: "instances CLASS", short: "Count a class's instances, and find what keeps them alive"}.register()
	operation[ops.Transcript]{group: debugGroup, use: "transcript", short: "Show the end of the image's Transcript"}.register()
	operation[ops.Raw]{
		group: debugGroup, use: "raw WORDS...", short: "Send a protocol line with the key added, and print the reply line",
		words: map[string]string{"WORDS": ""},
		prepare: func(_ context.Context, in invocation, request *ops.Raw) error {
			request.Line = strings.Join(in.args, " ")
			return nil
		},
	}.register()
}

func prepareDebug(ctx context.Context, in invocation, request *ops.Debug) error {
	words := in.args[1:]
	if request.Action != bridge.DebugStart && request.Process == 0 && len(words) > 0 {
		number, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(words[0], "process ")))
		if err != nil || number < 1 {
			return usageError{fmt.Errorf("%q is not the number of a process", words[0]), "`clibridge processes` lists them"}
		}
		request.Process, words = number, words[1:]
	}
	return in.takeExpression(ctx, words, &request.Expression)
}

// takeExpression is for a command that takes its expression as words or as a flag.
func (in invocation) takeExpression(ctx context.Context, words []string, expression *string) (err error) {
	switch {
	case len(words) == 0:
	case *expression != "":
		err = usageError{error: errors.New("give the expression as words or with --expression, not both")}
	default:
		*expression, err = in.expression(ctx, words)
	}
	return err
}

// expression joins words to an expression or, for "-", reads one from standard input.
func (a *app) expression(ctx context.Context, words []string) (string, error) {
	if joined := strings.Join(words, " "); joined != "-" {
		return joined, nil
	}
	return a.readInput(ctx, "-")
}
