package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"golang.org/x/term"

	"clibridge/internal/prompt"
	"clibridge/internal/text"
)

// Ask reads an answer from the terminal on standard input, which hands over one line at a time.
func (c *console) Ask(ctx context.Context, question string, secret bool) (string, error) {
	question = text.Inert(question)
	readAnswer := func() (string, error) {
		_, _ = fmt.Fprint(c.stderr, question)
		return bufio.NewReader(c.stdin).ReadString('\n')
	}
	if secret {
		// The echo is off before the question shows, so that not even a quick paste appears.
		before, err := term.MakeRaw(int(c.stdin.Fd()))
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(int(c.stdin.Fd()), before) }()
		readAnswer = func() (string, error) {
			return prompt.NewEditor(c.stdin, c.stderr).ReadPassword(question)
		}
	}
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if answer, err := readAnswer(); err == nil {
			answers <- answer
		}
	}()
	select {
	case answer, given := <-answers:
		if given {
			return answer, nil
		}
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.Canceled) {
			prompt.OnInterrupt()
		}
	}
	_, _ = fmt.Fprint(c.stderr, "\r\n")
	return "", errors.New("stopped at a question")
}

// confirm asks before a command does more than its user may have meant: an interactive shell drops a last argument
// such as #size as a comment. With no terminal, it asks nothing.
func (c *console) confirm(ctx context.Context, question string) error {
	if !isTerminal(c.stdin) || !isTerminal(c.stderr) {
		return nil
	}
	c.pauseSpinner(true)
	defer c.pauseSpinner(false)
	answer, err := c.Ask(ctx, question+" (yes/no) [no]: ", false)
	if err == nil && !isYes(answer) {
		return text.WithHint(errors.New("nothing was changed"), "a shell drops a word that begins with #, and one that follows >>: quote it")
	}
	return err
}
