package sshconfig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/lazy"
	"clibridge/internal/localfile"
	"clibridge/internal/subprocess"
)

// askSSH has OpenSSH resolve one host. `ssh -G` makes no connection.
func (c *Config) askSSH(ctx context.Context, to Destination) (Settings, error) {
	if _, err := exec.LookPath("ssh"); err != nil {
		return nil, mistake("Install the OpenSSH client, or name a simpler file with config_file.",
			"%w, and there is no ssh on the PATH to ask", c.needsSSH)
	}
	path := c.named
	accountHome := localfile.Account().HomeDir
	movedHome := accountHome != localfile.Home()
	if path == "" && movedHome {
		// ssh finds its config through the account's home, not $HOME.
		var err error
		if path, err = c.writeIncludeOfRoots(); err != nil {
			return nil, err
		}
		defer os.Remove(path)
	}
	arguments := []string{"-G"}
	if path != "" {
		arguments = append(arguments, "-F", path)
	}
	if to.User != "" {
		arguments = append(arguments, "-l", to.User)
	}
	if to.Port != 0 {
		arguments = append(arguments, "-p", strconv.Itoa(to.Port))
	}
	output, err := subprocess.Output(ctx, "ssh", append(arguments, "--", to.Host)...)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("ssh -G %s: %w", to.Host, ctx.Err())
	}
	if err != nil {
		return nil, c.refusal(to.Host, err)
	}

	s := parsePrinted(output)
	if s.Get("hostname") == "" || s.Get("user") == "" || s.Number("port") == 0 {
		return nil, c.refusal(to.Host, errors.New("it printed no host name, user and port"))
	}
	s.Set("host", to.Host)
	if movedHome && !c.mentions(accountHome+"/.ssh") {
		c.moveToHome(s, accountHome)
	}
	if c.isBuiltInKeyList(s["identityfile"]) {
		s.Set(defaultKeysMark, "yes")
	}
	if printed := s.Get("kexalgorithms"); printed != "" && c.allowsMLKEM(printed) {
		s.Set("kexalgorithms", ssh.KeyExchangeMLKEM768X25519+","+printed)
	}
	s.addDefaults()
	for _, keyword := range pathsThatSSHExpands {
		for i, path := range s[keyword] {
			s[keyword][i] = localfile.ExpandHome(path) // An older ssh leaves the ~ in.
		}
	}
	return s, nil
}

// moveToHome puts $HOME where ssh has replaced ~ by the account's home.
func (c *Config) moveToHome(s Settings, accountHome string) {
	for _, keyword := range append(slices.Clip(pathsThatSSHExpands), "revokedhostkeys") {
		for i, path := range s[keyword] {
			rest, inAccountHome := strings.CutPrefix(path, accountHome+"/")
			if inAccountHome && !c.mentions(filepath.Dir(path)+"/") {
				s[keyword][i] = filepath.Join(localfile.Home(), rest)
			}
		}
	}
}

// isBuiltInKeyList recognises ssh's own list of key files without knowing its names, which change between versions.
func (c *Config) isBuiltInKeyList(paths []string) bool {
	const shortestList = 4
	return len(paths) >= shortestList &&
		!slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, "~/.ssh/id_") }) &&
		slices.ContainsFunc(paths, func(path string) bool { return !c.mentions(path) })
}

// allowsMLKEM reports whether ML-KEM is missing from the printed list only because this ssh is too old to have it.
// ssh prints a list whether or not the user wrote one, so the files are searched for a line that may have left it out.
func (c *Config) allowsMLKEM(printed string) bool {
	names := strings.Split(printed, ",")
	if c.incomplete || slices.Contains(names, ssh.KeyExchangeMLKEM768X25519) {
		return false
	}
	for _, f := range c.files {
		for _, b := range f.blocks {
			for _, line := range b.lines {
				if line.Key == "kexalgorithms" && mayExcludeMLKEM(strings.Trim(line.Value, `"'`), names) {
					return false
				}
			}
		}
	}
	return true
}

func mayExcludeMLKEM(setting string, printed []string) bool {
	patterns := strings.Split(strings.TrimLeft(setting, "+-^"), ",")
	namesMLKEM := MatchesList(patterns, ssh.KeyExchangeMLKEM768X25519)
	switch {
	case strings.HasPrefix(setting, "+"), strings.HasPrefix(setting, "^"):
		return false
	case strings.HasPrefix(setting, "-"):
		return namesMLKEM
	}
	// A full list is the one in force only if it has every name that ssh printed.
	return !namesMLKEM && !slices.ContainsFunc(printed, func(name string) bool { return !MatchesList(patterns, name) })
}

func (c *Config) writeIncludeOfRoots() (path string, err error) {
	temporary, err := os.CreateTemp("", "clibridge-ssh-config")
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, root := range c.roots {
		fmt.Fprintf(&lines, "Include %q\n", root.path)
	}
	_, err = temporary.WriteString(lines.String())
	return temporary.Name(), errors.Join(err, temporary.Close())
}

func (c *Config) refusal(host string, cause error) error {
	place, hint := "", "Correct the file; ssh itself refuses it."
	if c.needsSSHFile != "" && !strings.Contains(cause.Error(), " line ") { // With a line, ssh names the file too.
		place = c.needsSSHFile + ": "
	}
	if c.mentions("\uFEFF") {
		hint = "Save the file without a byte order mark, which ssh takes for part of the first keyword."
	}
	return mistake(hint, "%sssh -G %s failed: %w", place, host, cause)
}

func parsePrinted(output string) Settings {
	s := Settings{}
	for line := range strings.Lines(output) {
		keyword, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if slices.Contains(pathLists, keyword) {
			s[keyword] = splitPaths(value)
		} else {
			s[keyword] = append(s[keyword], value)
		}
	}
	s.dropNone()
	return s
}

var startsPath = lazy.Compile(`^([/~]|\.\.?/|[A-Za-z]:|__PROGRAMDATA__)`)

// splitPaths undoes the joining of paths by spaces, which they may contain themselves.
func splitPaths(joined string) (paths []string) {
	for word := range strings.SplitSeq(joined, " ") {
		if last := len(paths) - 1; last >= 0 && !startsPath().MatchString(word) {
			if info, err := os.Stat(paths[last]); err != nil || info.IsDir() {
				paths[last] += " " + word
				continue
			}
		}
		paths = append(paths, strings.Replace(word, "__PROGRAMDATA__", os.Getenv("ProgramData"), 1))
	}
	return paths
}
