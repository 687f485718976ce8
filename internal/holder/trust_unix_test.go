//go:build unix

package holder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/holder"
	"clibridge/internal/login"
	"clibridge/internal/testrig"
	"clibridge/tunnel"
)

func TestRevokedHostKeyEndsAKeptLogin(t *testing.T) {
	for _, source := range []string{"known_hosts", "KnownHostsCommand"} {
		t.Run(source, func(t *testing.T) {
			s := newSite(t)
			file := ".ssh/known_hosts"
			if source == "KnownHostsCommand" {
				file = "from-command"
				s.prepend("KnownHostsCommand /bin/cat " + s.write(file, ""))
			}
			s.wantHost(command, "box")
			s.write(file, s.server.KnownHostsLine+"\n# another edit\n")
			s.wantHost(command, "box")
			s.wantLogins(1)

			s.write(file, s.server.KnownHostsLine+"\n@revoked "+s.server.KnownHostsLine)
			pool, route := s.open(command)
			s.wantFailure(pool.Check(t.Context(), route, s.server.Addr, func(login.Step) {}), login.StageHostKey, "revoked")
			s.eventually("the login ends", func() bool { return len(s.server.Processes()) == 0 })
		})
	}
}

func TestRevokedHostKeyEndsTheConnectionsOfAProcessThatKeepsRunning(t *testing.T) {
	s := newSite(t)
	pool, route := s.open(tunnel.Options{})
	conn, err := pool.Dial(t.Context(), route, s.server.Addr)
	s.check(err)
	defer conn.Close()
	s.write(".ssh/known_hosts", "@revoked "+s.server.KnownHostsLine)
	pool.EndUntrusted(t.Context(), route)
	_, err = conn.Write([]byte("x"))
	s.wantFailure(err, login.StageHostKey, "revoked")
	s.eventually("the login ends", func() bool { return len(s.server.Processes()) == 0 })
}

func (s *site) prepend(line string) {
	config, err := os.ReadFile(s.spec.ConfigFile)
	s.check(err)
	s.write(".ssh/config", line+"\n"+string(config))
}

// pickHostByVariable makes $SITE choose between "box" and "standby", which the same keys open. Only an inner script
// names the variable, unless outer does too.
func (s *site) pickHostByVariable(outer string) {
	standby := testrig.StartSSHD(s.T, "AuthorizedKeysFile "+filepath.Join(s.server.Home, ".ssh", "authorized_keys"))
	s.check(os.WriteFile(filepath.Join(standby.Home, "name"), []byte("standby"), 0o600))
	s.write(".ssh/known_hosts", s.server.KnownHostsLine+"\n* "+string(ssh.MarshalAuthorizedKey(standby.HostKey)))
	inner := s.write("inner", fmt.Sprintf(`port=%d; [ "$SITE" = standby ] && port=%d; exec 3<>/dev/tcp/127.0.0.1/$port; cat <&3 & exec cat >&3`,
		s.server.Port, standby.Port))
	s.prepend("ProxyCommand sh " + s.write("outer", outer+"\nexec bash "+inner))
	s.Setenv("CLAUDECODE", "")
	s.Setenv("SITE", "")
	s.check(os.Unsetenv("SITE"))
}

func TestProxyCommandSharesALoginOnlyUnderTheSameVariables(t *testing.T) {
	s := newSite(t)
	s.pickHostByVariable("")
	t.Setenv("SITE", "standby")
	s.wantHost(command, "standby")
	s.check(os.Unsetenv("SITE"))
	s.wantHost(tunnel.Options{}, "box")
	t.Setenv("TMUX_PANE", "%7")
	s.wantHost(command, "box")
	s.wantLogins(1)
	t.Setenv("SITE", "standby")
	s.wantHost(tunnel.Options{}, "standby")
}

func TestMCPServerWithFewerVariablesUsesALoginThatIsHeldForAll(t *testing.T) {
	s := newSite(t)
	s.pickHostByVariable("")
	t.Setenv("EDITOR_OF_CHOICE", "ed")
	pool, _ := s.open(command)
	s.check(pool.Hold(t.Context(), s.spec))
	s.check(os.Unsetenv("EDITOR_OF_CHOICE"))
	s.wantHost(tunnel.Options{}, "box")
	s.wantLogins(1)
	t.Setenv("SITE", "standby")
	s.wantHost(tunnel.Options{}, "standby")
}

// holdWith is `SITE=site clibridge login`.
func (s *site) holdWith(site string) {
	s.Setenv("SITE", site)
	pool, _ := s.open(command)
	s.check(pool.Hold(s.Context(), s.spec))
	s.check(os.Unsetenv("SITE"))
}

func TestMCPServerDoesNotChooseBetweenLogins(t *testing.T) {
	s := newSite(t)
	s.pickHostByVariable("")
	s.wantHost(tunnel.Options{}, "box")
	s.holdWith("standby")
	s.wantHost(tunnel.Options{}, "box")
	s.wantLogins(1)

	_, err := holder.Release(t.Context())
	s.check(err)
	s.holdWith("standby")
	s.holdWith("main")
	s.wantHost(tunnel.Options{}, "box")
	s.wantLogins(3)
}

func TestMCPServerUnderClaudeCodeHasLostNoVariable(t *testing.T) {
	s := newSite(t)
	s.pickHostByVariable("")
	s.holdWith("standby")
	t.Setenv("CLAUDECODE", "1")
	s.wantHost(tunnel.Options{}, "box")
}

func TestVariableThatAScriptNamesCountsEvenForALoginThatIsHeldForAll(t *testing.T) {
	s := newSite(t)
	s.pickHostByVariable("export SITE")
	t.Setenv("SITE", "standby")
	pool, _ := s.open(command)
	s.check(pool.Hold(t.Context(), s.spec))
	s.check(os.Unsetenv("SITE"))
	s.wantHost(tunnel.Options{}, "box")
}

func TestHungHolderIsReplacedAndEndsWhenItWakes(t *testing.T) {
	s := newSite(t)
	s.wantHost(command, "box")
	hung := holder.List(t.Context())[0].PID
	s.check(syscall.Kill(hung, syscall.SIGSTOP))
	wake := sync.OnceFunc(func() { _ = syscall.Kill(hung, syscall.SIGCONT) })
	defer wake()
	s.wantHost(command, "box")
	s.wantHost(command, "box")
	s.wantLogins(2)

	wake()
	s.eventually("the hung holder ends", func() bool { return syscall.Kill(hung, 0) != nil })
	s.wantHost(command, "box")
	s.wantLogins(2)
}
