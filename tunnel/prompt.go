package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"clibridge/internal/subprocess"
	"clibridge/internal/text"

	"golang.org/x/term"
)

// personTimeout is how long a person gets to type an answer, touch a key or approve a login. It is sshd's LoginGraceTime.
const personTimeout = 2 * time.Minute

var (
	errCannotAsk = errors.New("there is no terminal and no SSH_ASKPASS to ask with")
	errBatchMode = errors.New("BatchMode forbids asking")
	errCancelled = errors.New("the question was cancelled")
)

// prompter asks a person one question at a time, never on standard input or output.
type prompter struct {
	mayUseTerminal bool
	onPrompt       func(asking bool)
	turn           chan struct{}
}

func (p *prompter) exclusively(ctx context.Context, ask func(context.Context) error) error {
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { <-p.turn }()
	if p.onPrompt != nil {
		p.onPrompt(true)
		defer p.onPrompt(false)
	}
	return ask(ctx)
}

func (p *prompter) hasTerminal() bool {
	if !p.mayUseTerminal {
		return false
	}
	terminal, err := os.OpenFile(terminalInput, os.O_RDWR, 0)
	if err == nil {
		terminal.Close()
	}
	return err == nil
}

// askpass is the program to ask with, or "" when there is none or the terminal comes first.
func (p *prompter) askpass() string {
	require := os.Getenv("SSH_ASKPASS_REQUIRE")
	if require == "never" || require != "force" && require != "prefer" && p.hasTerminal() {
		return ""
	}
	return os.Getenv("SSH_ASKPASS")
}

func (p *prompter) canAsk() bool { return p.askpass() != "" || p.hasTerminal() }

func (p *prompter) ask(ctx context.Context, question string, echo bool) (string, error) {
	if program := p.askpass(); program != "" {
		return askWithProgram(ctx, program, question)
	}
	return askOnTerminal(ctx, question, echo)
}

func askWithProgram(ctx context.Context, program, question string) (string, error) {
	answer := &subprocess.Tail{Limit: 64 << 10}
	if err := subprocess.Run(ctx, answer, nil, program, text.Printable(question)); err != nil {
		return "", fmt.Errorf("SSH_ASKPASS gave no answer: %w", err)
	}
	line, _, _ := strings.Cut(answer.String(), "\n")
	return strings.TrimSuffix(line, "\r"), nil
}

// askOnTerminal reads in raw mode, so that the terminal is restored after Ctrl-C and when ctx ends.
func askOnTerminal(ctx context.Context, question string, echo bool) (string, error) {
	input, err := os.OpenFile(terminalInput, os.O_RDWR, 0)
	if err != nil {
		return "", err
	}
	defer input.Close()
	output, err := os.OpenFile(terminalOutput, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	defer output.Close()
	// File.Fd would make reads blocking, and then Close could not interrupt one.
	var fd int
	raw, err := input.SyscallConn()
	if err == nil {
		err = raw.Control(func(descriptor uintptr) { fd = int(descriptor) })
	}
	if err != nil {
		return "", err
	}
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, before) }()

	question = text.Printable(question)
	lastLine := strings.LastIndex(question, "\n") + 1
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{input, output}, "")
	_, _ = io.WriteString(editor, question[:lastLine])
	var answer string
	var readErr error
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		if echo {
			editor.SetPrompt(question[lastLine:])
			answer, readErr = editor.ReadLine()
		} else {
			answer, readErr = editor.ReadPassword(question[lastLine:])
		}
	}()
	select {
	case <-answered:
		if readErr == nil {
			return answer, nil
		}
		err = errCancelled
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	_, _ = io.WriteString(output, "\r\n")
	return "", err
}
