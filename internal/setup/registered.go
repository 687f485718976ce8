package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clibridge/internal/config"
	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

// Claude Code's entries are read from its files, because `claude mcp get` hides keys and leaves members out.

// maxClaudeFile allows for the history that some versions keep in .claude.json.
const maxClaudeFile = 256 << 20

// claudeFile is the part of .claude.json, .mcp.json or settings.json that set-up reads.
type claudeFile struct {
	McpServers     map[string]json.RawMessage
	Projects       map[string]claudeFile
	EnabledPlugins map[string]bool
}

func readClaudeFile(path string) (file claudeFile, content string, err error) {
	content, err = text.ReadFile(path, maxClaudeFile)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && strings.TrimSpace(content) == "") {
		return file, "{}\n", nil
	}
	if err == nil && json.Unmarshal([]byte(content), &file) != nil {
		err = notServers(path)
	}
	return file, content, err
}

func notServers(path string) error {
	return &config.Error{File: path, Problem: "not a JSON object of MCP servers; it was left as it is"}
}

func userFile() string {
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), localfile.Home()), ".claude.json")
}

func hasPlugin() bool {
	settings, _, _ := readClaudeFile(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), localfile.ExpandHome("~/.claude")), "settings.json"))
	return settings.EnabledPlugins["clibridge@clibridge"]
}

// foldersUpward gives the working folder and all that it is in.
func foldersUpward() []string {
	folder, _ := os.Getwd()
	folder, _ = filepath.EvalSymlinks(folder)
	folders := []string{folder}
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		folders = append(folders, filepath.Dir(folder))
	}
	return folders
}

// localFolder is the folder under which Claude Code keeps local scope: a git repository's main work tree, or else this one.
func localFolder() string {
	folders := foldersUpward()
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err != nil {
			continue
		}
		link, _ := os.ReadFile(filepath.Join(folder, ".git"))
		own := strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
		if !filepath.IsAbs(own) {
			own = filepath.Join(folder, own)
		}
		if repository := filepath.Dir(filepath.Dir(own)); filepath.Base(filepath.Dir(own)) == "worktrees" {
			return strings.TrimSuffix(repository, string(filepath.Separator)+".git")
		}
		return folder
	}
	return folders[0]
}

// entries gives those of our name that Claude Code sees from this folder, the strongest first.
func (r *run) entries() ([]entry, error) {
	user, _, err := readClaudeFile(userFile())
	all := []entry{parseEntry("local", user.Projects[filepath.ToSlash(localFolder())].McpServers[r.ServerName])}
	for _, folder := range foldersUpward() {
		project, _, _ := readClaudeFile(filepath.Join(folder, projectFile)) // Claude Code passes over a broken one too.
		if found := project.McpServers[r.ServerName]; found != nil {
			all = append(all, parseEntry("project", found))
			break
		}
	}
	all = append(all, parseEntry("user", user.McpServers[r.ServerName]))
	return slices.DeleteFunc(all, func(each entry) bool { return each.text == "" }), err
}
