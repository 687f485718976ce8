package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// withEntries gives a user whose Claude Code has these entries. See [spellEntries].
func withEntries(t *testing.T, entries string) *user {
	u := newUser(t)
	u.install("claude", peer("claude"))
	u.write(".claude.json", spellEntries(entries))
	return u
}

// spellEntries writes out NODE, the original's command, OURS, the beginning of ours, and the name vw.
func spellEntries(entries string) string {
	return strings.NewReplacer(
		"NODE", `"command":"node","args":["vw.js"]`, "OURS", fmt.Sprintf(`"command":%q,"args":[`, binary), `/vw"`, `/visualworks"`).Replace(entries)
}

func TestSetupImportsTheImageOfAnEntry(t *testing.T) {
	t.Parallel()
	u := withEntries(t, `{"user/vw":{NODE,"env":{"VWCLI_PORT":"9003","VWCLI_API_KEY":"entry-key","AWS_PROFILE":"ops"}}}`)
	u.run(quietSetup()...).lacks("entry-key")
	u.read(configFile).is("[images.localhost-9003]\nhost = \"localhost\"\nport = 9003\napi_key = \"entry-key\"")
	u.read(".claude.json").is(spellEntries(`{"user/vw":{OURS"mcp"],"env":{"AWS_PROFILE":"ops"}}}`))
	u.read("claude.log").lacks("entry-key")
	u.run(quietSetup()...).has("needs no change", "already")
}

func TestReplacedEntryReachesWhatItDid(t *testing.T) {
	t.Parallel()
	for name, example := range map[string]struct{ before, flags, after string }{
		"its port is not the default's": {
			`{"user/vw":{NODE,"env":{"VWCLI_PORT":"9003"}}}`, "", `{"user/vw":{OURS"mcp","--image","localhost-9003"]}}`,
		},
		"a profile has its port": {`{"user/vw":{NODE,"env":{"VWCLI_PORT":"9002"}}}`, "", `{"user/vw":{OURS"mcp","--image","test"]}}`},
		"a folder has its own port": {
			`{"local/vw":{NODE,"env":{"VWCLI_PORT":"9002"}}}`, "", `{"local/vw":{OURS"mcp","--image","test"]},"user/vw":{OURS"mcp"]}}`,
		},
		"not imported, so not replaced": {`{"user/vw":{NODE,"env":{"VWCLI_PORT":"9003"}}}`, "--import=false", `{"user/vw":{NODE,"env":{"VWCLI_PORT":"9003"}}}`},
		"it names a file": {
			`{"user/vw":{NODE,"env":{"CLIBRIDGE_CONFIG":"/a b/servers.json"}}}`, "", `{"user/vw":{OURS"mcp"],"env":{"CLIBRIDGE_CONFIG":"/a b/servers.json"}}}`,
		},
		"a folder has its own file": {
			`{"local/vw":{"command":"clibridge","args":["--config","staging.toml","mcp"]}}`, "",
			`{"local/vw":{"command":"clibridge","args":["--config","staging.toml","mcp"]},"user/vw":{OURS"mcp"]}}`,
		},
		"a path with spaces": {
			`{"user/vw":{"command":"/old/clibridge","args":["mcp","--config","/my files/s.toml","--verbose"]}}`, "",
			`{"user/vw":{OURS"--config","/my files/s.toml","mcp","--verbose"]}}`,
		},
		"a secret stays off the command line": {
			`{"user/vw":{"command":"/old/clibridge","args":["mcp"],"env":{"TEST_VW":"s3cret"}}}`, "",
			`{"user/vw":{"command":"/old/clibridge","args":["mcp"],"env":{"TEST_VW":"s3cret"}}}`,
		},
		"a reference is no secret": {
			`{"user/vw":{"command":"/old/clibridge","args":["mcp"],"env":{"TEST_VW":"${MINE}"}}}`, "", `{"user/vw":{OURS"mcp"],"env":{"TEST_VW":"${MINE}"}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := withEntries(t, example.before)
			u.write(configFile, "default = 'production'\n[images.production]\nport = 9001\n[images.test]\nport = 9002\napi_key_env = 'TEST_VW'\n")
			u.run(quietSetup(strings.Fields(example.flags)...)...).lacks("s3cret")
			u.read(".claude.json").is(spellEntries(example.after))
			u.read("claude.log").lacks("s3cret")
			u.run("images").has("production: 127.0.0.1:9001 (no key, default)")
		})
	}
}

func TestProjectEntryKeepsItsEnvironment(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".mcp.json", `{"mcpServers":{"visualworks":{"command":"node","env":{"VWCLI_PORT":"${PORT:-9003}","AWS_PROFILE":"ops"}}}}`)
	u.run(quietSetup("--scope", "project")...)
	output{t, ".mcp.json", strings.Join(strings.Fields(u.read(".mcp.json").text), "")}.
		has(`"args":["mcp","--image","localhost-9003"],"env":{"AWS_PROFILE":"ops","VWCLI_PORT":"${PORT:-9003}"}`)

	colleague := newUser(t)
	colleague.write(".mcp.json", u.read(".mcp.json").text)
	colleague.run(quietSetup("--scope", "project")...).has("already")
	colleague.run("images").has("localhost-9003: localhost:9003")
}

func TestSnippetsPassOnWhatTheProfilesNeed(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("AWS_PROFILE=ops", "BANK_KEY=s3cret")
	u.write(configFile, "[images.a]\napi_key_env = 'BANK_KEY'\nssh.host = 'app'\n")
	for client, key := range map[string]string{"cursor": "${env:BANK_KEY}", "vscode": "${env:BANK_KEY}", "claude-desktop": ""} {
		printed, notes := u.exits(0, "setup", "--print", client)
		var snippet map[string]map[string]struct{ Env map[string]string }
		check(t, json.Unmarshal([]byte(printed.has(`"BANK_KEY"`).lacks("s3cret").text), &snippet))
		for _, servers := range snippet {
			if env := servers["visualworks"].Env; env["BANK_KEY"] != key || env["AWS_PROFILE"] != "ops" || env["PATH"] != u.path("bin") {
				t.Errorf("%s: %v", client, env)
			}
		}
		if key == "" {
			notes.has("Fill in the value of BANK_KEY")
		}
	}
	u.run("setup", "--print", "codex").has(`env_vars = ["AWS_PROFILE", "BANK_KEY", "PATH", "SSH_AUTH_SOCK"]`)
}
