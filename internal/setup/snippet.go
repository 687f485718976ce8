package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"clibridge/internal/config"
)

// Clients are the MCP clients that [SnippetFor] knows.
var Clients = []string{"claude-desktop", "codex", "cursor", "vscode"}

const agentSocket = "SSH_AUTH_SOCK"

type serverEntry struct {
	Type    string            `json:"type,omitempty" toml:"-"`
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"-"`
	EnvVars []string          `json:"-" toml:"env_vars"`
}

// Snippet is what another MCP client's configuration needs.
type Snippet struct {
	Text string
	// File is where it goes.
	File string
	// ToFill are the variables whose values the user has to put in.
	ToFill []string
}

// SnippetFor gives a client's snippet. These clients start a server with little of their environment, so it passes on
// what the profiles need. It never holds a key.
func SnippetFor(client, name, executable string, loader *config.Loader) (snippet Snippet, err error) {
	words, err := snippetWords(executable, loader)
	if err != nil {
		return snippet, err
	}
	keys, settings := neededVariables(loader)
	entry := serverEntry{Command: words[0], Args: append(words[1:], "mcp"), Env: map[string]string{}}
	// An editor that is started from the desktop lacks a shell's settings, so they are given as they are now.
	for _, variable := range settings {
		entry.Env[variable] = os.Getenv(variable)
	}
	for _, variable := range append(keys, agentSocket) {
		entry.Env[variable] = "${env:" + variable + "}"
	}
	table := "mcpServers"
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(client)) {
	case "claudedesktop":
		// It expands no variables.
		snippet.File, snippet.ToFill = "claude_desktop_config.json", keys
		for _, variable := range keys {
			entry.Env[variable] = ""
		}
		if entry.Env[agentSocket] = os.Getenv(agentSocket); entry.Env[agentSocket] == "" {
			delete(entry.Env, agentSocket)
		}
	case "cursor":
		snippet.File = "~/.cursor/mcp.json"
	case "vscode":
		snippet.File, table, entry.Type = ".vscode/mcp.json", "servers", "stdio"
	case "codex":
		entry.EnvVars = slices.Sorted(maps.Keys(entry.Env))
		body, err := toml.Marshal(entry)
		return Snippet{Text: "[" + toml.Key{"mcp_servers", name}.String() + "]\n" + string(body), File: "~/.codex/config.toml"}, err
	default:
		return snippet, &config.Error{Problem: fmt.Sprintf("there is no snippet for %q", client), Advice: "there is: " + strings.Join(Clients, ", ")}
	}
	encoded, err := json.MarshalIndent(map[string]map[string]serverEntry{table: {name: entry}}, "", "  ")
	snippet.Text = string(encoded)
	return snippet, err
}

// neededVariables gives the profiles' key variables, and the settings of this environment that the server needs.
func neededVariables(loader *config.Loader) (keys, settings []string) {
	settings = []string{"XDG_STATE_HOME"} // Without it, the server would keep another journal than the command line.
	var profiles []config.Profile
	if current, err := loader.Load(); err == nil {
		profiles = current.Profiles
	}
	for _, profile := range profiles {
		if profile.Key.Env != "" && checkVariable(profile.Key.Env) == nil && !slices.Contains(keys, profile.Key.Env) {
			keys = append(keys, profile.Key.Env)
		}
	}
	// These run programs: ssh, a ProxyCommand or the key's command, and often aws among them.
	if slices.ContainsFunc(profiles, func(profile config.Profile) bool { return profile.SSH != nil || len(profile.Key.Command) > 0 }) {
		settings = append(settings, "PATH", "AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE")
	}
	return keys, slices.DeleteFunc(settings, func(variable string) bool { return os.Getenv(variable) == "" })
}

// snippetWords start a server that finds the configuration which is in use here.
func snippetWords(executable string, loader *config.Loader) ([]string, error) {
	if current, err := loader.Load(); err == nil && current.Legacy && loader.NamedPath() == "" {
		if current.Path != "" {
			return []string{executable}, nil
		}
		if config.HasVariables(os.Getenv) {
			return nil, &config.Error{Problem: "the client would not see VWCLI_*, and would reach another image", Advice: "first run `clibridge setup`, which imports them"}
		}
	}
	path, err := filepath.Abs(cmp.Or(loader.NamedPath(), config.DefaultPath()))
	return commandWords(executable, path, loader), err
}
