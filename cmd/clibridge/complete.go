package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/images"
)

// A shell waits for completions, so an image that is slow to reach gives none.
const completionTime = 3 * time.Second

func (a *app) completeImages(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	current, err := a.loader.Load()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return startingWith(typed, current.Names()), cobra.ShellCompDirectiveNoFileComp
}

// completeArguments goes by the name that the usage line gives the argument.
func (a *app) completeArguments(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	names := strings.Fields(command.Use)[1:]
	switch kind := strings.Trim(optional(names, len(args)), "[]."); kind {
	case "FILE":
		return nil, cobra.ShellCompDirectiveDefault
	case "IMAGE":
		return a.completeImages(command, args, typed)
	case "SIDE":
		return startingWith(typed, []string{"instance", "class"}), cobra.ShellCompDirectiveNoFileComp
	case "CLASS", "SELECTOR":
		ctx, cancel := context.WithTimeout(command.Context(), completionTime)
		defer cancel()
		return startingWith(typed, a.namesInImage(ctx, command, kind, args, typed)), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// namesInImage asks nothing of the user, and gives no names after an error.
func (a *app) namesInImage(ctx context.Context, command *cobra.Command, kind string, args []string, typed string) []string {
	image, err := a.open(images.Options{ReadOnly: true}).Open("")
	if err != nil {
		return nil
	}
	var names []string
	switch {
	case kind == "CLASS":
		classes, _ := image.Client.Classes(ctx, typed, "", bridge.Page{})
		names = classes.Items
	case len(args) > 0:
		side := code.InstanceSide
		if flag := command.Flag("side"); flag != nil {
			side = cmp.Or(code.Side(flag.Value.String()), side)
		}
		methods, _ := image.Client.Methods(ctx, args[0], side)
		for _, method := range methods {
			names = append(names, method.Selector)
		}
	case typed != "":
		found, _ := image.Client.Find("", bridge.Page{}).Search(ctx, typed)
		for _, match := range found.Items {
			names = append(names, match.Selector)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func startingWith(typed string, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return name == "" || !strings.HasPrefix(name, typed) || strings.ContainsFunc(name, func(char rune) bool { return !unicode.IsPrint(char) })
	})
}
