package sshconfig

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"clibridge/internal/localfile"
)

// compareWithSSH requires the settings that `ssh -G` prints, or a refusal where ssh refuses.
func compareWithSSH(t *testing.T, config, host string) {
	t.Helper()
	printed, sshErr := exec.Command("ssh", "-G", "-F", config, host).Output()
	got, err := lookUp(t, config, host)
	if (sshErr == nil) != (err == nil) {
		t.Fatalf("for %s, ssh gives %v and we give %v:\n%s", host, sshErr, err, read(t, config))
	}
	if err != nil {
		return
	}
	// To ssh, ~ is the account's home; to us it is $HOME.
	want := parsePrinted(strings.ReplaceAll(string(printed), " "+localfile.Account().HomeDir+"/", " "+localfile.Home()+"/"))
	// These defaults differ between versions and builds.
	builtIn := builtInSettings()
	if slices.Equal(want["identityfile"], builtIn["identityfile"]) != got.UsesDefaultKeys() {
		t.Fatalf("default keys are %v, but ssh has %v", got.UsesDefaultKeys(), want["identityfile"])
	} else if got.UsesDefaultKeys() {
		want["identityfile"] = got["identityfile"]
	}
	if slices.Equal(want["globalknownhostsfile"], builtIn["globalknownhostsfile"]) && strings.HasPrefix(got.Get("globalknownhostsfile"), systemDir) {
		want["globalknownhostsfile"] = got["globalknownhostsfile"]
	}
	if want.Enabled("batchmode") && want.Get("serveraliveinterval") == "300" {
		want["serveraliveinterval"] = got["serveraliveinterval"] // This default is Debian's own.
	}
	if got.String() != want.String() {
		t.Fatalf("%s in\n%s\ngot:\n%s\nssh:\n%s", host, read(t, config), got, want)
	}
}

var builtInSettings = sync.OnceValue(func() Settings {
	printed, _ := exec.Command("ssh", "-G", "-F", os.DevNull, "app").Output()
	return parsePrinted(string(printed))
})

func TestRecordedConfigsResolveAsSSHDoes(t *testing.T) {
	cases, err := filepath.Glob("testdata/ssh-config-cases/*")
	check(t, err)
	if len(cases) < 50 {
		t.Fatalf("found only %d cases", len(cases))
	}
	for _, source := range cases {
		t.Run(filepath.Base(source), func(t *testing.T) {
			dir := t.TempDir()
			check(t, os.CopyFS(dir, os.DirFS(source)))
			check(t, exec.Command("chmod", "-R", "go-w", dir).Run())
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
		"UserKnownHostsFile /k/one  /k/two", `UserKnownHostsFile "/k/quoted"`, "UserKnownHostsFile none", "GlobalKnownHostsFile /k/g", "HostKeyAlias Pinned",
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
		if loaded, _ := Load(config); loaded.needsSSH == nil {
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
		t.Run(line, func(t *testing.T) { compareWithSSH(t, configFile(t, line), "app") })
	}
}
