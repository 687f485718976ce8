package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/ops"
)

// app is what every command shares: the global flags, the terminal and the images.
type app struct {
	console   *console
	loader    config.Loader
	image     string
	each      string
	json, yes bool
	timeout   time.Duration
	// started is set once the command line has been parsed. Until then, every error is one of usage.
	started bool
	catalog *images.Catalog
}

// group is a heading of the help.
type group string

const (
	connectGroup group = "Connect"
	browseGroup  group = "Browse"
	changeGroup  group = "Change"
	debugGroup   group = "Evaluate and debug"
)

type registration struct {
	group group
	build func(*app) *cobra.Command
}

var registered []registration

// register adds a command. Each file does so for its own, in init; see also [operation].
func register(group group, build func(*app) *cobra.Command) {
	registered = append(registered, registration{group, build})
}

// rootCommand has every command, unless the command line is that of the MCP server, which would keep them in memory for days.
func (a *app) rootCommand(args ...string) *cobra.Command {
	root := &cobra.Command{
		Use:               "clibridge",
		Short:             "Browse, edit and evaluate code in live Smalltalk images, through SSH",
		Long:              "Browse, edit and evaluate code in live Smalltalk images, through SSH.\n\nNew here? `clibridge setup` connects an image, and `clibridge demo` shows one at work.",
		Version:           buildVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error { return a.checkGlobalFlags(command) },
	}
	root.SetOut(a.console.stdout)
	root.SetErr(a.console.stderr)
	flags := root.PersistentFlags()
	flags.StringVar(&a.loader.Path, "config", "", "the configuration `file` (default: $CLIBRIDGE_CONFIG, then ~/.config/clibridge/config.toml)")
	flags.StringVarP(&a.image, "image", "i", "", "the image's `name` in the configuration")
	flags.StringVar(&a.each, "each", "", "run on every image whose name matches this `pattern`, such as 'prod-*'")
	flags.BoolVar(&a.yes, "yes", false, "go on without asking for approval")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.Var((*timeoutFlag)(&a.timeout), "timeout", "how long a request may take, such as 10s or 2m (default: the profile's, or 30s)")
	flags.BoolVar(&a.console.verbose, "verbose", false, "log connections and requests")
	_ = root.RegisterFlagCompletionFunc("image", a.completeImages)

	for _, title := range []group{connectGroup, browseGroup, changeGroup, debugGroup} {
		root.AddGroup(&cobra.Group{ID: string(title), Title: string(title) + ":"})
	}
	server := a.mcpCommand()
	server.GroupID = string(connectGroup)
	root.AddCommand(server)
	if found, _, _ := root.Find(args); found == server {
		return root
	}
	for _, entry := range registered {
		command := entry.build(a)
		command.GroupID = string(entry.group)
		root.AddCommand(command)
	}
	return root
}

func (a *app) checkGlobalFlags(command *cobra.Command) error {
	// An unset shell variable must not mean the default image.
	for _, name := range []string{"image", "config", "each"} {
		if flag := command.Flags().Lookup(name); flag != nil && flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	switch {
	case a.each != "" && a.image != "":
		return errors.New("give --each or --image, not both")
	case a.each != "" && command.Annotations[eachAnnotation] == "":
		return fmt.Errorf("%s does not take --each", command.Name())
	}
	// A command may have a --yes of its own, with its own help.
	if flag := command.Flags().Lookup("yes"); flag != nil {
		a.yes = flag.Value.String() == "true"
	}
	a.loader.AsVwcli = a.loader.AsVwcli && a.image == "" && a.each == ""
	a.started = true
	return nil
}

// imageNames gives the images that the arguments or --image name. An unset shell variable must not mean the default image.
func (a *app) imageNames(args []string) ([]string, error) {
	names := unescapeDashes(args)
	switch {
	case slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" }):
		return nil, usageError{error: errors.New("the image's name is empty")}
	case a.each != "" && len(names) > 0:
		return nil, usageError{errors.New("name images or give --each, not both"), "quote the pattern, so that the shell leaves it alone"}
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
	options.SSH.Holder = holderOfLogins()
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

func (a *app) show(result ops.Result) error {
	var err error
	switch {
	case a.json:
		var encoded strings.Builder
		if err = result.WriteJSON(&encoded); err == nil {
			err = a.console.print(encoded.String())
		}
	case result.Text != "":
		err = a.console.print(result.Display())
	}
	for _, note := range result.Notes {
		a.console.tell(note)
	}
	if err == nil && result.Failed {
		return reported{errFailed}
	}
	return err
}
