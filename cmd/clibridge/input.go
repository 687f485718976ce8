package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

// readInput reads a file, or standard input for "" and "-", without the blank space that editors leave around it.
func (a *app) readInput(ctx context.Context, path string) (string, error) {
	return a.readInputUpTo(ctx, path, bridge.MaxRequest)
}

func (a *app) readInputUpTo(ctx context.Context, path string, limit int) (string, error) {
	var content string
	err := a.awaitInput(ctx, path, func() (err error) {
		if path != "" && path != "-" {
			content, err = text.ReadFile(localfile.ExpandHome(path), limit)
		} else if content, err = text.Read(a.console.stdin, limit); err != nil {
			err = fmt.Errorf("cannot read standard input: %w", err)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	trimmed := strings.TrimSpace(content)
	if strings.HasSuffix(trimmed, "$") && strings.Contains(content, trimmed+" ") {
		trimmed += " " // It belongs to a character literal.
	}
	return trimmed, nil
}

// awaitInput runs a function that reads the path, and stops waiting for it at an interrupt.
func (a *app) awaitInput(ctx context.Context, path string, read func() error) error {
	a.console.pauseSpinner(true)
	defer a.console.pauseSpinner(false)
	done := make(chan error, 1)
	go func() { done <- read() }()
	if (path == "" || path == "-") && isTerminal(a.console.stdin) {
		a.console.tell("Reading from the terminal; end with Ctrl-D.")
	}
	select {
	case <-ctx.Done():
		return errors.New("interrupted; nothing was sent")
	case err := <-done:
		if err != nil {
			return usageError{error: err}
		}
		return nil
	}
}
