package tunnel

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// compareWithSSH requires the settings that `ssh -G` prints, or a refusal where ssh refuses.
func compareWithSSH(t *testing.T, config, host string) {
	t.Helper()
	printed, sshErr := exec.Command("ssh", "-G", "-F", config, host).Output()
	route, err := Resolve(t.Context(), Spec{Host: host, ConfigFile: config})
	if sshErr != nil && err == nil {
		t.Fatalf("ssh refuses %s, we do not: %s\n%s", host, sshErr.(*exec.ExitError).Stderr, read(t, config)) //nolint:errorlint // Output does not wrap
	}
	if sshErr != nil {
		wantConfigError(t, err)
		return
	}
	if err != nil {
		t.Fatalf("ssh accepts %s, we do not: %v\n%s", host, err, read(t, config))
	}
	// To ssh, ~ is the account's home; to us it is $HOME.
	want := parsePrintedSettings(strings.ReplaceAll(string(printed), " "+localAccount().HomeDir+"/", " "+homeDir()+"/"))
	got := parsePrintedSettings(route.Settings())
	if want.usesDefaultKeys() && got.usesDefaultKeys() {
		want["identityfile"] = got["identityfile"] // the list differs between versions
	}
	if want.enabled("batchmode") && want.get("serveraliveinterval") == "300" {
		want["serveraliveinterval"] = got["serveraliveinterval"] // Debian's own default
	}
	if got.String() != want.String() {
		t.Fatalf("%s in\n%s\ngot:\n%s\nssh:\n%s", host, read(t, config), got, want)
	}
}

func TestRecordedConfigsResolveAsSSHDoes(t *testing.T) {
	cases, err := filepath.Glob("testdata/ssh-config-cases/*")
	check(t, err)
	if len(cases) < 49 {
		t.Fatalf("found only %d cases", len(cases))
	}
	for _, source := range cases {
		t.Run(filepath.Base(source), func(t *testing.T) {
			dir := t.TempDir()
			check(t, os.CopyFS(dir, os.DirFS(source)))
			run(t, "chmod", "-R", "go-w", dir)
			t.Setenv("HOME", filepath.Join(dir, "home"))
			t.Setenv("CASE_DIR", dir)
			compareWithSSH(t, filepath.Join(dir, "config"), strings.TrimSpace(read(t, filepath.Join(dir, "host"))))
		})
	}
}

var (
	generatedPatterns = []string{"*", "app", "App", "ap?", "app?", "a*", "*.test", "db.test", "* !app", "app\tdb.test", "!db.test", "?*p", "10.0.*", "unix/* unix%*"}
	plainLines        = []string{
		"HostName real.test", "HostName %h.Corp.test", "HostName 2001:DB8:0::1", "HostName 2001:DB8::A", "HostName 10.0.0.7",
		"User deploy", `User "ops"`, "User me@corp", "Port 2222", "Port 65535", "IdentityFile ~/.ssh/a", `IdentityFile "/k/b c"`,
		"IdentityFile /k/%r@%h", "IdentityFile none", "CertificateFile /k/c", "IdentitiesOnly Yes", "IdentitiesOnly false",
		"IdentityAgent none", "IdentityAgent /a/%n-%p-%u-%L-%i", "IdentityAgent SSH_AUTH_SOCK",
		"UserKnownHostsFile /k/one  /k/two", "UserKnownHostsFile none", "GlobalKnownHostsFile /k/g", "HostKeyAlias Pinned",
		"StrictHostKeyChecking no", "StrictHostKeyChecking Off", "StrictHostKeyChecking YES", "StrictHostKeyChecking accept-new",
		"ConnectTimeout 7", "ConnectTimeout 2m", "ConnectTimeout 010", "ServerAliveInterval 1h", "ServerAliveCountMax 0", "BatchMode yes",
		"ProxyJump none", "ProxyJump j1", "ProxyJump u@j1:2201,10.1.1.1", "ProxyJump j1,[::1]:22", "ProxyCommand none", "ProxyCommand nc  %h '%p'",
		"ControlPath ~/.ssh/cm-%r@%h:%p", "ControlPath none", "PubkeyAuthentication no", "PreferredAuthentications password", "AddressFamily inet",
		"Include extra", "Include conf.d/* absent", "SendEnv LANG LC_*", "# a comment", "",
	}
	oddLines = []string{
		"Match host *.test", "Match all", "Match user deploy", "Match final", `Host "app"`, "Host app,db.test", "User 'x'", "User a#b", "User a b",
		`IdentityFile /k/a\ b`, "Port 0", "Port 99999", "Port ssh", "Port", "Prot 22", "ConnectTimeout 1m30s", "ConnectTimeout soon", "HostName 10.1",
		`ProxyCommand "nc" "%h"`, "ProxyCommand nc %h # why", "ProxyJump ssh://u@j1:22", "ControlPath /c/%C", "IdentitiesOnly maybe", "User==x",
		"IdentityAgent ${CASE_DIR}/a", "IdentityAgent $CASE_DIR", "IdentityAgent /a/%k", "UserKnownHostsFile /k/%h", "RevokedHostKeys /k/%h",
		"IdentityAgent ${UNSET}/a", "IdentityAgent /a/%z", "ChallengeResponseAuthentication no", `"User" x`, "Include con*/a", "User x\f",
	}
)

func generateConfig(random *rand.Rand, odd bool, mayInclude bool) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var text strings.Builder
	end := pick("\n", "\n", "\r\n")
	for range 2 + random.IntN(14) {
		line := pick(plainLines...)
		switch roll := random.IntN(12); {
		case roll < 3:
			line = "Host " + pick(generatedPatterns...)
		case roll < 4 && odd:
			line = pick(oddLines...)
		}
		if strings.HasPrefix(line, "Include") && !mayInclude {
			continue
		}
		keyword, value, _ := strings.Cut(line, " ")
		if value != "" {
			line = pick(keyword, strings.ToLower(keyword), strings.ToUpper(keyword)) + pick(" ", " ", "\t", "=", " = ", "  ") + value
			if !strings.HasPrefix(keyword, "Proxy") {
				line += pick("", "", " ", "\t# note")
			}
		}
		text.WriteString(pick("", "  ", "\t") + line + end)
	}
	return strings.TrimSuffix(text.String(), pick("", end))
}

func TestGeneratedConfigsResolveAsSSHDoes(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("CASE_DIR", "/case")
	random := rand.New(rand.NewPCG(1, 2))
	const rounds = 250
	native := 0
	for round := range rounds {
		for _, name := range []string{"extra", "conf.d/a", "conf.d/B", "conf.d/.hidden"} {
			write(t, filepath.Join(home, ".ssh", name), generateConfig(random, false, false))
		}
		config := write(t, filepath.Join(home, "config"), generateConfig(random, round%3 == 0, true))
		if loaded, _ := loadSSHConfig(config); loaded.notPlain == nil {
			native++
		}
		compareWithSSH(t, config, []string{"app", "App", "db.test", "admin@app", "10.0.0.1", "appx"}[random.IntN(6)])
	}
	if native < rounds/2 {
		t.Fatalf("only %d of %d configs were read without ssh", native, rounds)
	}
}

// Each of these looks plain, and means something else to ssh than to Go's paths, white space and addresses.
func TestDeceptiveLinesResolveAsSSHDoes(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	write(t, filepath.Join(home, "dotfiles/ssh/d/a.conf"), "Port 5")
	check(t, os.Symlink(filepath.Join(home, "dotfiles/ssh"), filepath.Join(home, ".ssh")))
	write(t, filepath.Join(home, "dotfiles/work"), "HostName right.test")
	write(t, filepath.Join(home, "work"), "HostName wrong.test")
	for _, line := range []string{
		"Include ../work", "Include ~/.ssh/../wor*", "Include absent/../d/a.conf", "Include d/a.conf/", "Include d/*/", "Include d/a.conf/.", "Include ./d//*",
		"SendEnv \u00a0", "IdentityFile /a\u00a0", "UserKnownHostsFile /a\u00a0b", "ProxyCommand nc %h\u3000",
		"HostName ::1.2.3.4", "HostName ::102:304", "HostName ::FFFF:1.2.3.4", "HostName A:B", "HostName 1.0x2", "HostName 127.0.0.0X1", "HostName 0xdata.test",
		`ProxyJump "gate"`, "ProxyJump gate # the bastion", "IdentityAgent $HOME/agent", "IdentityAgent /a/%j", "ControlPath /a/%j",
		"ServerAliveInterval 999999h", "Compression maybe", "LogLevel loud", "ForwardAgent yes no",
	} {
		t.Run(line, func(t *testing.T) { compareWithSSH(t, configFileOf(t, line), "app") })
	}
}

func TestSystemFileComesAfterTheUsers(t *testing.T) {
	defer func(dir string) { systemSSHDir = dir }(systemSSHDir)
	systemSSHDir = t.TempDir()
	t.Setenv("HOME", t.TempDir())
	user := write(t, userConfigPath(), "User me")
	write(t, filepath.Join(systemSSHDir, "ssh_config.d", "site.conf"), "Host app\n User site\n Port 2201")
	for _, tail := range []string{"", "Match all\n"} {
		write(t, filepath.Join(systemSSHDir, "ssh_config"), "Include "+systemSSHDir+"/ssh_config.d/*.conf\n"+tail)
		wantEqual(t, "route", resolve(t, Spec{Host: "app"}).String(), "me@app:2201")
		wantEqual(t, "route of a named file", resolve(t, Spec{Host: "app", ConfigFile: user}).String(), "me@app:22")
	}
}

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
	target := resolve(t, Spec{Host: "app", ConfigFile: configFileOf(t, "Match all")}).target
	wantEqual(t, "known hosts", target.userKnownHosts[0], filepath.Join(homeDir(), ".ssh", "known_hosts"))
	wantEqual(t, "agent", target.agentSocket, filepath.Join(homeDir(), "agent"))
	wantEqual(t, "default keys", target.defaultKeys, true)
}

func TestNamedKeyJoinsThoseOfTheConfig(t *testing.T) {
	t.Parallel()
	config := configFileOf(t, "Host app\nIdentityFile ~/.ssh/id_ecdsa_sk\nIdentityFile ~/.ssh/id_ed25519_sk\nIdentityFile /work")
	for host, keys := range map[string]int{"app": 4, "other": 1} {
		target := resolve(t, Spec{Host: host, IdentityFile: "/named", ConfigFile: config}).target
		wantEqual(t, "first key", target.keyFiles[0], "/named")
		wantEqual(t, "keys of "+host, len(target.keyFiles), keys)
	}
}

func TestSilenceLimit(t *testing.T) {
	t.Parallel()
	for lines, want := range map[string]time.Duration{
		"": 15 * time.Second, "BatchMode yes\nMatch all": 15 * time.Second,
		"ServerAliveInterval 1m\nServerAliveCountMax 2":          2 * time.Minute,
		"ServerAliveInterval 60\nServerAliveCountMax 2147483647": longestSilence,
	} {
		wantEqual(t, lines, resolve(t, Spec{Host: "app", ConfigFile: configFileOf(t, lines)}).target.silenceLimit, want)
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

func TestWhatVersionsOfSSHReadDifferentlyIsLeftToSSH(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, lines := range []string{
		"ProxyJump none\nHost *\nProxyCommand nc %h %p", "RevokedHostKeys ~/revoked", "UserKnownHostsFile /k/%h", "UserKnownHostsFile ${HOME}/k",
		"ControlPath /c/%C", "ControlPath /c/%k", "IdentityAgent /a/%j", "IdentityAgent ${HOME}/a", "User %u", "Include %h",
	} {
		_, err := Resolve(t.Context(), Spec{Host: "app", ConfigFile: configFileOf(t, lines)})
		wantConfigError(t, err, "no ssh on the PATH")
	}
}

func TestUserConfigIsFoundThroughHOME(t *testing.T) {
	for _, tail := range []string{"", "Match all\n"} {
		home := t.TempDir()
		t.Setenv("HOME", home)
		write(t, filepath.Join(home, ".ssh", "config"), "Include more\n"+tail)
		write(t, filepath.Join(home, ".ssh", "more"), "Host app\n HostName real.test\n User me\n")
		route := resolve(t, Spec{Host: "app"})
		wantEqual(t, "route", route.String(), "me@real.test:22")
		wantEqual(t, "known hosts", route.target.userKnownHosts[0], filepath.Join(home, ".ssh", "known_hosts"))
		wantEqual(t, "first key", route.target.keyFiles[0], filepath.Join(home, ".ssh", "id_rsa"))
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

func TestHosts(t *testing.T) {
	t.Parallel()
	more := configFileOf(t, "Host \"quoted\" b\r\nMatch all\r\nHOST=c # not this\r\n")
	hosts, err := Hosts(configFileOf(t, "Host a b *.test !x w?b", "Include "+more, "Host d"))
	check(t, err)
	if want := []string{"a", "b", "d", "quoted", "c"}; !slices.Equal(hosts, want) {
		t.Fatalf("got %v, want %v", hosts, want)
	}
}
