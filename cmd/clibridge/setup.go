package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/internal/lazy"
	"clibridge/internal/setup"
	"clibridge/smalltalk"
	"clibridge/tunnel"
)

type setupOptions struct {
	setup.Options
	ssh               tunnel.Spec
	keyCommand, print string
	keyFromStdin, yes bool
}

// choiceFlag is a Boolean flag that knows whether it was given.
type choiceFlag setup.Choice

func (c *choiceFlag) Type() string   { return "bool" }
func (c *choiceFlag) String() string { return strconv.FormatBool(c.Yes) }

func (c *choiceFlag) Set(value string) (err error) {
	c.Given = true
	c.Yes, err = strconv.ParseBool(value)
	return err
}

func init() { register(connectGroup, (*app).setupCommand) }

func (a *app) setupCommand() *cobra.Command {
	var options setupOptions
	command := &cobra.Command{
		Use: "setup", Short: "Add an image, register the MCP server, and test the connection", Args: arguments("setup"),
		Long: `Add or update an image, register the MCP server with Claude Code, and test the connection.

Each question has a flag, and --image names the profile. A yes-or-no flag says no as in --register=false.
Here --timeout is also saved, as the profile's timeout. To remove or rename an image, edit the configuration.`,
		Example: `  clibridge setup
  clibridge setup --yes --ssh app-prod --image production --read-only
  clibridge setup --print codex`,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := options.check(command); err != nil {
				return usageError{error: err}
			}
			return a.runSetup(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.BoolVarP(&options.yes, "yes", "y", false, "ask nothing: import, write, register (replacing an entry) and test")
	flags.BoolVar(&options.DryRun, "dry-run", false, "show what would change, and change nothing")
	flags.StringVar(&options.print, "print", "", "only print the snippet for this `client`: "+strings.Join(setup.Clients, ", "))
	flags.StringVar(&options.ssh.Host, "ssh", "", "the image's SSH `host`: an alias, or [user@]host[:port]")
	flags.BoolVar(&options.Local, "local", false, "the image is reached with no SSH")
	flags.StringSliceVar(&options.ssh.Jump, "jump", nil, "jump `hosts`, like ssh -J")
	flags.StringVar(&options.ssh.IdentityFile, "identity-file", "", "the SSH key `file`")
	flags.StringVar(&options.ssh.ProxyCommand, "proxy-command", "", "a ProxyCommand `line`")
	flags.StringVar(&options.ssh.ConfigFile, "ssh-config", "", "read this `file` only, like ssh -F")
	flags.StringArrayVar(&options.HostKeys, "accept-host-key", nil, "trust an unknown host key with this `fingerprint`; may be repeated")
	flags.StringVar(&options.Profile.Host, "host", "", "the bridge's `address`, as the last hop sees it (default 127.0.0.1)")
	flags.IntVar(&options.Profile.Port, "port", 0, "the bridge's `port` (default 9999)")
	flags.StringVar(&options.Profile.Listen, "listen", "", "the `address` at which a tunnel offers the image: a port, HOST:PORT or unix:PATH")
	flags.StringVar(&options.Profile.Key.RemoteFile, "api-key-remote-file", "", "read the key from this `file` on the SSH host; quote a ~ (default for a new SSH image: ~/.clibridge/api-key)")
	flags.StringVar(&options.Profile.Key.File, "api-key-file", "", "read the key from this `file`")
	flags.StringVar(&options.Profile.Key.Env, "api-key-env", "", "read the key from this environment `variable`")
	flags.StringVar(&options.keyCommand, "api-key-command", "", "run this `command` for the key")
	flags.BoolVar(&options.keyFromStdin, "api-key-stdin", false, "read the key from standard input now, and store it")
	flags.BoolVar(&options.NoKey, "no-key", false, "the image needs no key")
	flags.StringVar(&options.ServerName, "name", "visualworks", "the MCP server's `name`")
	flags.StringVar(&options.Scope, "scope", "", "Claude Code's `scope`: user, local or project (default user)")
	flags.StringVar(&options.Install, "install", "", "`where` to write the file-in if no bridge answers: remote, local or no")
	dialectFlag(command, &options.Dialect, "")
	for _, choice := range []struct {
		flag        *setup.Choice
		name, usage string
	}{
		{&options.Import, "import", "import servers.json or VWCLI_*, also from Claude Code's entry"},
		{&options.Add, "add", "add or change an image"},
		{&options.ReadOnly, "read-only", "make the image read-only"},
		{&options.Confirm, "confirm", "have a person approve each change and evaluation in the image"},
		{&options.ReadData, "read-data", "let a read-only or confirm image show its objects and frames without approval"},
		{&options.Default, "default", "make the image the default"},
		{&options.AllowCleartext, "allow-cleartext", "let the key travel unencrypted to a --host that is not loopback"},
		{&options.Write, "write", "write the configuration"},
		{&options.Register, "register", "register with Claude Code"},
		{&options.Replace, "replace", "replace a registration of the same name"},
		{&options.Test, "test", "test the connection"},
	} {
		flags.VarPF((*choiceFlag)(choice.flag), choice.name, "", choice.usage).NoOptDefVal = "true"
	}
	return command
}

var serverName = lazy.Compile(`^\w[\w-]*$`)

func (options *setupOptions) check(command *cobra.Command) error {
	// An unset shell variable must not mean this machine, another route, or no key.
	for _, name := range []string{
		"ssh", "jump", "proxy-command", "ssh-config", "identity-file", "host", "listen", "print",
		"api-key-remote-file", "api-key-file", "api-key-env", "api-key-command",
	} {
		if flag := command.Flag(name); flag.Changed && strings.Trim(flag.Value.String(), "[] \t") == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	for _, alternatives := range [][]string{
		{"ssh", "local"}, {"api-key-remote-file", "api-key-file", "api-key-env", "api-key-command", "api-key-stdin", "no-key"},
	} {
		if given := slices.DeleteFunc(alternatives, func(name string) bool { return !command.Flag(name).Changed }); len(given) > 1 {
			return fmt.Errorf("give --%s or --%s, not both", given[0], given[1])
		}
	}
	options.Profile.Listen = strings.TrimSpace(options.Profile.Listen)
	options.Scope, options.Install = strings.ToLower(options.Scope), strings.ToLower(options.Install)
	switch {
	case options.ReadOnly.Yes && options.Confirm.Yes:
		return errors.New("give --read-only or --confirm, not both")
	case options.Profile.Listen != "" && !isListenAddress(options.Profile.Listen):
		return errors.New("--listen is a port, HOST:PORT or unix:PATH")
	case !serverName().MatchString(options.ServerName):
		return errors.New("--name may have letters, digits, - and _")
	case options.Scope != "" && !slices.Contains(setup.Scopes, options.Scope):
		return errors.New("--scope is user, local or project")
	case !slices.Contains([]string{"", "remote", "local", "no"}, options.Install):
		return errors.New("--install is remote, local or no")
	case command.Flag("port").Changed && (options.Profile.Port < 1 || options.Profile.Port > 65535):
		return errors.New("--port is a number from 1 to 65535")
	}
	_, err := smalltalk.ParseDialect(cmp.Or(options.Dialect, string(smalltalk.Default)))
	return err
}

func isListenAddress(address string) bool {
	if path, isUnix := strings.CutPrefix(address, "unix:"); isUnix {
		return path != ""
	}
	if _, port, err := net.SplitHostPort(address); err == nil {
		address = port
	}
	_, err := strconv.ParseUint(address, 10, 16)
	return err == nil
}

func (a *app) runSetup(ctx context.Context, options setupOptions) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	a.loader.AsVwcli = false
	if options.print != "" {
		snippet, err := setup.SnippetFor(options.print, options.ServerName, executable, &a.loader)
		if err != nil {
			return err
		}
		a.console.tell("Merge this into " + snippet.File + ":")
		for _, variable := range snippet.ToFill {
			a.console.tell("This client passes on no variables. Fill in the value of " + variable + ", or give that profile an api_key_file instead.")
		}
		return a.console.print(snippet.Text)
	}
	in := setup.Environment{
		Loader: &a.loader, Executable: executable, Report: a.console.printReport, Images: a.atTerminal(),
		Say: func(message string) { _ = a.console.print(message) },
	}
	in.Images.Timeout, in.Images.Logger = a.timeout, a.console.logger()
	switch {
	case options.yes:
	case isTerminal(a.console.stdin):
		in.Person = a.console
	case !options.DryRun:
		return usageError{errNoTerminal, "give --yes to take the defaults; `clibridge setup --help` lists the flags"}
	}
	if err := a.completeProfile(ctx, &options); err != nil {
		return err
	}
	err = setup.Run(ctx, options.Options, in)
	if errors.As(err, new(setup.TestError)) {
		return reported{err}
	}
	return err
}

func (a *app) completeProfile(ctx context.Context, options *setupOptions) (err error) {
	profile := &options.Profile
	profile.Name, options.Timeout = strings.TrimSpace(a.image), a.timeout
	for _, path := range []*string{&options.ssh.IdentityFile, &options.ssh.ConfigFile, &profile.Key.File} {
		*path = setup.AbsolutePath(strings.TrimSpace(*path))
	}
	if socket, isUnix := strings.CutPrefix(profile.Listen, "unix:"); isUnix {
		profile.Listen = "unix:" + setup.AbsolutePath(socket)
	}
	if !reflect.ValueOf(options.ssh).IsZero() {
		profile.SSH = &options.ssh
	}
	if options.keyCommand != "" {
		profile.Key = setup.KeyCommand(options.keyCommand)
	}
	if !options.keyFromStdin {
		return nil
	}
	if isTerminal(a.console.stdin) {
		profile.Key.Value, err = a.console.Ask(ctx, "Key (not shown): ", true)
	} else {
		profile.Key.Value, err = a.readInput(ctx, "-")
	}
	if profile.Key.Value = strings.TrimSpace(profile.Key.Value); err == nil && profile.Key.Value == "" {
		return usageError{error: errors.New("--api-key-stdin found no key on standard input")}
	}
	return err
}
