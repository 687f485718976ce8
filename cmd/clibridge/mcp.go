package main

import (
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"clibridge/internal/images"
	"clibridge/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	options := images.Options{LongRunning: true}
	command := &cobra.Command{
		Use: "mcp", Short: "Serve the MCP tools on standard input and output", Args: arguments("mcp"),
		RunE: func(command *cobra.Command, _ []string) error {
			catalog := a.open(options)
			current, err := catalog.Config()
			if err == nil && a.image != "" {
				_, err = current.Profile(a.image)
			}
			if err != nil {
				return err
			}
			// A client that has gone breaks the pipe; that must end in clean-up, not kill the process.
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGPIPE)
			defer stop()
			return mcpserver.Serve(ctx, catalog, buildVersion(), a.console.logger(), a.console.stdin, a.console.stdout)
		},
	}
	command.Flags().BoolVar(&options.ReadOnly, "read-only", false, "make every image read-only")
	return command
}
