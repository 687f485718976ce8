package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/internal/filein"
	"clibridge/internal/localfile"
	"clibridge/internal/ops"
)

func init() {
	operation[ops.FileIn]{
		group: changeGroup, use: "file-in [PATH...]", short: "Load file-outs as one change, whole or not at all",
		long: "PATH is a file, a folder of .st files, a Tonel or FileTree folder, or a GNU Smalltalk package (.star or package.xml); by default standard input is read. " +
			"New classes and variables are initialized. Other expressions in the files run last, after the tests, and cannot be reverted.",
		example: "  clibridge file-in fix.st --dry-run\n  clibridge file-in src --tests LedgerTest\n  clibridge file-in src --sync --package Bank --dry-run",
		words:   map[string]string{"PATH": ""}, prepared: []string{"path", "source"}, prepare: readSources,
	}.register()
	operation[ops.Rename]{
		group: changeGroup, use: "rename KIND NAME NEW_NAME [CLASS]", short: "Rename a selector, a class or a variable, with all that uses it",
		long:    "KIND is selector, class or variable. CLASS is the variable's.",
		example: "  clibridge rename selector total:with: sum:with: --package Bank --dry-run\n  clibridge rename variable due dueDate Loan",
	}.register()
	operation[ops.FileOut]{
		group: browseGroup, use: "file-out [CLASS]", short: "Write a class, or a package with its extensions, as a file that loads with no bridge",
		example: "  clibridge file-out Ledger > Ledger.st\n  clibridge file-out --package Bank --dir src",
		configure: func(command *cobra.Command) {
			command.Flags().String("dir", "", "write a file for each class into this `folder`, for git")
			command.Flags().Bool("sync", false, "with --dir, remove the files of the classes that the package no longer has")
		},
		prepare: func(_ context.Context, in invocation, request *ops.FileOut) error {
			request.Dir = localfile.ExpandHome(in.command.Flag("dir").Value.String())
			request.Sync = in.isSet("sync")
			request.AsBytes = !in.json && !isTerminal(in.console.stdout)
			if request.Dir != "" && in.each != "" {
				return usageError{error: errors.New("--dir takes the code of one image, so it does not go with --each")}
			}
			return nil
		},
	}.register()
}

// readSources reads the files as bytes, because their encoding depends on their format and on the image.
func readSources(ctx context.Context, in invocation, request *ops.FileIn) error {
	request.Sources = &filein.Sources{}
	var paths []string
	for _, each := range in.args {
		paths = append(paths, expandWildcards(each)...)
	}
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	for _, path := range paths {
		if err := in.awaitInput(ctx, path, func() error { return addSource(request.Sources, path, in.console.stdin) }); err != nil {
			return ops.FileRefusal(err)
		}
	}
	return nil
}

// expandWildcards does what the shells of Windows leave to the program.
func expandWildcards(path string) []string {
	if runtime.GOOS == "windows" && strings.ContainsAny(path, "*?") {
		// There a bracket is an ordinary character.
		if found, _ := filepath.Glob(strings.ReplaceAll(localfile.ExpandHome(path), "[", "[[]")); len(found) > 0 {
			return found
		}
	}
	return []string{path}
}

func addSource(sources *filein.Sources, path string, stdin *os.File) error {
	if path == "-" {
		return sources.AddStream(stdin, "stdin")
	}
	absolute, err := filepath.Abs(localfile.ExpandHome(path))
	if err != nil {
		return err
	}
	return sources.Add(os.DirFS(filepath.Dir(absolute)), filepath.Base(absolute), filepath.ToSlash(filepath.Clean(path)))
}
