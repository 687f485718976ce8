package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"clibridge/internal/config"
	"clibridge/internal/ops"
)

func init() {
	operation[ops.FileOut]{
		group: browseGroup, use: "file-out [CLASS]", short: "Write a class, or a package with its extensions, as a file that loads with no bridge",
		example: "  clibridge file-out Ledger > Ledger.st\n  clibridge file-out --package Bank --dir src",
		configure: func(command *cobra.Command) {
			command.Flags().String("dir", "", "write a file for each class into this `folder`, for git")
		},
		prepare: func(_ context.Context, in invocation, request *ops.FileOut) error {
			request.Dir = config.Expand(in.command.Flag("dir").Value.String())
			request.AsBytes = !in.json && !isTerminal(in.console.stdout)
			if request.Dir != "" && in.each != "" {
				return usageError{error: errors.New("--dir takes the code of one image, so it does not go with --each")}
			}
			return nil
		},
	}.register()
}
