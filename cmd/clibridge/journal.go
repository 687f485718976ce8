package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/ops"
)

func init() {
	operation[ops.ApplyChanges]{
		group: changeGroup, use: "apply [FILE]", short: "Make several changes as one, and keep them only if their tests pass",
		long: `The changes are live while the tests run.

FILE, or standard input, is JSON: the object below, or only its list of changes. Each takes the arguments of its action's tool.
The actions, with the default first: ` + strings.Join(ops.ActionNames(), ", ") + `.

  {"changes": [{"action": "edit_class", "class_name": "Ledger", "add_variables": ["total"]},
               {"class_name": "Ledger", "protocol": "sums", "source": "total ^total"},
               {"action": "delete", "class_name": "Ledger", "selector": "sum"}],
   "tests": ["LedgerTest"]}`,
		words: map[string]string{"FILE": ""}, prepared: []string{"changes"}, prepare: readChangeSet,
		configure: func(command *cobra.Command) {
			command.Flags().Var(command.Flag("tests").Value, "test", "the same as --tests")
		},
	}.register()
	operation[ops.ListChanges]{
		group: changeGroup, use: "changes [ID...]", short: "List everybody's changes, newest first; show entries as diffs; or export their net result",
		example: "  clibridge changes --who ana --since 2h\n  clibridge changes 17 18\n  clibridge changes --class-name Ledger --selector total\n  clibridge changes --format filein > fixes.st",
		words:   map[string]string{"ID": "ids"}, alsoFlags: []string{"ids"},
		prepare: func(_ context.Context, _ invocation, request *ops.ListChanges) error {
			if request.IsText() {
				request.ListPage = ops.ListPage{} // A part of a file-in would not load, and a part of a diff would mislead.
			}
			return nil
		},
	}.register()
	operation[ops.Revert]{
		group: changeGroup, use: "revert [ID]", short: "Take back a change of the journal; by default your own newest not yet reverted",
		example: "  clibridge revert 18",
		configure: func(command *cobra.Command) {
			command.Flags().Bool("yes", false, "at a terminal, do not ask when no ID is given")
		},
		ask: func(ctx context.Context, in invocation, call ops.Call, request *ops.Revert) error {
			if request.ID != 0 || in.isSet("yes") || !isTerminal(in.console.stdin) {
				return nil
			}
			id, description, err := call.NextToRevert(ctx)
			if err != nil {
				return err
			}
			request.ID = id
			return in.console.confirm(ctx, description+"\nRevert that in "+call.Name+"?")
		},
	}.register()
	operation[ops.Promote]{
		group: changeGroup, use: "promote [ID...]", short: "Send entries of this image's journal to other images",
		long:    "Every image is checked first. Then they are changed in order, and a failure takes back those already done.",
		example: "  clibridge -i staging promote 17 18 --to eu,us --tests LedgerTest\n  clibridge -i staging promote 17 18 --undo",
		words:   map[string]string{"ID": "ids"}, alsoFlags: []string{"ids", "to"},
	}.register()
	operation[ops.Replay]{
		group: changeGroup, use: "replay [ID...]", short: "Put back everybody's changes that the image lost in a restart",
		long:    "They go in as one set. Evaluations are named and not run, and a repair is run only when its ID is given.",
		example: "  clibridge replay --dry-run\n  clibridge replay --tests LedgerTest",
		words:   map[string]string{"ID": "ids"}, alsoFlags: []string{"ids"},
	}.register()
}

// readChangeSet reads the arguments of apply_changes from a file. Flags add to them.
func readChangeSet(ctx context.Context, in invocation, request *ops.ApplyChanges) error {
	content, err := in.readInputUpTo(ctx, optional(in.args, 0), bridge.MaxChangeSet)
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
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := content[:min(int(fault.Offset), len(content))]
		err = fmt.Errorf("%w, at the end of %q", err, strings.Join(strings.Fields(before[max(0, len(before)-60):]), " "))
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
