package tunnel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clibridge/internal/localfile"
)

func TestIncludedFileThatOthersControlIsRefused(t *testing.T) {
	t.Parallel()
	changes := []func(string) error{func(path string) error { return os.Chmod(path, 0o666) }}
	if os.Geteuid() == 0 { // only root can give a file away
		changes = append(changes, func(path string) error { return os.Chown(path, 65534, 65534) })
	}
	for _, change := range changes {
		included := configFileOf(t, "HostName elsewhere.test")
		check(t, change(included))
		_, err := Resolve(t.Context(), Spec{Host: "app", ConfigFile: configFileOf(t, "Include "+included)})
		wantConfigError(t, err, "Bad owner or permissions", included)
	}
}

// An older ssh leaves ~ in every path, and has fewer default keys.
func TestAnswerOfAnOlderSSH(t *testing.T) {
	printed := "user me\nhostname app\nport 22\nuserknownhostsfile ~/.ssh/known_hosts ~/.ssh/known_hosts2\nidentityagent ~/agent\n"
	for _, name := range []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"} {
		printed += "identityfile ~/.ssh/" + name + "\n"
	}
	ssh := script(t, "printf '"+printed+"'")
	check(t, os.Rename(ssh, filepath.Join(filepath.Dir(ssh), "ssh")))
	t.Setenv("PATH", filepath.Dir(ssh))
	target := resolve(t, Spec{Host: "app", ConfigFile: configFileOf(t, "Match all")}).target()
	wantEqual(t, "known hosts", target.UserKnownHosts[0], filepath.Join(localfile.Home(), ".ssh", "known_hosts"))
	wantEqual(t, "agent", target.AgentSocket, filepath.Join(localfile.Home(), "agent"))
	wantEqual(t, "default keys", target.DefaultKeys, true)
}

func TestNamedKeyJoinsThoseOfTheConfig(t *testing.T) {
	t.Parallel()
	config := configFileOf(t, "Host app\nIdentityFile ~/.ssh/id_ecdsa_sk\nIdentityFile ~/.ssh/id_ed25519_sk\nIdentityFile /work")
	for host, keys := range map[string]int{"app": 4, "other": 1} {
		target := resolve(t, Spec{Host: host, IdentityFile: "/named", ConfigFile: config}).target()
		wantEqual(t, "first key", target.KeyFiles[0], "/named")
		wantEqual(t, "keys of "+host, len(target.KeyFiles), keys)
	}
}

func TestSilenceLimit(t *testing.T) {
	t.Parallel()
	for lines, want := range map[string]time.Duration{
		"": 15 * time.Second, "BatchMode yes\nMatch all": 15 * time.Second,
		"ServerAliveInterval 1m\nServerAliveCountMax 2":          2 * time.Minute,
		"ServerAliveInterval 60\nServerAliveCountMax 2147483647": 365 * 24 * time.Hour,
	} {
		wantEqual(t, lines, resolve(t, Spec{Host: "app", ConfigFile: configFileOf(t, lines)}).target().SilenceLimit, want)
	}
}

func TestWithoutSSHOnlyPlainFilesResolve(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	plain := "Host app\r\n  HostName real.test # main\r\n  User me\r\n"
	wantEqual(t, "route", resolve(t, Spec{Host: "app", ConfigFile: configFileOf(t, plain)}).String(), "me@real.test:22")

	included := configFileOf(t, plain+"Match user me\n  Port 2\n")
	_, err := Resolve(t.Context(), Spec{Host: "app", ConfigFile: configFileOf(t, "Include "+included)})
	wantConfigError(t, err, included+" line 4", "match", "no ssh on the PATH")
}

func TestUserConfigIsFoundThroughHOME(t *testing.T) {
	for _, tail := range []string{"", "Match all\n"} {
		home := t.TempDir()
		t.Setenv("HOME", home)
		write(t, filepath.Join(home, ".ssh", "config"), "Include more\n"+tail)
		write(t, filepath.Join(home, ".ssh", "more"), "Host app\n HostName real.test\n User me\n")
		route := resolve(t, Spec{Host: "app"})
		wantEqual(t, "route", route.String(), "me@real.test:22")
		wantEqual(t, "known hosts", route.target().UserKnownHosts[0], filepath.Join(home, ".ssh", "known_hosts"))
		wantEqual(t, "first key", route.target().KeyFiles[0], filepath.Join(home, ".ssh", "id_rsa"))
	}
}

const chainConfig = `
Host app
  HostName 10.0.0.9
  ProxyJump inner
Host inner
  HostName inner.test
  User in
  Port 2201
  ProxyJump outer
Host outer
  User out
Host side
  ProxyJump never
Host ping
  ProxyJump pong
Host pong
  ProxyJump ping
Host behind-loop
  ProxyJump ping
Host grow*
  ProxyJump %nx
Host token
  ProxyJump gate-%h
Host *
  User me
`

func TestChains(t *testing.T) {
	t.Parallel()
	config := configFileOf(t, chainConfig)
	for want, spec := range map[string]Spec{
		"out@outer:22 -> in@inner.test:2201 -> me@10.0.0.9:22": {Host: "app"},
		"out@outer:22 -> me@side:22 -> me@10.0.0.9:22":         {Host: "app", Jump: []string{"outer", "side"}},
		"a@outer:1 -> b@[::1]:2 -> c@10.0.0.9:3":               {Host: "c@app:3", Jump: []string{"a@outer:1, ssh://b@[::1]:2"}},
		"y@10.0.0.9:5":                                         {Host: "x@app:4", User: "y", Port: 5, Jump: []string{"none"}},
		"me@10.0.0.9:22":                                       {Host: "app", ProxyCommand: "relay %h"},
		"me@[2001:db8::1]:22":                                  {Host: "2001:db8::1"},
		"me@gate-token:22 -> me@token:22":                      {Host: "token"},
	} {
		spec.ConfigFile = config
		wantEqual(t, "route", resolve(t, spec).String(), want)
	}
	quoted := configFileOf(t, "User me", "Host app", `ProxyJump "gate"`)
	wantEqual(t, "route", resolve(t, Spec{Host: "app", ConfigFile: quoted}).String(), "me@gate:22 -> me@app:22")
}

func TestLoopsAreErrors(t *testing.T) {
	t.Parallel()
	config := configFileOf(t, strings.ReplaceAll(chainConfig, "%", ""))
	_, err := Resolve(t.Context(), Spec{Host: "ping", ConfigFile: config})
	wantConfigError(t, err, "loop", "ping", "pong")
	wantConfigError(t, try(t, resolve(t, Spec{Host: "behind-loop", ConfigFile: config})), "loop")
	_, err = Resolve(t.Context(), Spec{Host: "grow", ConfigFile: configFileOf(t, chainConfig)})
	wantConfigError(t, err, "loop")
}

func TestBadSpecs(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		spec Spec
		want string
	}{
		{Spec{}, "not an SSH host"},
		{Spec{Host: "-oProxyCommand=x"}, "not an SSH host"},
		{Spec{Host: "a;b"}, "not an SSH host"},
		{Spec{Host: "$(x)@a"}, "not an SSH host"},
		{Spec{Host: "[::1"}, "not an SSH host"},
		{Spec{Host: "a:0"}, "bad port"},
		{Spec{Host: "a", Port: 70000}, "not an SSH port"},
		{Spec{Host: "a", User: "`x`"}, "not an SSH user"},
		{Spec{Host: "a", Jump: []string{"b", ""}}, "not an SSH host"},
		{Spec{Host: "a", Jump: []string{"b"}, ProxyCommand: "c"}, "both set"},
		{Spec{Host: "a", User: "two words", ProxyCommand: "relay %r"}, "not safe"},
		{Spec{Host: "a", ProxyCommand: "relay %h", ConfigFile: configFileOf(t, `HostName "x;y"`)}, ""},
		{Spec{Host: "a", ProxyCommand: "relay 100%"}, "unknown token"},
		{Spec{Host: "a", IdentityFile: "${TUNNEL_UNSET}/key"}, "TUNNEL_UNSET"},
		{Spec{Host: "a", ConfigFile: "/absent/config"}, "/absent/config: no such file"},
		{Spec{Host: "a", ConfigFile: configFileOf(t, "\nProt 22")}, "line 2"},
		{Spec{Host: "a", ConfigFile: configFileOf(t, "\uFEFFHost a")}, "byte order mark"},
		{Spec{Host: "a", ConfigFile: configFileOf(t, "Ciphers -aes*,chacha*")}, "no algorithm"},
	} {
		_, err := Resolve(t.Context(), c.spec)
		wantConfigError(t, err, c.want)
	}
}

func TestEditedConfigIsReadAgain(t *testing.T) {
	t.Parallel()
	config := configFileOf(t)
	for _, host := range []string{"old.test", "new.test"} {
		write(t, config, "User me\nHostName "+host)
		wantEqual(t, "route", resolve(t, Spec{Host: "app", ConfigFile: config}).String(), "me@"+host+":22")
	}
}
