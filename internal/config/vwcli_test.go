package config

import (
	"strings"
	"testing"
)

func TestVwcliFindsTheProfileOfItsAddress(t *testing.T) {
	emptyHome(t)
	sshConfig := write(t, "~/ssh_config", "Host alias\n  HostName vw.example.test\nHost box\n  HostName 127.0.0.1\n  Port 2222\n")
	write(t, DefaultPath(), strings.ReplaceAll(`default = "production"
[images.production]
ssh = { host = "me@app.example.test:22", CONFIG }
[images.aliased]
ssh = { host = "alias", CONFIG }
[images.box]
ssh = { host = "box", CONFIG }
[images.unprotected]
host = "db.example.test"
[images.inner]
host = "db.example.test"
ssh = { host = "gate", CONFIG }
[images.local]
port = 9001
[images.east]
ssh = { host = "twin", jump = ["east"], CONFIG }
[images.west]
ssh = { host = "twin", jump = ["west"], CONFIG }
`, "CONFIG", "config_file = '"+sshConfig+"'"))
	for target, want := range map[[2]string]string{
		{"", ""}:                     "default",
		{"127.0.0.1", ""}:            "default",
		{"", "9001"}:                 "local",
		{"APP.example.test.", ""}:    "production",
		{"app.example.test", "9001"}: "default",
		{"vw.example.test", ""}:      "aliased",
		{"db.example.test", ""}:      "inner",
		{"gate", ""}:                 "default",
		{"twin", ""}:                 "both east and west",
	} {
		t.Setenv("VWCLI_HOST", target[0])
		t.Setenv("VWCLI_PORT", target[1])
		config, err := (&Loader{AsVwcli: true}).Load()
		if (err == nil && config.Default != want) || (err != nil && !strings.Contains(err.Error(), want+" lead")) {
			t.Errorf("%q: want %s, got %+v, %v", target, want, config, err)
		}
	}
}

func TestVwcliIsNotMisledByAProfileNamedDefault(t *testing.T) {
	emptyHome(t)
	write(t, DefaultPath(), "[images.default]\nport = 1")
	if got, err := load(t, &Loader{AsVwcli: true}).Profile(""); err != nil || got.Address() != "localhost:9999" {
		t.Fatalf("got %+v, %v", got, err)
	}
}
