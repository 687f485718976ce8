package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clibridge/internal/config"
)

const configVariable = "CLIBRIDGE_CONFIG"

// entry is an MCP server that is registered under our name.
type entry struct {
	Command string
	Args    []string
	Env     map[string]string
	// others are the members that set-up has no say in, such as timeout.
	others map[string]json.RawMessage
	// text is the whole entry, which may have keys in its environment.
	scope, text string
}

func parseEntry(scope string, written json.RawMessage) entry {
	found := entry{scope: scope, text: string(written)}
	_, _ = json.Unmarshal(written, &found), json.Unmarshal(written, &found.others) // What cannot be read is no entry of ours.
	// The last four belong to a server that is reached over HTTP.
	for _, member := range []string{"type", "command", "args", "env", "url", "headers", "headersHelper", "oauth"} {
		delete(found.others, member)
	}
	return found
}

func (e entry) isClibridge() bool {
	return strings.HasPrefix(filepath.Base(e.Command), "clibridge")
}

// settings are what a user has added to an entry. Without them the agent could write, or would reach another image.
type settings struct {
	// configFile is from --config, and flags are all the others.
	configFile string
	flags      []string
	env        map[string]string
	others     map[string]json.RawMessage
}

// entryJSON writes the entry that runs these words with the settings.
func (s settings) entryJSON(words []string) string {
	own, _ := json.Marshal(serverEntry{Type: "stdio", Command: words[0], Args: words[1:], Env: s.env})
	if len(s.others) == 0 {
		return string(own)
	}
	others, _ := json.Marshal(s.others)
	return string(own[:len(own)-1]) + "," + string(others[1:])
}

// String names variables without their values, which may be secret.
func (s settings) String() string {
	words := slices.Concat(s.flags, slices.Sorted(maps.Keys(s.env)), slices.Sorted(maps.Keys(s.others)))
	if s.configFile != "" {
		words = append(words, "--config", s.configFile)
	}
	return strings.Join(words, " ")
}

// settings takes the flags of an entry of clibridge. Another program's would mean nothing to it.
func (e entry) settings() settings {
	own := settings{env: maps.Clone(e.Env), others: e.others}
	for rest := e.Args; e.isClibridge() && len(rest) > 0; rest = rest[1:] {
		switch name, value, hasValue := strings.Cut(rest[0], "="); {
		case name == "--config" && hasValue:
			own.configFile = value
		case name == "--config" && len(rest) > 1:
			own.configFile, rest = rest[1], rest[1:]
		case slices.Contains([]string{"--image", "-i", "--timeout"}, rest[0]) && len(rest) > 1:
			own.flags, rest = append(own.flags, rest[:2]...), rest[1:]
		case strings.HasPrefix(name, "-"):
			own.flags = append(own.flags, rest[0])
		}
	}
	return own
}

// settingsOf gives what has to pass from an entry to the one that takes its place.
func (r *run) settingsOf(old entry) settings {
	own := old.settings()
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

// image is the default image that the flags pick, or "".
func (s settings) image() (name string) {
	for at, word := range s.flags {
		flag, value, hasValue := strings.Cut(word, "=")
		switch {
		case flag != "--image" && flag != "-i":
		case hasValue:
			name = value
		case at+1 < len(s.flags):
			name = s.flags[at+1]
		}
	}
	return name
}

// otherConfig is the file that the settings name in place of the one that set-up writes, or "".
func (s settings) otherConfig() string {
	return cmp.Or(s.configFile, s.env[configVariable])
}

var errDeclined = errors.New("the entry is to stay")

// mayReplace asks, and then saves the entry, as its environment may be the only record of an image.
func (r *run) mayReplace(old entry) error {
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
