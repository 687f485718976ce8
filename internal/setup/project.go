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

// projectCommand is no path of this machine, so that a team can commit the entry.
const projectCommand = "clibridge"

func (r *run) registerInProject() error {
	content, err := text.ReadFile(projectFile, config.MaxFileSize)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && strings.TrimSpace(content) == "") {
		content, err = "{}", nil
	}
	if err != nil {
		return err
	}
	root, isObject := jsonobject.Parse([]byte(content))
	servers, hasServers := jsonobject.Parse(root.Get("mcpServers"))
	if !isObject || (!hasServers && root.Get("mcpServers") != nil) {
		return &config.Error{File: projectFile, Problem: "not a JSON object of MCP servers; it was left as it is"}
	}
	old := entry{scope: "project", text: string(servers.Get(r.ServerName))}
	_ = json.Unmarshal([]byte(old.text), &old) // What cannot be read is no entry of ours.
	ours, err := json.Marshal(serverEntry{Type: "stdio", Command: projectCommand, Args: append([]string{"mcp"}, old.chosenFlags()...)})
	switch {
	case err != nil:
		return err
	case old.Command == projectCommand && slices.Contains(old.Args, "mcp"):
		r.Say(fmt.Sprintf("%s has %q already.", projectFile, r.ServerName))
		return nil
	case r.DryRun:
		r.Say(fmt.Sprintf("Would set %q in %s to %s", r.ServerName, projectFile, ours))
		return nil
	case old.text != "":
		if err := r.mayReplace(old); err != nil {
			return err
		}
	}
	merged := root.With("mcpServers", servers.With(r.ServerName, ours).JSON())
	if err := writeFile(projectFile, string(merged.JSON())+"\n"); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("Set %q in %s. Each member of the team needs clibridge on the PATH, and a configuration.", r.ServerName, projectFile))
	if slices.Contains(r.commandWords(""), "--config") {
		r.Say("For it to find " + r.path + ", set CLIBRIDGE_CONFIG to that before you start Claude Code.")
	}
	return nil
}
