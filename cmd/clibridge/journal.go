package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/internal/ops"
)

func init() {
	operation[ops.ApplyChanges]{
		group: changeGroup, use: "apply [FILE]", short: "Install several methods, and keep them only if their tests pass",
		long: `The methods are live while the tests run.

FILE, or standard input, is JSON: the object below, or only its list of changes. side and protocol are optional.

  {"changes": [{"class_name": "Ledger", "side": "instance", "protocol": "sums", "source": "total ^total"}],
   "tests": ["LedgerTest"]}`,
		words: map[string]string{"FILE": ""}, prepared: []string{"changes"}, prepare: readChangeSet,
		configure: func(command *cobra.Command) {
			command.Flags().Var(command.Flag("tests").Value, "test", "the same as --tests")
		},
	}.register()
	operation[ops.ListChanges]{
		group: changeGroup, use: "changes", short: "List the journal, newest first, or export its net result",
		prepare: func(_ context.Context, _ invocation, request *ops.ListChanges) error {
			if request.Format == "filein" {
				request.ListPage = ops.ListPage{} // A part of a file-in would not load.
			}
			return nil
		},
	}.register()
	operation[ops.Revert]{
		group: changeGroup, use: "revert [ID]", short: "Take back a change of the journal; by default the newest not yet reverted",
		example: "  clibridge revert 18",
		configure: func(command *cobra.Command) {
			command.Flags().Bool("yes", false, "at a terminal, do not ask when no ID is given")
		},
		ask: func(ctx context.Context, in invocation, call ops.Call, request *ops.Revert) error {
			if request.ID != 0 || in.isSet("yes") {
				return nil
			}
			id, description, err := call.NextToRevert()
			if err != nil {
				return err
			}
			request.ID = id
			return in.console.confirm(ctx, description+"\nRevert that in "+call.Name+"?")
		},
	}.register()
}

// readChangeSet reads the arguments of apply_changes from a file. Flags add to them.
func readChangeSet(ctx context.Context, in invocation, request *ops.ApplyChanges) error {
	content, err := in.readInput(ctx, optional(in.args, 0))
	if err != nil {
		return err
	}
	if strings.HasPrefix(content, "[") {
		content = `{"changes":` + content + "}"
	}
	var (
		object  json.RawMessage
		decoded ops.Request
		image   string
	)
	if err = json.Unmarshal([]byte(content), &object); err == nil {
		decoded, image, err = ops.OperationOf(request).Decode(object)
	}
	if err == nil && image != "" {
		err = errors.New("it names an image, which only --image can do")
	}
	if err != nil {
		return usageError{fmt.Errorf("not a change set in JSON: %w", err), "see `clibridge apply --help`"}
	}
	in.applyFlags(decoded)
	*request = *decoded.(*ops.ApplyChanges)
	return nil
}
