package mcpserver

import (
	"context"

	"clibridge/bridge"
	"clibridge/internal/ops"
)

func editingTools() []tool {
	return []tool{
		{
			name: "edit_method",
			description: "Add or replace a method; it is live at once. Give the whole source, signature first, with no brackets or ! around it. " +
				"^ returns, \"...\" is a comment, '...' a string. A syntax error or undeclared variable changes nothing. " +
				"Refused if the method has changed since you last read it.",
			effect: changes,
			params: []param{
				classParam.required(), selectorParam.required(),
				textParam("source", "The whole method", func(in *input, text string) { in.source = text }).required(),
				sideParam,
				wordParam("protocol", "Method category; default: its present one", func(in *input) *string { return &in.protocol }),
			},
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Edit(ctx, bridge.Edit{MethodRef: in.method(), Source: in.source, Protocol: in.protocol})
			},
		},
		{
			name:        "undo_edit",
			description: "Take back the last edit of a method, once; a new method is removed. revert goes further back.",
			effect:      changes,
			params:      []param{classParam.required(), selectorParam.required(), sideParam},
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Undo(ctx, in.method())
			},
		},
		{
			name:        "create_class",
			description: "Create a class; fails if it exists. Variables are private to the object and start as nil, so add accessors with edit_method.",
			effect:      adds,
			params: []param{
				wordParam("name", "Begins with a capital", func(in *input) *string { return &in.definition.Name }).required(),
				wordParam("superclass", "Default: Object", func(in *input) *string { return &in.definition.Superclass }),
				namesParam("instance_variables", "", func(in *input) *[]string { return &in.definition.InstanceVariables }),
				namesParam("class_variables", "Shared with subclasses", func(in *input) *[]string { return &in.definition.ClassVariables }),
				namesParam("class_instance_variables", "One value for each class", func(in *input) *[]string { return &in.definition.ClassInstanceVariables }),
				wordParam("category", "Default: CliBridge-Created", func(in *input) *string { return &in.definition.Category }),
			},
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.CreateClass(ctx, in.definition)
			},
		},
		{
			name:        "delete",
			description: "Delete a method or, with no selector, the WHOLE CLASS. A class with subclasses is refused.",
			effect:      changes,
			params:      []param{classParam.required(), selectorParam, sideParam},
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Delete(ctx, in.class, in.selector, in.side)
			},
		},
		{
			name:        "class_comment",
			description: "Show a class's comment or, given comment, replace it.",
			effect:      changes,
			params:      pagedText(classParam.required(), textParam("comment", "The new text", func(in *input, text string) { in.comment = &text })),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				if in.comment == nil {
					return call.Comment(ctx, in.class, in.page)
				}
				return call.SetComment(ctx, in.class, *in.comment)
			},
		},
		{
			name: "apply_changes",
			description: "Install several methods and run test classes. The set is kept only if all compile and pass; otherwise the image rolls it back. " +
				"The methods are live while the tests run.",
			effect: evaluates,
			params: []param{
				methodsParam.required(),
				namesParam("tests", "SUnit class names", func(in *input) *[]string { return &in.tests }),
				timeoutParam,
			},
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Apply(ctx, in.methods, in.tests, in.job)
			},
		},
		{
			name:        "changes",
			description: "List the journal of changes made from this machine, newest first, each as #ID; or export their net result as a file-in.",
			params: pagedList(
				choiceParam("format", "Default: list", []string{"list", "filein"}, func(in *input, format string) { in.format = format }),
				flagParam("all", "List evaluations and refusals too", func(in *input) *bool { return &in.all }),
			),
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				if in.format == "filein" {
					return call.Export(ctx, in.page)
				}
				return call.Changes(ctx, in.all, in.page)
			},
		},
		{
			name:        "revert",
			description: "Take back a change of the journal, a deleted class included. Refused if that code has changed since, or the image is another one.",
			effect:      changes,
			params: []param{
				countParam("id", "From changes; default: the newest not yet reverted", 1, func(in *input) *int { return &in.id }),
				flagParam("force", "Overwrite later changes", func(in *input) *bool { return &in.force }),
			},
			run: func(ctx context.Context, call ops.Call, in input) (ops.Result, error) {
				return call.Revert(ctx, in.id, in.force)
			},
		},
	}
}
