package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"clibridge/internal/ops"
)

func testApp() *app {
	return &app{console: newConsole(os.Stdin, os.Stdout, os.Stderr)}
}

func TestEveryOperationHasACommand(t *testing.T) {
	commands := testApp().rootCommand().Commands()
	for _, operation := range ops.Operations() {
		if !slices.ContainsFunc(commands, func(command *cobra.Command) bool { return command.Annotations[operationAnnotation] == operation.Name }) {
			t.Errorf("%s has no command", operation.Name)
		}
	}
}

func TestCommandNamesAreUnique(t *testing.T) {
	taken := map[string]bool{}
	for _, command := range testApp().rootCommand().Commands() {
		for _, name := range append([]string{command.Name()}, command.Aliases...) {
			if taken[name] {
				t.Errorf("two commands are named %s", name)
			}
			taken[name] = true
		}
	}
}

func TestCommandThatDoesNotFitItsRequestFailsAtStart(t *testing.T) {
	for use, want := range map[string]string{
		"messages CLASS":        "does not set the required argument selector",
		"messages CLASS METHOD": "METHOD is no argument of messages",
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("%s: got %s", use, got)
				}
			}()
			operationCommand{operation[ops.Request]{use: use}, ops.Messages{}}.command(testApp())
		}()
	}
}
