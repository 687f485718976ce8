package main

import (
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"clibridge/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	var options mcpserver.Options
	command := &cobra.Command{
		Use: "mcp", Short: "Serve the MCP tools on standard input and output", Args: arguments("mcp"),
		RunE: func(command *cobra.Command, _ []string) error {
			if a.yes {
				return usageError{errors.New("mcp does not take --yes"), "to have nobody asked, remove confirm from the profile"}
			}
			options.ConfigFile, options.AsVwcli, options.Image, options.Timeout = a.loader.Path, a.loader.AsVwcli, a.image, a.timeout
			options.Version, options.Logger, options.SSH.Holder = buildVersion(), a.console.logger(), holderOfLogins()
			server := mcpserver.New(options)
			defer server.Close()
			// With the signal taken, a write to a client that has gone fails, instead of killing the process before
			// its clean-up. The signal itself means nothing: every broken socket raises it too.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			// A server may idle for days, and would keep the megabytes of garbage that its start has left.
			defer time.AfterFunc(time.Second, debug.FreeOSMemory).Stop()
			return server.Serve(command.Context(), a.console.stdin, a.console.stdout)
		},
	}
	command.Flags().BoolVar(&options.ReadOnly, "read-only", false, "make every image read-only")
	return command
}
