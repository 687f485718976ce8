package setup

import (
	"slices"
	"strings"
	"testing"
	"time"

	"clibridge/internal/config"
	"clibridge/tunnel"
)

func TestRewriteKeepsWhatItDoesNotChange(t *testing.T) {
	const commented = `# Our images.
[images.prod] # careful
  Port = 1 # was "#2"
api_key_command = [
  "pass", # [not a table]
  "show",
]
read_only = true

# Behind the bastion.
[images.prod.ssh]
host = "a#b"
`
	for name, example := range map[string]struct {
		before, after string
		change        func(*config.Config)
	}{
		"update": {
			commented,
			strings.NewReplacer("Port = 1", "port = 2", "api_key_command = [\n  \"pass\", # [not a table]\n  \"show\",\n]\nread_only = true\n",
				"# [not a table]\nread_only = true\napi_key_env = \"K\"\n", `host = "a#b"`, "host = \"a#b\"\njump = [\"j\"]").Replace(commented),
			func(c *config.Config) {
				c.Profiles[0].Port, c.Profiles[0].Key = 2, config.KeySource{Env: "K"}
				c.Profiles[0].SSH = &tunnel.Spec{Host: "a#b", Jump: []string{"j"}}
			},
		},
		"add, and the default stays": {
			commented,
			"default = \"prod\"\n\n" + commented + "\n[images.\"x.y \\\"z\\\"\"]\nport = 9999\n",
			func(c *config.Config) {
				c.Profiles = append(c.Profiles, config.Profile{Name: `x.y "z"`, Host: config.DefaultHost, Port: 9999})
			},
		},
		"no more ssh": {
			"[images.a]\r\nport = 1\r\n[images.a.ssh] # old\r\nhost = \"h\"\r\n", "[images.a]\r\nport = 1\r\n# old\r\n",
			func(c *config.Config) { c.Profiles[0].SSH = nil },
		},
		"dotted": {
			"[images.a]\nssh.host = \"h\"\n", "[images.a]\nssh.host = \"h\"\nssh.user = \"u\"\n",
			func(c *config.Config) { c.Profiles[0].SSH = &tunnel.Spec{Host: "h", User: "u"} },
		},
		"inline": {
			"[images.a]\nssh = { host = \"h\", user = \"u\" } # note\n", "[images.a]\n# note\n\n[images.a.ssh]\nhost = \"g\"\nuser = \"u\"\n",
			func(c *config.Config) { c.Profiles[0].SSH = &tunnel.Spec{Host: "g", User: "u"} },
		},
		"names that differ in case": {
			"default = \"a\"\n[images.A]\nport = 1\n[images.a]\nport = 1\n", "default = \"a\"\n[images.A]\nport = 1\n[images.a]\nport = 2\n",
			func(c *config.Config) { c.Profiles[1].Port = 2 },
		},
	} {
		old, err := config.Parse("config.toml", example.before)
		if err != nil {
			t.Fatal(err)
		}
		wanted := &config.Config{Default: old.Default, Profiles: slices.Clone(old.Profiles)}
		example.change(wanted)
		if got, err := rewrite("config.toml", example.before, old, wanted); got != example.after {
			t.Errorf("%s: %v\ngot:\n%s\nwant:\n%s", name, err, got, example.after)
		}
	}
}

// Rewrite reads its result back, so no error means that the file says what was wanted.
func TestEveryChangeWorksOnEveryLayout(t *testing.T) {
	layouts := []string{
		"[images.a]#1",
		"#1\n[images.a.ssh] #2\nhost = 'h' #3",
		"[images.a.ssh]\r\nhost = 'h'\r\njump = [ #1\r\n#2\r\n'#j', #3\r\n]\r\n[images.z]\r\n[images.a]\r\napi_key = '''\r\nk'''\r\n",
		"images.a.api_key = 'k' #1\n",
		"images.a.ssh.host = 'h' #1\nimages.z.port = 1\n",
		"[images]\na.port = 1 #1\nz = {} #2\n",
		"[images]\na = { api_key = 'k', ssh = { host = 'h' } } #1\n",
		"[images]\na = { #1\n  ssh = { host = 'h', jump = [ #2\n 'j'], #3\n  },\n}\n",
		"DEFAULT = 'A' #1\n[ Images . \"a\" ]\n\tPORT = 0x10\n'Api_Key' = 'k'\n[Images.a.SSH]\nHost = 'h'\n",
		"[images.' a ']\n' port ' = 1 #1\n",
		"[Images.a]\nSSH.host = 'h' #1\n",
		"[Images.a]\nSSH = { host = 'h' } #1\n",
	}
	for name, change := range map[string]func(*config.Config, *config.Profile){
		"port":    func(_ *config.Config, p *config.Profile) { p.Port, p.Timeout = 2, time.Minute },
		"no key":  func(_ *config.Config, p *config.Profile) { p.Key = config.KeySource{} },
		"key":     func(_ *config.Config, p *config.Profile) { p.Key = config.KeySource{Command: []string{"a", `"#`}} },
		"no ssh":  func(_ *config.Config, p *config.Profile) { p.SSH = nil },
		"new ssh": func(_ *config.Config, p *config.Profile) { p.SSH = &tunnel.Spec{Host: "g", Jump: []string{"i"}} },
		"new default": func(c *config.Config, _ *config.Profile) {
			c.Default, c.Profiles = "b", append(c.Profiles, config.Profile{Name: "b", Host: "::1", Port: 1, SSH: &tunnel.Spec{Host: "g"}})
		},
	} {
		for _, layout := range layouts {
			old, err := config.Parse("config.toml", layout)
			if err != nil {
				t.Fatalf("%q: %v", layout, err)
			}
			wanted := &config.Config{Default: old.Default, Profiles: slices.Clone(old.Profiles)}
			change(wanted, &wanted.Profiles[0])
			got, err := rewrite("config.toml", layout, old, wanted)
			for _, comment := range []string{"#1", "#2", "#3"} {
				if err != nil || strings.Count(got, comment) != strings.Count(layout, comment) {
					t.Errorf("%s on %q gave %q, %v", name, layout, got, err)
					break
				}
			}
		}
	}
}

func TestPreviewHidesKeys(t *testing.T) {
	for _, line := range []string{
		`api_key = "KEY"`, "Api_Key='''\nKEY'''", `" api_key " = "KEY"`, `# api_key = "KEY"`, `# was "apiKey": "KEY"`, "b = { port = 1,\napi_key = 'KEY' }",
	} {
		before := "port = 1\n" + strings.ReplaceAll(line, "KEY", "old-secret") + "\n"
		got := preview("config.toml", before, strings.NewReplacer("port = 1\n", "port = 2\n", "old-", "new-").Replace(before))
		if strings.Contains(got, "secret") || !strings.Contains(got, "+port = 2") || !strings.Contains(got, "(hidden, new)") {
			t.Errorf("%q gave:\n%s", line, got)
		}
	}
}

func TestRewriteRefusesWhatItCannotKeep(t *testing.T) {
	const content = "images = { a = { port = 1 }, b = { port = 2 } }\n"
	old, err := config.Parse("config.toml", content)
	if err != nil {
		t.Fatal(err)
	}
	wanted := &config.Config{Profiles: slices.Clone(old.Profiles)}
	wanted.Profiles[0].Port = 3
	if got, err := rewrite("config.toml", content, old, wanted); err == nil || !strings.Contains(err.Error(), "left it as it was") {
		t.Fatalf("got %q, %v", got, err)
	}
}

// FuzzDocument holds that a valid file which is taken apart comes together again as it was.
func FuzzDocument(f *testing.F) {
	f.Add("# a\n[images.a] # b\nx = [\n 1, # c\n]\ny = \"\"\"\n[z]\n\"\"\"\n")
	f.Fuzz(func(t *testing.T, content string) {
		if _, whole := firstKey(content); !whole || !strings.HasSuffix(content, "\n") || strings.Contains(content, "\r") {
			return
		}
		if got := parseDocument(content).String(); got != content {
			t.Fatalf("%q became %q", content, got)
		}
	})
}
