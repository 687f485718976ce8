package testrig

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"maps"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// SSHD is a real SSH server on loopback, with its own host key and one authorized client key.
type SSHD struct {
	Port           int
	Addr           string
	User           string
	IdentityFile   string
	KnownHostsLine string // without a line end
	Home           string // the login's $HOME; Home/.ssh/authorized_keys may be changed
	HostKey        ssh.PublicKey

	daemon *daemon
}

// StartSSHD starts OpenSSH, and stops it when the test ends. The extra lines of sshd_config win over the rig's.
func StartSSHD(t testing.TB, extraConfigLines ...string) *SSHD {
	t.Helper()
	if os.Getuid() == 0 {
		// The folder's name is compiled into sshd, which wants it only when started by root.
		mustWork(t, os.MkdirAll("/run/sshd", 0o755))
	}
	s, dir := newAccount(t)
	s.HostKey = WriteKey(t, filepath.Join(dir, "host_key"))
	firstMatch := slices.IndexFunc(extraConfigLines, func(line string) bool { return strings.HasPrefix(line, "Match ") })
	if firstMatch < 0 {
		firstMatch = len(extraConfigLines)
	}
	lines := slices.Concat(extraConfigLines[:firstMatch], []string{
		"ListenAddress 127.0.0.1",
		fmt.Sprintf("HostKey %q", filepath.Join(dir, "host_key")),
		fmt.Sprintf("AuthorizedKeysFile %q", filepath.Join(s.Home, ".ssh", "authorized_keys")),
		fmt.Sprintf("SetEnv %q", "HOME="+s.Home),
		"PidFile none", "StrictModes no", "UsePAM no", "UseDNS no", "PermitUserRC no",
		"PasswordAuthentication no", "KbdInteractiveAuthentication no", "",
	}, extraConfigLines[firstMatch:])
	config := filepath.Join(dir, "sshd_config")
	mustWork(t, os.WriteFile(config, []byte(strings.Join(lines, "\n")+"\n"), 0o600))

	program := Tool(t, "sshd")
	s.daemon = &daemon{t: t, dir: dir, readyText: "Server listening on", loginText: "Accepted ",
		command: func(port string) []string { return []string{program, "-D", "-e", "-f", config, "-p", port} }}
	s.daemon.startOnFreePort()
	return s.at(s.daemon.port)
}

// newAccount prepares a home, a client key and the passwd file that the server sees.
func newAccount(t testing.TB) (s *SSHD, dir string) {
	t.Helper()
	me, err := user.Current()
	mustWork(t, err)
	dir = t.TempDir()
	s = &SSHD{User: me.Username, Home: filepath.Join(dir, "home"), IdentityFile: filepath.Join(dir, "client_key")}
	mustWork(t, os.MkdirAll(filepath.Join(s.Home, ".ssh"), 0o700))
	for name, text := range map[string]string{
		"home/.ssh/authorized_keys": string(ssh.MarshalAuthorizedKey(WriteKey(t, s.IdentityFile))),
		"passwd":                    fmt.Sprintf("%s:x:%s:%s::%s:/bin/sh\nsshd:x:65533:65533::/:/bin/false\n", s.User, me.Uid, me.Gid, s.Home),
		"group":                     fmt.Sprintf("rig:x:%s:\n", me.Gid),
	} {
		mustWork(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return s, dir
}

// Stop ends the server and every session it has.
func (s *SSHD) Stop() { s.daemon.stop() }

// Restart stops the server if it runs, and starts it on the same port with the same keys.
func (s *SSHD) Restart() {
	s.daemon.stop()
	mustWork(s.daemon.t, s.daemon.start())
}

// Logins counts the successful logins so far, across restarts.
func (s *SSHD) Logins() int { return strings.Count(s.Log(), s.daemon.loginText) }

// Processes gives the ids of the processes that serve logins now.
func (s *SSHD) Processes() []int { return descendants(s.daemon.process.Pid) }

// Log is all that the server has logged.
func (s *SSHD) Log() string { return s.daemon.log() }

// Via is the same server as seen through a link to it.
func (s *SSHD) Via(link *Link) *SSHD { return s.at(link.Port) }

func (s *SSHD) at(port int) *SSHD {
	seen := *s
	seen.Port = port
	seen.Addr = net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
	seen.KnownHostsLine = knownhosts.Line([]string{seen.Addr}, s.HostKey)
	return &seen
}

// WriteSSHConfig writes home/.ssh/config with an alias for each server, and home/.ssh/known_hosts with their keys.
func WriteSSHConfig(t testing.TB, home string, hosts map[string]*SSHD) {
	t.Helper()
	dir := filepath.Join(home, ".ssh")
	mustWork(t, os.MkdirAll(dir, 0o700))
	knownHosts := filepath.Join(dir, "known_hosts")
	var config, known strings.Builder
	for _, alias := range slices.Sorted(maps.Keys(hosts)) {
		s := hosts[alias]
		fmt.Fprintf(&config, "Host %s\n  HostName 127.0.0.1\n  Port %d\n  User %s\n  IdentityFile %q\n  IdentitiesOnly yes\n  UserKnownHostsFile %q\n",
			alias, s.Port, s.User, s.IdentityFile, knownHosts)
		known.WriteString(s.KnownHostsLine + "\n")
	}
	mustWork(t, os.WriteFile(filepath.Join(dir, "config"), []byte(config.String()), 0o600))
	mustWork(t, os.WriteFile(knownHosts, []byte(known.String()), 0o600))
}

// WriteKey writes a new Ed25519 private key to path, and returns its public half.
func WriteKey(t testing.TB, path string) ssh.PublicKey {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	mustWork(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	mustWork(t, err)
	mustWork(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	key, err := ssh.NewPublicKey(public)
	mustWork(t, err)
	return key
}

func mustWork(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
