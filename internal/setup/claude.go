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

// No project's entry hides the user's at the root, and no other user can put one there for claude to start.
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
	line := text.ShellLine(append([]string{"claude", "mcp"}, r.addWords(r.ServerName, nil)...)...)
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
		err = r.uncover()
	}
	if errors.Is(err, errDeclined) {
		r.Say("Left it as it is; --name registers clibridge beside it.")
		return nil
	}
	return err
}

func (r *run) serverWords(flags []string) []string {
	return slices.Concat(r.commandWords(r.Executable), []string{"mcp"}, flags)
}

func (r *run) addWords(name string, flags []string) []string {
	return append([]string{"add", name, "-s", r.Scope, "--"}, r.serverWords(flags)...)
}

func (r *run) add(flags []string) error {
	if _, err := r.claude("", r.addWords(r.ServerName, flags)...); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("Registered %q with Claude Code, in %s scope. A session that is open has to be restarted.", r.ServerName, r.Scope))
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
	shown, err := r.claude(folder, "get", r.ServerName)
	if err != nil {
		return entry{}
	}
	field := func(name string) string {
		if match := regexp.MustCompile(`(?m)^\s*` + name + `: *(.*?)\s*$`).FindStringSubmatch(shown); match != nil {
			return match[1]
		}
		return ""
	}
	scope, _, _ := strings.Cut(strings.ToLower(field("Scope")), " ")
	if !slices.Contains(Scopes, scope) {
		scope = r.Scope
	}
	return entry{Command: field("Command"), Args: strings.Split(field("Args"), " "), scope: scope, text: shown}
}

func (r *run) registerWithClaude() error {
	var folder string
	if r.Scope == "user" {
		folder = userFolder
	}
	old := r.lookUp(folder)
	switch {
	case old.scope == "" || r.isHiddenBy(old):
		return r.add(nil)
	case old.scope == r.Scope && r.startsUs(old):
		r.Say(fmt.Sprintf("Claude Code has %q already.", r.ServerName))
		return nil
	}
	if err := r.mayReplace(old); err != nil {
		return err
	}
	if old.scope != r.Scope {
		return r.add(old.chosenFlags())
	}
	return r.swap(old.chosenFlags())
}

func (r *run) isHiddenBy(old entry) bool {
	return slices.Contains(Scopes[:slices.Index(Scopes, r.Scope)], old.scope)
}

func (r *run) startsUs(old entry) bool {
	return old.Command+" "+strings.Join(old.Args, " ") == strings.Join(r.serverWords(old.chosenFlags()), " ")
}

// uncover deals with an entry in a stronger scope, which hides the new one in this folder.
func (r *run) uncover() error {
	old := r.lookUp("")
	if r.Scope == "project" {
		r.tellOfHiddenLimits()
	}
	switch {
	case !r.isHiddenBy(old), r.startsUs(old):
		return nil
	case old.scope == "project" || len(old.chosenFlags()) > 0:
		// It is the team's, or has limits that the new one lacks.
		r.Say(fmt.Sprintf("In this folder Claude Code goes on using the %q of %s scope; --scope %[2]s replaces that.", r.ServerName, old.scope))
		return nil
	}
	if err := r.mayReplace(old); err != nil {
		return err
	}
	if _, err := r.claude("", "remove", r.ServerName, "-s", old.scope); err != nil {
		return fmt.Errorf("the old entry stays, and hides the new one: %w", err)
	}
	r.Say(fmt.Sprintf("Removed it from %s scope, where it would hide the new one.", old.scope))
	return nil
}

// tellOfHiddenLimits is for the team's entry, which one member's flags must not go into.
func (r *run) tellOfHiddenLimits() {
	if flags := r.lookUp(userFolder).chosenFlags(); len(flags) > 0 {
		r.Say(fmt.Sprintf("In this folder that hides your %q of user scope, with its %s. To keep those, run set-up with --scope local and add them.",
			r.ServerName, strings.Join(flags, " ")))
	}
}

// swap has to remove before it adds. So it first proves under another name that adding works, and it can put
// Claude Code's file back, because adding the old entry again would put its keys on a command line.
func (r *run) swap(flags []string) error {
	trial := r.ServerName + "-trial"
	if _, err := r.claude("", r.addWords(trial, flags)...); err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	if _, err := r.claude("", "remove", trial, "-s", r.Scope); err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	path := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), config.Expand("~")), ".claude.json")
	before, readErr := os.ReadFile(path)
	if _, err := r.claude("", "remove", r.ServerName, "-s", r.Scope); err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	err := r.add(flags)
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
