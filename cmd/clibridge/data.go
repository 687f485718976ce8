package main

import (
	"context"

	"clibridge/internal/ops"
)

func init() {
	operation[ops.Objects]{
		group: debugGroup, use: "objects [CLASS] [SLOT...]", short: "Read live objects, without running the application's code",
		long: "Start from a class's instances, or give --name, --process or --error. The slots are a path to follow from there.",
		example: "  clibridge objects Order --where status=open\n  clibridge objects Order 3 customer\n" +
			"  clibridge objects --name Shop.Orders 12\n  clibridge objects --error 4 --frame 2",
		words: map[string]string{"SLOT": "path"}, each: true,
		prepare: func(_ context.Context, in invocation, request *ops.Objects) error {
			if len(in.args) == 0 || request.Name == "" && request.Process == 0 && request.Error == 0 {
				return nil
			}
			// With another start, the first word is a slot too.
			request.Class, request.Path = "", in.args
			return nil
		},
	}.register()
	operation[ops.Repair]{
		group: changeGroup, use: "repair OBJECTS VARIABLE VALUE", short: "Set one variable in many live objects, in a way that can be reverted",
		long:    "OBJECTS is an expression that answers a collection. VALUE is an expression with each of them as self.",
		example: "  clibridge repair 'Order allInstances select: [:each | each total isNil]' total 'self sumOfLines' --dry-run",
		each:    true,
	}.register()
}
