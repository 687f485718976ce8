package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"clibridge/internal/testrig"
)

const referenceHead = `# Commands

<!-- Generated from cmd/clibridge/ by "make generate". -->

Results go to standard output, and all else to standard error; with ~--json~, an error there is JSON too.
Expressions and selectors may begin with ~-~. A word that looks like a flag needs ~--~ before it. Quote what a
shell would take for its own, such as ~*~, ~|~ and ~>~; it drops a word that begins with ~#~. ~CLASS SELECTOR~ can
also be one argument, as results spell it: ~'Date class>>today'~.

| Exit code | Meaning |
| --- | --- |
| 0 | Done |
| 1 | The image or a rule said no, tests failed, or a change's outcome is unknown |
| 2 | A mistake on the command line or in the configuration |
| 3 | Could not connect or log in; nothing was changed, so it is safe to try again |
| 130 | Interrupted |

~clibridge completion bash|zsh|fish|powershell~ prints a script that completes image names, and class names and
selectors from the live image; in bash, which needs its bash-completion package for that, load it with
~source <(clibridge completion bash)~.

Flags of every command:
`

func TestGeneratedReference(t *testing.T) {
	root := testApp().rootCommand()
	var page strings.Builder
	fmt.Fprintf(&page, "%s\n```\n%s```\n", strings.ReplaceAll(referenceHead, "~", "`"), root.PersistentFlags().FlagUsages())
	for _, group := range root.Groups() {
		fmt.Fprintf(&page, "\n## %s\n", group.ID)
		for _, command := range root.Commands() {
			if command.GroupID == group.ID && !command.Hidden {
				describeCommand(&page, "", command)
			}
		}
	}
	testrig.Generated(t, "docs/commands.md", page.String())
}

func describeCommand(page *strings.Builder, parent string, command *cobra.Command) {
	about := command.Long
	if about == "" {
		about = command.Short + "."
	}
	fmt.Fprintf(page, "\n### `%s`\n\n%s\n", parent+command.Use, strings.ReplaceAll(about, "\n  ", "\n    "))
	if len(command.Aliases) > 0 {
		fmt.Fprintf(page, "Also `%s`.\n", command.Aliases[0])
	}
	if details := strings.TrimRight(command.LocalFlags().FlagUsages()+"\n"+command.Example, "\n"); details != "" {
		fmt.Fprintf(page, "\n```\n%s\n```\n", strings.TrimLeft(details, "\n"))
	}
	for _, child := range command.Commands() {
		describeCommand(page, command.Name()+" ", child)
	}
}
