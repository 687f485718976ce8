package main

import (
	"context"
	"strings"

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
	operation[ops.Processes]{group: debugGroup, use: "processes", short: "List processes with their stacks"}.register()
	operation[ops.RecentErrors]{group: debugGroup, use: "errors", short: "List the errors that the application has recorded"}.register()
	operation[ops.Raw]{
		group: debugGroup, use: "raw WORDS...", short: "Send a protocol line with the key added, and print the reply line",
		words: map[string]string{"WORDS": ""},
		prepare: func(_ context.Context, in invocation, request *ops.Raw) error {
			request.Line = strings.Join(in.args, " ")
			return nil
		},
	}.register()
}

// expression joins words to an expression or, for "-", reads one from standard input.
func (a *app) expression(ctx context.Context, words []string) (string, error) {
	if joined := strings.Join(words, " "); joined != "-" {
		return joined, nil
	}
	return a.readInput(ctx, "-")
}
