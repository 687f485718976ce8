package login

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"clibridge/internal/localfile"
	"clibridge/internal/sshconfig"
)

// accountVariables choose the account or cluster of the usual ProxyCommand programs.
var accountVariables = strings.Fields(`AWS_PROFILE AWS_DEFAULT_PROFILE AWS_REGION AWS_DEFAULT_REGION AWS_ACCESS_KEY_ID AWS_CONFIG_FILE
	AWS_SHARED_CREDENTIALS_FILE AZURE_CONFIG_DIR CLOUDSDK_ACTIVE_CONFIG_NAME CLOUDSDK_CORE_PROJECT DOCKER_CONTEXT DOCKER_HOST
	KUBECONFIG TELEPORT_CLUSTER TELEPORT_PROXY`)

// terminalVariables are set by shells, terminals and MCP clients, and differ between two windows of one person.
var terminalVariables = strings.Fields(`_ SHLVL PWD OLDPWD COLUMNS LINES TERM TERM_* COLORTERM COLORFGBG LS_COLORS NO_COLOR WINDOWID
	TMUX TMUX_PANE STY WINDOW ITERM_* KITTY_* WEZTERM_* ALACRITTY_* KONSOLE_* GNOME_TERMINAL_* VSCODE_* WT_SESSION XDG_SESSION_ID
	GHOSTTY_* ZELLIJ* VTE_VERSION WT_PROFILE_ID SECURITYSESSIONID LaunchInstanceID XPC_* __CF* STARSHIP_* ATUIN_* P9K_* _P9K_*
	GPG_TTY SSH_TTY SSH_CLIENT SSH_CONNECTION SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS SSH_ASKPASS_REQUIRE
	CLAUDECODE CLAUDE_CODE_* CLAUDE_PLUGIN_* CLAUDE_PROJECT_DIR AI_AGENT COREPACK_ENABLE_AUTO_PIN NoDefaultCurrentDirectoryInExePath
	ANTHROPIC_* MCP_* CLIBRIDGE_CONFIG`)

// Environment is the variables by which a ProxyCommand may pick its host: all but the terminal's. Each value is a
// digest, as some are secrets.
type Environment map[string]string

// CurrentEnvironment is that of this process.
func CurrentEnvironment() Environment {
	all := Environment{}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); name != "" && !sshconfig.MatchesList(terminalVariables, name) {
			all[name] = fmt.Sprintf("%.16x", sha256.Sum256([]byte(value)))
		}
	}
	return all
}

// HasAllVariables reports whether this process runs under an MCP client that passes on all that it was started with.
func HasAllVariables() bool { return os.Getenv("CLAUDECODE") != "" }

// NotIn names the variables that other lacks, or has with another value. It leaves out PATH, which MCP clients set anew.
func (e Environment) NotIn(other Environment) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e)), func(name string) bool {
		return e[name] == other[name] || strings.EqualFold(name, "PATH")
	})
}

// commandInputs describes what a ProxyCommand is seen to take from its surroundings: its program, the scripts that it
// names, and the variables that the line or those scripts name.
func commandInputs(line string) (inputs []string) {
	const maxScriptBytes = 64 << 10
	words := strings.Fields(strings.TrimPrefix(line, "exec "))
	if len(words) == 0 {
		return nil
	}
	program, _ := exec.LookPath(words[0]) // Another PATH may give another program.
	inputs = []string{os.ExpandEnv(line), program}
	names := slices.Clone(accountVariables)
	for _, word := range append(words, program) {
		path, _ := filepath.Abs(localfile.ExpandHome(os.ExpandEnv(strings.Trim(word, `"'`))))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxScriptBytes {
			inputs = append(inputs, path)
			if script, _ := os.ReadFile(path); !slices.Contains(script, 0) {
				names = append(names, strings.FieldsFunc(string(script), func(r rune) bool {
					return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
				})...)
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if value, set := os.LookupEnv(name); set && name != "PATH" && name != "_" {
			inputs = append(inputs, name+"="+value)
		}
	}
	return inputs
}
