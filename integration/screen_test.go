package integration

import (
	"context"
	"io"
	"os"
	"strings"

	"clibridge/internal/testrig"
)

// screen is a command in a real terminal.
type screen struct {
	*process
	keyboard *os.File
	// read is how much of the screen earlier questions have used up.
	read int
}

func (u *user) inTerminal(args ...string) *screen {
	keyboard, tty := testrig.OpenTerminal(u.t)
	command := u.with("TERM=xterm").command(context.Background(), args...)
	command.Stdin, command.Stdout, command.Stderr, command.SysProcAttr = tty, tty, tty, testrig.NewSession(true)
	said := &transcript{}
	go func() { _, _ = io.Copy(said, keyboard) }()
	return &screen{process: launch(u.t, command, said), keyboard: keyboard}
}

func (s *screen) see(text string) {
	s.t.Helper()
	eventually(s.t, text, func() bool {
		at := strings.Index(s.said.String()[s.read:], text)
		if at >= 0 {
			s.read += at + len(text)
		}
		return at >= 0
	})
}

func (s *screen) answer(question, answer string) {
	s.t.Helper()
	s.see(question)
	_, err := s.keyboard.WriteString(answer + "\r")
	check(s.t, err)
}

func (s *screen) ends(code int) {
	s.t.Helper()
	if got := s.exitCode(); got != code {
		s.t.Fatalf("exit code %d", got)
	}
}
