package prompt

import (
	"context"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/term"

	"clibridge/internal/text"
)

// terminalFiles name the controlling terminal, whatever has become of standard input and output.
func terminalFiles() (input, output string) {
	if runtime.GOOS == "windows" {
		return "CONIN$", "CONOUT$"
	}
	return "/dev/tty", "/dev/tty"
}

// CanOpenTerminal reports whether this process has a controlling terminal.
func CanOpenTerminal() bool {
	input, _ := terminalFiles()
	terminal, err := os.OpenFile(input, os.O_RDWR, 0)
	if err == nil {
		terminal.Close()
	}
	return err == nil
}

// OnInterrupt hears of a Ctrl-C at a question, for which a terminal in raw mode sends no signal. A program sets it as it
// starts.
var OnInterrupt = func() {}

// NewEditor reads lines from a terminal that is in raw mode.
func NewEditor(input io.Reader, output io.Writer) *term.Terminal {
	return term.NewTerminal(keyboard{input, output}, "")
}

type keyboard struct {
	input io.Reader
	io.Writer
}

func (k keyboard) Read(buffer []byte) (int, error) {
	const ctrlC = 3
	n, err := k.input.Read(buffer)
	if slices.Contains(buffer[:n], ctrlC) {
		OnInterrupt()
	}
	return n, err
}

// askOnTerminal reads in raw mode, so that the terminal is restored after Ctrl-C and when ctx ends.
func askOnTerminal(ctx context.Context, question string, echo bool) (string, error) {
	inputName, outputName := terminalFiles()
	input, err := os.OpenFile(inputName, os.O_RDWR, 0)
	if err != nil {
		return "", err
	}
	defer input.Close()
	output, err := os.OpenFile(outputName, os.O_WRONLY, 0)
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
	editor := NewEditor(input, output)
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
		err = ErrCancelled
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	_, _ = io.WriteString(output, "\r\n")
	return "", err
}
