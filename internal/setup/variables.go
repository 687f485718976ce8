package setup

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"clibridge/internal/config"
)

// variable gives a value of an entry's environment, with ${NAME} and ${NAME:-default} expanded as Claude Code does.
func (e entry) variable(name string) string {
	if !strings.Contains(e.Env[name], "${") {
		return e.Env[name]
	}
	return os.Expand(e.Env[name], func(reference string) string {
		name, byDefault, _ := strings.Cut(reference, ":-")
		if value, set := os.LookupEnv(name); set {
			return value
		}
		return byDefault
	})
}

// legacyProfile gives the image that an entry's VWCLI_* describe, if it has any.
func (e entry) legacyProfile() (config.Profile, bool) {
	if !config.HasVariables(e.variable) {
		return config.Profile{}, false
	}
	profile, err := config.ProfileFromVariables(e.variable)
	return profile, err == nil
}

// usesVariables reports whether its VWCLI_* have been deciding which image an entry reaches. Any file is stronger.
func (r *run) usesVariables(old entry) bool {
	exists := func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	}
	return config.HasVariables(old.variable) && old.variable(configVariable) == "" && !slices.ContainsFunc(config.LegacyPaths(), exists) &&
		(!old.isClibridge() || (len(r.old.Profiles) == 0 && old.settings().configFile == "" && !slices.ContainsFunc(old.settings().flags, isImageFlag)))
}

func isImageFlag(word string) bool {
	return strings.HasPrefix(word, "--image") || strings.HasPrefix(word, "-i")
}

// profileOf names the profile for an entry's VWCLI_*, or is empty if there is none.
func (r *run) profileOf(old entry) string {
	profile, ok := old.legacyProfile()
	if !ok {
		return ""
	}
	return r.entryProfiles[profile.Address()]
}

// imageOf names the profile that a new entry needs, to reach what the old one's VWCLI_* did.
func (r *run) imageOf(old entry) string {
	if !r.usesVariables(old) {
		return ""
	}
	return r.profileOf(old)
}

// importEntries takes over the images in the environment of Claude Code's entries, which a config.toml would overrule.
func (r *run) importEntries() error {
	r.entryProfiles = map[string]string{}
	if r.Register.Given && !r.Register.Yes {
		return nil
	}
	entries, _ := r.entries() // The registration reports a file that cannot be read.
	for _, old := range entries {
		profile, ok := old.legacyProfile()
		if !ok || r.profileOf(old) != "" {
			continue
		}
		at, err := r.wanted.IndexLeadingTo(profile.Host, profile.Port)
		switch {
		case err == nil && at >= 0 && r.wanted.Profiles[at].Key.Value == config.RedactedKey && profile.HasKey():
			mended := r.wanted.Profiles[at]
			mended.Key, r.entryProfiles[profile.Address()] = profile.Key, mended.Name
			r.put(mended)
			r.Say(fmt.Sprintf("%s has %s as its key, and gets the real one from Claude Code's entry.", mended.Name, config.RedactedKey))
		case err == nil && at >= 0 && (r.wanted.Profiles[at].HasKey() || !profile.HasKey()):
			r.entryProfiles[profile.Address()] = r.wanted.Profiles[at].Name
		case r.confirm(r.Import, fmt.Sprintf("Import the image at %s from Claude Code's %q of %s scope?", profile.Address(), r.ServerName, old.scope), true):
			r.importFromEntry(profile)
		}
	}
	return nil
}

// importFromEntry names the image by its address, which means the same to every member of a team.
func (r *run) importFromEntry(profile config.Profile) {
	profile.Name = profile.Host + "-" + strconv.Itoa(profile.Port)
	for _, taken := r.known(profile.Name); taken; _, taken = r.known(profile.Name) {
		profile.Name += "-2"
	}
	profile.AllowCleartext = profile.HasKey() && !profile.IsLoopback()
	r.put(profile)
	if len(r.wanted.Profiles) == 1 {
		r.wanted.Default = profile.Name
	}
	r.entryProfiles[profile.Address()] = profile.Name
	r.Say(fmt.Sprintf("Importing the image of Claude Code's entry as %s.", profile.Name))
}
