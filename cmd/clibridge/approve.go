package main

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/internal/approval"
	"clibridge/internal/code"
	"clibridge/internal/images"
)

var errNoTerminal = errors.New("there is no terminal to ask at")

// approve is the command line's [approval.Approver].
func (a *app) approve(ctx context.Context, question approval.Question) (string, error) {
	if a.yes {
		return "approved by --yes", nil
	}
	if err := a.console.askToGoOn(ctx, question.String(), "Send that to "+question.Images()+"?"); err != nil {
		return "", err
	}
	return "approved at the terminal", nil
}

// approveTask asks once for all that a command will send, whether or not the profile says confirm. Under --each, the
// question about the whole run has done that. The requests are to be made with the context that is returned.
func (a *app) approveTask(ctx context.Context, image *images.Image, entry code.Entry) (context.Context, error) {
	if image.Profile.Confirm || a.yes || a.each != "" {
		return image.ApproveAll(ctx, entry)
	}
	return ctx, a.console.askToGoOn(ctx, image.Profile.Name+", at "+image.Profile.Where()+":\n"+entry.Text, "Go on?")
}

// offer asks about something that a command can do besides. Its flag answers in advance. Without that, --yes and a
// script do only what the command is for.
func (a *app) offer(command *cobra.Command, flag, what, question string) bool {
	if given := command.Flags().Lookup(flag); given.Changed || a.yes {
		return given.Value.String() == "true"
	}
	return a.console.askToGoOn(command.Context(), what, question) == nil
}

// askToGoOn shows what is about to happen, and gives a refusal unless a person says yes.
func (c *console) askToGoOn(ctx context.Context, what, question string) error {
	keyboard, err := c.openKeyboard()
	if err != nil {
		return approval.Refusal(err.Error(), "give --yes to approve it in advance")
	}
	if keyboard != c.stdin {
		defer keyboard.Close()
	}
	c.asking.Lock()
	defer c.asking.Unlock()
	c.pauseSpinner(true)
	defer c.pauseSpinner(false)
	c.tell(what + "\n\n")
	answer, err := newConsole(keyboard, c.stdout, c.stderr).Ask(ctx, question+" (yes/no) [no]: ", false)
	switch {
	case err != nil:
		return approval.Refusal("no answer was given at the terminal", "")
	case !isYes(answer):
		return approval.Refusal("declined at the terminal", "")
	}
	return nil
}

// openKeyboard finds the terminal also when standard input is a pipe, as in `echo SOURCE | clibridge edit`.
func (c *console) openKeyboard() (*os.File, error) {
	switch {
	case !isTerminal(c.stderr):
		return nil, errNoTerminal
	case isTerminal(c.stdin):
		return c.stdin, nil
	}
	name := "/dev/tty"
	if runtime.GOOS == "windows" {
		name = "CONIN$"
	}
	keyboard, err := os.Open(name)
	if err != nil {
		return nil, errNoTerminal
	}
	return keyboard, nil
}

func isYes(answer string) bool {
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
