package main

import (
	"context"
	"errors"
	"slices"

	"clibridge/internal/ops"
)

func init() {
	operation[ops.DiffImages]{
		group: browseGroup, use: "diff IMAGE [IMAGE] [PATTERN]", short: "Show how the code differs between two images",
		long: "With one named, the other is --image or the default.", example: "  clibridge diff production staging Ledger",
		words: map[string]string{"IMAGE": "", "PATTERN": ""}, prepared: []string{"other", "pattern"}, prepare: prepareDiff,
	}.register()
}

func prepareDiff(_ context.Context, in invocation, request *ops.DiffImages) error {
	args := in.args
	if current, err := in.loader.Load(); err == nil && in.image == "" && optional(args, 0) != "" && slices.Contains(current.Names(), optional(args, 1)) {
		in.image, args = args[0], args[1:]
	}
	if len(args) > 2 {
		return usageError{error: errors.New("give two images, or --image and one more, and then at most a pattern")}
	}
	request.Other, request.Pattern = optional(args, 0), optional(args, 1)
	return nil
}
