package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"clibridge/internal/doctor"
)

func init() { register(connectGroup, (*app).doctorCommand) }

func (a *app) doctorCommand() *cobra.Command {
	return allowEach(&cobra.Command{
		Use: "doctor [IMAGE]", Short: "Find the first broken link on the way to an image, or to all",
		Args: arguments("doctor [IMAGE]"), ValidArgsFunction: a.completeArguments,
		RunE: func(command *cobra.Command, args []string) error {
			names, err := a.imageNames(args)
			if err != nil {
				return err
			}
			catalog := a.open(a.atTerminal())
			current, err := catalog.Config()
			if err != nil {
				return err
			}
			if len(names) == 0 {
				names = current.Names()
			}
			if a.each != "" {
				if names, err = current.Matching(a.each); err != nil {
					return err
				}
			}
			all, err := catalog.OpenAll(names)
			if err != nil {
				return err
			}
			done := a.console.waitFor("the checks")
			reports := doctor.CheckAll(command.Context(), catalog.Pool(), current.Source(), all)
			done()
			return a.showReports(reports)
		},
	})
}

func (a *app) showReports(reports []doctor.Report) error {
	var failure error
	for _, report := range reports {
		if !a.json {
			a.console.printReport(report)
		}
		if failure == nil && report.Err != nil {
			failure = reported{report.Err}
		}
	}
	if a.json {
		if err := printJSON(a.console, reports); err != nil {
			return err
		}
	}
	return failure
}

func (c *console) printReport(report doctor.Report) {
	_ = c.print(report.Image)
	for _, step := range report.Steps {
		row := fmt.Sprintf("%-10s %6.0f ms  %s", step.Name, step.Milliseconds, step.Detail)
		verdict, shade, advice := "ok", green, "note"
		if step.Failed {
			verdict, shade, advice = "FAIL", red, "fix"
		}
		c.printCheck(verdict, shade, row)
		if step.Advice != "" {
			c.printCheck(advice, yellow, step.Advice)
		}
	}
}
