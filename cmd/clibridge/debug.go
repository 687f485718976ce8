package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/ops"
)

func (a *app) debugCommands() []*cobra.Command {
	var (
		page        bridge.Page
		packageName string
	)
	test := a.onImage("test [CLASS] [SELECTOR]", "Run SUnit tests", func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
		method := methodOf(args, "")
		tests := bridge.Tests{Class: method.Class, Selector: method.Selector, Package: packageName}
		return call.RunTests(ctx, tests, bridge.Job{Progress: a.console.showTests}, bridge.Page{})
	})
	test.Flags().StringVar(&packageName, "package", "", "run the tests of this package or `category`")

	return []*cobra.Command{
		a.onImage("eval WORDS...", "Evaluate an expression; - reads it from standard input",
			func(ctx context.Context, call ops.Call, args []string) (_ ops.Result, err error) {
				expression := strings.Join(args, " ")
				if expression == "-" {
					if expression, err = a.readInput(ctx, "-"); err != nil {
						return ops.Result{}, err
					}
				}
				return call.Eval(ctx, expression, bridge.Job{}, bridge.Page{})
			}),
		paged(&page, a.onImage("inspect EXPRESSION [SLOT...]", "List the slots of a value, or of what the slots lead to from there",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.Inspect(ctx, args[0], args[1:], bridge.Job{}, page)
			})),
		test,
		paged(&page, a.onImage("processes", "List processes with their stacks", func(ctx context.Context, call ops.Call, _ []string) (ops.Result, error) {
			return call.Processes(ctx, page)
		})),
		paged(&page, a.onImage("errors", "List the errors that the application has recorded",
			func(ctx context.Context, call ops.Call, _ []string) (ops.Result, error) {
				return call.RecentErrors(ctx, page)
			})),
		a.onImage("raw WORDS...", "Send a protocol line with the key added, and print the reply line",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.Raw(ctx, strings.Join(args, " "))
			}),
	}
}
