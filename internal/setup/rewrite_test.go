package setup

import (
	"slices"
	"strings"
	"testing"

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
		if !isTOML(content) || !strings.HasSuffix(content, "\n") || strings.Contains(content, "\r") {
			return
		}
		if got := parseDocument(content).String(); got != content {
			t.Fatalf("%q became %q", content, got)
		}
	})
}
