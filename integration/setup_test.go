package integration

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/testrig"
)

func quietSetup(args ...string) []string {
	return append([]string{"setup", "--yes", "--test=false"}, args...)
}

func TestSetupWithNoTerminal(t *testing.T) {
	t.Parallel()
	s, image := newHops(t), startBank(t, testrig.GNU)
	s.write(".ssh/known_hosts", s.bastion.Via(s.link).KnownHostsLine+"\n")
	args := []string{"setup", "--ssh", "app", "--jump", "bastion", "--port", strconv.Itoa(image.Port)}
	s.fails(2, args...).has("--yes")

	s.run(append(args, "--dry-run")...).has("+[images.app.ssh]", "Would write", "claude mcp add visualworks -s user -- "+binary+" mcp")
	if s.exists(".config") || s.bastion.Logins() > 0 {
		t.Fatal("a dry run did something")
	}
	fingerprint := ssh.FingerprintSHA256(s.app.HostKey)
	report, _ := s.exits(3, append(args, "--yes")...)
	report.has("--accept-host-key " + fingerprint)
	s.run(append(args, "--yes", "--accept-host-key", fingerprint, "--test=false")...).has("needs no change", "There is no claude on the PATH")
	s.run("eval", "3 + 4").has("7")
}

func TestSetupAgainKeepsTheRest(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const first = "# Mine.\n[images.one]\nport = 1 # odd\nread_only = true\n"
	u.write(configFile, first)
	u.typing(imageKey + "\n").run(quietSetup("--local", "-i", "two", "--port", "2", "--api-key-stdin")...).lacks(imageKey)
	u.run(quietSetup("-i", "one", "--port", "3")...)
	u.read(configFile).is("default = \"one\"\n\n# Mine.\n[images.one]\nport = 3 # odd\nread_only = true\n\n[images.two]\nport = 2\napi_key = \"" + imageKey + `"`)
	u.read(configFile + ".bak").is(strings.TrimSpace(first))
	u.wantPrivate(configFile + ".bak2")
	u.run(quietSetup("-i", "two", "--no-key", "--dry-run")...).has(`-api_key = "(hidden)"`).lacks(imageKey)
}

func TestSetupLeavesABrokenConfigAlone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, "[images.one]\nprot = 1\n")
	u.fails(2, quietSetup("--local")...).has("did you mean port?")
	u.read(configFile).is("[images.one]\nprot = 1")
}

func TestSetupChangesOneImage(t *testing.T) {
	t.Parallel()
	for name, example := range map[string]struct{ before, flags, after string }{
		"timeout": {"[images.a]\nport = 1\n", "-i a --timeout 45", "[images.a]\nport = 1\ntimeout = \"45s\""},
		"user and port are in the host": {
			"[images.a.ssh]\nhost = \"h\"\nuser = \"u\"\nport = 1\n", "-i a --ssh v@g:2", "[images.a.ssh]\nhost = \"v@g:2\"",
		},
		"jump for a proxy": {
			"[images.a.ssh]\nhost = \"h\"\nproxy_command = \"p\"\n", "-i a --jump j", "[images.a.ssh]\nhost = \"h\"\njump = [\"j\"]",
		},
		"read data":      {"[images.a]\nport = 1\nconfirm = true\n", "-i a --read-data", "[images.a]\nport = 1\nconfirm = true\nread_data = true"},
		"listen":         {"[images.a]\nport = 1\n", "-i a --listen 9998", "[images.a]\nport = 1\nlisten = \"9998\""},
		"this machine":   {"[images.a]\nhost = \"inner\"\nssh.host = \"h\"\n", "-i a --local", "[images.a]"},
		"as it is typed": {"\ufeff[Images.a]\r\nport = 1", "-i A --host [::1]", "[Images.a]\r\nport = 1\r\nhost = \"::1\"\r"},
		"no image left":  {"default = \"gone\" # mine\n", "--local", "default = \"local\" # mine\n\n[images.local]\nport = 9999"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.write(configFile, example.before)
			u.run(quietSetup(strings.Fields(example.flags)...)...)
			u.read(configFile).is(example.after)
		})
	}
}

func TestSetupAddsASecondImageOfAHost(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run(quietSetup("--ssh", "app", "--jump", "bastion", "--port", "9001", "--read-only")...)
	u.run(quietSetup("--ssh", "app", "--port", "9002")...).lacks("moves")
	u.run(quietSetup("--ssh", "app", "--port", "9002")...).has("needs no change")
	u.run(quietSetup("--local", "--port", "9003")...)
	u.run(quietSetup("--local", "--port", "9004")...)
	u.run("images").is("app: 127.0.0.1:9001 via ssh bastion -> app (key, read-only, default)\napp-9002: 127.0.0.1:9002 via ssh bastion -> app (key)\n" +
		"local: 127.0.0.1:9003 (no key)\nlocal-9004: 127.0.0.1:9004 (no key)")
}

func TestSetupRefusesMistakenFlags(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const before = "[images.production]\nhost = \"inner\"\nallow_cleartext = true\napi_key_env = \"K\"\nssh.host = \"production:1\""
	u.write(configFile, before)
	for flags, complaint := range map[string]string{
		"--local --ssh app":                               "give --ssh or --local, not both",
		"--no-key --api-key-env K":                        "give --api-key-env or --no-key, not both",
		"-i new --ssh=":                                   "--ssh is empty",
		"-i new --ssh h --jump=":                          "--jump is empty",
		"-i production --listen nowhere":                  "HOST:PORT",
		"-i production --listen 70000":                    "HOST:PORT",
		"-i production --port 0":                          "1 to 65535",
		"-i prodution --read-only":                        "did you mean production?",
		"--ssh production:2":                              "give --image",
		"-i production --host h:1":                        "not a host name",
		"-i production --host other":                      "unencrypted",
		"-i production --api-key-env vw_feedfacefeedface": "not its value",
	} {
		_, said := u.exits(2, quietSetup(strings.Fields(flags)...)...)
		said.has(complaint).lacks("feedface")
		u.read(configFile).is(before)
	}
}

func TestSetupKeepsALinkedConfig(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	check(t, os.Symlink("dotfiles/real.toml", u.path("link.toml")))
	args := quietSetup("--config", "link.toml", "--local")
	_, complaint := u.exits(1, args...)
	complaint.has("is a link to dotfiles/real.toml")
	u.write("dotfiles/real.toml", "")
	u.run(args...)
	u.read("dotfiles/real.toml").has("[images.local]")
}

func TestSetupImportsServersJSON(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".clibridge/servers.json", `{"servers":{"near":{"port":"9001"},"far":{"host":"vw.example.test","port":9002,"apiKey":"far-key"}},"default":"far"}`)
	u.run(quietSetup()...).lacks("far-key")
	u.read(configFile).is("default = \"far\"\n\n[images.near]\nhost = \"localhost\"\nport = 9001\n\n" +
		"[images.far]\nhost = \"vw.example.test\"\nport = 9002\nallow_cleartext = true\napi_key = \"far-key\"")
}

func TestSetupImportsTheEnvironmentAndANamedFile(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("VWCLI_PORT=9003", "VWCLI_API_KEY=env-key")
	u.run(quietSetup()...)
	u.read(configFile).has("[images.default]\nhost = \"localhost\"\nport = 9003\napi_key = \"env-key\"")
	u.write("named.json", `{"servers":{"named":{}}}`)
	u.run(quietSetup("--config", "named.json")...)
	u.read(configFile).has("default = \"default\"", "[images.named]")
}

func TestSetupNeverPassesOverTheOldConfiguration(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("VWCLI_PORT=9003")
	u.fails(2, "setup", "--print", "codex").has("VWCLI_*")
	u.write(".clibridge/servers.json", "caf\xe9")
	u.fails(2, quietSetup()...).has("servers.json", "--import=false")
	u.fails(2, quietSetup("--config", "missing.json")...).has("missing.json")
}

// The printed lines are run as they are, in an image on the remote account.
func TestSetupWritesTheFileInOntoTheHost(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	check(t, os.RemoveAll(s.app.Home+"/.clibridge"))
	report, _ := s.exits(3, "setup", "--yes", "--ssh", "app", "--jump", "bastion", "--port", strconv.Itoa(closedPort(t)), "--install", "remote", "--dialect", "gnu")
	_, lines, _ := strings.Cut(report.has("Wrote "+s.app.Home+"/.clibridge/CliBridge.st").text, "evaluate:\n\n")
	lines, _, _ = strings.Cut(lines, "At its prompt")

	s.write("start.st", lines+"\nstdout nextPutAll: 'started'; nl; flush.\n"+regexp.MustCompile(`Processor .*`).FindString(report.text))
	s.with("HOME="+s.app.Home, "PATH="+os.Getenv("PATH")).running(testrig.Tool(t, "gst")).start("start.st").await("started")
	s.run("setup", "--yes").has("Ready.")
}
