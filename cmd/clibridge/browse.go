package main

import (
	"context"

	"github.com/spf13/cobra"

	"clibridge/internal/ops"
)

func init() {
	operation[ops.Classes]{group: browseGroup, use: "classes [PATTERN]", short: "List classes"}.register()
	operation[ops.Packages]{
		group: browseGroup, use: "packages [PATTERN]", short: "List packages and class categories",
		long: "Wherever a command takes a package, give one of these names, the start of several, or a pattern with *.",
	}.register()
	operation[ops.ClassInfo]{group: browseGroup, use: "class CLASS", short: "Show a class's definition"}.register()
	operation[ops.Methods]{
		group: browseGroup, use: "methods CLASS [SIDE]", short: "List a class's selectors; SIDE is instance (the default) or class",
		configure: func(command *cobra.Command) { command.Flags().Bool("protocols", false, "group them by protocol") },
		prepare: func(_ context.Context, in invocation, request *ops.Methods) error {
			request.Flat = !in.isSet("protocols")
			return nil
		},
	}.register()
	operation[ops.Source]{
		group: browseGroup, use: "source CLASS SELECTOR...", short: "Show the source of a method, or of several", long: eitherSide,
		words: map[string]string{"SELECTOR": "selectors"}, prepared: []string{"selector"},
	}.register()
	operation[ops.FullSource]{group: browseGroup, use: "fullsource CLASS", alias: "fs", short: "Show a class with all its methods"}.register()
	operation[ops.Hierarchy]{
		group: browseGroup, use: "hierarchy CLASS", alias: "hier", short: "Show a class's superclasses and subclasses",
	}.register()
	operation[ops.Messages]{
		group: browseGroup, use: "messages CLASS SELECTOR", alias: "msgs", short: "Show what a method sends, and its literals", long: eitherSide,
	}.register()
	operation[ops.Namespaces]{group: browseGroup, use: "namespaces", short: "List name spaces"}.register()
	operation[ops.Globals]{group: browseGroup, use: "globals [PATTERN]", short: "List global variables, 50 at a time by default"}.register()

	operation[ops.Search]{group: browseGroup, use: "search PATTERN", short: "Find classes and methods by name"}.register()
	operation[ops.Senders]{
		group: browseGroup, use: "senders SELECTOR", short: "Find the methods that send a selector, with the calling line",
		prepare: func(_ context.Context, in invocation, request *ops.Senders) error {
			request.Bare = in.loader.AsVwcli
			return nil
		},
	}.register()
	operation[ops.Implementors]{
		group: browseGroup, use: "implementors SELECTOR", alias: "impl", short: "Find the classes that define a selector",
	}.register()
	operation[ops.References]{
		group: browseGroup, use: "references NAME [CLASS]", short: "Find the users of a class or global, or of CLASS's variable NAME",
	}.register()
}

const eitherSide = "With no --side, the instance side is tried, then the class side."
