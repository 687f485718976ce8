package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/ops"
)

func (a *app) browseCommands() []*cobra.Command {
	var (
		page        bridge.Page
		side        bridge.Side
		packageName string
		byProtocol  bool
	)
	const eitherSide = "instance, then class"

	classes := a.onImage("classes [PATTERN]", "List classes", func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
		return call.Classes(ctx, optional(args, 0), packageName, page)
	})
	classes.Flags().StringVar(&packageName, "package", "", "only those of this package or `category`")

	methods := a.onImage("methods CLASS [SIDE]", "List a class's selectors; SIDE is instance or class",
		func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
			return call.Methods(ctx, optional(args, 0), cmp.Or(ops.ParseSide(optional(args, 1)), side), byProtocol, page)
		})
	methods.Flags().BoolVar(&byProtocol, "protocols", false, "group them by protocol")

	return []*cobra.Command{
		paged(&page, classes),
		a.onImage("class CLASS", "Show a class's definition", func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
			return call.Class(ctx, optional(args, 0), bridge.Page{})
		}),
		paged(&page, sided(&side, "instance", methods)),
		sided(&side, eitherSide, a.onImage("source CLASS SELECTOR", "Show a method's source",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.Source(ctx, methodOf(args, side), bridge.Page{})
			})),
		aliased("fs", a.onImage("fullsource CLASS", "Show a class with all its methods",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.FullSource(ctx, optional(args, 0), bridge.Page{})
			})),
		aliased("hier", a.onImage("hierarchy CLASS", "Show a class's superclasses and direct subclasses",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.Hierarchy(ctx, optional(args, 0), bridge.Page{})
			})),
		aliased("msgs", sided(&side, eitherSide, a.onImage("messages CLASS SELECTOR", "Show what a method sends, and its literals",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.Messages(ctx, methodOf(args, side), bridge.Page{})
			}))),
		paged(&page, a.onImage("namespaces", "List name spaces", func(ctx context.Context, call ops.Call, _ []string) (ops.Result, error) {
			return call.Namespaces(ctx, page)
		})),
		paged(&page, a.onImage("globals [PATTERN]", "List global variables, 50 at a time by default",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.Globals(ctx, optional(args, 0), page)
			})),
	}
}

func (a *app) searchCommands() []*cobra.Command {
	var (
		page     bridge.Page
		inSource bool
	)
	search := a.onImage("search PATTERN", "Find classes and methods by name", func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
		return call.Search(ctx, optional(args, 0), inSource, page)
	})
	search.Flags().BoolVar(&inSource, "in-source", false, "find methods by their source instead")

	return []*cobra.Command{
		paged(&page, search),
		paged(&page, a.onImage("senders SELECTOR", "Find the methods that send a selector",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.Senders(ctx, ops.ParseSelector(args[0]), page)
			})),
		aliased("impl", paged(&page, a.onImage("implementors SELECTOR", "Find the classes that define a selector",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.Implementors(ctx, ops.ParseSelector(args[0]), page)
			}))),
		paged(&page, a.onImage("references NAME [CLASS]", "Find the users of a class or global, or of CLASS's variable NAME",
			func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
				return call.References(ctx, optional(args, 0), optional(args, 1), page)
			})),
		a.diffCommand(),
	}
}

func (a *app) diffCommand() *cobra.Command {
	command := a.onImage("diff IMAGE [IMAGE] [PATTERN]", "Show how the code differs between two images",
		func(ctx context.Context, call ops.Call, args []string) (ops.Result, error) {
			if len(args) > 2 {
				return ops.Result{}, usageError{error: errors.New("give two images, or --image and one more, and then at most a pattern")}
			}
			return call.Diff(ctx, optional(args, 0), optional(args, 1), bridge.Page{})
		})
	compare := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if current, err := a.loader.Load(); err == nil && a.image == "" && optional(args, 0) != "" && slices.Contains(current.Names(), optional(args, 1)) {
			a.image, args = args[0], args[1:]
		}
		return compare(command, args)
	}
	command.Long = command.Short + ". With one named, the other is --image or the default."
	command.Example = "  clibridge diff production staging Ledger"
	return command
}
