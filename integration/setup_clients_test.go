package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestSetupReplacesAnEntryOrLeavesIt(t *testing.T) {
	t.Parallel()
	const old = `{"user/vw":{NODE}}`
	u := withEntries(t, old)
	args := quietSetup("--local")

	u.run(append(args, "--replace=false")...).has("Left it as it is")
	u.run(append(args, "--replace=false", "--scope", "local")...).has("Left it as it is")
	for _, failing := range []string{"add", "remove"} {
		u.watchClaude(`[ "$2" != ` + failing + ` ] || exit 1`)
		_, complaint := u.exits(1, args...)
		complaint.has("the old entry")
		u.wantEntries(old)
	}
	u.watchClaude("")
	u.run(args...).has("Registered")
	u.wantEntries(`{"user/vw":{OURS"mcp"]}}`)
	u.run(args...).has("already")
}

func TestSetupRegistersUnderAnotherNameAndConfig(t *testing.T) {
	t.Parallel()
	u := newUser(t).withClaude()
	u.run(quietSetup("--local", "--name", "other", "--scope", "local", "--config", "elsewhere.toml")...)
	u.wantEntries(`{"local/other":{OURS"--config",` + quoted(u.path("elsewhere.toml")) + `,"mcp"]}}`)
}

func TestSetupAmongOtherEntries(t *testing.T) {
	t.Parallel()
	for name, example := range map[string]struct{ before, scope, after string }{
		"local hides ours":    {`{"local/vw":{NODE},"user/vw":{OURS"mcp"]}}`, "user", `{"user/vw":{OURS"mcp"]}}`},
		"in two scopes":       {`{"local/vw":{NODE},"user/vw":{NODE}}`, "user", `{"user/vw":{OURS"mcp"]}}`},
		"local hides project": {`{"local/vw":{NODE}}`, "project", `{"project/vw":{"command":"clibridge","args":["mcp"]}}`},
		"the team's stays":    {`{"project/vw":{NODE}}`, "user", `{"project/vw":{NODE},"user/vw":{OURS"mcp"]}}`},
		"local limits stay":   {`{"local/vw":{"command":"clibridge","args":["mcp","--read-only"]}}`, "user", `{"local/vw":{"command":"clibridge","args":["mcp","--read-only"]},"user/vw":{OURS"mcp"]}}`},
		"limits move along": {
			`{"user/vw":{"command":"/old/clibridge","args":["-i","test","mcp","--read-only"]}}`, "user", `{"user/vw":{OURS"mcp","-i","test","--read-only"]}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := withEntries(t, example.before)
			u.run(quietSetup("--local", "--scope", example.scope)...)
			u.wantEntries(example.after)
		})
	}
}

func TestSetupMergesIntoTheProject(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".mcp.json", "\ufeff{\"mcpServers\": {\"zeta\": {\"url\": \"a&b\"},\r\n\"visualworks\": {\"command\": \"node\"}}, \"extra\": 1.50}")
	u.run(quietSetup("--local", "--scope", "project")...)
	output{t, ".mcp.json", strings.Join(strings.Fields(u.read(".mcp.json").text), "")}.
		is(`{"mcpServers":{"zeta":{"url":"a&b"},"visualworks":{"type":"stdio","command":"clibridge","args":["mcp"]}},"extra":1.50}`)
}

func TestSetupKeepsTheProjectsOwnEntry(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const limited = `{"mcpServers": {"visualworks": {"env": {"A": "b"}, "args": ["mcp", "--read-only"], "command": "clibridge"}}}`
	u.write(".mcp.json", limited)
	u.run(quietSetup("--local", "--scope", "project")...)
	u.read(".mcp.json").is(limited)
}

func TestSetupWarnsWhenTheProjectHidesUserSettings(t *testing.T) {
	t.Parallel()
	u := withEntries(t, `{"user/vw":{"command":"clibridge","args":["mcp","--read-only"]}}`)
	u.run(quietSetup("--local", "--scope", "project")...).has("of user scope, with its --read-only")
}

func TestSetupLeavesABrokenProjectFileAlone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".mcp.json", "{broken")
	u.exits(2, quietSetup("--local", "--scope", "project")...)
	u.read(".mcp.json").is("{broken")
}

func TestSetupPrintsSnippets(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("SSH_AUTH_SOCK=/run/agent")
	type servers map[string]struct {
		Command string
		Env     map[string]string
		EnvVars []string `toml:"env_vars"`
	}
	for client, want := range map[string][2]string{
		"Claude-Desktop": {"mcpServers", "/run/agent"}, "cursor": {"mcpServers", "${env:SSH_AUTH_SOCK}"}, "vscode": {"servers", "${env:SSH_AUTH_SOCK}"},
	} {
		var snippet map[string]servers
		check(t, json.Unmarshal([]byte(u.run("setup", "--print", client).text), &snippet))
		if entry := snippet[want[0]]["visualworks"]; entry.Command != binary || entry.Env["SSH_AUTH_SOCK"] != want[1] {
			t.Errorf("%s: %+v", client, snippet)
		}
	}
	var snippet map[string]servers
	must(toml.Decode(u.run("setup", "--print", "codex").text, &snippet))
	if entry := snippet["mcp_servers"]["visualworks"]; entry.Command != binary || fmt.Sprint(entry.EnvVars) != "[SSH_AUTH_SOCK]" || u.exists(".config") {
		t.Errorf("codex: %+v", snippet)
	}
}
