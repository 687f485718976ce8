package sshconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "sshconfig-home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Setenv("HOME", home)
	os.Setenv("PATH", testrig.Path())
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func configFile(t *testing.T, text string) string {
	return write(t, filepath.Join(t.TempDir(), "config"), text)
}

func lookUp(t *testing.T, config, host string) (Settings, error) {
	t.Helper()
	to, err := ParseDestination(host)
	check(t, err)
	loaded, err := Load(config)
	check(t, err)
	return loaded.Lookup(t.Context(), to)
}

func settingsOf(t *testing.T, config string) Settings {
	t.Helper()
	s, err := lookUp(t, config, "app")
	check(t, err)
	return s
}

func TestSystemFileComesAfterTheUsers(t *testing.T) {
	defer func(dir string) { systemDir = dir }(systemDir)
	systemDir = t.TempDir()
	t.Setenv("HOME", t.TempDir())
	user := write(t, userConfigPath(), "User me")
	write(t, filepath.Join(systemDir, "ssh_config.d", "site.conf"), "Host app\n User site\n Port 2201")
	for _, tail := range []string{"", "Match all\n"} {
		write(t, filepath.Join(systemDir, "ssh_config"), "Include "+systemDir+"/ssh_config.d/*.conf\n"+tail)
		for config, want := range map[string]string{"": "me 2201", user: "me 22"} {
			if s := settingsOf(t, config); s.Get("user")+" "+s.Get("port") != want {
				t.Errorf("with -F %q, want %s in:\n%s", config, want, s)
			}
		}
	}
}

func TestWhatVersionsOfSSHReadDifferentlyIsLeftToSSH(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, lines := range []string{
		"ProxyJump none\nHost *\nProxyCommand nc %h %p", "RevokedHostKeys ~/revoked", "UserKnownHostsFile /k/%h", "UserKnownHostsFile ${HOME}/k",
		"ControlPath /c/%C", "ControlPath /c/%k", "IdentityAgent /a/%j", "IdentityAgent ${HOME}/a", "User %u", "Include %h",
	} {
		if _, err := lookUp(t, configFile(t, lines), "app"); err == nil || !strings.Contains(err.Error(), "no ssh on the PATH") {
			t.Errorf("%q gave %v", lines, err)
		}
	}
}

func TestVeryLongLineDoesNotStallTheLibrary(t *testing.T) {
	long := strings.Repeat("x", 3<<20)
	loaded, err := Load(configFile(t, "# "+long+"\nSendEnv "+long+"\nHost app"))
	check(t, err)
	if loaded.needsSSH == nil || !slices.Equal(Hosts(loaded.named), []string{"app"}) {
		t.Fatalf("got %v, with hosts %v", loaded.needsSSH, Hosts(loaded.named))
	}
}

func TestDefaultKeysOfAFutureSSHAreRecognised(t *testing.T) {
	printed := "user me\nhostname app\nport 22\n"
	for _, name := range []string{"id_rsa", "id_ecdsa", "id_ed25519", "id_yet_to_come"} {
		printed += "identityfile ~/.ssh/" + name + "\n"
	}
	t.Setenv("PATH", filepath.Dir(write(t, filepath.Join(t.TempDir(), "ssh"), "#!/bin/sh\nprintf '"+printed+"'")))
	for config, want := range map[string]bool{"Match all": true, "Match all\n" + printed: false} {
		if got := settingsOf(t, configFile(t, config)).UsesDefaultKeys(); got != want {
			t.Errorf("default keys are %v for:\n%s", got, config)
		}
	}
}

func TestMatchLineDoesNotLoseMLKEM(t *testing.T) {
	for lines, want := range map[string]bool{
		"":                                 true,
		"KexAlgorithms -diffie-hellman-*":  true,
		"KexAlgorithms ^curve25519-sha256": true,
		"Host old\nKexAlgorithms diffie-hellman-group14-sha1": true,
		"KexAlgorithms curve25519-sha256":                     false,
		"KexAlgorithms=ecdh-sha2-nistp256 # FIPS":             false,
		"KexAlgorithms -mlkem*":                               false,
	} {
		allowed := settingsOf(t, configFile(t, "Match all\n"+lines)).Get("kexalgorithms")
		if strings.Contains(allowed, "mlkem768x25519-sha256") != want {
			t.Errorf("%q gave %s", lines, allowed)
		}
	}
}

func TestUserNameInAProxyCommand(t *testing.T) {
	for _, c := range []struct{ user, command, want string }{
		{`CORP\pat`, `relay '%r@%h'`, `relay 'CORP\pat@app'`},
		{`CORP\pat`, `relay "%r" 100%%`, `relay "CORP\pat" 100%`},
		{`CORP\pat`, `relay %r`, `relay CORP\pat`},
		{`pat smith`, `relay "it's" '%r'`, `relay "it's" 'pat smith'`},
		{`build$`, `relay '%r'`, `relay 'build$'`},
		{`pat smith`, `relay %%r`, `relay %r`},
		{`pat smith`, `relay '' %r`, ""},
		{`pat smith`, `relay \'%r\'`, ""},
		{`o'neil`, `relay '%r'`, ""},
		{`$(id)`, `sh -c 'relay %r'`, ""},
		{`pat\`, `relay "%r"`, ""},
	} {
		got, err := Settings{"host": {"app"}, "hostname": {"app"}, "user": {c.user}, "proxycommand": {c.command}}.ProxyCommand()
		if got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%s in %s gave %q, %v", c.user, c.command, got, err)
		}
	}
}
