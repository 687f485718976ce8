package integration

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

const configFile = ".config/clibridge/config.toml"

// user runs the binary with an empty home folder, and nothing of this machine's environment but the system's programs.
type user struct {
	t       testing.TB
	home    string
	program string
	env     []string
	input   string
}

func newUser(t testing.TB) *user {
	home := must(os.MkdirTemp("", "home")) //nolint:usetesting // That of t.TempDir is too long for a Unix socket.
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	u := &user{t: t, home: home, program: binary}
	u.env = []string{"HOME=" + home, "PATH=" + u.path("bin"), "GORACE=atexit_sleep_ms=0 halt_on_error=1", "TZ=UTC"}
	t.Cleanup(u.endHolders)
	check(t, os.Mkdir(u.path("bin"), 0o700))
	for _, name := range []string{"sh", "ssh", "cat", "sleep"} {
		u.install(name, must(exec.LookPath(name)))
	}
	return u
}

// endHolders ends the background processes that keep_login has left, once the test's own processes are gone.
func (u *user) endHolders() {
	if u.exists(".clibridge/logins") {
		if said, err := u.running(binary).command(context.Background(), "logout").CombinedOutput(); err != nil {
			u.t.Errorf("logout: %v\n%s", err, said)
		}
	}
}

func (u *user) path(name string) string { return filepath.Join(u.home, name) }

func (u *user) install(name, target string) { check(u.t, os.Symlink(target, u.path("bin/"+name))) }

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path+".new", []byte(content), 0o600), os.Rename(path+".new", path)))
}

func (u *user) write(name, content string) { writeFile(u.t, u.path(name), content) }

func (u *user) read(name string) output {
	u.t.Helper()
	content, err := os.ReadFile(u.path(name))
	check(u.t, err)
	return output{u.t, name, string(content)}
}

func (u *user) exists(name string) bool {
	_, err := os.Lstat(u.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (u *user) wantPrivate(name string) {
	u.t.Helper()
	if got := must(os.Stat(u.path(name))).Mode().Perm(); got != 0o600 {
		u.t.Fatalf("%s has mode %o", name, got)
	}
}

func (u user) with(variables ...string) *user {
	u.env = append(u.env[:len(u.env):len(u.env)], variables...)
	return &u
}

func (u user) typing(input string) *user {
	u.input = input
	return &u
}

func (u user) running(program string) *user {
	u.program = program
	return &u
}

// command has no controlling terminal, so that nothing can ask at the one that runs the tests.
func (u *user) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, u.program, args...)
	command.Dir, command.Env, command.WaitDelay = u.home, u.env, 5*time.Second
	command.SysProcAttr = testrig.NewSession(false)
	return command
}

func (u *user) exits(code int, args ...string) (stdout, stderr output) {
	u.t.Helper()
	limit := patience
	if slices.Contains(args, "verify") || slices.Contains(args, "upgrade") { // verify is a hundred tasks, each with a deadline of its own.
		limit *= 6
	}
	ctx, cancel := context.WithTimeout(u.t.Context(), limit)
	defer cancel()
	var out, errOut strings.Builder
	command := u.command(ctx, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(u.input), &out, &errOut
	err := command.Run()
	what := filepath.Base(u.program) + " " + strings.Join(args, " ")
	if command.ProcessState.ExitCode() != code {
		u.t.Fatalf("%s: %v, want exit code %d\n%.6000s%.3000s", what, err, code, out.String(), errOut.String())
	}
	return output{u.t, what, out.String()}, output{u.t, what + " (stderr)", errOut.String()}
}

// run gives the standard output of a command that works.
func (u *user) run(args ...string) output {
	u.t.Helper()
	stdout, _ := u.exits(0, args...)
	return stdout
}

// fails gives the standard error of a command that fails, and prints no result.
func (u *user) fails(code int, args ...string) output {
	u.t.Helper()
	stdout, stderr := u.exits(code, args...)
	stdout.is("")
	return stderr
}

// transcript collects what a running process writes.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (s *transcript) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = append(s.text, text...)
	return len(text), nil
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.text)
}

// process is a command that runs until the test stops it, or ends.
type process struct {
	t       testing.TB
	command *exec.Cmd
	said    *transcript
	ended   chan struct{}
}

func (u *user) start(args ...string) *process {
	return launch(u.t, u.command(context.Background(), args...), &transcript{})
}

func launch(t testing.TB, command *exec.Cmd, said *transcript) *process {
	p := &process{t: t, command: command, said: said, ended: make(chan struct{})}
	if command.Stderr == nil {
		command.Stderr = said
	}
	if command.Stdout == nil {
		command.Stdout = said
	}
	check(t, command.Start())
	go func() {
		defer close(p.ended)
		_ = command.Wait()
	}()
	t.Cleanup(func() {
		p.stop(syscall.SIGKILL)
		if text := said.String(); (t.Failed() && text != "") || strings.Contains(text, "DATA RACE") {
			t.Errorf("%v said:\n%.8000s", command.Args, said)
		}
	})
	return p
}

// await gives the last group of the first match in what the process has said.
func (p *process) await(pattern string) string {
	p.t.Helper()
	var match []string
	expression := regexp.MustCompile(pattern)
	eventually(p.t, pattern, func() bool {
		match = expression.FindStringSubmatch(p.said.String())
		return match != nil
	})
	return match[len(match)-1]
}

func (p *process) output() output {
	return output{p.t, strings.Join(p.command.Args, " "), p.said.String()}
}

func (p *process) exitCode() int {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatalf("%v did not end", p.command.Args)
	}
	return p.command.ProcessState.ExitCode()
}

func (p *process) stop(signal syscall.Signal) int {
	p.t.Helper()
	_ = p.command.Process.Signal(signal)
	return p.exitCode()
}
