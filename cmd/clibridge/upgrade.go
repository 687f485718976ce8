package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/images"
	"clibridge/internal/journal"
	"clibridge/internal/ops"
	"clibridge/internal/text"
	"clibridge/internal/upgrade"
	"clibridge/internal/verify"
	"clibridge/smalltalk"
)

func init() { register(connectGroup, (*app).upgradeCommand) }

const upgradeWrites = "upgrade loads a trial copy of the new server, and runs verify on that. Only then does it replace the server,\n" +
	"with the same port and key. " + verifyWrites

type upgradeOptions struct {
	command    *cobra.Command
	dryRun     bool
	save       bool
	reportPath string
	report     *os.File
	// passed is set once an image has been upgraded in full. Under --each, the others then run side by side.
	passed *atomic.Bool
}

// saving completes the question to a person, whose answer then covers the saving too.
func (o upgradeOptions) saving() string {
	if o.save {
		return "\nAt the end, upgrade saves the image over its own file."
	}
	return ""
}

// upgradeResult is what --json prints.
type upgradeResult struct {
	Upgraded bool          `json:"upgraded"`
	Saved    bool          `json:"saved"`
	Server   bridge.Server `json:"server"`
	// TurnedOff are the optional capabilities that have failed their checks.
	TurnedOff []string `json:"turnedOff,omitempty"`
}

func (a *app) upgradeCommand() *cobra.Command {
	options := upgradeOptions{passed: new(atomic.Bool)}
	options.command = &cobra.Command{
		Use: "upgrade [IMAGE]", Short: "Put this build's server into a running image",
		Long: `Put this build's server into a running image, through the original CLI Bridge or an older server of clibridge.

` + upgradeWrites + `
If a step fails, the old server goes on serving.`,
		Example: "  clibridge upgrade staging\n  clibridge upgrade --each 'prod-*' --yes --save",
		Args:    arguments("upgrade [IMAGE]"), ValidArgsFunction: a.completeArguments,
		RunE: func(command *cobra.Command, args []string) error {
			names, err := a.imageNames(args)
			if err != nil {
				return err
			}
			if options.report, err = openReport(command, options.reportPath); err != nil {
				return err
			}
			defer options.report.Close()
			task := imageTask{check: checkUpgradable, run: func(ctx context.Context, image *images.Image) (ops.Result, error) {
				return a.upgrade(ctx, image, options)
			}}
			if !options.dryRun {
				task.writes, task.provesSafe = upgradeWrites+options.saving(), options.passed.Load
			}
			return a.runTask(command.Context(), optional(names, 0), task)
		},
	}
	flags := options.command.Flags()
	flags.BoolVar(&options.dryRun, "dry-run", false, "say what would be done, and change nothing")
	flags.BoolVar(&options.save, "save", false, "save the image afterwards, without asking")
	flags.StringVar(&options.reportPath, "report", "", "also write verify's results, stacks and versions to this `file`")
	return allowEach(options.command)
}

func checkUpgradable(image *images.Image) error {
	if !image.Profile.IsLoopback() {
		refusal := fmt.Errorf("the profile would lose its route: it goes to %s, and the new server listens on loopback", image.Profile.Host)
		return text.WithHint(refusal, sshHint(image))
	}
	if image.ReadOnly {
		return text.WithHint(&bridge.Error{Code: bridge.CodeReadOnly, Message: "this image is read-only here"}, "take read_only out of its profile for this")
	}
	return nil
}

func sshHint(image *images.Image) string {
	return "first reach it through SSH: `clibridge setup --image " + image.Profile.Name + " --ssh " + image.Profile.Host + "`"
}

func showDryRun(entry code.Entry) ops.Result {
	return ops.NewResult(struct {
		DryRun bool   `json:"dryRun"`
		Plan   string `json:"plan"`
	}{true, entry.Text}, entry.Text+"\nThis was a dry run: nothing was changed.")
}

// planUpgrade says what is to be done for a server. It is empty if nothing is.
func planUpgrade(ctx context.Context, image *images.Image, server bridge.Server) (string, error) {
	switch age := images.AgeOf(server); {
	case age == images.Newer:
		return "", text.WithHint(errors.New("the server is "+string(age)), "install a newer clibridge on this machine")
	case age == images.Current:
		if left, err := upgrade.HasLeftovers(ctx, image.Client); !left {
			return "", err
		}
		return "The server is up to date. upgrade removes the trial copy that an earlier run has left.", nil
	case server.ReadOnly:
		return "", &bridge.Error{Code: bridge.CodeReadOnly, Message: "the profile has the image's read-only key"}
	case server.Quirks.BeforeUpgrade != "":
		return "The image runs " + server.Quirks.Name + ". " + server.Quirks.BeforeUpgrade + "\n" + upgradeWrites, nil
	}
	return "The image's server is out of date (" + images.DescribeServer(server) + ").\n" + upgradeWrites, nil
}

func (a *app) upgrade(ctx context.Context, image *images.Image, options upgradeOptions) (ops.Result, error) {
	release, err := image.Reserve("upgrade")
	if err != nil {
		return ops.Result{}, err
	}
	defer release()
	old, err := image.Client.Ping(ctx)
	if err != nil {
		return ops.Result{}, err
	}
	entry := code.Entry{Command: "UPGRADE"}
	switch entry.Text, err = planUpgrade(ctx, image, old); {
	case err != nil:
		return ops.Result{}, err
	case entry.Text == "" && !options.save:
		return ops.NewResult(upgradeResult{Server: old}, image.Profile.Name+" is up to date."), nil
	case entry.Text == "":
		return a.saveCurrent(ctx, image, options, old)
	}
	if entry.Text += options.saving(); options.dryRun {
		return showDryRun(entry), nil
	}
	approved, err := a.approveTask(ctx, image, entry)
	if err != nil {
		return ops.Result{}, err
	}
	upgrader := a.newUpgrader(image, options)
	if upgrader.Target.Keys, err = image.FreshKeys(ctx); err != nil {
		return ops.Result{}, err
	}
	run := upgrader.Run
	if images.AgeOf(old) == images.Current {
		run = upgrader.RemoveLeftovers
	}
	if err := image.Record(approved, entry, func() error { return run(ctx) }); err != nil {
		return ops.Result{}, err
	}
	if images.AgeOf(old) != images.Current {
		options.passed.Store(true)
	}
	return a.finishUpgrade(approved, image, options, old, upgrader.TurnedOff)
}

// saveCurrent is --save for a server that is current, since the image's file may still have the old one.
func (a *app) saveCurrent(ctx context.Context, image *images.Image, options upgradeOptions, server bridge.Server) (ops.Result, error) {
	entry := code.Entry{Command: "UPGRADE", Text: "The server is up to date. upgrade only saves the image over its own file."}
	if options.dryRun {
		return showDryRun(entry), nil
	}
	ctx, err := a.approveTask(ctx, image, entry)
	if err != nil {
		return ops.Result{}, err
	}
	path, err := image.Client.SaveImage(ctx)
	return ops.NewResult(upgradeResult{Saved: true, Server: server}, image.Profile.Name+" is up to date.\nSaved it to "+path+" on its host."), err
}

// checksPerLine is how often verify's progress is told.
const checksPerLine = 10

func (a *app) newUpgrader(image *images.Image, options upgradeOptions) *upgrade.Upgrader {
	// Rows of images that run side by side would mix, so each goes to standard error with its image's name.
	sideBySide := options.passed.Load()
	showRow := func(row verify.Row) {
		if sideBySide {
			a.console.tell(image.Profile.Name + ": " + string(row.Verdict) + " " + row.Line(framesShown))
		} else {
			a.showCheck(row)
		}
	}
	showActivity := func(activity string) {
		if activity = image.Profile.Name + ": " + activity; understandsEscapes(a.console.stderr) {
			a.console.setActivity(activity)
		} else if !a.json {
			a.console.tell(activity)
		}
	}
	upgrader := &upgrade.Upgrader{
		Target:  upgrade.Target{Port: image.Profile.Port, Dial: image.DialPort, Timeout: image.Timeout, KnownServerFile: image.KnownServerFile()},
		Signer:  journal.Signer{Journal: image.Journal, Command: "UPGRADE"},
		Sources: smalltalk.NewUpgrade,
	}
	upgrader.Begin = func(step upgrade.Step) { showActivity(string(step) + "...") }
	var totals string
	upgrader.Verify = func(ctx context.Context, target verify.Target) (verify.Report, error) {
		checks := 0
		report, err := verify.Run(ctx, target, func(row verify.Row) {
			if row.Verdict == verify.Failed {
				showRow(row)
			}
			if checks++; checks%checksPerLine == 0 {
				showActivity(fmt.Sprintf("%s: %d checks done", upgrade.Verify, checks))
			}
		})
		totals = report.Totals()
		return report, errors.Join(err, a.writeReport(options.report, image, report))
	}
	upgrader.Done = func(step upgrade.Step, took time.Duration) {
		row := verify.Row{Check: string(step), Verdict: verify.Passed, Milliseconds: took.Milliseconds()}
		if step == upgrade.Verify {
			row.Detail = totals
		}
		showRow(row)
	}
	return upgrader
}

func (a *app) finishUpgrade(ctx context.Context, image *images.Image, options upgradeOptions, old bridge.Server, turnedOff []string) (ops.Result, error) {
	server, err := image.Client.Ping(ctx)
	if err != nil {
		return ops.Result{}, fmt.Errorf("the server was upgraded, but: %s", err.Error())
	}
	summary := "Upgraded " + image.Profile.Name + ": " + images.DescribeServer(server) + "."
	if len(turnedOff) > 0 {
		summary += "\nTurned off, because their checks failed here: " + strings.Join(turnedOff, ", ") + ". --report FILE saves the stacks, for a bug report."
	}
	data := upgradeResult{Upgraded: true, Server: server, TurnedOff: turnedOff}
	var notes []string
	var unsaved error
	if a.offer(options.command, "save", summary+"\nA restart brings back the old server, until the image is saved.", "Save it now, over its own file?") {
		var path string
		if path, unsaved = image.Client.SaveImage(ctx); unsaved == nil {
			summary, data.Saved = summary+"\nSaved it to "+path+" on its host.", true
		} else {
			notes = append(notes, "Saving failed: "+unsaved.Error())
		}
	}
	if !data.Saved {
		notes = append(notes, "A restart brings back the old server, until the image is saved: `clibridge save-image --image "+image.Profile.Name+"`.")
	}
	if old.Quirks.AfterUpgrade != "" {
		notes = append(notes, old.Quirks.AfterUpgrade+": `clibridge rotate-key "+image.Profile.Name+"` replaces it.")
	}
	result := ops.NewResult(data, summary)
	result.Notes, result.Failed = notes, unsaved != nil
	return result, nil
}
