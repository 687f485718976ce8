package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"clibridge/internal/holder"
	"clibridge/internal/images"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

// holderCommand is what the background process of a shared login runs. It is not for people.
const holderCommand = "hold-logins"

func init() {
	register(connectGroup, (*app).loginCommand)
	register(connectGroup, (*app).logoutCommand)
	register(connectGroup, func(*app) *cobra.Command {
		return &cobra.Command{
			Use: holderCommand + " SOCKET", Hidden: true, Args: cobra.ExactArgs(1),
			RunE: func(command *cobra.Command, args []string) error {
				return tunnel.ServeHolder(command.Context(), args[0])
			},
		}
	})
}

// holderOfLogins is nil on a system that cannot say where this program is.
func holderOfLogins() *holder.Program {
	executable, err := os.Executable()
	if err != nil {
		return nil
	}
	return &holder.Program{Command: []string{executable, holderCommand}, Version: buildVersion()}
}

func (a *app) loginCommand() *cobra.Command {
	var idle time.Duration
	command := &cobra.Command{
		Use: "login [IMAGE...]", Short: "Log in over SSH once, for all your clibridge processes",
		Long: `Log in over SSH once, for all your clibridge processes. This is the place to type a passphrase or a one-time
code, which an MCP server cannot ask for. The login stays in the background until it has been idle for a while.`,
		Example:           "  clibridge login production\n  clibridge login --each 'prod-*' --idle 8h",
		ValidArgsFunction: a.completeImages,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flag("idle").Changed && idle <= 0 {
				return usageError{error: errors.New("--idle is a time above zero, such as 30m or 8h")}
			}
			all, err := a.namedImages(args)
			if err != nil {
				return err
			}
			return a.logIn(command.Context(), all, idle)
		},
	}
	command.Flags().DurationVar(&idle, "idle", 0, "end the login when it has not been used for this long (default: the profile's keep_login, or 1h)")
	return allowEach(command)
}

// namedImages opens the images of the arguments, --image or --each, or else the default one.
func (a *app) namedImages(args []string) ([]*images.Image, error) {
	names, err := a.imageNames(args)
	if err != nil {
		return nil, err
	}
	catalog := a.open(a.atTerminal())
	if a.each != "" {
		return catalog.OpenMatching(a.each)
	}
	if len(names) == 0 {
		names = []string{""}
	}
	return catalog.OpenAll(names)
}

type loginOutcome struct {
	Image string        `json:"image"`
	Login *images.Login `json:"login,omitempty"`
	Error string        `json:"error,omitempty"`
}

// logIn takes one image at a time, so that each question is about the host that was named last. It goes on after a failure.
func (a *app) logIn(ctx context.Context, all []*images.Image, idle time.Duration) (failure error) {
	outcomes := make([]loginOutcome, len(all))
	for at, image := range all {
		name, line := image.Profile.Name, "it has no ssh table, and needs no login"
		outcomes[at].Image = name
		if image.Profile.SSH != nil {
			done := a.console.waitFor(name)
			idleLimit, err := a.catalog.LogIn(ctx, image, idle)
			if done(); err != nil && (len(all) == 1 || ctx.Err() != nil) {
				return err
			} else if err != nil {
				outcomes[at].Error, failure = err.Error(), reported{err}
				a.console.fail(fmt.Errorf("%s: %w", name, err), false)
				continue
			}
			outcomes[at].Login = image.SharedLogin(ctx)
			line = fmt.Sprintf("logged in, until the login has been idle for %s or you run `clibridge logout`", text.Duration(idleLimit))
		}
		if !a.json {
			_ = a.console.print(name + ": " + line)
		}
	}
	if a.json {
		return errors.Join(printJSON(a.console, outcomes), failure)
	}
	return failure
}

func (a *app) logoutCommand() *cobra.Command {
	return allowEach(&cobra.Command{
		Use: "logout [IMAGE...]", Short: "End the SSH logins that are kept in the background: all, or those of some images",
		ValidArgsFunction: a.completeImages,
		RunE: func(command *cobra.Command, args []string) error {
			ended, err := a.logOut(command.Context(), args)
			switch {
			case a.json && err == nil:
				return printJSON(a.console, map[string][]string{"ended": append([]string{}, ended...)})
			case a.json:
				return err
			case len(ended) == 0 && err == nil:
				return a.console.print("No login was kept")
			}
			for _, route := range ended {
				_ = a.console.print("Logged out of " + route)
			}
			return err
		},
	})
}

func (a *app) logOut(ctx context.Context, names []string) (routes []string, err error) {
	if len(names) == 0 && a.image == "" && a.each == "" {
		return images.LogOutAll(ctx)
	}
	all, err := a.namedImages(names)
	if err != nil {
		return nil, err
	}
	return images.LogOut(ctx, all)
}
