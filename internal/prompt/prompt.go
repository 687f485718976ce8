// Package prompt puts the questions of an SSH login to a person, on the terminal or through SSH_ASKPASS, and never on
// standard input or output.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"clibridge/internal/subprocess"
	"clibridge/internal/text"
)

// ErrCancelled means that the person has given up.
var ErrCancelled = errors.New("the question was cancelled")

// Question is something that a login needs from a person.
type Question struct {
	Text    string
	Echo    bool
	HostKey *HostKey // If set, the question is whether to trust it, and the answer is "yes" or not.
	KeyFile string   // If set, the question is for the passphrase of the file with this hash.
	Again   bool     // The last answer was wrong.
}

// HostKey is a server's key that is not known yet.
type HostKey struct{ Host, Type, Fingerprint string }

// Abilities say what a process can ask its user.
type Abilities struct{ CanAnswer, CanConfirm, HasTerminal bool }

// Person is whoever answers for a login: the user of this process or, in a holder, of the one that wants the login.
type Person struct {
	Abilities
	Ask  func(context.Context, Question) (string, error)
	Warn func(message string)
}

// Options say how a [Prompter] may ask.
type Options struct {
	Terminal       bool
	ConfirmHostKey func(context.Context, HostKey) (bool, error) // If set, it replaces the terminal's question.
	OnPrompt       func(asking bool)
	Warn           func(message string)
}

// Prompter asks the user of this process.
type Prompter struct {
	options     Options
	turn        chan struct{}
	passphrases map[string]string // by Question.KeyFile; guarded by the turn
}

// New does no I/O.
func New(options Options) *Prompter {
	return &Prompter{options: options, turn: make(chan struct{}, 1), passphrases: map[string]string{}}
}

// Person is the user as things stand now. Its Ask must be called within [Prompter.Exclusively].
func (p *Prompter) Person() *Person {
	terminal := p.hasTerminal()
	return &Person{
		Abilities: Abilities{CanAnswer: terminal || p.askpass() != "", CanConfirm: terminal || p.options.ConfirmHostKey != nil, HasTerminal: terminal},
		Ask:       p.ask,
		Warn:      p.options.Warn,
	}
}

// Exclusively runs ask when no other question is open.
func (p *Prompter) Exclusively(ctx context.Context, ask func(context.Context) error) error {
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { <-p.turn }()
	if p.options.OnPrompt != nil {
		p.options.OnPrompt(true)
		defer p.options.OnPrompt(false)
	}
	return ask(ctx)
}

// Relay asks another process's question, in its turn. It asks for a passphrase only once, even if that process is replaced.
func (p *Prompter) Relay(ctx context.Context, q Question) (answer string, err error) {
	err = p.Exclusively(ctx, func(ctx context.Context) error {
		if answer = p.passphrases[q.KeyFile]; answer != "" && !q.Again {
			return nil
		}
		if answer, err = p.ask(ctx, q); q.KeyFile != "" {
			p.passphrases[q.KeyFile] = answer
		}
		return err
	})
	return answer, err
}

func (p *Prompter) hasTerminal() bool { return p.options.Terminal && CanOpenTerminal() }

// askpass is the program to ask with, or "" when there is none or the terminal comes first.
func (p *Prompter) askpass() string {
	require := os.Getenv("SSH_ASKPASS_REQUIRE")
	if require == "never" || require != "force" && require != "prefer" && p.hasTerminal() {
		return ""
	}
	return os.Getenv("SSH_ASKPASS")
}

func (p *Prompter) ask(ctx context.Context, q Question) (string, error) {
	if q.HostKey != nil {
		trusted, err := p.confirmHostKey(ctx, *q.HostKey)
		if !trusted {
			return "no", err
		}
		return "yes", err
	}
	if program := p.askpass(); program != "" {
		return askWithProgram(ctx, program, q.Text)
	}
	return askOnTerminal(ctx, q.Text, q.Echo)
}

func (p *Prompter) confirmHostKey(ctx context.Context, key HostKey) (bool, error) {
	if p.options.ConfirmHostKey != nil {
		return p.options.ConfirmHostKey(ctx, key)
	}
	answer, err := askOnTerminal(ctx, fmt.Sprintf("The SSH host %s is not known. Its %s key is %s.\nTrust it (yes/no/fingerprint)? ",
		key.Host, key.Type, key.Fingerprint), true)
	answer = strings.TrimSpace(answer)
	return strings.EqualFold(answer, "yes") || answer == key.Fingerprint, err
}

func askWithProgram(ctx context.Context, program, question string) (string, error) {
	answer := &subprocess.Tail{Limit: 64 << 10}
	if err := subprocess.Run(ctx, answer, nil, program, text.Printable(question)); err != nil {
		return "", fmt.Errorf("SSH_ASKPASS gave no answer: %w", err)
	}
	line, _, _ := strings.Cut(answer.String(), "\n")
	return strings.TrimSuffix(line, "\r"), nil
}
