package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"clibridge/internal/images"
	"clibridge/internal/verify"
)

func init() { register(connectGroup, (*app).verifyCommand) }

// The terminal shows the top of each stack, and the report file all of it.
const framesShown = 5

func (a *app) verifyCommand() *cobra.Command {
	var reportPath string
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
			image, err := a.open(a.atTerminal()).Open(optional(names, 0))
			if err != nil {
				return err
			}
			// The file is opened first, so that a whole run is not lost to a mistyped folder.
			var file *os.File
			if command.Flags().Changed("report") {
				if file, err = os.OpenFile(reportPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
					return usageError{error: fmt.Errorf("--report: %w", err)}
				}
			}
			done := a.console.waitFor(image.Profile.Name)
			report, err := verify.Run(command.Context(), verify.Target{Client: image.Client, Dial: image.Dial, ReadOnly: image.Profile.ReadOnly}, a.showCheck)
			done()
			if err != nil {
				err = fmt.Errorf("%s: %w", image.Profile.Name, err)
			}
			if file != nil {
				_, unwritten := file.WriteString(report.Text(connectorVersion()))
				err = errors.Join(err, unwritten, file.Close())
			}
			if err != nil {
				return err
			}
			return a.showVerdict(report)
		},
	}
	command.Flags().StringVar(&reportPath, "report", "", "also write all results, stacks and versions to this `file`, for a bug report")
	return command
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

func (a *app) showVerdict(report verify.Report) (err error) {
	if a.json {
		err = printJSON(a.console, report)
	} else {
		err = a.console.print(fmt.Sprintf("\n%s on %s; %s", report.Totals(), images.DescribeServer(report.Server), connectorVersion()))
	}
	if err == nil && report.Count(verify.Failed) > 0 {
		return reported{errors.New("checks failed")}
	}
	return err
}
