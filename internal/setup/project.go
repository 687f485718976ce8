package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"clibridge/internal/config"
	"clibridge/internal/jsonobject"
	"clibridge/internal/text"
)

const projectFile = ".mcp.json"

// projectCommand has no path, so that a team can commit the entry.
const projectCommand = "clibridge"

// project is a .mcp.json, with the order of its members kept.
type project struct{ root, servers jsonobject.Object }

func readProject() (project, error) {
	content, err := text.ReadFile(projectFile, config.MaxFileSize)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && strings.TrimSpace(content) == "") {
		content, err = "{}", nil
	}
	if err != nil {
		return project{}, err
	}
	root, isObject := jsonobject.Parse([]byte(content))
	servers, hasServers := jsonobject.Parse(root.Get("mcpServers"))
	if !isObject || (!hasServers && root.Get("mcpServers") != nil) {
		return project{}, &config.Error{File: projectFile, Problem: "not a JSON object of MCP servers; it was left as it is"}
	}
	return project{root, servers}, nil
}

func (p project) entry(name string) entry {
	found := entry{scope: "project", text: string(p.servers.Get(name))}
	_ = json.Unmarshal([]byte(found.text), &found) // What cannot be read is no entry of ours.
	return found
}

func (r *run) registerInProject() error {
	file, err := readProject()
	if err != nil {
		return err
	}
	old := file.entry(r.ServerName)
	own := r.settingsOf(old)
	args := append([]string{"mcp"}, own.flags...)
	if own.configFile != "" {
		args = append(args, "--config", own.configFile)
	}
	ours, err := json.Marshal(serverEntry{Type: "stdio", Command: projectCommand, Args: args, Env: own.env})
	switch {
	case err != nil:
		return err
	case old.Command == projectCommand && slices.Contains(old.Args, "mcp") && r.imageOf(old) == "":
		r.Say(fmt.Sprintf("%s has %q already.", projectFile, r.ServerName))
		return nil
	case r.DryRun:
		r.Say(fmt.Sprintf("Would set %q in %s to: %s", r.ServerName, projectFile, text.ShellLine(append([]string{projectCommand}, args...)...)))
		return nil
	case old.text != "":
		if err := r.mayReplace(old); err != nil {
			return err
		}
	}
	merged := file.root.With("mcpServers", file.servers.With(r.ServerName, ours).JSON())
	if err := WriteFile(projectFile, string(merged.JSON())+"\n"); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("Set %q in %s. Each member of the team needs clibridge on the PATH, and a configuration.", r.ServerName, projectFile))
	r.tellOfSettings(own)
	if own.otherConfig() == "" && slices.Contains(r.commandWords(""), "--config") {
		r.Say("For it to find " + r.path + ", set CLIBRIDGE_CONFIG to that before you start Claude Code.")
	}
	return nil
}
