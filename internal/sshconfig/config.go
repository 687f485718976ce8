// Package sshconfig goes from a host name to its settings, as OpenSSH would.
//
// Files of plain Host blocks are parsed by kevinburke/ssh_config. A file with any line that the library misreads, or
// that versions of ssh read differently, is left to `ssh -G`. Errors carry advice for [text.Hint].
package sshconfig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

const (
	maxIncludeDepth = 16 // This is OpenSSH's limit.
	maxConfigBytes  = 8 << 20
)

// Config is every ssh_config file that ssh would read. It is not safe for concurrent use.
type Config struct {
	named  string // as with ssh -F
	loaded time.Time
	roots  []*file
	files  []*file // in the order in which they were found

	needsSSH     error  // the first reason to leave the files to ssh; nil if they are plain
	needsSSHFile string // the file that it is in, if any
	hasTokens    bool   // an Include names its files by a token or a variable
	incomplete   bool   // ssh may include files that are not among these
}

type file struct {
	*parsedText
	path     string
	included map[int][]*file // by line
}

func userConfigPath() string { return filepath.Join(localfile.Home(), ".ssh", "config") }

// Load reads the named file, as ssh -F does. An empty name means the user's file and the system's.
func Load(named string) (*Config, error) {
	c := &Config{named: localfile.ExpandHome(named), loaded: time.Now()}
	paths := []string{userConfigPath(), filepath.Join(systemDir, "ssh_config")}
	switch named {
	case "":
		if localfile.Home() == "" {
			paths[0] = os.DevNull // It would be a file in the working folder.
		}
	case "none":
		paths = nil
	default:
		paths = []string{c.named}
	}
	for i, path := range paths {
		includeDir := filepath.Dir(path)
		if i == 0 {
			includeDir = filepath.Dir(userConfigPath())
		}
		root, err := c.load(path, includeDir, 0)
		if named == "" && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, mistake("Check the name and permissions of the ssh_config file.", "%s: %w", path, localfile.Cause(err))
		}
		c.roots = append(c.roots, root)
	}
	return c, nil
}

// Lookup gives a host's settings. If it has to ask ssh, that runs the commands of `Match exec` lines.
func (c *Config) Lookup(ctx context.Context, to Destination) (Settings, error) {
	if c.needsSSH == nil {
		if s, err := c.plainSettings(to); c.needsSSH == nil {
			return s, err
		}
	}
	return c.askSSH(ctx, to)
}

// Changed reports whether Load would now read other files or other text. Where only ssh can find an included file,
// it is true whenever ten seconds have passed.
func (c *Config) Changed() bool {
	now, err := Load(c.named)
	return err != nil || c.hasTokens && time.Since(c.loaded) > 10*time.Second ||
		!slices.EqualFunc(c.files, now.files, func(a, b *file) bool { return a.path == b.path && a.text == b.text })
}

// Hosts lists the aliases without wildcards, file by file. Files that cannot be read have none.
func Hosts(named string) (hosts []string) {
	c, err := Load(named)
	if err != nil {
		return nil
	}
	listed := map[string]bool{}
	for _, f := range c.files {
		for _, block := range f.blocks {
			for _, alias := range block.patterns {
				if alias = strings.Trim(alias, `"'`); isHostName(alias) && !listed[alias] {
					hosts, listed[alias] = append(hosts, alias), true
				}
			}
		}
	}
	return hosts
}

func (c *Config) load(path, includeDir string, depth int) (*file, error) {
	if i := slices.IndexFunc(c.files, func(f *file) bool { return f.path == path }); i >= 0 {
		c.leaveToSSH(path, 0, "is included more than once")
		return c.files[i], nil
	}
	data, err := localfile.Read(path, maxConfigBytes)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "windows" { // Only that port of ssh skips a byte order mark.
		data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	}
	f := &file{parsedText: parseCached(path, string(data)), path: path, included: map[int][]*file{}}
	c.files = append(c.files, f)
	if info, err := os.Stat(path); err == nil && path != c.named && info.Mode().IsRegular() && localfile.OthersMayWrite(info) {
		c.leaveToSSH(path, 0, "can be written by other users")
	}
	if f.notPlain != "" {
		c.leaveToSSH(path, f.notPlainLine, f.notPlain)
	}
	for _, line := range f.includes {
		f.included[line.Pos().Line] = c.include(path, line.Pos().Line, line.Value, includeDir, depth+1)
	}
	return f, nil
}

// include finds the files of an Include line. The library's own search ignores $HOME, and fails on a folder.
func (c *Config) include(from string, line int, patterns, includeDir string, depth int) (files []*file) {
	c.incomplete = c.incomplete || !isPlain("include", patterns)
	c.hasTokens = c.hasTokens || strings.ContainsAny(patterns, "%$")
	if depth > maxIncludeDepth {
		c.leaveToSSH(from, line, "nests Include too deeply")
		return nil
	}
	for _, pattern := range splitWords(patterns) {
		if pattern = localfile.ExpandHome(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(includeDir, pattern)
		}
		paths, err := filepath.Glob(pattern)
		if err != nil || strings.ContainsAny(filepath.Dir(pattern), "*?[") {
			c.leaveToSSH(from, line, "has a pattern in a folder's name")
		}
		for _, path := range paths {
			// Unlike Go's, the C library's wildcards skip hidden files.
			hidden := strings.HasPrefix(filepath.Base(path), ".") && !strings.HasPrefix(filepath.Base(pattern), ".")
			if info, err := os.Stat(path); hidden || errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
				continue
			}
			f, err := c.load(path, includeDir, depth)
			if err != nil {
				c.leaveToSSH(from, line, "includes a file that cannot be read: "+err.Error())
				continue
			}
			files = append(files, f)
		}
	}
	return files
}

// leaveToSSH notes why ssh has to be asked. The path is empty, and the line 0, when no single one is the reason.
func (c *Config) leaveToSSH(path string, line int, why string) {
	if c.needsSSH != nil {
		return
	}
	switch {
	case line > 0:
		why = fmt.Sprintf("%s line %d: %s", path, line, why)
	case path != "":
		why = path + ": " + why
	}
	c.needsSSH, c.needsSSHFile = errors.New(why), path
}

// mentions reports whether the words stand anywhere in the files.
func (c *Config) mentions(words string) bool {
	return slices.ContainsFunc(c.files, func(f *file) bool { return strings.Contains(f.text, words) })
}

// collect adds what the file says about an alias to found.
func (f *file) collect(alias string, found Settings) {
	for _, block := range f.blocks {
		// The library's Host.Matches lets ? stand for no character.
		if !MatchesList(block.patterns, alias) {
			continue
		}
		for _, line := range block.lines {
			found.add(line.Key, line.Value)
			for _, included := range f.included[line.Pos().Line] {
				included.collect(alias, found)
			}
		}
	}
}

func mistake(hint, format string, arguments ...any) error {
	return text.WithHint(fmt.Errorf(format, arguments...), hint)
}
