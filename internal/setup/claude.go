package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/text"
)

// `claude mcp get` starts the server to check it.
const claudeTimeout = time.Minute

// Scopes are Claude Code's, strongest first.
var Scopes = []string{"local", "project", "user"}

// commandWords is how to run the program so that it finds this configuration, whatever its environment.
func (r *run) commandWords(program string) []string {
	return commandWords(program, r.path, r.Loader)
}

func commandWords(program, path string, loader *config.Loader) []string {
	if path == config.Expand("~/.config/clibridge/config.toml") && loader.NamedPath() == "" {
		return []string{program}
	}
	return []string{program, "--config", path}
}

func (r *run) register() error {
	if !r.confirm(r.Register, fmt.Sprintf("Register the MCP server with Claude Code, as %q?", r.ServerName), true) {
		return nil
	}
	if r.Scope == "" {
		r.Scope = r.oneOf("For all your projects (user), this folder (local), or the team in .mcp.json (project)?", "user", Scopes...)
	}
	if r.err != nil {
		return r.err
	}
	if r.Scope == "project" {
		return r.registerInProject()
	}
	line := text.ShellLine(append([]string{"claude", "mcp"}, r.addWords(r.ServerName)...)...)
	if path, _ := exec.LookPath("claude"); path == "" {
		r.Say("There is no claude on the PATH. Once Claude Code is installed, run:\n  " + line)
		return nil
	}
	if r.DryRun {
		r.Say("Would run, after asking about any entry of that name:\n  " + line)
		return nil
	}
	if entry, err := r.claude("get", r.ServerName); err == nil {
		return r.replaceEntry(entry)
	}
	return r.add()
}

func (r *run) addWords(name string) []string {
	return slices.Concat([]string{"add", name, "-s", r.Scope, "--"}, r.commandWords(r.Executable), []string{"mcp"})
}

func (r *run) add() error {
	if _, err := r.claude(r.addWords(r.ServerName)...); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("Registered %q with Claude Code, in %s scope. A session that is open has to be restarted.", r.ServerName, r.Scope))
	return nil
}

// claude is not interrupted by Ctrl-C, which could leave an entry half replaced.
func (r *run) claude(words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), claudeTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "claude", append([]string{"mcp"}, words...)...)
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("`claude mcp %s` failed: %w: %s", words[0], err, text.OneLine(string(output), 300))
	}
	return string(output), nil
}

// entryField reads a line such as "Scope: User config" from what `claude mcp get` prints.
func entryField(entry, name string) string {
	if match := regexp.MustCompile(`(?m)^\s*` + name + `: *(.*?)\s*$`).FindStringSubmatch(entry); match != nil {
		return match[1]
	}
	return ""
}

func (r *run) replaceEntry(entry string) error {
	scope, _, _ := strings.Cut(strings.ToLower(entryField(entry, "Scope")), " ")
	if !slices.Contains(Scopes, scope) {
		scope = r.Scope
	}
	ours := strings.Join(append(r.commandWords(r.Executable), "mcp"), " ")
	switch {
	case scope == r.Scope && entryField(entry, "Command")+" "+entryField(entry, "Args") == ours:
		r.Say(fmt.Sprintf("Claude Code has %q already.", r.ServerName))
		return nil
	case !r.confirm(r.Replace, fmt.Sprintf("Claude Code has a server %q already, in %s scope. Replace it?", r.ServerName, scope), true):
		r.Say("Left it as it is; --name registers clibridge beside it.")
		return nil
	}
	if err := r.keepOldEntry(entry); err != nil {
		return err
	}
	if scope == r.Scope {
		return r.swap()
	}
	if err := r.add(); err != nil || slices.Index(Scopes, scope) > slices.Index(Scopes, r.Scope) {
		return err
	}
	// The old entry is in a stronger scope, and would hide the new one.
	_, err := r.claude("remove", r.ServerName, "-s", scope)
	return err
}

// keepOldEntry saves an entry that is being replaced, as its environment may be the only record of an image.
func (r *run) keepOldEntry(entry string) error {
	saved, err := keepCopy(filepath.Join(filepath.Dir(r.path), "claude-entry"), entry)
	if err == nil {
		r.Say("Kept a copy of the old entry as " + saved + ".")
	}
	return err
}

// swap has to remove before it adds. So it first proves under another name that adding works, and it can put
// Claude Code's file back, because adding the old entry again would put its keys on a command line.
func (r *run) swap() error {
	trial := r.ServerName + "-trial"
	if _, err := r.claude(r.addWords(trial)...); err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	if _, err := r.claude("remove", trial, "-s", r.Scope); err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	path := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), config.Expand("~")), ".claude.json")
	before, readErr := os.ReadFile(path)
	if _, err := r.claude("remove", r.ServerName, "-s", r.Scope); err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	err := r.add()
	if err == nil {
		return nil
	}
	if readErr == nil {
		readErr = writeFile(path, string(before))
	}
	if readErr != nil {
		return errors.Join(err, fmt.Errorf("the old entry could not be put back: %w", readErr))
	}
	return fmt.Errorf("the old entry was put back: %w", err)
}
