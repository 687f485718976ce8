package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

const claudeTimeout = time.Minute

// Scopes are Claude Code's, strongest first.
var Scopes = []string{"local", "project", "user"}

// commandWords is how to run the program so that it finds this configuration, whatever its environment.
func (r *run) commandWords(program string) []string {
	return commandWords(program, r.path, r.Loader)
}

func commandWords(program, path string, loader *config.Loader) []string {
	if path == filepath.Join(localfile.Home(), ".config", "clibridge", "config.toml") && loader.NamedPath() == "" {
		return []string{program}
	}
	return []string{program, "--config", path}
}

func (r *run) register() error {
	entries, unreadable := r.entries()
	if len(entries) == 0 && !r.Register.Given && r.Scope == "" && hasPlugin() && len(r.commandWords("")) == 1 {
		r.Say("Claude Code has the clibridge plugin, which starts the server. --register adds an entry all the same.")
		return nil
	}
	if !r.confirm(r.Register, fmt.Sprintf("Register the MCP server with Claude Code, as %q?", r.ServerName), true) {
		return nil
	}
	if r.Scope == "" {
		r.Scope = r.oneOf("For all your projects (user), this folder (local), or the team in .mcp.json (project)?", "user", Scopes...)
	}
	if r.err != nil || unreadable != nil {
		return cmp.Or(r.err, unreadable)
	}
	claude, _ := exec.LookPath("claude")
	line := text.ShellLine(append([]string{"claude", "mcp"}, r.addWords()...)...)
	var err error
	switch {
	case r.Scope == "project":
		err = r.registerInProject()
	case claude == "":
		r.Say("There is no claude on the PATH. Once Claude Code is installed, run:\n  " + line)
	case r.DryRun:
		r.Say("Would run, after asking about any entry of that name:\n  " + line)
	default:
		err = r.registerWithClaude(entries)
	}
	if err == nil && claude != "" && !r.DryRun {
		err = r.resolveHidingEntry(entries)
	}
	if err == nil && !r.DryRun {
		r.tellWhatIsUsed()
	}
	if errors.Is(err, errDeclined) {
		r.Say("Left it as it is; --name registers clibridge beside it.")
		return nil
	}
	return err
}

// tellWhatIsUsed says where Claude Code will not do what the configuration leads one to expect.
func (r *run) tellWhatIsUsed() {
	entries, _ := r.entries()
	if len(entries) == 0 {
		return
	}
	used := entries[0]
	if image := used.settings().image(); image != "" && r.wanted.Default != "" && image != r.wanted.Default && r.settingsOf(used).otherConfig() == "" {
		r.Say(fmt.Sprintf("In Claude Code a call that names no image goes to %s, and not to the default, %s: the entry of %s scope has --image.",
			image, r.wanted.Default, used.scope))
	}
	if hasPlugin() {
		r.Say("Claude Code has the clibridge plugin too, so it offers every tool twice. To keep only the plugin, run: " +
			text.ShellLine("claude", "mcp", "remove", r.ServerName, "-s", used.scope))
	}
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

// addWords register an entry that has no settings.
func (r *run) addWords() []string {
	return append([]string{"add", r.ServerName, "-s", r.Scope, "--"}, r.serverWords(settings{})...)
}

// add gives settings on standard input, as other users can read a command line.
func (r *run) add(scope string, own settings) error {
	words, input := r.addWords(), ""
	if own.String() != "" || scope != r.Scope {
		words, input = []string{"add-json", r.ServerName, "-", "-s", scope}, own.entryJSON(r.serverWords(own))
	}
	if err := r.claude(input, words...); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("Registered %q with Claude Code, in %s scope. A session that is open has to be restarted.", r.ServerName, scope))
	r.tellOfSettings(own)
	return nil
}

// claude is not interrupted by Ctrl-C, which could leave an entry half replaced.
func (r *run) claude(input string, words ...string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), claudeTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "claude", append([]string{"mcp"}, words...)...)
	command.Stdin, command.WaitDelay = strings.NewReader(input), time.Second
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("`claude mcp %s` failed: %w: %s", words[0], err, text.OneLine(string(output), 300))
	}
	return nil
}

func (r *run) registerWithClaude(entries []entry) error {
	at := slices.IndexFunc(entries, func(old entry) bool { return !r.isHiddenBy(old) })
	if at < 0 {
		return r.add(r.Scope, settings{})
	}
	old := entries[at]
	if old.scope == r.Scope && r.startsUs(old) {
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
	return slices.Index(Scopes, old.scope) < slices.Index(Scopes, r.Scope)
}

func (r *run) startsUs(old entry) bool {
	return slices.Equal(append([]string{old.Command}, old.Args...), r.serverWords(r.settingsOf(old)))
}

// resolveHidingEntry deals with the entries in stronger scopes, which hide the new one in this folder.
func (r *run) resolveHidingEntry(entries []entry) error {
	// A user's own settings must not go into the team's entry.
	if last := len(entries) - 1; r.Scope == "project" && last >= 0 && entries[last].scope == "user" && r.settingsOf(entries[last]).String() != "" {
		r.Say(fmt.Sprintf("In this folder that hides your %q of user scope, with its %s. To keep those, run set-up with --scope local and add them.",
			r.ServerName, r.settingsOf(entries[last])))
	}
	for _, old := range entries {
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
		if err := r.claude("", "remove", r.ServerName, "-s", old.scope); err != nil {
			return fmt.Errorf("the old entry stays, and hides the new one: %w", err)
		}
		r.Say(fmt.Sprintf("Removed it from %s scope, where it would hide the new one.", old.scope))
	}
	return nil
}

// swap replaces an entry, which Claude Code allows only by removing it first. After a failure it restores Claude Code's file.
func (r *run) swap(old entry) error {
	before, err := os.ReadFile(userFile())
	if err == nil {
		err = r.claude("", "remove", r.ServerName, "-s", old.scope)
	}
	if err != nil {
		return fmt.Errorf("the old entry stays: %w", err)
	}
	if err = r.add(old.scope, r.settingsOf(old)); err == nil {
		return nil
	}
	if unwritten := localfile.Replace(userFile(), string(before)); unwritten != nil {
		return errors.Join(err, fmt.Errorf("the old entry could not be put back: %w", unwritten))
	}
	return fmt.Errorf("the old entry was put back: %w", err)
}
