package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/internal/code"
	"clibridge/internal/images"
	"clibridge/internal/ops"
	"clibridge/internal/rotate"
	"clibridge/internal/text"
)

func init() { register(connectGroup, (*app).rotateKeyCommand) }

type rotateKeyOptions struct {
	command *cobra.Command
	dryRun  bool
	// rotatedWith has, for each image that shares a new key, the image for which it was made.
	rotatedWith map[string]string
}

func (a *app) rotateKeyCommand() *cobra.Command {
	options := rotateKeyOptions{rotatedWith: map[string]string{}}
	options.command = &cobra.Command{
		Use: "rotate-key [IMAGE]", Short: "Give an image a new key, and its profile too",
		Long: `Give an image a new key, and its profile too.

The image accepts both keys until the profile has the new one. After a failure, run it again.
Profiles whose images share the key file get the new key together.`,
		Example: "  clibridge rotate-key production\n  clibridge rotate-key --each 'prod-*' --yes --move-key",
		Args:    arguments("rotate-key [IMAGE]"), ValidArgsFunction: a.completeArguments,
		RunE: func(command *cobra.Command, args []string) error {
			names, err := a.imageNames(args)
			if err != nil {
				return err
			}
			task := imageTask{check: checkKeyCanBeSent, run: func(ctx context.Context, image *images.Image) (ops.Result, error) {
				return a.rotateKey(ctx, image, options)
			}}
			if !options.dryRun {
				task.writes = "rotate-key gives each a new key, and any image that shares its key file too. Whoever else has an old key is locked out."
			}
			return a.runTask(command.Context(), optional(names, 0), task)
		},
	}
	options.command.Flags().BoolVar(&options.dryRun, "dry-run", false, "say what would be done, and change nothing")
	options.command.Flags().Bool("move-key", false, "take an api_key out of the configuration, without asking")
	return allowEach(options.command)
}

func checkKeyCanBeSent(image *images.Image) error {
	if !image.Profile.IsLoopback() && !image.Profile.AllowCleartext {
		return text.WithHint(errors.New("the new key would travel unencrypted to "+image.Profile.Host), sshHint(image))
	}
	return checkWritable(image)
}

func (a *app) rotateKey(ctx context.Context, image *images.Image, options rotateKeyOptions) (ops.Result, error) {
	name := image.Profile.Name
	if first, done := options.rotatedWith[name]; done {
		return showRotation(rotate.Report{Images: []string{name}, Done: []string{"It has got its new key together with " + first + "."}, ToDo: []string{}}), nil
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
	if ctx, err = a.approveRotation(ctx, image, rotation, entry); err != nil {
		return ops.Result{}, err
	}
	rotation.MoveKey = rotation.KeyIsInConfig() &&
		a.offer(options.command, "move-key", "The key stands in the configuration, as api_key.", "Keep the new one in a key file instead?")
	report, err := rotation.Run(ctx)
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

// approveRotation also asks for each other image with confirm = true that gets the key.
func (a *app) approveRotation(ctx context.Context, image *images.Image, rotation *rotate.Rotation, entry code.Entry) (context.Context, error) {
	ctx, err := a.approveTask(ctx, image, entry)
	if err != nil {
		return ctx, err
	}
	for _, profile := range rotation.Profiles()[1:] {
		other, err := a.catalog.Open(profile.Name)
		if err == nil {
			ctx, err = other.ApproveAll(ctx, entry)
		}
		if err != nil {
			return ctx, err
		}
	}
	return ctx, nil
}

func showRotation(report rotate.Report) ops.Result {
	lines := strings.Join(report.Done, "\n")
	for _, task := range report.ToDo {
		lines += "\nTo do: " + task
	}
	return ops.NewResult(report, lines)
}
