package mcpserver

import (
	"context"

	"clibridge/internal/ops"
)

func browsingTools() []tool {
	return []tool{
		{
			name:        "list_images",
			description: "List the configured Smalltalk images: name, address, key, read-only, and which is the default.",
			params:      pagedList(flagParam("check", "Also try to reach each", func(in *input) *bool { return &in.connect })),
			imageless:   true,
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.ListImages(ctx, in.connect, in.page)
			},
		},
		{
			name:        "ping",
			description: "Test the connection to an image, and tell its Smalltalk dialect.",
			run:         func(ctx context.Context, call ops.Call, _ input) (ops.Result, error) { return call.Ping(ctx) },
		},
		{
			name:        "classes",
			description: "List class names. An image has thousands, so give a pattern or a package.",
			params:      pagedList(patternParam, packageParam),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Classes(ctx, in.pattern, in.packageName, in.page)
			},
		},
		{
			name:        "class_info",
			description: "Show a class's superclass, its own variables, its category and its comment.",
			params:      pagedText(classParam.required()),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Class(ctx, in.class, in.page)
			},
		},
		{
			name:        "methods",
			description: "List the selectors that a class itself defines, by [protocol]. Constructors are on the class side; inherited methods are not listed.",
			params:      pagedList(classParam.required(), sideParam),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Methods(ctx, in.class, in.side, true, in.page)
			},
		},
		{
			name:        "source",
			description: "Show a method's source. Name the class that defines it; implementors finds that. A keyword selector keeps all its colons.",
			params:      pagedText(classParam.required(), selectorParam.required(), eitherSideParam),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Source(ctx, in.method(), in.page)
			},
		},
		{
			name:        "fullsource",
			description: "Show a class's definition and the source of all its methods, on both sides.",
			params:      pagedText(classParam.required()),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.FullSource(ctx, in.class, in.page)
			},
		},
		{
			name:        "hierarchy",
			description: "Show a class's superclasses, nearest first, and its direct subclasses.",
			params:      pagedText(classParam.required()),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Hierarchy(ctx, in.class, in.page)
			},
		},
		{
			name:        "messages",
			description: "Show the selectors that a method sends, and its literals. It works in images that have no sources.",
			params:      pagedText(classParam.required(), selectorParam.required(), eitherSideParam),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Messages(ctx, in.method(), in.page)
			},
		},
		{
			name:        "namespaces",
			description: "List the name spaces. Where classes share a name, qualify it, as in Bank.Ledger.",
			params:      pagedList(),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Namespaces(ctx, in.page)
			},
		},
		{
			name:        "globals",
			description: "List global variables with their classes and simple values; 50 at a time by default.",
			params:      pagedList(patternParam),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Globals(ctx, in.pattern, in.page)
			},
		},
	}
}
