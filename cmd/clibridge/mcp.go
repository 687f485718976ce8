package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"clibridge/internal/images"
	"clibridge/mcpserver"
)

func init() { register(connectGroup, (*app).mcpCommand) }

func (a *app) mcpCommand() *cobra.Command {
	options := images.Options{LongRunning: true}
	command := &cobra.Command{
		Use: "mcp", Short: "Serve the MCP tools on standard input and output", Args: arguments("mcp"),
		RunE: func(command *cobra.Command, _ []string) error {
			if a.yes {
				return usageError{errors.New("mcp does not take --yes"), "to have nobody asked, remove confirm from the profile"}
			}
			catalog := a.open(options)
			current, err := catalog.Config()
			if err == nil && a.image != "" {
				_, err = current.Profile(a.image)
			}
			if err != nil {
				// Clients do not restart a server. Each call reports the fault, until an edit mends it.
				a.console.label(yellow, "warning", err.Error())
			}
			// With the signal taken, a write to a client that has gone fails, instead of killing the process before
			// its clean-up. The signal itself means nothing: every broken socket raises it too.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return mcpserver.Serve(command.Context(), catalog, buildVersion(), a.console.logger(), a.console.stdin, a.console.stdout)
		},
	}
	command.Flags().BoolVar(&options.ReadOnly, "read-only", false, "make every image read-only")
	return command
}
