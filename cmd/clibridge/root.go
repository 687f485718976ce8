package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/ops"
)

// app is what every command shares: the global flags, the terminal and the images.
type app struct {
	console *console
	loader  config.Loader
	image   string
	json    bool
	timeout time.Duration
	// started is false for as long as an error can only be one of usage.
	started bool
	catalog *images.Catalog
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "clibridge",
		Short:         "Browse, edit and evaluate code in live Smalltalk images, through SSH",
		Long:          "Browse, edit and evaluate code in live Smalltalk images, through SSH.\n\nNew here? `clibridge setup` connects an image, and `clibridge demo` shows one at work.",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			// An unset shell variable must not mean the default image.
			for _, name := range []string{"image", "config"} {
				if flag := command.Flags().Lookup(name); flag != nil && flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
					return fmt.Errorf("--%s is empty", name)
				}
			}
			a.started = true
			return nil
		},
	}
	root.SetOut(a.console.stdout)
	root.SetErr(a.console.stderr)
	flags := root.PersistentFlags()
	flags.StringVar(&a.loader.Path, "config", "", "the configuration `file` (default: $CLIBRIDGE_CONFIG, then ~/.config/clibridge/config.toml)")
	flags.StringVarP(&a.image, "image", "i", "", "the image's `name` in the configuration")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.Var((*timeoutFlag)(&a.timeout), "timeout", "how long a request may take, such as 10s or 2m (default: the profile's, or 30s)")
	flags.BoolVar(&a.console.verbose, "verbose", false, "log connections and requests")
	_ = root.RegisterFlagCompletionFunc("image", a.completeImages)

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Connect", []*cobra.Command{
			a.setupCommand(), a.mcpCommand(), a.tunnelCommand(), a.smalltalkCommand(), a.imagesCommand(), a.pingCommand(),
			a.doctorCommand(), a.verifyCommand(), a.sshConfigCommand(), a.demoCommand(), a.versionCommand(),
		}},
		{"Browse", append(a.browseCommands(), a.searchCommands()...)},
		{"Change", append(a.editCommands(), a.journalCommands()...)},
		{"Evaluate and debug", a.debugCommands()},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

// imageNames gives the images that the arguments or --image name. An unset shell variable must not mean the default image.
func (a *app) imageNames(args []string) ([]string, error) {
	names := unshield(args)
	switch {
	case slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" }):
		return nil, usageError{error: errors.New("the image's name is empty")}
	case a.image == "":
		return names, nil
	case len(names) > 0:
		return nil, usageError{error: errors.New("name the image as an argument or with --image, not both")}
	}
	return []string{a.image}, nil
}

// open makes the catalog, which is closed when the program ends.
func (a *app) open(options images.Options) *images.Catalog {
	options.Image, options.Timeout, options.Logger = a.image, a.timeout, a.console.logger()
	a.catalog = images.NewCatalog(&a.loader, options)
	return a.catalog
}

// atTerminal are the options of a command that may ask its user for a passphrase, or about a host key.
func (a *app) atTerminal() images.Options {
	var options images.Options
	options.SSH.Terminal, options.SSH.OnPrompt = true, a.console.pauseSpinner
	return options
}

func (a *app) close() {
	if a.catalog != nil {
		_ = a.catalog.Close()
	}
}

// operation is the work of a command on one image.
type operation func(ctx context.Context, call ops.Call, args []string) (ops.Result, error)

// onImage makes a command of an operation. Its usage line says how many arguments it takes, and how they complete.
func (a *app) onImage(use, short string, run operation) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: arguments(use), ValidArgsFunction: a.completeArguments,
		RunE: func(command *cobra.Command, args []string) error {
			args, side := splitMethodName(use, args)
			if err := setSide(command, side); err != nil {
				return err
			}
			call, err := ops.NewSession(a.open(a.atTerminal())).On(a.image)
			if err != nil {
				return err
			}
			done := a.console.waitFor(call.Name)
			result, err := run(command.Context(), call, unshield(args))
			done()
			if err != nil {
				return fmt.Errorf("%s: %w", call.Name, err)
			}
			return a.show(result)
		},
	}
}

func (a *app) show(result ops.Result) error {
	var err error
	switch {
	case a.json:
		var encoded strings.Builder
		if err = result.WriteJSON(&encoded); err == nil {
			err = a.console.print(encoded.String())
		}
	case result.Text != "":
		err = a.console.print(result.Text)
	}
	for _, note := range result.Notes {
		a.console.tell(note)
	}
	if err == nil && result.Failed {
		return reported{errors.New("failed")}
	}
	return err
}

// paged adds --limit and --offset to a command.
func paged(page *bridge.Page, command *cobra.Command) *cobra.Command {
	command.Flags().Var((*countFlag)(&page.Limit), "limit", "show at most this many")
	command.Flags().Var((*countFlag)(&page.Offset), "offset", "skip this many first")
	return command
}

func aliased(alias string, command *cobra.Command) *cobra.Command {
	command.Aliases = []string{alias}
	return command
}
