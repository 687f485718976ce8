package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"clibridge/internal/ops"
)

func init() {
	operation[ops.EditMethod]{
		group: changeGroup, use: "edit CLASS [SELECTOR] [FILE]", short: "Add or replace a method, from a file or standard input",
		example: "  echo 'total ^items size' | clibridge edit Ledger --protocol sums\n  clibridge edit Ledger total --old-text size --new-text sum",
		words:   map[string]string{"FILE": ""}, prepared: []string{"source"},
		prepare: func(ctx context.Context, in invocation, request *ops.EditMethod) (err error) {
			if file := optional(in.args, 2); file != "" || (request.OldText == "" && request.NewText == nil) {
				request.Source, err = in.readInput(ctx, file)
			}
			return err
		},
	}.register()
	operation[ops.UndoEdit]{group: changeGroup, use: "undo CLASS SELECTOR", short: "Take back the last edit of a method"}.register()
	operation[ops.CreateClass]{
		group: changeGroup, use: "create-class NAME", short: "Create a class",
		example: "  clibridge create-class Loan --superclass Account --instance-variables 'due, rate'",
	}.register()
	operation[ops.EditClass]{
		group: changeGroup, use: "edit-class CLASS", short: "Change a class's variables, superclass, category or package in place",
		example: "  clibridge edit-class Loan --add-variables fee --remove-variables rate --dry-run",
	}.register()
	operation[ops.SaveImage]{
		group: changeGroup, use: "save-image", short: "Save the image, so that its changes survive a restart", each: true,
		long: "It overwrites the file that the image was started from. The application pauses meanwhile.",
	}.register()
	operation[ops.Delete]{
		group: changeGroup, use: "delete CLASS [SELECTOR]", short: "Delete a method or, with no selector, a class",
		configure: func(command *cobra.Command) {
			command.Flags().Bool("yes", false, "at a terminal, do not ask before deleting a class")
		},
		ask: func(ctx context.Context, in invocation, call ops.Call, request *ops.Delete) error {
			if request.Selector != nil || request.Side != "" || in.isSet("yes") {
				return nil
			}
			return in.console.confirm(ctx, fmt.Sprintf("Delete the whole class %s in %s?", request.Class, call.Name))
		},
	}.register()
	operation[ops.ClassComment]{
		group: changeGroup, use: "comment CLASS [FILE]", short: "Show a class's comment, or replace it from a file (- for standard input)",
		words: map[string]string{"FILE": ""}, prepared: []string{"comment"},
		prepare: func(ctx context.Context, in invocation, request *ops.ClassComment) error {
			if len(in.args) == 1 {
				return nil
			}
			comment, err := in.readInput(ctx, in.args[1])
			request.Comment = &comment
			return err
		},
	}.register()
}
