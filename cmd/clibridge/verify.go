package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"clibridge/internal/code"
	"clibridge/internal/images"
	"clibridge/internal/ops"
	"clibridge/internal/verify"
)

func init() { register(connectGroup, (*app).verifyCommand) }

// The terminal shows the top of each stack, and the report file all of it.
const framesShown = 5

const verifyWrites = "verify makes and removes scratch classes, and provokes errors, a halt, an endless loop and endless recursion."

func (a *app) verifyCommand() *cobra.Command {
	var reportPath string
	var save bool
	command := &cobra.Command{
		Use: "verify [IMAGE]", Short: "Prove an image's bridge against known answers",
		Long: `Prove an image's bridge against known answers. A failed check names the exception and the method of the bridge.

It makes scratch classes and removes them, and it provokes errors, a halt, an endless loop and endless
recursion. On a new dialect or version, run it on a test image first. A read-only image gets only the reads.`,
		Example: "  clibridge verify staging --report verify.txt",
		Args:    arguments("verify [IMAGE]"), ValidArgsFunction: a.completeArguments,
		RunE: func(command *cobra.Command, args []string) error {
			names, err := a.imageNames(args)
			if err != nil {
				return err
			}
			file, err := openReport(command, reportPath)
			if err != nil {
				return err
			}
			defer file.Close()
			return a.runTask(command.Context(), optional(names, 0), imageTask{
				writes: verifyEffects(save), toleratesReadOnly: true,
				run: func(ctx context.Context, image *images.Image) (ops.Result, error) {
					return a.verify(ctx, image, file, save)
				},
			})
		},
	}
	command.Flags().StringVar(&reportPath, "report", "", "also write all results, stacks and versions to this `file`, for a bug report")
	command.Flags().BoolVar(&save, "save", false, "also check saving, which overwrites the image's own file")
	return allowEach(command)
}

func verifyEffects(save bool) string {
	if save {
		return verifyWrites + " Then it saves the image over its own file."
	}
	return verifyWrites
}

// openReport gives nil without --report. The file is opened first, so that a whole run is not lost to a mistyped folder.
func openReport(command *cobra.Command, path string) (*os.File, error) {
	if !command.Flags().Changed("report") {
		return nil, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, usageError{error: fmt.Errorf("--report: %w", err)}
	}
	return file, nil
}

// writeReport adds an image's report to the file, if there is one.
func (a *app) writeReport(file *os.File, image *images.Image, report verify.Report) error {
	if file == nil {
		return nil
	}
	content := report.Text(connectorVersion())
	if a.each != "" {
		content = "== " + image.Profile.Name + "\n" + content + "\n"
	}
	_, err := file.WriteString(content)
	return err
}

func connectorVersion() string {
	return fmt.Sprintf("clibridge %s on %s/%s", buildVersion(), runtime.GOOS, runtime.GOARCH)
}

func (a *app) showCheck(row verify.Row) {
	if !a.json {
		shade := map[verify.Verdict]colour{verify.Passed: green, verify.Failed: red, verify.Skipped: yellow}[row.Verdict]
		a.console.printCheck(string(row.Verdict), shade, row.Line(framesShown))
	}
}

func (a *app) verify(ctx context.Context, image *images.Image, file *os.File, save bool) (ops.Result, error) {
	ctx, err := image.ApproveAll(ctx, code.Entry{Command: "VERIFY", Text: verifyEffects(save)})
	if err != nil {
		return ops.Result{}, err
	}
	report, err := verify.Run(ctx, verify.Target{Client: image.Client, Dial: image.Dial, ReadOnly: image.ReadOnly, MaySave: save}, a.showCheck)
	if unwritten := a.writeReport(file, image, report); unwritten != nil {
		err = errors.Join(err, unwritten)
	}
	result := ops.NewResult(report, fmt.Sprintf("\n%s on %s; %s", report.Totals(), images.DescribeServer(report.Server), connectorVersion()))
	result.Failed = report.Count(verify.Failed) > 0
	return result, err
}
