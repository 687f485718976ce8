package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"clibridge/internal/localfile"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

const secret = "vw_feedfacefeedfacefeedfacefeedface"

func emptyHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{"XDG_CONFIG_HOME", "CLIBRIDGE_CONFIG", "VWCLI_HOST", "VWCLI_PORT", "VWCLI_API_KEY"} {
		t.Setenv(name, "")
	}
	return home
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	path = localfile.ExpandHome(path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, loader *Loader) *Config {
	t.Helper()
	config, err := loader.Load()
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestExampleHasEveryKey(t *testing.T) {
	const keyFile = "~/.clibridge/api-key"
	want := []Profile{
		{Name: "local", Host: DefaultHost, Port: 9999, Key: KeySource{File: keyFile}},
		{
			Name: "production", Host: DefaultHost, Port: 9999, ReadOnly: true, Timeout: 30 * time.Second, Listen: "19999",
			Key: KeySource{RemoteFile: keyFile}, SSH: &tunnel.Spec{Host: "app-prod", Jump: []string{"bastion"}, KeepLogin: 10 * time.Minute},
		},
		{Name: "staging", Host: DefaultHost, Port: 9999, Confirm: true, Key: KeySource{Env: "STAGING_BRIDGE_KEY"}, SSH: &tunnel.Spec{
			Host: "staging.example.com", User: "deploy", Port: 2222, IdentityFile: "~/.ssh/staging.pem",
			KnownHosts: "~/.ssh/known_hosts_staging", ConfigFile: "~/.ssh/config_staging",
		}},
		{
			Name: "ec2", Host: DefaultHost, Port: 9999,
			Key: KeySource{Command: strings.Fields("aws ssm get-parameter --name /vw/key --with-decryption --query Parameter.Value --output text")},
			SSH: &tunnel.Spec{
				Host:         "ec2-user@i-0123456789abcdef0",
				ProxyCommand: "aws ssm start-session --target %h --document-name AWS-StartSSHSession --parameters portNumber=%p",
			},
		},
		{Name: "lab", Host: "lab.example.com", Port: 9999, AllowCleartext: true, Key: KeySource{Value: "replace-with-the-key"}},
	}
	if got := load(t, &Loader{Path: "../../config.example.toml"}); got.Default != "local" || !reflect.DeepEqual(got.Profiles, want) {
		t.Fatalf("got %+v", got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	emptyHome(t)
	for name, forms := range map[string][]string{
		"config.toml": {
			"default = \"b\"\n[images.b]\nport = 1\napi_key = \"k\"\n[images.a.ssh]\nhost = \"h\"\njump = [\"j\"]\n",
			"\n\n Default = \" B \"\n\n[Images.b]  \n\tPORT=1\nApi_Key = 'k '\n[Images.a.SSH]\nHost = \"h\"\njump = [\" j\",]",
			"default = \"b\"\nimages.b = { port = 1, api_key = \"k\" }\nimages.a.ssh.host = \"h\"\nimages.a.ssh.jump = [\"j\"]\n",
		},
		"servers.json": {
			"{\"servers\": {\n\"z\": {\"host\": \"h\", \"port\": 1, \"apiKey\": \"k\"},\n\"a\": {}}}\n",
			"\n {\"Servers\": {\n\"z\": {\"HOST\": \" h\", \"port\": \" 1\", \"apikey\": \"k\"},\n\"a\": {\"apiKey\": null}}, \"default\": \"z\"}",
		},
	} {
		want := load(t, &Loader{Path: write(t, "~/"+name, forms[0])})
		for _, form := range forms {
			windows := strings.ReplaceAll(form, "\n", "\r\n")
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
			for _, content := range []string{form, windows, "\ufeff" + windows, wide} {
				if got := load(t, &Loader{Path: write(t, "~/"+name, content)}); !reflect.DeepEqual(got, want) {
					t.Errorf("%q gave %+v, not %+v", content, got, want)
				}
			}
		}
	}
}

func TestErrorsNameTheKeyAndNoSecret(t *testing.T) {
	emptyHome(t)
	for content, parts := range map[string][]string{
		"[images.a]\napikey = \"SECRET\"":                          {"images.a.apikey: unknown key", "did you mean api_key?"},
		"[images.a]\nreadonly = true":                              {"images.a.readonly", "did you mean read_only?"},
		"[image.a]\nport = 1":                                      {"image: unknown key", "did you mean images?"},
		"[images.a]\ndefault = \"a\"":                              {"images.a.default: unknown key", "top of the file"},
		"[images.a]\napi_key_command = []":                         {"images.a.api_key_command", "empty"},
		"[images.a.ssh]\nhost = \"h\"\njump = [\" \"]":             {"images.a.ssh.jump", "empty"},
		"[images.a]\nhost = \"[]\"":                                {"images.a.host", "not a host"},
		"[images.a.ssh]\nhost = \"h\"\nidentity = \"x\"":           {"images.a.ssh.identity", "identity_file"},
		"[images.a]\nport = \"SECRET\"":                            {"images.a.port: wrong type", "a number"},
		"[images.a]\nport = 70000":                                 {"images.a.port", "65535"},
		"[images.a]\nread_only = \"yes\"":                          {"images.a.read_only", "true or false"},
		"[images.a]\ntimeout = 30":                                 {"images.a.timeout", `"30s"`},
		"[images.a]\napi_key = [\"SECRET\"]":                       {"images.a.api_key: wrong type"},
		"[images.a]\napi_key_command = \"echo SECRET\"":            {"images.a.api_key_command", "a list"},
		"[images.a]\napi_key = SECRET":                             {"line 2", "quotes"},
		"[images.a]\napi_key = 0123feedface":                       {"line 2"},
		"[images.a]\napi_key = \"SECRET":                           {"line 2"},
		"[images.a]\nSECRET\n":                                     {"line"},
		"[images.a]\napi_key = \"\"":                               {"images.a.api_key", "empty"},
		"[images.a]\napi_key = \"SECRET\"\napi_key_env = \"K\"":    {"api_key and api_key_env"},
		"[images.a]\nport = 1\nPort = 2":                           {"twice"},
		"[images.a]\napi_key_remote_file = \"k\"":                  {"ssh table"},
		"[images.a]\nssh = \"host\"":                               {"images.a.ssh: wrong type", "a table"},
		"[images.a.ssh]":                                           {"images.a.ssh.host", "missing"},
		"[images.a]\nhost = \"h:9999\"":                            {"images.a.host", "port"},
		"[[images]]\nport = 1":                                     {"images: wrong type"},
		"default = \"prod\"\n[images.prod1]":                       {"default", `"prod"`, "did you mean prod1?"},
		"[images.a]\nport\u00a0= 1":                                {"line 2", "no-break space"},
		"[images.a]\napi_key = “SECRET”":                           {"line 2", "curly quotes"},
		"[images.a]\rport = 1\r":                                   {"CR alone"},
		"```toml\n[images.a]\n```\n":                               {"line 1", "take out the lines"},
		"{\"servers\":\n{“a”: {}}}":                                {"line 2", "curly quotes"},
		"# nothing":                                                {"no images"},
		"# caf\xe9":                                                {"UTF-8"},
		`{"servers": {"a": {"api_key": "SECRET"}}}`:                {"servers.a.api_key", "did you mean apiKey?"},
		`{"servers": {"a": {"port": "SECRET"}}}`:                   {"servers.a.port"},
		`{"servers": {"a": {}, "a": {"port": 1}}}`:                 {"twice"},
		`{"servers": {"a": {}}, "default": "b"}`:                   {"default", "there is: a"},
		"{\"servers\": {\"a\":\n{\"apiKey\": SECRET}}}":            {"line 2"},
		"[images.a]\nx = " + strings.Repeat("[", 1<<20):            {"nested"},
		"[images.a]\n" + strings.Repeat("a.", 100_000) + "b = 1\n": {"nested"},
	} {
		path := write(t, "~/config", strings.ReplaceAll(content, "SECRET", secret))
		_, err := (&Loader{Path: path}).Load()
		if !errors.As(err, new(*Error)) {
			t.Errorf("%.80q: got %v", content, err)
			continue
		}
		message := err.Error() + "\n" + text.Hint(err)
		for _, part := range append(parts, path) {
			if !strings.Contains(message, part) || strings.Contains(message, "feedface") {
				t.Errorf("%.80q: %.300q lacks %q, or has the secret", content, message, part)
			}
		}
	}
}

func TestSourcesInOrder(t *testing.T) {
	home := emptyHome(t)
	var flag string
	wantDefault := func(name string) {
		t.Helper()
		if got := load(t, &Loader{Path: flag}).Default; got != name {
			t.Fatalf("got %s, want %s", got, name)
		}
	}
	t.Setenv("VWCLI_PORT", "1234")
	if got := load(t, &Loader{}).Profiles[0]; got.Address() != "localhost:1234" || got.Name != "default" {
		t.Fatalf("got %+v", got)
	}
	write(t, "~/.clibridge/servers.json", `{"servers": {"older": {}, "alpha": {}}}`)
	wantDefault("older")
	write(t, "~/.config/clibridge/servers.json", `{"servers": {"old": {}}}`)
	wantDefault("old")
	write(t, "~/.config/clibridge/config.toml", "[images.usual]")
	wantDefault("usual")
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "xdg"))
	write(t, "~/xdg/clibridge/config.toml", "[images.xdg]")
	wantDefault("xdg")
	t.Setenv("CLIBRIDGE_CONFIG", "~/named.toml")
	if _, err := (&Loader{}).Load(); err == nil || !strings.Contains(err.Error(), "named.toml: no such file") {
		t.Fatalf("a missing file gave %v", err)
	}
	write(t, "~/named.toml", "[images.named]")
	wantDefault("named")
	flag = write(t, "~/flag.toml", "[images.flag]")
	wantDefault("flag")
}

func TestReloadNeverFallsBack(t *testing.T) {
	emptyHome(t)
	write(t, "~/.clibridge/servers.json", `{"servers": {"other": {}}}`)
	path := write(t, DefaultPath(), "[images.one]")
	loader := &Loader{}
	if first := load(t, loader); load(t, loader) != first {
		t.Fatal("an unchanged file was read anew")
	}
	write(t, path, "[images.two]")
	if got := load(t, loader).Default; got != "two" {
		t.Fatalf("got %s", got)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if config, err := loader.Load(); err == nil {
		t.Fatalf("went on to %+v", config)
	}
}

func TestSeveralImagesNeedAName(t *testing.T) {
	emptyHome(t)
	config := load(t, &Loader{Path: write(t, "~/c.toml", "[images.Prod]\n[images.prod]\n[images.test]")})
	for name, want := range map[string]string{"": "", "PROD": "", "prod": "prod", "Prod": "Prod", "TEST": "test"} {
		if got, err := config.Profile(name); got.Name != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", name, got.Name, err)
		}
	}
}

func TestServersJSONMayHaveRemarks(t *testing.T) {
	config, err := Parse("servers.json", `{"_comment": "ours", "servers": {"a": {"description": "the one", "port": 1}}}`)
	if err != nil || config.Profiles[0].Port != 1 || len(config.Warnings) != 2 {
		t.Fatalf("got %+v, %v", config, err)
	}
	for _, key := range []string{`"readOnly": "yes"`, `"ssh": "app"`, `"hots": "h"`, `"tunnel": {}`} {
		if _, err := Parse("servers.json", `{"servers": {"a": {`+key+`}}}`); err == nil {
			t.Errorf("%s was passed over", key)
		}
	}
}

func TestExposedKeyIsWarnedOf(t *testing.T) {
	emptyHome(t)
	for content, warnings := range map[string]int{"[images.a]\napi_key = \"k\"": 1, "[images.a]\napi_key_env = \"K\"": 0} {
		path := write(t, "~/c.toml", content)
		if err := os.Chmod(path, 0o644); err != nil {
			t.Fatal(err)
		}
		if got := load(t, &Loader{Path: path}).Warnings; len(got) != warnings {
			t.Errorf("%q: %q", content, got)
		}
	}
}

// FuzzParse holds that a file is either refused with an Error or gives profiles that can be dialled.
func FuzzParse(f *testing.F) {
	f.Add("default = \"a\"\n[images.a]\nport = 1\n[images.a.ssh]\nhost = \"h\"\njump = [\"j\"]")
	f.Add(`{"servers": {"a": {"host": "h", "port": "1", "apiKey": "k"}}, "default": "a"}`)
	f.Fuzz(func(t *testing.T, content string) {
		config, err := Parse("config", content)
		if err != nil {
			if !errors.As(err, new(*Error)) {
				t.Fatalf("%q gave %v", content, err)
			}
			return
		}
		for _, profile := range config.Profiles {
			if profile.Name == "" || profile.Host == "" || checkPort("", profile.Port) != nil || len(profile.Key.Names()) > 1 {
				t.Fatalf("%q gave %+v", content, profile)
			}
		}
	})
}
