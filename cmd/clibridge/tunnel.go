package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"clibridge/internal/config"
	"clibridge/internal/ports"
	"clibridge/tunnel"
)

type tunnelOptions struct {
	ports.Options
	spec tunnel.Spec
	to   string
}

func init() { register(connectGroup, (*app).tunnelCommand) }

func (a *app) tunnelCommand() *cobra.Command {
	var options tunnelOptions
	command := &cobra.Command{
		Use:   "tunnel [IMAGE...]",
		Short: "Offer images on local ports, with the key added",
		Long: `Offer images on local ports, with the key added, for clients that know neither SSH nor the key.

Without --listen or a profile's listen, one image gets its own port number, unless a profile uses that
for a local image; otherwise a free port is picked.`,
		Example: `  clibridge tunnel production --listen 9999
  clibridge tunnel production --listen unix:~/.clibridge/production.sock
  clibridge tunnel --ssh app-prod --jump bastion --to 127.0.0.1:9999`,
		ValidArgsFunction: a.completeImages,
		RunE: func(command *cobra.Command, args []string) error {
			return a.runTunnel(command, options, args)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Listen, "listen", "", "where to listen: PORT, HOST:PORT or unix:PATH")
	flags.BoolVar(&options.All, "all", false, "every image whose profile has a listen address")
	flags.BoolVar(&options.Raw, "raw", false, "forward bytes only: no key, no read-only rule, no journal")
	flags.BoolVar(&options.AllowRemote, "allow-remote", false, "allow a listen address that is not loopback")
	flags.BoolVar(&options.AllowOtherUsers, "allow-other-users", false, "let other users of this machine use the key-adding port")
	flags.StringVar(&options.spec.Host, "ssh", "", "forward bytes through this SSH `host`, with no profile")
	flags.StringVar(&options.to, "to", "", "with --ssh: the `HOST:PORT` to reach from there")
	flags.StringSliceVar(&options.spec.Jump, "jump", nil, "with --ssh: jump `hosts`, like ssh -J")
	flags.StringVar(&options.spec.ConfigFile, "ssh-config", "", "with --ssh: read this `file` only, like ssh -F")
	return command
}

func (a *app) runTunnel(command *cobra.Command, options tunnelOptions, args []string) error {
	names, err := a.imageNames(args)
	if err != nil {
		return err
	}
	switch adHoc := command.Flag("ssh").Changed; {
	case (adHoc || options.All) && len(names) > 0, adHoc && options.All:
		return usageError{error: errors.New("name images, or give --all, or give --ssh, but only one of these")}
	case (adHoc || command.Flag("to").Changed) && (options.spec.Host == "" || options.to == ""):
		return usageError{errors.New("--ssh and --to go together, and neither can be empty"), "as in --ssh app-prod --to 127.0.0.1:9999"}
	case !adHoc && (len(options.spec.Jump) > 0 || options.spec.ConfigFile != ""):
		return usageError{errors.New("--jump and --ssh-config go with --ssh"), "a profile has them in its ssh table"}
	case (len(names) > 1 || options.All) && options.Listen != "":
		return usageError{errors.New("--listen is for one image"), "give each profile a listen key"}
	}
	status := ports.NewStatus(func(line string) { a.console.tell("clibridge: " + line) })
	settings := a.atTerminal()
	settings.Unattended = true
	settings.LongRunning, settings.SSH.OnState, settings.OnDial = true, status.Route, status.Dialled
	if options.Names = names; len(names) == 0 && !options.All {
		options.Names = []string{""}
	}
	if options.to != "" {
		if options.Forward, err = options.forward(); err != nil {
			return err
		}
		options.Raw = true
	}
	// SIGHUP ends other commands. A child would inherit an ignored signal, so that is only to take it from main.
	reload := make(chan os.Signal, 1)
	signal.Ignore(syscall.SIGHUP)
	signal.Notify(reload, syscall.SIGHUP)
	open, err := ports.Open(command.Context(), a.open(settings), options.Options, status)
	if err != nil {
		return err
	}
	if a.json {
		if err := printJSON(a.console, open.Addresses()); err != nil {
			return err
		}
	}
	if options.Raw {
		// x/crypto allocates each packet. With a heap this small, collecting at the usual rate is a third of a transfer's work.
		debug.SetGCPercent(400)
	}
	open.Serve(command.Context(), reload)
	return nil
}

// forward is the profile that --ssh and --to describe.
func (options *tunnelOptions) forward() (*config.Profile, error) {
	host, port, err := net.SplitHostPort(options.to)
	number, _ := strconv.ParseUint(port, 10, 16)
	if err != nil || host == "" || strconv.FormatUint(number, 10) != port || number == 0 {
		return nil, usageError{error: fmt.Errorf("--to is HOST:PORT, such as 127.0.0.1:9999, not %q", options.to)}
	}
	return &config.Profile{Name: options.spec.Host, Host: host, Port: int(number), SSH: &options.spec}, nil
}
