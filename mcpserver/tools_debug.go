package mcpserver

import (
	"context"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/ops"
)

func debuggingTools() []tool {
	splitPath := func(path string) []string {
		return strings.FieldsFunc(path, func(char rune) bool { return strings.ContainsRune("./ ", char) })
	}
	return []tool{
		{
			name: "eval_smalltalk",
			description: "Evaluate Smalltalk in the live image, and answer the last statement's print string and class. " +
				"Declare temporaries first (| a b |); end statements with a period. Unary messages bind before binary before keyword ones, " +
				"so 2 + 3 * 4 is 20; indexes start at 1. Side effects are real and cannot be reverted. Errors come back with their stack.",
			effect: evaluates,
			params: []param{
				expressionParam.required(), timeoutParam, limitParam.described("In characters"),
				offsetParam.described("Reads on in a cut result; does not evaluate again"),
			},
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Eval(ctx, in.expression, in.job, in.page)
			},
		},
		{
			name:        "inspect",
			description: "Evaluate an expression and list the named and indexed slots of its value. Every call evaluates it again.",
			effect:      evaluates,
			params: pagedList(
				expressionParam.required(),
				listParam("path", "Slot names to follow from the value", splitPath, func(in *input) *[]string { return &in.path }),
				timeoutParam,
			),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Inspect(ctx, in.expression, in.path, in.job, in.page)
			},
		},
		{
			name:        "run_tests",
			description: "Run the SUnit tests of a class (or one selector of it) or a package. Gives counts, and each failure's message and stack.",
			effect:      evaluates,
			params:      pagedText(classParam, packageParam, selectorParam.described("One test method"), timeoutParam),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				tests := bridge.Tests{Class: in.class, Selector: in.method().Selector, Package: in.packageName}
				return call.RunTests(ctx, tests, in.job, in.page)
			},
		},
		{
			name:        "processes",
			description: "List the image's processes (its green threads) with priority, state and stack.",
			params:      pagedList(),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Processes(ctx, in.page)
			},
		},
		{
			name:        "recent_errors",
			description: "List the errors that the application has recorded, newest first, with stack, receivers and variables.",
			params:      pagedList(),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.RecentErrors(ctx, in.page)
			},
		},
	}
}
