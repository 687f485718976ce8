package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"clibridge/internal/images"
	"clibridge/internal/verify"
)

func init() { register(connectGroup, (*app).verifyCommand) }

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "verify [IMAGE]", Short: "Prove an image's bridge against known answers",
		Long: `Prove an image's bridge against known answers, and print a table for a bug report.

It makes scratch classes and removes them, and it provokes errors, a halt, an endless loop and endless
recursion. On a new dialect or version, run it on a test image first. A read-only image gets only the reads.`,
		Args: arguments("verify [IMAGE]"), ValidArgsFunction: a.completeArguments,
		RunE: func(command *cobra.Command, args []string) error {
			names, err := a.imageNames(args)
			if err != nil {
				return err
			}
			image, err := a.open(a.atTerminal()).Open(optional(names, 0))
			if err != nil {
				return err
			}
			done := a.console.waitFor(image.Profile.Name)
			report, err := verify.Run(command.Context(), image.Client, image.Profile.ReadOnly, func(row verify.Row) {
				if !a.json {
					shade := map[verify.Verdict]colour{verify.Passed: green, verify.Failed: red, verify.Skipped: yellow}[row.Verdict]
					a.console.printCheck(string(row.Verdict), shade, fmt.Sprintf("%-42s %5d ms  %s", row.Check, row.Milliseconds, row.Detail))
				}
			})
			done()
			if err != nil {
				return fmt.Errorf("%s: %w", image.Profile.Name, err)
			}
			return a.showVerdict(report)
		},
	}
}

func (a *app) showVerdict(report verify.Report) (err error) {
	if a.json {
		err = printJSON(a.console, report)
	} else {
		err = a.console.print(fmt.Sprintf("\n%d passed, %d failed, %d skipped on %s; clibridge %s on %s/%s",
			report.Count(verify.Passed), report.Count(verify.Failed), report.Count(verify.Skipped),
			images.DescribeServer(report.Server), buildVersion(), runtime.GOOS, runtime.GOARCH))
	}
	if err == nil && report.Count(verify.Failed) > 0 {
		return reported{errors.New("checks failed")}
	}
	return err
}
