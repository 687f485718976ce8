package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/approval"
	"clibridge/internal/code"
	"clibridge/internal/images"
	"clibridge/internal/ops"
	"clibridge/internal/rotate"
	"clibridge/internal/setup"
	"clibridge/internal/text"
)

func init() { register(connectGroup, (*app).rotateKeyCommand) }

type rotateKeyOptions struct {
	command *cobra.Command
	dryRun  bool
	// rotatedWith has, for each profile that has got a new key, the profile through which its image got it.
	rotatedWith map[string]string
}

func (a *app) rotateKeyCommand() *cobra.Command {
	options := rotateKeyOptions{rotatedWith: map[string]string{}}
	options.command = &cobra.Command{
		Use: "rotate-key [IMAGE]", Short: "Give an image a new key, and its profile too",
		Long: `Give an image a new key, and its profile too.

The image accepts both keys until the profile has the new one. After a failure, run it again.
Other images keep their key, and the result names those that still accept the old one.`,
		Example: "  clibridge rotate-key production\n  clibridge rotate-key --each 'prod-*' --yes --move-key",
		Args:    arguments("rotate-key [IMAGE]"), ValidArgsFunction: a.completeArguments,
		RunE: func(command *cobra.Command, args []string) error {
			names, err := a.imageNames(args)
			if err != nil {
				return err
			}
			task := imageTask{check: a.checkKeyCanBeSent(options.dryRun), toleratesReadOnly: true, run: func(ctx context.Context, image *images.Image) (ops.Result, error) {
				return a.rotateKey(ctx, image, options)
			}}
			if !options.dryRun {
				task.writes = "rotate-key gives each a new key. Whoever else has an old key is locked out."
			}
			return a.runTask(command.Context(), optional(names, 0), task)
		},
	}
	options.command.Flags().BoolVar(&options.dryRun, "dry-run", false, "say what would be done, and change nothing")
	options.command.Flags().Bool("move-key", false, "take an api_key out of the configuration, without asking")
	return allowEach(options.command)
}

// checkKeyCanBeSent gives the check for a command that manages keys. A dry run needs no approval.
func (a *app) checkKeyCanBeSent(dryRun bool) func(*images.Image) error {
	return func(image *images.Image) error {
		if !image.Profile.IsLoopback() && !image.Profile.AllowCleartext {
			return text.WithHint(errors.New("a key would travel unencrypted to "+image.Profile.Host), sshHint(image))
		}
		if image.ReadOnly && !dryRun && !isTerminal(a.console.stderr) {
			return text.WithHint(&bridge.Error{Code: bridge.CodeReadOnly, Message: "this image is read-only here"}, "run this at a terminal, where a person can approve it")
		}
		return nil
	}
}

// approveOnReadOnly asks a person whether a read-only profile may manage keys this once; --yes does not answer that.
// It gives the profile without that rule, and the context for its requests. The caller closes the image's client.
func (a *app) approveOnReadOnly(ctx context.Context, image *images.Image, what string) (context.Context, *images.Image, error) {
	profile := image.Profile
	err := a.console.askToGoOn(ctx, profile.Name+", at "+profile.Where()+", is read-only here.\n"+what, "Go on?")
	if err != nil {
		return ctx, nil, text.WithHint(errors.Unwrap(err), "a read-only profile needs a yes at the terminal for this")
	}
	// With confirm, the journal records the approval.
	profile.ReadOnly, profile.Confirm = false, true
	return approval.WithGrant(ctx, profile.Name, "approved at the terminal, for a read-only profile"), a.catalog.OpenProfile(profile), nil
}

func (a *app) rotateKey(ctx context.Context, image *images.Image, options rotateKeyOptions) (ops.Result, error) {
	name := image.Profile.Name
	if first, done := options.rotatedWith[name]; done {
		return showRotation(rotate.Report{Images: []string{name}, OldKey: []string{}, Done: []string{"It has got its new key together with " + first + "."}, ToDo: []string{}}), nil
	}
	release, err := image.Reserve("rotate-key")
	if err != nil {
		return ops.Result{}, err
	}
	defer release()
	rotation, err := rotate.Prepare(ctx, a.catalog, image)
	if err != nil {
		return ops.Result{}, err
	}
	entry := code.Entry{Command: "ROTATE-KEY", Text: rotation.Describe()}
	if options.dryRun {
		return showDryRun(entry), nil
	}
	if !image.ReadOnly {
		ctx, err = a.approveTask(ctx, image, entry)
	} else if ctx, image, err = a.approveOnReadOnly(ctx, image, entry.Text); err == nil {
		defer image.Client.Close()
	}
	if err != nil {
		return ops.Result{}, err
	}
	rotation.SetKeySource = setup.SetKeySource
	rotation.MoveKey = rotation.KeyIsInConfig() &&
		a.offer(options.command, "move-key", "The key stands in the configuration, as api_key.", "Keep the new one in a key file instead?")
	var alsoRotated []string
	if current, err := a.catalog.Config(); err == nil && a.each != "" {
		alsoRotated, _ = current.Matching(a.each) // The pattern has matched before.
	}
	report, err := rotation.Run(ctx, image, alsoRotated)
	if err != nil {
		return ops.Result{}, err
	}
	for _, other := range report.Images {
		options.rotatedWith[other] = name
	}
	result := showRotation(report)
	if rotation.KeyIsInConfig() && !rotation.MoveKey {
		result.Notes = append(result.Notes, "The key stands in the configuration. With --move-key, the next one goes into a file.")
	}
	return result, nil
}

func showRotation(report rotate.Report) ops.Result {
	lines := strings.Join(report.Done, "\n")
	for _, task := range report.ToDo {
		lines += "\nTo do: " + task
	}
	return ops.NewResult(report, lines)
}
