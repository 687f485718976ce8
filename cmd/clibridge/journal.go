package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/ops"
)

func (a *app) journalCommands() []*cobra.Command {
	return []*cobra.Command{a.applyCommand(), a.changesCommand(), a.revertCommand()}
}

func (a *app) applyCommand() *cobra.Command {
	var tests []string
	command := a.onImage("apply [FILE]", "Install several methods, and keep them only if their tests pass",
		func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
			content, err := a.readInput(ctx, optional(args, 0))
			if err != nil {
				return ops.Result{}, err
			}
			if strings.HasPrefix(content, "[") {
				content = `{"changes":` + content + "}"
			}
			var set struct {
				Changes []ops.MethodChange `json:"changes"`
				Tests   []string           `json:"tests"`
			}
			decoder := json.NewDecoder(strings.NewReader(content))
			decoder.DisallowUnknownFields()
			if err = decoder.Decode(&set); err == nil && decoder.More() {
				err = errors.New("more follows its end")
			}
			if err != nil {
				return ops.Result{}, usageError{fmt.Errorf("not a change set in JSON: %w", err), "see `clibridge apply --help`"}
			}
			return call.Apply(ctx, set.Changes, ops.ParseNames(append(set.Tests, tests...)), bridge.Job{Progress: a.console.showTests})
		})
	command.Long = command.Short + `. The methods are live while the tests run.

FILE, or standard input, is JSON: the object below, or only its list of changes. side and protocol are optional.

  {"changes": [{"class_name": "Ledger", "side": "instance", "protocol": "sums", "source": "total ^total"}],
   "tests": ["LedgerTest"]}`
	command.Flags().StringArrayVar(&tests, "test", nil, "a test `class` to run; may be repeated")
	return command
}

func (a *app) changesCommand() *cobra.Command {
	var (
		page   bridge.Page
		format string
		all    bool
	)
	command := a.onImage("changes", "List the journal, newest first, or export its net result",
		func(ctx context.Context, call ops.Call, _ []string) (ops.Result, error) {
			switch strings.ToLower(format) {
			case "list":
				return call.Changes(ctx, all, page)
			case "filein":
				return call.Export(ctx, bridge.Page{})
			}
			return ops.Result{}, usageError{error: errors.New("--format is list or filein")}
		})
	command.Flags().StringVar(&format, "format", "list", "list or filein")
	command.Flags().BoolVar(&all, "all", false, "list evaluations and refusals too")
	return paged(&page, command)
}

func (a *app) revertCommand() *cobra.Command {
	var force, yes bool
	command := a.onImage("revert [ID]", "Take back a change of the journal; by default the newest not yet reverted",
		func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
			id, err := strconv.Atoi(strings.TrimPrefix(optional(args, 0), "#"))
			if len(args) > 0 && (err != nil || id < 1) {
				return ops.Result{}, usageError{fmt.Errorf("%q is not the number of a change", args[0]), "`clibridge changes` lists them"}
			}
			if len(args) == 0 && !yes {
				var description string
				if id, description, err = call.NextToRevert(); err == nil {
					err = a.console.confirm(ctx, description+"\nRevert that in "+call.Name+"?")
				}
				if err != nil {
					return ops.Result{}, err
				}
			}
			return call.Revert(ctx, id, force)
		})
	command.Example = "  clibridge revert 18"
	command.Flags().BoolVar(&yes, "yes", false, "at a terminal, do not ask when no ID is given")
	command.Flags().BoolVar(&force, "force", false, "even if the code has changed since, or the image is another one")
	return command
}
