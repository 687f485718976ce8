package main

import "clibridge/internal/ops"

func init() {
	operation[ops.Objects]{
		group: debugGroup, use: "objects [CLASS] [SLOT...]", short: "Read live objects, without running the application's code",
		long: "Start from a class's instances, or give --name, --process or --error. The slots are a path to follow from there; " +
			"without a class, give them with --path.",
		example: "  clibridge objects Order --where status=open\n  clibridge objects Order 3 customer\n" +
			"  clibridge objects --name Shop.Orders --path 12\n  clibridge objects --error 4 --frame 2",
		words: map[string]string{"SLOT": "path"}, each: true,
	}.register()
}
