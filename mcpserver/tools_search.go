package mcpserver

import (
	"context"

	"clibridge/internal/ops"
)

func searchingTools() []tool {
	return []tool{
		{
			name:        "search",
			description: "Find classes and methods by part of their name or, with in_source, methods by text in their source.",
			params: pagedList(
				patternParam.described("Text, in any case").required(),
				flagParam("in_source", "Slower", func(in *input) *bool { return &in.inSource }),
			),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Search(ctx, in.pattern, in.inSource, in.page)
			},
		},
		{
			name:        "senders",
			description: "Find the methods that send a selector: its callers, whatever the receiver's class. Look here before you change or delete a method.",
			params:      pagedList(selectorParam.required()),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Senders(ctx, *in.selector, in.page)
			},
		},
		{
			name:        "implementors",
			description: "Find the classes that define a selector. Which one runs depends on the receiver.",
			params:      pagedList(selectorParam.required()),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Implementors(ctx, *in.selector, in.page)
			},
		},
		{
			name:        "references",
			description: "Find the methods that use a class or global or, with class_name, that read and write one of its variables.",
			params:      pagedList(wordParam("name", "A class, global or variable", func(in *input) *string { return &in.name }).required(), classParam),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.References(ctx, in.name, in.class, in.page)
			},
		},
		{
			name:        "diff_images",
			description: "Show which classes and methods differ between image and other, with unified diffs.",
			params: pagedText(
				wordParam("other", "The second image", func(in *input) *string { return &in.other }).required(),
				patternParam.described("Part of the class name"),
			),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Diff(ctx, in.other, in.pattern, in.page)
			},
		},
	}
}
