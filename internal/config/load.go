package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

// MaxFileSize is the size in bytes of the largest configuration file.
const MaxFileSize = 4 << 20

// Loader finds the configuration, and can be asked again to notice edits. It is not safe for concurrent use.
type Loader struct {
	// Path is the --config flag.
	Path string
	// AsVwcli makes VWCLI_HOST and VWCLI_PORT, or their defaults, pick the default image, unless a file is named.
	AsVwcli bool

	content string
	loaded  *Config
}

// XDGHome gives the folder that an XDG variable names. Its specification says to ignore a relative path.
func XDGHome(variable, fallback string) string {
	if folder := localfile.ExpandHome(os.Getenv(variable)); filepath.IsAbs(folder) {
		return folder
	}
	return localfile.ExpandHome(fallback)
}

// DefaultPath is where config.toml is looked for.
func DefaultPath() string {
	return filepath.Join(XDGHome("XDG_CONFIG_HOME", "~/.config"), "clibridge", "config.toml")
}

// NamedPath is the file that the flag or $CLIBRIDGE_CONFIG names, or "".
func (l *Loader) NamedPath() string {
	return localfile.ExpandHome(cmp.Or(l.Path, strings.TrimSpace(os.Getenv("CLIBRIDGE_CONFIG"))))
}

// find gives the file to read, or "" for the environment.
func (l *Loader) find() string {
	if named := l.NamedPath(); named != "" {
		return named
	}
	for _, path := range append([]string{DefaultPath()}, LegacyPaths()...) {
		// A file that was in use and has gone is an error too, as the next source would be another image.
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || (l.loaded != nil && path == l.loaded.Path) {
			return path
		}
	}
	return ""
}

// Load gives the present configuration: the same value as before for as long as nothing has changed.
func (l *Loader) Load() (*Config, error) {
	path := l.find()
	var content string
	if path != "" {
		var err error
		if content, err = text.ReadFile(path, MaxFileSize); errors.Is(err, fs.ErrNotExist) {
			return nil, &Error{File: path, Problem: "no such file", Advice: "`clibridge setup` writes one"}
		} else if err != nil {
			return nil, &Error{Problem: err.Error()}
		}
	}
	if l.loaded != nil && l.loaded.Path == path && l.content == content {
		return l.loaded, nil
	}
	config, err := read(path, content)
	if err == nil && path != "" && l.AsVwcli && l.NamedPath() == "" {
		err = config.targetEnvironment()
	}
	if err != nil {
		return nil, err
	}
	l.content, l.loaded = content, config
	return config, nil
}

func read(path, content string) (*Config, error) {
	if path == "" {
		return FromEnvironment()
	}
	config, err := Parse(path, content)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(config.Profiles, func(p Profile) bool { return p.Key.Value != "" }) {
		if warning := ExposureWarning(path); warning != "" {
			config.Warnings = append(config.Warnings, warning)
		}
	}
	return config, nil
}

// Parse reads the text of a config.toml or a servers.json.
func Parse(path, content string) (*Config, error) {
	config, err := ParseDraft(path, content)
	if err == nil && len(config.Profiles) == 0 {
		return nil, &Error{File: path, Problem: "it has no images", Advice: "`clibridge setup` adds one"}
	}
	return config, err
}

// ParseDraft is [Parse] for a file that need not have an image yet.
func ParseDraft(path, content string) (*Config, error) {
	parse := parseTOML
	if IsServersJSON(path, content) {
		parse = parseServers
	}
	config, err := parse(content)
	if err == nil {
		config.Path = path
		err = config.resolveDefault()
	}
	if err != nil {
		err.File = path
		return nil, err
	}
	return config, nil
}

func (c *Config) resolveDefault() *Error {
	switch {
	case len(c.Profiles) == 0:
		c.Default = ""
	case c.Default == "" && (len(c.Profiles) == 1 || c.Legacy):
		c.Default = c.Profiles[0].Name
	case c.Default != "":
		profile, err := c.Profile(c.Default)
		if fault, ok := errors.AsType[*Error](err); ok {
			fault.Key = "default"
			return fault
		}
		c.Default = profile.Name
	}
	return nil
}

// ExposureWarning says so if other users can read a file that holds a key, and is otherwise empty.
func ExposureWarning(path string) string {
	if !localfile.OthersMayRead(path) {
		return ""
	}
	return fmt.Sprintf("%s holds an API key and is readable by others; run: %s", path, text.ShellLine(localfile.CommandToMakePrivate(path)...))
}
