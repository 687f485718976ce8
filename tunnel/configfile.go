package tunnel

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	maxIncludeDepth = 16 // OpenSSH's
	maxConfigBytes  = 8 << 20
)

// sshConfig is every ssh_config file that ssh would read.
type sshConfig struct {
	named    string // as with ssh -F
	roots    []*configFile
	files    map[string]*configFile
	inOrder  []*configFile
	notPlain *ConfigError // the first place that only ssh can be trusted to read
}

type configFile struct {
	*configText
	path     string
	included map[int][]*configFile // by line
}

func userConfigPath() string { return filepath.Join(homeDir(), ".ssh", "config") }

var systemSSHDir = func() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("ProgramData"), "ssh")
	}
	return "/etc/ssh"
}()

func loadSSHConfig(named string) (*sshConfig, error) {
	c := &sshConfig{named: expandHome(named), files: map[string]*configFile{}}
	paths := []string{userConfigPath(), filepath.Join(systemSSHDir, "ssh_config")}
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
			return nil, &ConfigError{file: path, Err: withoutPath(err), hint: "Check the name and permissions of the ssh_config file."}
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
	file := &configFile{configText: configTextOf(path, data), path: path, included: map[int][]*configFile{}}
	c.files[path] = file
	c.inOrder = append(c.inOrder, file)
	if path != c.named && othersMayWrite(path) {
		c.leaveToSSH(path, 0, "can be written by other users")
	}
	if file.notPlain != "" {
		c.leaveToSSH(path, file.notPlainLine, file.notPlain)
	}
	for _, line := range file.includeLines {
		file.included[line.number] = c.include(file, line.number, line.words, includeDir, depth+1)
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
		c.notPlain = &ConfigError{file: path, line: line, Err: errors.New(why)}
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
	for _, block := range f.blocks {
		// The library's own matching lets ? stand for nothing.
		if !matchesList(block.patterns, alias) {
			continue
		}
		for _, line := range block.lines {
			if line.Key != includeKeyword {
				found.add(line.Key, line.Value)
			}
			for _, included := range f.included[line.Pos().Line] {
				included.collect(alias, found)
			}
		}
	}
}

// Hosts lists the aliases without wildcards in an ssh_config file and then in the files it includes.
// An empty configFile means the user's and the system's.
func Hosts(configFile string) ([]string, error) {
	config, err := loadSSHConfig(configFile)
	if err != nil {
		return nil, err
	}
	var hosts []string
	listed := map[string]bool{}
	for _, file := range config.inOrder {
		for _, alias := range file.aliases {
			if isHostName(alias) && !listed[alias] {
				hosts, listed[alias] = append(hosts, alias), true
			}
		}
	}
	return hosts, nil
}
