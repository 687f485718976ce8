package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/text"
)

// readInput reads a file, or standard input for "" and "-", without the blank space that editors leave around it.
func (a *app) readInput(ctx context.Context, path string) (string, error) {
	a.console.pauseSpinner(true)
	defer a.console.pauseSpinner(false)
	var content string
	read := make(chan error, 1)
	go func() {
		var err error
		if path != "" && path != "-" {
			content, err = text.ReadFile(config.Expand(path), bridge.MaxRequest)
		} else if content, err = text.Read(a.console.stdin, bridge.MaxRequest); err != nil {
			err = fmt.Errorf("cannot read standard input: %w", err)
		}
		read <- err
	}()
	if (path == "" || path == "-") && isTerminal(a.console.stdin) {
		a.console.tell("Reading from the terminal; end with Ctrl-D.")
	}
	select {
	case <-ctx.Done():
		return "", errors.New("interrupted; nothing was sent")
	case err := <-read:
		if err != nil {
			return "", usageError{error: err}
		}
	}
	trimmed := strings.TrimSpace(content)
	if strings.HasSuffix(trimmed, "$") && strings.Contains(content, trimmed+" ") {
		trimmed += " " // It belongs to a character literal.
	}
	return trimmed, nil
}
