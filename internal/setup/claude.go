package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/text"
)

// `claude mcp get` starts the server to check it.
const claudeTimeout = time.Minute

// userFolder is where claude is run to see the entry of user scope. No project's entry hides that at the root folder,
// and no other user can put one there for claude to start.
const userFolder = string(filepath.Separator)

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
	claude, _ := exec.LookPath("claude")
	line := text.ShellLine(append([]string{"claude", "mcp"}, r.addWords(r.ServerName, r.Scope, settings{})...)...)
	var err error
	switch {
	case r.Scope == "project":
		err = r.registerInProject()
	case claude == "":
		r.Say("There is no claude on the PATH. Once Claude Code is installed, run:\n  " + line)
	case r.DryRun:
		r.Say("Would run, after asking about any entry of that name:\n  " + line)
	default:
		err = r.registerWithClaude()
	}
	if err == nil && claude != "" && !r.DryRun {
		err = r.resolveHidingEntry()
	}
	if errors.Is(err, errDeclined) {
		r.Say("Left it as it is; --name registers clibridge beside it.")
		return nil
	}
	return err
}

func (r *run) serverWords(own settings) []string {
	words := r.commandWords(r.Executable)
	if own.configFile != "" {
		words = []string{r.Executable, "--config", own.configFile}
	} else if own.otherConfig() != "" {
		words = []string{r.Executable}
	}
	return slices.Concat(words, []string{"mcp"}, own.flags)
}

func (r *run) serverLine(own settings) string { return text.ShellLine(r.serverWords(own)...) }

func (r *run) addWords(name, scope string, own settings) []string {
	words := []string{"add", name, "-s", scope}
	for _, variable := range slices.Sorted(maps.Keys(own.env)) {
		words = append(words, "-e", variable+"="+own.env[variable])
	}
	return slices.Concat(words, []string{"--"}, r.serverWords(own))
}

func (r *run) add(scope string, own settings) error {
	if _, err := r.claude("", r.addWords(r.ServerName, scope, own)...); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("Registered %q with Claude Code, in %s scope. A session that is open has to be restarted.", r.ServerName, scope))
	r.tellOfSettings(own)
	return nil
}

// claude is not interrupted by Ctrl-C, which could leave an entry half replaced.
func (r *run) claude(folder string, words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), claudeTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "claude", append([]string{"mcp"}, words...)...)
	command.Dir, command.WaitDelay = folder, time.Second
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("`claude mcp %s` failed: %w: %s", words[0], err, text.OneLine(string(output), 300))
	}
	return string(output), nil
}

// lookUp gives the strongest entry of our name that Claude Code sees from a folder, or one with no scope.
func (r *run) lookUp(folder string) entry {
	printed, err := r.claude(folder, "get", r.ServerName)
	if err != nil {
		return entry{}
	}
	found := parseEntry(printed)
	if !slices.Contains(Scopes, found.scope) {
		found.scope = cmp.Or(r.Scope, "user")
	}
	return found
}

// existingEntries gives the entries of our name that a registration could replace or hide.
func (r *run) existingEntries() []entry {
	var entries []entry
	if _, err := exec.LookPath("claude"); err == nil {
		entries = []entry{r.lookUp(userFolder), r.lookUp("")}
	}
	if project, err := readProject(); err == nil {
		entries = append(entries, project.entry(r.ServerName))
	}
	return entries
}

func (r *run) registerWithClaude() error {
	var folder string
	if r.Scope == "user" {
		folder = userFolder
	}
	old := r.lookUp(folder)
	switch {
	case old.scope == "" || r.isHiddenBy(old):
		return r.add(r.Scope, settings{})
	case old.scope == r.Scope && r.startsUs(old):
		r.Say(fmt.Sprintf("Claude Code has %q already.", r.ServerName))
		return nil
	}
	if err := r.mayReplace(old); err != nil {
		return err
	}
	if old.scope != r.Scope {
		return r.add(r.Scope, r.settingsOf(old))
	}
	return r.swap(old)
}

func (r *run) isHiddenBy(old entry) bool {
	return slices.Contains(Scopes[:slices.Index(Scopes, r.Scope)], old.scope)
}

func (r *run) startsUs(old entry) bool {
	return old.Command+" "+strings.Join(old.Args, " ") == strings.Join(r.serverWords(r.settingsOf(old)), " ")
}

// resolveHidingEntry deals with an entry in a stronger scope, which hides the new one in this folder.
func (r *run) resolveHidingEntry() error {
	old := r.lookUp("")
	if r.Scope == "project" {
		r.warnOfHiddenSettings()
	}
	hasSettings := r.settingsOf(old).String() != ""
	switch {
	case !r.isHiddenBy(old), r.startsUs(old):
		return nil
	case old.scope == "project" || (hasSettings && old.isClibridge()):
		// It is the team's, or it has settings that the new one lacks.
		r.Say(fmt.Sprintf("In this folder Claude Code goes on using the %q of %s scope; --scope %[2]s replaces that.", r.ServerName, old.scope))
		return nil
	}
	if err := r.mayReplace(old); err != nil {
		return err
	}
	if hasSettings {
		return r.swap(old)
	}
	if _, err := r.claude("", "remove", r.ServerName, "-s", old.scope); err != nil {
		return fmt.Errorf("the old entry stays, and hides the new one: %w", err)
	}
	r.Say(fmt.Sprintf("Removed it from %s scope, where it would hide the new one.", old.scope))
	return nil
}

// warnOfHiddenSettings tells a user whose own settings the team's entry now hides. They must not go into that entry.
func (r *run) warnOfHiddenSettings() {
	if own := r.settingsOf(r.lookUp(userFolder)); own.String() != "" {
		r.Say(fmt.Sprintf("In this folder that hides your %q of user scope, with its %s. To keep those, run set-up with --scope local and add them.",
			r.ServerName, own))
	}
}

// swap replaces an entry, which Claude Code allows only by removing it first. It tries adding under another name
// beforehand. After a failure it restores Claude Code's file, as adding the old entry again would put keys on a command line.
func (r *run) swap(old entry) error {
	own := r.settingsOf(old)
	trial := r.ServerName + "-trial"
	if _, err := r.claude("", r.addWords(trial, old.scope, own)...); err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	if _, err := r.claude("", "remove", trial, "-s", old.scope); err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	path := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), config.Expand("~")), ".claude.json")
	before, readErr := os.ReadFile(path)
	if _, err := r.claude("", "remove", r.ServerName, "-s", old.scope); err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	err := r.add(old.scope, own)
	if err == nil {
		return nil
	}
	if readErr == nil {
		readErr = WriteFile(path, string(before))
	}
	if readErr != nil {
		return errors.Join(err, fmt.Errorf("the old entry could not be put back: %w", readErr))
	}
	return fmt.Errorf("the old entry was put back: %w", err)
}
