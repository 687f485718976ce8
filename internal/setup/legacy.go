package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"clibridge/internal/config"
	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

func isServersJSON(path string) bool {
	content, _ := text.ReadFile(path, config.MaxFileSize) // A file that cannot be read is reported when it is loaded.
	return config.IsServersJSON(path, content)
}

// legacyConfig never goes on past a file that it cannot read, as the next source would be other images.
func (r *run) legacyConfig() (*config.Config, error) {
	if named := r.Loader.NamedPath(); isServersJSON(named) {
		return readLegacy(named)
	}
	for _, path := range config.LegacyPaths() {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return readLegacy(path)
		}
	}
	if config.HasVariables(os.Getenv) {
		return config.FromEnvironment()
	}
	return &config.Config{}, nil
}

func readLegacy(path string) (*config.Config, error) {
	content, err := text.ReadFile(path, config.MaxFileSize)
	if err != nil {
		return nil, &config.Error{Problem: err.Error()}
	}
	return config.ParseDraft(path, content)
}

// importLegacy is offered while there is no config.toml, which would hide the original's configuration from then on,
// and whenever --config names a servers.json.
func (r *run) importLegacy() error {
	wanted := len(r.old.Profiles) == 0 || isServersJSON(localfile.ExpandHome(r.Loader.Path))
	if r.Import.Given {
		wanted = r.Import.Yes
	}
	if !wanted {
		return nil
	}
	legacy, err := r.legacyConfig()
	switch {
	case err != nil:
		return text.WithHint(err, strings.TrimPrefix(text.Hint(err)+"; --import=false sets up without it", "; "))
	case len(legacy.Profiles) == 0 && r.Import.Given:
		r.Say("There is nothing to import; --config can name a servers.json.")
		return nil
	case len(legacy.Profiles) == 0:
		return nil
	}
	for _, warning := range legacy.Warnings {
		r.Say(warning)
	}
	if !r.confirm(r.Import, fmt.Sprintf("Import %s from %s?", strings.Join(legacy.Names(), ", "), legacy.Source()), true) {
		return nil
	}
	for _, profile := range legacy.Profiles {
		if _, exists := find(r.wanted, profile.Name); exists {
			r.Say(fmt.Sprintf("Not importing %s: the configuration has an image of that name.", profile.Name))
			continue
		}
		profile.AllowCleartext = profile.HasKey() && !profile.IsLoopback()
		r.put(profile)
	}
	if len(r.old.Profiles) == 0 {
		r.wanted.Default = legacy.Default
	}
	r.Say(fmt.Sprintf("Importing %s from %s, which stays as it is.", text.Count(len(r.touched), "image"), legacy.Source()))
	return nil
}
