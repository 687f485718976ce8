package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"clibridge/bridge"
	"clibridge/internal/ops"
	"clibridge/internal/text"
)

// console is the process's input and output. Control characters are spelled out before they reach a terminal.
type console struct {
	stdin          *os.File
	stdout, stderr *os.File
	verbose        bool

	// asking is held while a question awaits its answer.
	asking sync.Mutex

	mu      sync.Mutex
	spinner spinner
}

func newConsole(stdin, stdout, stderr *os.File) *console {
	return &console{stdin: stdin, stdout: stdout, stderr: stderr}
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd()))
}

func understandsEscapes(file *os.File) bool {
	return isTerminal(file) && os.Getenv("TERM") != "dumb"
}

type colour string

const (
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

func paint(file *os.File, shade colour, word string) string {
	if os.Getenv("NO_COLOR") != "" || !understandsEscapes(file) {
		return word
	}
	return "\x1b[" + string(shade) + "m" + word + "\x1b[0m"
}

// write ends the text with a line end, and keeps it apart from the spinner and from other writers.
func (c *console) write(file *os.File, lines string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseSpinner()
	_, err := io.WriteString(file, strings.TrimSuffix(lines, "\n")+"\n")
	return err
}

// print writes a result. A file or a pipe gets it unchanged.
func (c *console) print(result string) error {
	if isTerminal(c.stdout) {
		result = text.Inert(text.WithLF(result))
	}
	return c.write(c.stdout, result)
}

// printCheck writes a row of a table of checks, with its verdict in colour.
func (c *console) printCheck(verdict string, shade colour, rest string) {
	_ = c.write(c.stdout, "  "+paint(c.stdout, shade, fmt.Sprintf("%-4s", verdict))+"  "+strings.TrimRight(text.Inert(rest), " "))
}

// tell writes what is not a result.
func (c *console) tell(message string) {
	_ = c.write(c.stderr, text.Inert(message))
}

func (c *console) label(shade colour, kind, message string) {
	_ = c.write(c.stderr, "clibridge: "+paint(c.stderr, shade, kind+":")+" "+text.Inert(text.WithLF(message)))
}

func (c *console) fail(err error, asJSON bool) {
	if !asJSON {
		c.label(red, "error", ops.Explain(err))
		if hint := text.Hint(err); hint != "" {
			c.label(yellow, "hint", hint)
		}
		return
	}
	encoded, _ := json.Marshal(reportOf(err)) // Strings and numbers always encode.
	c.tell(string(encoded))
}

// errorReport is an error as --json shows it.
type errorReport struct {
	Error bridge.Error `json:"error"`
	Hint  string       `json:"hint,omitempty"`
}

func reportOf(err error) *errorReport {
	report := &errorReport{Hint: text.Hint(err)}
	if refusal, ok := errors.AsType[*bridge.Error](err); ok {
		report.Error = *refusal
	}
	if report.Error.Code == "" || exitCodeOf(err) == exitUsage {
		report.Error.Code = map[int]bridge.Code{
			exitRefused: bridge.CodeRefused, exitUsage: bridge.CodeBadRequest, exitUnreachable: bridge.CodeUnreachable,
		}[exitCodeOf(err)]
	}
	report.Error.Message = err.Error()
	return report
}

func printJSON[Data any](c *console, data Data) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	return c.print(string(encoded))
}

func (c *console) logger() *slog.Logger {
	return slog.New(logHandler{console: c})
}

// logHandler writes warnings as the errors are written, and with --verbose everything else too.
type logHandler struct {
	console *console
	context string
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn || h.console.verbose
}

func (h logHandler) WithGroup(string) slog.Handler { return h }

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		if attr.Value.Any() != nil {
			h.context += " " + attr.String()
		}
	}
	return h
}

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		h = h.WithAttrs([]slog.Attr{attr}).(logHandler)
	}
	if record.Level >= slog.LevelWarn {
		h.console.label(yellow, "warning", record.Message+h.context)
	} else {
		h.console.tell("clibridge: " + record.Message + h.context)
	}
	return nil
}
