package tunnel

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kevinburke/ssh_config"
)

const (
	maxIncludeDepth = 16 // OpenSSH's
	maxConfigBytes  = 8 << 20
	// includeKeyword stands for Include in the text given to the library, which would otherwise read the files
	// itself, from a home that is not $HOME.
	includeKeyword = "includefiles"
)

// sshConfig is every ssh_config file that ssh would read.
type sshConfig struct {
	named    string // as with ssh -F
	roots    []*configFile
	files    map[string]*configFile
	aliases  []string
	notPlain *ConfigError // the first place that only ssh can be trusted to read
}

type configFile struct {
	path     string
	text     string
	parsed   *ssh_config.Config
	includes map[int][]*configFile // by line
}

func userConfigPath() string { return filepath.Join(homeDir(), ".ssh", "config") }

func systemSSHDir() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("ProgramData"), "ssh")
	}
	return "/etc/ssh"
}

func loadSSHConfig(named string) (*sshConfig, error) {
	c := &sshConfig{named: expandHome(named), files: map[string]*configFile{}}
	paths := []string{userConfigPath(), filepath.Join(systemSSHDir(), "ssh_config")}
	switch named {
	case "":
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
		file, err := c.load(path, includeDir, 0)
		if named == "" && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, &ConfigError{File: path, Err: withoutPath(err), hint: "Check the name and permissions of the ssh_config file."}
		}
		c.roots = append(c.roots, file)
	}
	return c, nil
}

func (c *sshConfig) load(path, includeDir string, depth int) (*configFile, error) {
	if file := c.files[path]; file != nil {
		c.leaveToSSH(path, 0, "is included more than once")
		return file, nil
	}
	data, err := readLimited(path, maxConfigBytes)
	if err != nil {
		return nil, err
	}
	file := &configFile{path: path, text: string(data), includes: map[int][]*configFile{}}
	c.files[path] = file
	if path != c.named && othersMayWrite(path) {
		c.leaveToSSH(path, 0, "can be written by other users")
	}

	var plain strings.Builder
	for i, line := range strings.Split(file.text, "\n") {
		keyword, rest := splitLine(line)
		if keyword != "" && !isPlain(keyword, rest) {
			c.leaveToSSH(path, i+1, fmt.Sprintf("has a %+.40q line that only ssh reads reliably", keyword))
		}
		switch keyword {
		case "host":
			c.aliases = append(c.aliases, looseWords(rest)...)
			rest = strings.ReplaceAll(rest, "\t", " ")
		case "include":
			keyword = includeKeyword
			file.includes[i+1] = c.include(file, i+1, looseWords(rest), includeDir, depth+1)
		}
		plain.WriteString(strings.TrimSpace(keyword+" "+rest) + "\n")
	}
	if c.notPlain == nil {
		if file.parsed, err = ssh_config.DecodeBytes([]byte(plain.String())); err != nil {
			c.leaveToSSH(path, 0, err.Error())
		}
	}
	return file, nil
}

func (c *sshConfig) include(from *configFile, line int, patterns []string, includeDir string, depth int) (files []*configFile) {
	if depth > maxIncludeDepth {
		c.leaveToSSH(from.path, line, "nests Include too deeply")
		return nil
	}
	for _, pattern := range patterns {
		if pattern = expandHome(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(includeDir, pattern)
		}
		paths, err := filepath.Glob(pattern)
		if err != nil || strings.ContainsAny(filepath.Dir(pattern), "*?[") {
			c.leaveToSSH(from.path, line, "has a pattern in a folder's name")
		}
		for _, path := range paths {
			// Unlike Go's, the C library's wildcards skip hidden files.
			hidden := strings.HasPrefix(filepath.Base(path), ".") && !strings.HasPrefix(filepath.Base(pattern), ".")
			if info, err := os.Stat(path); hidden || errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
				continue
			}
			file, err := c.load(path, includeDir, depth)
			if err != nil {
				c.leaveToSSH(from.path, line, "includes a file that cannot be read: "+err.Error())
				continue
			}
			files = append(files, file)
		}
	}
	return files
}

func (c *sshConfig) leaveToSSH(path string, line int, why string) {
	if c.notPlain == nil {
		c.notPlain = &ConfigError{File: path, Line: line, Err: errors.New(why)}
	}
}

// mentions tells whether text stands anywhere in the files.
func (c *sshConfig) mentions(text string) bool {
	for _, file := range c.files {
		if strings.Contains(file.text, text) {
			return true
		}
	}
	return false
}

// collect adds what the file says about alias to found, in which the first value wins.
func (f *configFile) collect(alias string, found settings) {
	for _, block := range f.parsed.Hosts {
		patterns := make([]string, len(block.Patterns))
		for i, pattern := range block.Patterns {
			patterns[i] = pattern.String()
		}
		// The library's own matching lets ? stand for nothing.
		if !matchesList(patterns, alias) {
			continue
		}
		for _, node := range block.Nodes {
			line, ok := node.(*ssh_config.KV)
			switch {
			case !ok:
			case line.Key == includeKeyword:
				for _, included := range f.includes[line.Pos().Line] {
					included.collect(alias, found)
				}
			default:
				found.add(line.Key, line.Value)
			}
		}
	}
}

// Hosts lists the aliases without wildcards in an ssh_config file and the files it includes, in their order.
// An empty configFile means the user's and the system's.
func Hosts(configFile string) ([]string, error) {
	config, err := loadSSHConfig(configFile)
	if err != nil {
		return nil, err
	}
	var hosts []string
	for _, alias := range config.aliases {
		if isHostName(alias) && !slices.Contains(hosts, alias) {
			hosts = append(hosts, alias)
		}
	}
	return hosts, nil
}

// looseWords is exact for a plain line, and good enough to list the hosts of any other.
func looseWords(text string) (words []string) {
	quoted := false
	for _, word := range strings.FieldsFunc(text, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && (r == ' ' || r == '\t')
	}) {
		if word[0] == '#' {
			break
		}
		words = append(words, strings.Trim(word, `"'`))
	}
	return words
}

func othersMayWrite(path string) bool {
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode().IsRegular() && info.Mode()&0o022 != 0
}

func readLimited(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("larger than %d bytes", limit)}
	}
	return data, err
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
