package tunnel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// askSSH has OpenSSH resolve one host. `ssh -G` makes no connection.
func (c *sshConfig) askSSH(ctx context.Context, to destination) (settings, error) {
	if _, err := exec.LookPath("ssh"); err != nil {
		missing := *c.notPlain
		missing.Err = fmt.Errorf("%w, and there is no ssh on the PATH to ask", missing.Err)
		missing.hint = "Install the OpenSSH client, or name a simpler file with config_file."
		return nil, &missing
	}
	file := c.named
	accountHome := localAccount().HomeDir
	movedHome := accountHome != homeDir()
	if file == "" && movedHome {
		// ssh finds its config through the account's home, not $HOME.
		var err error
		if file, err = c.writeIncludeOfRoots(); err != nil {
			return nil, &ConfigError{Err: err}
		}
		defer os.Remove(file)
	}
	arguments := []string{"-G"}
	if file != "" {
		arguments = append(arguments, "-F", file)
	}
	if to.user != "" {
		arguments = append(arguments, "-l", to.user)
	}
	if to.port != 0 {
		arguments = append(arguments, "-p", strconv.Itoa(to.port))
	}
	output, err := runHelper(ctx, "ssh", append(arguments, "--", to.host)...)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("ssh -G %s: %w", to.host, ctx.Err())
	}
	if err != nil {
		return nil, c.refusal(to.host, err)
	}

	s := parsePrintedSettings(output)
	if s.get("hostname") == "" || s.get("user") == "" || s.number("port") == 0 {
		return nil, c.refusal(to.host, errors.New("it printed no host name, user and port"))
	}
	s.set("host", to.host)
	if movedHome && !c.mentions(accountHome+"/.ssh") {
		for _, keyword := range pathsThatSSHExpands {
			for i, path := range s[keyword] {
				rest, inAccountHome := strings.CutPrefix(path, accountHome+"/")
				if inAccountHome && !c.mentions(filepath.Dir(path)+"/") {
					s[keyword][i] = filepath.Join(homeDir(), rest)
				}
			}
		}
	}
	s.addDefaults()
	for _, keyword := range pathsThatSSHExpands {
		for i, path := range s[keyword] {
			s[keyword][i] = expandHome(path) // an older ssh does not
		}
	}
	return s, nil
}

func (c *sshConfig) writeIncludeOfRoots() (path string, err error) {
	file, err := os.CreateTemp("", "clibridge-ssh-config")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, root := range c.roots {
		fmt.Fprintf(&text, "Include %q\n", root.path)
	}
	_, err = file.WriteString(text.String())
	return file.Name(), errors.Join(err, file.Close())
}

func (c *sshConfig) refusal(host string, cause error) *ConfigError {
	refusal := &ConfigError{file: c.notPlain.file, Err: fmt.Errorf("ssh -G %s failed: %w", host, cause),
		hint: "Correct the file; ssh itself refuses it."}
	if strings.Contains(cause.Error(), " line ") {
		refusal.file = "" // ssh has named the file and the line
	}
	if c.mentions("\uFEFF") {
		refusal.hint = "Save the file without a byte order mark, which ssh takes for part of the first keyword."
	}
	return refusal
}

func parsePrintedSettings(output string) settings {
	s := settings{}
	for line := range strings.Lines(output) {
		keyword, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if keyword == "userknownhostsfile" || keyword == "globalknownhostsfile" {
			s[keyword] = splitPaths(value)
		} else {
			s[keyword] = append(s[keyword], value)
		}
	}
	return s
}

// splitPaths undoes the joining of paths by spaces, which they may contain themselves.
func splitPaths(joined string) (paths []string) {
	startsPath := regexp.MustCompile(`^([/~]|\.\.?/|[A-Za-z]:|__PROGRAMDATA__)`)
	for word := range strings.SplitSeq(joined, " ") {
		if last := len(paths) - 1; last >= 0 && !startsPath.MatchString(word) {
			if info, err := os.Stat(paths[last]); err != nil || info.IsDir() {
				paths[last] += " " + word
				continue
			}
		}
		paths = append(paths, strings.Replace(word, "__PROGRAMDATA__", os.Getenv("ProgramData"), 1))
	}
	return paths
}
