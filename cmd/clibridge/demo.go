package main

import (
	"os"

	"github.com/spf13/cobra"

	"clibridge/internal/demo"
)

func init() { register(connectGroup, (*app).demoCommand) }

func (a *app) demoCommand() *cobra.Command {
	var keep bool
	command := &cobra.Command{
		Use: "demo", Short: "Try it on a throwaway GNU Smalltalk image behind an SSH host", Args: arguments("demo"),
		RunE: func(command *cobra.Command, _ []string) error {
			executable, err := os.Executable()
			if err != nil {
				return err
			}
			return demo.Run(command.Context(), executable, keep, func(lines string) { _ = a.console.print(lines) })
		},
	}
	command.Flags().BoolVar(&keep, "keep", false, "stay up, and print the line that gives the image to Claude Code")
	return command
}
