package tunnel

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"clibridge/internal/subprocess"
	"clibridge/internal/testrig"
)

// person sits at the terminal of a child that dials a route.
type person struct {
	t              *testing.T
	keyboard, tty  *os.File
	screen, stderr *subprocess.Tail
	child          *exec.Cmd
}

func dialOnTerminal(t *testing.T, config string) *person {
	t.Helper()
	keyboard, tty := testrig.OpenTerminal(t)
	p := &person{t, keyboard, tty, &subprocess.Tail{Limit: 1 << 16}, &subprocess.Tail{Limit: 1 << 16},
		exec.CommandContext(t.Context(), os.Args[0], config, startEcho(t))}
	p.child.Env = append(os.Environ(), roleVariable+"=dial")
	p.child.Stdout, p.child.Stderr, p.child.ExtraFiles = p.stderr, p.stderr, []*os.File{tty}
	p.child.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 3}
	check(t, p.child.Start())
	go func() { _, _ = io.Copy(p.screen, keyboard) }()
	return p
}

func (p *person) answer(question, keys string) {
	p.t.Helper()
	eventually(p.t, "the terminal shows "+question, func() bool { return strings.Contains(p.screen.String(), question) })
	_, err := p.keyboard.WriteString(keys)
	check(p.t, err)
}

// outcome is all that the child wrote to its standard output and error.
func (p *person) outcome() string {
	p.t.Helper()
	check(p.t, p.child.Wait())
	modes, err := unix.IoctlGetTermios(int(p.tty.Fd()), unix.TCGETS)
	check(p.t, err)
	wantEqual(p.t, "echo is back on", modes.Lflag&unix.ECHO != 0, true)
	return p.stderr.String()
}

func TestUnknownHostKeyIsAskedAboutOnTheTerminal(t *testing.T) {
	t.Parallel()
	config := configFileOf(t, hostBlock(t, "box", testrig.StartSSHD(t), "UserKnownHostsFile "+filepath.Join(t.TempDir(), "known")))
	p := dialOnTerminal(t, config)
	p.answer("Trust it", "no\r")
	wantPhrases(t, p.outcome(), "was not accepted")

	p = dialOnTerminal(t, config)
	p.answer("Trust it", "yes\r")
	wantEqual(t, "outcome", p.outcome(), "outcome: <nil>\n")
}

func dialWithLockedKey(t *testing.T) *person {
	t.Helper()
	server, key := testrig.StartSSHD(t), newKey(t, "-N", "open sesame")
	authorize(t, server, key)
	return dialOnTerminal(t, configFileOf(t, hostBlock(t, "box", server, "IdentityFile "+key)))
}

func TestCtrlCAtAQuestionRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	p := dialWithLockedKey(t)
	p.answer("passphrase", "\x03")
	wantPhrases(t, p.outcome(), "cancelled")
}

func TestPassphraseIsNotEchoed(t *testing.T) {
	t.Parallel()
	p := dialWithLockedKey(t)
	p.answer("passphrase", "open sesame\r")
	wantEqual(t, "outcome", p.outcome(), "outcome: <nil>\n")
	wantEqual(t, "the passphrase shows", strings.Contains(p.screen.String(), "sesame"), false)
}
