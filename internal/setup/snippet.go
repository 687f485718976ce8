package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"clibridge/internal/config"
)

// Clients are the MCP clients that [Snippet] knows.
var Clients = []string{"claude-desktop", "codex", "cursor", "vscode"}

const agentSocket = "SSH_AUTH_SOCK"

type serverEntry struct {
	Type    string            `json:"type,omitempty" toml:"-"`
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"-"`
	EnvVars []string          `json:"-" toml:"env_vars"`
}

// Snippet gives what another MCP client's configuration needs, and the file that it goes in.
// These clients start a server with little of their environment, so it passes on the way to the SSH agent.
func Snippet(client, name, executable string, loader *config.Loader) (snippet, file string, err error) {
	words, err := snippetWords(executable, loader)
	if err != nil {
		return "", "", err
	}
	entry := serverEntry{Command: words[0], Args: append(words[1:], "mcp"), Env: map[string]string{agentSocket: "${env:" + agentSocket + "}"}}
	table := "mcpServers"
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(client)) {
	case "claudedesktop":
		// It expands no variables, so it gets today's path.
		file, entry.Env = "claude_desktop_config.json", nil
		if socket := os.Getenv(agentSocket); socket != "" {
			entry.Env = map[string]string{agentSocket: socket}
		}
	case "cursor":
		file = "~/.cursor/mcp.json"
	case "vscode":
		file, table, entry.Type = ".vscode/mcp.json", "servers", "stdio"
	case "codex":
		entry.EnvVars = []string{agentSocket}
		body, err := toml.Marshal(entry)
		return "[" + toml.Key{"mcp_servers", name}.String() + "]\n" + string(body), "~/.codex/config.toml", err
	default:
		return "", "", &config.Error{Problem: fmt.Sprintf("there is no snippet for %q", client), Advice: "there is: " + strings.Join(Clients, ", ")}
	}
	encoded, err := json.MarshalIndent(map[string]map[string]serverEntry{table: {name: entry}}, "", "  ")
	return string(encoded), file, err
}

// snippetWords start a server that finds the configuration which is in use here.
func snippetWords(executable string, loader *config.Loader) ([]string, error) {
	if current, err := loader.Load(); err == nil && current.Legacy && loader.NamedPath() == "" {
		if current.Path != "" {
			return []string{executable}, nil
		}
		if config.EnvironmentIsSet() {
			return nil, &config.Error{Problem: "the client would not see VWCLI_*, and would reach another image", Advice: "first run `clibridge setup`, which imports them"}
		}
	}
	path, err := filepath.Abs(cmp.Or(loader.NamedPath(), config.DefaultPath()))
	return commandWords(executable, path, loader), err
}
