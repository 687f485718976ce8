package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/internal/ops"
	"clibridge/smalltalk"
	"clibridge/tunnel"
)

func init() {
	operation[ops.Ping]{group: connectGroup, use: "ping", short: "Test the connection"}.register()
	operation[ops.ListImages]{group: connectGroup, use: "images", short: "List the configured images"}.register()
	register(connectGroup, (*app).versionCommand)
	register(connectGroup, (*app).smalltalkCommand)
	register(connectGroup, (*app).sshConfigCommand)
}

// version is set by the linker in a release.
var version string

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	// A build with no version is told from another by the time of its file.
	executable, _ := os.Executable()
	if file, err := os.Stat(executable); err == nil {
		return "devel+" + file.ModTime().UTC().Format("20060102.150405")
	}
	return "devel"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Show the build", Args: arguments("version"),
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if a.json {
				return printJSON(a.console, map[string]string{"version": buildVersion(), "go": runtime.Version(), "platform": platform})
			}
			return a.console.print(fmt.Sprintf("clibridge %s (%s, %s)", buildVersion(), runtime.Version(), platform))
		},
	}
}

func dialectFlag(command *cobra.Command, dialect *string, byDefault string) {
	command.Flags().StringVar(dialect, "dialect", byDefault, "one of "+strings.Join(smalltalk.DialectNames(), ", "))
	_ = command.RegisterFlagCompletionFunc("dialect", cobra.FixedCompletions(smalltalk.DialectNames(), cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) smalltalkCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use: "smalltalk", Short: "Print the server as one file-in for an image", Args: arguments("smalltalk"),
		Example: "  clibridge smalltalk --dialect visualworks > CliBridge.st",
		RunE: func(*cobra.Command, []string) error {
			dialect, err := smalltalk.ParseDialect(name)
			if err != nil {
				return usageError{error: err}
			}
			fileIn, err := smalltalk.FileIn(dialect)
			if err != nil {
				return err
			}
			_, err = a.console.stdout.WriteString(fileIn)
			return err
		},
	}
	dialectFlag(command, &name, string(smalltalk.Default))
	return command
}

func (a *app) sshConfigCommand() *cobra.Command {
	var spec tunnel.Spec
	command := &cobra.Command{
		Use: "ssh-config HOST", Short: "Show how an SSH host resolves, as ssh -G spells it", Args: arguments("ssh-config HOST"),
		RunE: func(command *cobra.Command, args []string) error {
			spec.Host = args[0]
			route, err := tunnel.Resolve(command.Context(), spec)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(a.console, map[string]string{"route": route.String(), "settings": route.Settings()})
			}
			return a.console.print(route.Settings())
		},
	}
	command.Flags().StringVarP(&spec.ConfigFile, "ssh-config", "F", "", "read this `file` only, like ssh -F")
	return command
}
