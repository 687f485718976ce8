package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/ops"
	"clibridge/internal/text"
)

// readInput reads a file, or standard input for "" and "-", without the blank space that editors leave around it.
func (a *app) readInput(ctx context.Context, path string) (string, error) {
	a.console.pauseSpinner(true)
	defer a.console.pauseSpinner(false)
	var content string
	read := make(chan error, 1)
	go func() {
		var err error
		if path != "" && path != "-" {
			content, err = text.ReadFile(config.Expand(path), bridge.MaxRequest)
		} else if content, err = text.Read(a.console.stdin, bridge.MaxRequest); err != nil {
			err = fmt.Errorf("cannot read standard input: %w", err)
		}
		read <- err
	}()
	if (path == "" || path == "-") && isTerminal(a.console.stdin) {
		a.console.tell("Reading from the terminal; end with Ctrl-D.")
	}
	select {
	case <-ctx.Done():
		return "", errors.New("interrupted; nothing was sent")
	case err := <-read:
		if err != nil {
			return "", usageError{error: err}
		}
	}
	trimmed := strings.TrimSpace(content)
	if strings.HasSuffix(trimmed, "$") && strings.Contains(content, trimmed+" ") {
		trimmed += " " // It belongs to a character literal.
	}
	return trimmed, nil
}

func (a *app) editCommands() []*cobra.Command {
	var side bridge.Side
	return []*cobra.Command{
		a.editCommand(),
		sided(&side, "instance", a.onImage("undo CLASS SELECTOR", "Take back the last edit of a method",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.Undo(ctx, methodOf(args, side))
			})),
		a.createClassCommand(),
		a.deleteCommand(),
		a.commentCommand(),
	}
}

func (a *app) editCommand() *cobra.Command {
	var edit bridge.Edit
	command := a.onImage("edit CLASS SELECTOR [FILE]", "Add or replace a method, from a file or standard input",
		func(ctx context.Context, call ops.Call, args []string) (_ ops.Result, err error) {
			edit.MethodRef = methodOf(args, edit.Side)
			if edit.Source, err = a.readInput(ctx, optional(args, 2)); err != nil {
				return ops.Result{}, err
			}
			return call.Edit(ctx, edit)
		})
	command.Example = "  echo 'total ^items size' | clibridge edit Ledger total --protocol sums"
	command.Flags().StringVar(&edit.Protocol, "protocol", "", "the method's `protocol` (default: its present one)")
	return sided(&edit.Side, "instance", command)
}

func (a *app) createClassCommand() *cobra.Command {
	var class bridge.Class
	command := a.onImage("create-class NAME", "Create a class", func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
		class.Name = optional(args, 0)
		for _, names := range []*[]string{&class.InstanceVariables, &class.ClassVariables, &class.ClassInstanceVariables} {
			*names = ops.ParseNames(*names)
		}
		return call.CreateClass(ctx, class)
	})
	flags := command.Flags()
	flags.StringVar(&class.Superclass, "superclass", "Object", "its superclass's `name`")
	flags.StringVar(&class.Category, "category", "CliBridge-Created", "its `category`")
	flags.StringArrayVar(&class.InstanceVariables, "instance-variables", nil, "`names`, with commas or spaces between")
	flags.StringArrayVar(&class.ClassVariables, "class-variables", nil, "`names`, likewise")
	flags.StringArrayVar(&class.ClassInstanceVariables, "class-instance-variables", nil, "`names`, likewise")
	return command
}

func (a *app) deleteCommand() *cobra.Command {
	var (
		side bridge.Side
		yes  bool
	)
	command := a.onImage("delete CLASS [SELECTOR]", "Delete a method or, with no selector, a class",
		func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
			var selector *string
			if len(args) > 1 {
				selector = new(ops.ParseSelector(args[1]))
			} else if !yes && side == "" {
				if err := a.console.confirm(ctx, fmt.Sprintf("Delete the whole class %s in %s?", args[0], call.Name)); err != nil {
					return ops.Result{}, err
				}
			}
			return call.Delete(ctx, optional(args, 0), selector, side)
		})
	command.Flags().BoolVar(&yes, "yes", false, "at a terminal, do not ask before deleting a class")
	return sided(&side, "instance", command)
}

func (a *app) commentCommand() *cobra.Command {
	return a.onImage("comment CLASS [FILE]", "Show a class's comment, or replace it from a file (- for standard input)",
		func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
			if len(args) == 1 {
				return call.Comment(ctx, optional(args, 0), bridge.Page{})
			}
			comment, err := a.readInput(ctx, args[1])
			if err != nil {
				return ops.Result{}, err
			}
			return call.SetComment(ctx, optional(args, 0), comment)
		})
}
