package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"golang.org/x/term"

	"clibridge/internal/text"
)

// Ask reads an answer from the terminal on standard input, which hands over one line at a time.
func (c *console) Ask(ctx context.Context, question string, secret bool) (string, error) {
	descriptor := int(c.stdin.Fd())
	before, err := term.GetState(descriptor)
	if err != nil {
		return "", err
	}
	_, _ = fmt.Fprint(c.stderr, text.Inert(question))
	var answer []byte
	read := make(chan error, 1)
	go func() {
		var err error
		if secret {
			answer, err = term.ReadPassword(descriptor)
			_, _ = fmt.Fprintln(c.stderr)
		} else {
			answer, err = bufio.NewReader(c.stdin).ReadBytes('\n')
		}
		read <- err
	}()
	select {
	case err = <-read:
		if err == nil {
			return string(answer), nil
		}
	case <-ctx.Done():
		_ = term.Restore(descriptor, before)
	}
	_, _ = fmt.Fprintln(c.stderr)
	return "", errors.New("set-up was stopped at a question")
}
