package holder_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/holder"
	"clibridge/internal/login"
	"clibridge/internal/prompt"
	"clibridge/internal/testrig"
	"clibridge/tunnel"
)

const serveArgument = "serve-as-holder"

// TestMain lets the test binary be the holder's process.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == serveArgument {
		_ = tunnel.ServeHolder(context.Background(), os.Args[2])
		return
	}
	os.Exit(m.Run())
}

// site is a user with an empty home, and an SSH server with the alias "box". Each pool stands for one of their processes.
type site struct {
	*testing.T
	home   string
	server *testrig.SSHD
	spec   tunnel.Spec
}

func newSite(t *testing.T) *site {
	s := &site{T: t, home: t.TempDir(), server: testrig.StartSSHD(t)}
	for name, value := range map[string]string{"HOME": s.home, "SHELL": "/bin/sh", "SSH_AUTH_SOCK": "", "SSH_ASKPASS": "", "GORACE": "atexit_sleep_ms=0"} {
		t.Setenv(name, value)
	}
	testrig.WriteSSHConfig(t, s.home, map[string]*testrig.SSHD{"box": s.server})
	s.spec = tunnel.Spec{Host: "box", ConfigFile: filepath.Join(s.home, ".ssh", "config"), KeepLogin: time.Hour}
	s.check(os.WriteFile(filepath.Join(s.server.Home, "name"), []byte("box"), 0o600))
	t.Cleanup(func() { _, _ = holder.Release(context.Background()) })
	return s
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) write(name, text string) string {
	s.Helper()
	path := filepath.Join(s.home, name)
	s.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s *site) open(options tunnel.Options) (*tunnel.Pool, *tunnel.Route) {
	s.Helper()
	options.Holder = &holder.Program{Command: []string{os.Args[0], serveArgument}, Version: "test"}
	pool := tunnel.NewPool(options)
	s.Cleanup(func() { pool.Close() })
	route, err := tunnel.Resolve(s.Context(), s.spec)
	s.check(err)
	return pool, route
}

// read is the whole life of a process that reads one remote file.
func (s *site) read(options tunnel.Options, path string) (string, error) {
	s.Helper()
	pool, route := s.open(options)
	defer pool.Close()
	data, err := pool.ReadFile(s.Context(), route, path)
	return string(data), err
}

// command is what a process at a terminal passes.
var command = tunnel.Options{Terminal: true}

func (s *site) wantHost(options tunnel.Options, want string) {
	s.Helper()
	if got, err := s.read(options, "name"); got != want || err != nil {
		s.Fatalf("reached %q (%v), want %q", got, err, want)
	}
}

func (s *site) wantLogins(want int) {
	s.Helper()
	if got := s.server.Logins(); got != want {
		s.Fatalf("%d logins, want %d", got, want)
	}
}

func (s *site) wantFailure(err error, stage login.Stage, phrase string) {
	s.Helper()
	if failure, ok := errors.AsType[*login.Error](err); !ok || failure.Stage != stage || !strings.Contains(err.Error()+failure.Hint(), phrase) {
		s.Fatalf("want a failure at %q with %q, got: %v", stage, phrase, err)
	}
}

func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("it never happened that %s", what)
		}
	}
}

func TestLoginOutlivesItsProcessUntilItIsReleased(t *testing.T) {
	s := newSite(t)
	s.wantHost(command, "box")
	s.wantHost(command, "box")
	s.wantLogins(1)
	if held := holder.List(t.Context()); len(held) != 1 || !held[0].Up || held[0].PID == os.Getpid() {
		t.Fatalf("listed %+v", held)
	}
	if released, err := holder.Release(t.Context(), "another route"); len(released) != 0 || err != nil {
		t.Fatalf("another name released %+v, %v", released, err)
	}
	if released, err := holder.Release(t.Context(), s.spec.String()); len(released) != 1 || err != nil {
		t.Fatalf("released %+v, %v", released, err)
	}
	s.wantHost(command, "box")
	s.wantLogins(2)
}

func TestIdleLoginEnds(t *testing.T) {
	s := newSite(t)
	s.spec.KeepLogin = time.Millisecond
	s.wantHost(command, "box")
	s.eventually("the server is told", func() bool { return strings.Contains(s.server.Log(), "disconnected by user") })
}

func TestRouteWithoutKeepLoginTakesOnlyALoginThatIsHeldForAll(t *testing.T) {
	s := newSite(t)
	kept := s.spec
	s.wantHost(command, "box")
	s.spec.KeepLogin = 0
	s.wantHost(command, "box")
	s.wantLogins(2)
	pool, _ := s.open(command)
	s.check(pool.Hold(t.Context(), kept))
	s.wantHost(command, "box")
	s.wantLogins(2)
}

func TestErrorsKeepTheirMeaningAcrossTheSocket(t *testing.T) {
	s := newSite(t)
	_, err := s.read(command, "absent")
	s.wantFailure(err, login.StageFile, "Check the path")
	if !errors.Is(err, fs.ErrNotExist) || len(holder.List(t.Context())) != 1 {
		t.Fatalf("%v is not a holder's report of a missing file", err)
	}
}

func TestHoldersQuestionGoesToItsCaller(t *testing.T) {
	s := newSite(t)
	s.write(".ssh/known_hosts", "")
	_, err := s.read(tunnel.Options{}, "name")
	s.wantFailure(err, login.StageHostKey, "is not known")
	s.wantHost(tunnel.Options{ConfirmHostKey: func(_ context.Context, key prompt.HostKey) (bool, error) {
		return key.Fingerprint == ssh.FingerprintSHA256(s.server.HostKey), nil
	}}, "box")
	s.wantHost(tunnel.Options{}, "box")
	s.wantLogins(1)
}

func TestOnlyACachedReadIsAnsweredFromMemory(t *testing.T) {
	s := newSite(t)
	pool, route := s.open(command)
	want := func(read func(context.Context, *tunnel.Route, string) ([]byte, error), want string) {
		t.Helper()
		if got, err := read(t.Context(), route, "name"); string(got) != want {
			t.Fatalf("read %q (%v), want %q", got, err, want)
		}
	}
	want(pool.ReadFileCached, "box")
	s.check(os.WriteFile(filepath.Join(s.server.Home, "name"), []byte("new"), 0o600))
	want(pool.ReadFileCached, "box")
	want(pool.ReadFile, "new")
	want(pool.ReadFileCached, "new")
}
