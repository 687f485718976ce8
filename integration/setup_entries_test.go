package integration

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// entries are Claude Code's servers by "scope/name".
type entries map[string]json.RawMessage

// withEntries gives a user whose Claude Code has these entries. See [spellEntries].
func withEntries(t *testing.T, written string) *user {
	u := newUser(t)
	u.setEntries(written)
	return u
}

func (u *user) setEntries(written string) {
	u.withClaude()
	var all entries
	check(u.t, json.Unmarshal([]byte(spellEntries(written)), &all))
	servers := func(scope string) string {
		if all[scope+"/visualworks"] == nil {
			return `"mcpServers":{}`
		}
		return `"mcpServers":{"visualworks":` + string(all[scope+"/visualworks"]) + "}"
	}
	u.write(".claude.json", fmt.Sprintf(`{%s,"projects":{%q:{%s}}}`, servers("user"), u.home, servers("local")))
	if all["project/visualworks"] != nil {
		u.write(".mcp.json", "{"+servers("project")+"}")
	}
}

// wantEntries compares what is in Claude Code's files, but for the members that Claude Code fills in.
func (u *user) wantEntries(written string) {
	u.t.Helper()
	type file struct {
		McpServers map[string]map[string]any
		Projects   map[string]file
	}
	var own, project file
	check(u.t, json.Unmarshal([]byte(u.read(".claude.json").text), &own))
	if u.exists(".mcp.json") {
		check(u.t, json.Unmarshal([]byte(u.read(".mcp.json").text), &project))
	}
	got, want := map[string]map[string]any{}, map[string]map[string]any{}
	for scope, in := range map[string]file{"user": own, "local": own.Projects[u.home], "project": project} {
		for name, entry := range in.McpServers {
			maps.DeleteFunc(entry, func(_ string, value any) bool { return value == "stdio" || fmt.Sprint(value) == "map[]" })
			got[scope+"/"+name] = entry
		}
	}
	if check(u.t, json.Unmarshal([]byte(spellEntries(written)), &want)); !reflect.DeepEqual(got, want) {
		u.t.Fatalf("Claude Code has %s\nwant %s", must(json.Marshal(got)), must(json.Marshal(want)))
	}
}

// watchClaude puts a script before the real program, which logs each command line and runs the given shell code.
func (u *user) watchClaude(first string) {
	check(u.t, os.Remove(u.path("bin/claude")))
	u.write("bin/claude", fmt.Sprintf("#!/bin/sh\necho \"$*\" >> %s\n%s\nexec %s \"$@\"\n", u.path("claude.log"), first, testrig.Tool(u.t, "claude")))
	check(u.t, os.Chmod(u.path("bin/claude"), 0o700))
}

// spellEntries writes out NODE, the original's command, OURS, the beginning of ours, and the name vw.
func spellEntries(entries string) string {
	return strings.NewReplacer(
		"NODE", `"command":"node","args":["vw.js"]`, "OURS", fmt.Sprintf(`"command":%q,"args":[`, binary), `/vw"`, `/visualworks"`).Replace(entries)
}

func TestSetupImportsTheImageOfAnEntry(t *testing.T) {
	t.Parallel()
	u := withEntries(t, `{"user/vw":{NODE,"timeout":90000,"env":{"VWCLI_PORT":"9003","VWCLI_API_KEY":"entry-key","AWS_PROFILE":"ops","A_TOKEN":"s3cret"}}}`)
	u.watchClaude("")
	u.run(quietSetup()...).lacks("entry-key", "s3cret")
	u.read(configFile).is("[images.localhost-9003]\nhost = \"localhost\"\nport = 9003\napi_key = \"entry-key\"")
	u.wantEntries(`{"user/vw":{OURS"mcp"],"timeout":90000,"env":{"AWS_PROFILE":"ops","A_TOKEN":"s3cret"}}}`)
	u.read("claude.log").lacks("entry-key", "s3cret")
	u.read(".config/clibridge/claude-entry.bak").has("entry-key", "90000")
	u.run(quietSetup()...).has("needs no change", "already")
}

func TestSetupTellsWhatClaudeCodeWillUse(t *testing.T) {
	t.Parallel()
	u := withEntries(t, `{"user/vw":{NODE,"env":{"VWCLI_PORT":"9003"}}}`)
	const elsewhere = "goes to localhost-9003, and not to the default, staging"
	u.run(quietSetup("--local", "--port", "9004", "--no-key", "--image", "staging", "--default")...).has(elsewhere).lacks("plugin")
	u.write(".claude/settings.json", `{"enabledPlugins":{"clibridge@clibridge":true}}`)
	u.run(quietSetup()...).has(elsewhere, "offers every tool twice", "claude mcp remove visualworks -s user")
	u.run(quietSetup("--image", "localhost-9003", "--default")...).lacks("not to the default")
}

func TestRedactedKeyIsExplainedAndMended(t *testing.T) {
	t.Parallel()
	port := closedPort(t)
	u := withEntries(t, fmt.Sprintf(`{"user/vw":{NODE,"env":{"VWCLI_PORT":"%d","VWCLI_API_KEY":"entry-key"}}}`, port))
	u.write(configFile, fmt.Sprintf("[images.a]\nport = %d\napi_key = '[REDACTED]'\n", port))
	u.fails(2, "eval", "1").has("[REDACTED], which an earlier `clibridge setup` copied from `claude mcp get`", "--image a --api-key-stdin")
	u.run(quietSetup()...).has("gets the real one")
	u.read(configFile).has(`api_key = "entry-key"`).lacks("REDACTED")
}

func TestSetupFindsLocalScopeFromAWorkTree(t *testing.T) {
	t.Parallel()
	u := newUser(t).withClaude()
	u.install("git", must(exec.LookPath("git")))
	u.running(u.path("bin/sh")).run("-ec", `git init -q main; cd main; git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m a
		git worktree add -q ../other; claude mcp add visualworks -e VWCLI_PORT=9003 VWCLI_API_KEY=entry-key -- node vw.js`)
	u.write("other/src/a", "")
	u.running(u.path("bin/sh")).run("-ec", "cd other/src; "+binary+" setup --yes --test=false --scope local")
	u.read(configFile).has("entry-key")
	u.read(".claude.json").has(binary).lacks("vw.js")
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
			`{"user/vw":{OURS"mcp"],"env":{"TEST_VW":"s3cret"}}}`,
		},
		"a folder has its own time limit": {
			`{"local/vw":{NODE,"timeout":90000}}`, "", `{"local/vw":{OURS"mcp"],"timeout":90000},"user/vw":{OURS"mcp"]}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := withEntries(t, example.before)
			u.watchClaude("")
			u.write(configFile, "default = 'production'\n[images.production]\nport = 9001\n[images.test]\nport = 9002\napi_key_env = 'TEST_VW'\n")
			u.run(quietSetup(strings.Fields(example.flags)...)...).lacks("s3cret")
			u.wantEntries(example.after)
			if u.exists("claude.log") {
				u.read("claude.log").lacks("s3cret")
			}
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
