package setup

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"clibridge/internal/config"
)

const configVariable = "CLIBRIDGE_CONFIG"

// entry is an MCP server that is registered under our name.
type entry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	// text is the whole entry, which may have keys in its environment.
	scope, text string
}

// parseEntry reads what `claude mcp get` prints. That joins the arguments with spaces.
func parseEntry(printed string) entry {
	field := func(name string) string {
		if match := regexp.MustCompile(`(?m)^\s*` + name + `: *(.*?)\s*$`).FindStringSubmatch(printed); match != nil {
			return match[1]
		}
		return ""
	}
	found := entry{Command: field("Command"), Args: strings.Split(field("Args"), " "), Env: map[string]string{}, text: printed}
	found.scope, _, _ = strings.Cut(strings.ToLower(field("Scope")), " ")
	_, environment, _ := strings.Cut(printed, " Environment:")
	for _, match := range environmentLine.FindAllStringSubmatch(environment, -1) {
		found.Env[match[1]] = match[2]
	}
	return found
}

var environmentLine = regexp.MustCompile(`(?m)^[ \t]+([^\s=]+)=(.*?)\r?$`)

func (e entry) isClibridge() bool {
	return strings.HasPrefix(filepath.Base(e.Command), "clibridge")
}

// flags gives the flags of an entry of clibridge, each with its value, in which a space is taken as a part.
func (e entry) flags() (flags [][]string) {
	if !e.isClibridge() {
		return nil
	}
	inFlag := false
	for _, word := range e.Args {
		switch last := len(flags) - 1; {
		case strings.HasPrefix(word, "-"):
			flags, inFlag = append(flags, []string{word}), true
		case !inFlag:
		case len(flags[last]) == 1 && slices.Contains([]string{"--config", "--image", "-i", "--timeout"}, flags[last][0]):
			flags[last] = append(flags[last], word)
		case word == "mcp":
			inFlag = false
		default:
			flags[last][len(flags[last])-1] += " " + word
		}
	}
	return flags
}

// settings are what a user has added to an entry. Without them the agent could write, or would reach another image.
type settings struct {
	// configFile is from --config, and flags are all the others.
	configFile string
	flags      []string
	env        map[string]string
}

// String names variables without their values, which may be secret.
func (s settings) String() string {
	words := slices.Concat(s.flags, slices.Sorted(maps.Keys(s.env)))
	if s.configFile != "" {
		words = append(words, "--config", s.configFile)
	}
	return strings.Join(words, " ")
}

// settingsOf gives what has to pass from an entry to the one that takes its place.
func (r *run) settingsOf(old entry) settings {
	own := settings{env: maps.Clone(old.Env)}
	for _, flag := range old.flags() {
		if name, value, _ := strings.Cut(strings.Join(flag, "="), "="); name == "--config" {
			own.configFile = value
		} else {
			own.flags = append(own.flags, flag...)
		}
	}
	// Set-up's own --config says which file the entry is to use.
	if r.Loader.Path != "" || own.configFile == r.path {
		own.configFile = ""
		delete(own.env, configVariable)
	}
	if name := r.imageOf(old); name != "" && (name != r.wanted.Default || old.scope == "project") {
		own.flags = append(own.flags, "--image", name)
	}
	// What is imported is in the configuration now. A team's entry keeps it, for the other members to import.
	if old.scope != "project" && r.profileOf(old) != "" {
		maps.DeleteFunc(own.env, func(name, _ string) bool { return strings.HasPrefix(name, config.LegacyPrefix) })
	}
	return own
}

// otherConfig is the file that the settings name in place of the one that set-up writes, or "".
func (s settings) otherConfig() string {
	if s.configFile != "" {
		return s.configFile
	}
	return s.env[configVariable]
}

var (
	secretName = regexp.MustCompile(`(?i)key|secret|token|passw|credential`)
	// reference is a value that Claude Code takes from its own environment.
	reference = regexp.MustCompile(`^\$\{\w+\}$`)
)

// secrets names the variables that must not go on a command line, where other users could read them.
func (r *run) secrets(own settings) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(own.env)) {
		value := own.env[name]
		isKey := bridgeKey.MatchString(value) || slices.ContainsFunc(r.wanted.Profiles, func(p config.Profile) bool { return p.Key.Env == name })
		if (isKey || (secretName.MatchString(name) && !strings.HasSuffix(name, "_FILE"))) && value != "" && !reference.MatchString(value) {
			names = append(names, name)
		}
	}
	return names
}

var errDeclined = errors.New("the entry is to stay")

// mayReplace asks, and then saves the entry, as its environment may be the only record of an image.
func (r *run) mayReplace(old entry) error {
	own := r.settingsOf(old)
	if secrets := r.secrets(own); len(secrets) > 0 && r.Scope != "project" {
		r.Say(fmt.Sprintf("The %q of %s scope has %s, which set-up cannot pass on without showing it on a command line. "+
			"Take it out of that entry and run set-up again, or change the entry's command by hand to: %s",
			r.ServerName, old.scope, strings.Join(secrets, " and "), r.serverLine(own)))
		return errDeclined
	}
	isSafe := !r.usesVariables(old) || r.profileOf(old) != ""
	if !isSafe {
		r.Say("The entry's VWCLI_* are not imported, so a new entry would reach another image.")
	}
	if !r.confirm(r.Replace, fmt.Sprintf("Claude Code has a server %q already, in %s scope. Replace it?", r.ServerName, old.scope), isSafe) {
		return errDeclined
	}
	saved, err := saveBackup(filepath.Join(filepath.Dir(r.path), "claude-entry"), old.text)
	if err == nil {
		r.Say("Kept a copy of the old entry as " + saved + ".")
	}
	return err
}

// tellOfSettings follows a registration.
func (r *run) tellOfSettings(own settings) {
	if own.String() != "" {
		r.Say("It has these settings from the old entry: " + own.String())
	}
	if file := own.otherConfig(); file != "" {
		r.Say(fmt.Sprintf("So it goes on using %s. To have it use %s, run set-up with --config and that file.", file, r.path))
	}
}
