package setup

import (
	"bytes"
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

// projectEntry has no path of this machine, so that a team can commit it.
const projectEntry = `{"type":"stdio","command":"clibridge","args":["mcp"]}`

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
	var existing bytes.Buffer
	_ = json.Compact(&existing, servers.Get(r.ServerName)) // It stays empty when there is no entry.
	switch {
	case existing.String() == projectEntry:
		r.Say(fmt.Sprintf("%s has %q already.", projectFile, r.ServerName))
		return nil
	case r.DryRun:
		r.Say(fmt.Sprintf("Would set %q in %s to %s", r.ServerName, projectFile, projectEntry))
		return nil
	case existing.Len() > 0 && !r.confirm(r.Replace, fmt.Sprintf("%s has a server %q already. Replace it?", projectFile, r.ServerName), true):
		r.Say("Left it as it is; --name registers clibridge beside it.")
		return nil
	case existing.Len() > 0:
		if err := r.keepOldEntry(existing.String()); err != nil {
			return err
		}
	}
	merged := root.With("mcpServers", servers.With(r.ServerName, json.RawMessage(projectEntry)).JSON())
	if err := writeFile(projectFile, string(merged.JSON())+"\n"); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("Set %q in %s. Each member of the team needs clibridge on the PATH, and a configuration.", r.ServerName, projectFile))
	if slices.Contains(r.commandWords(""), "--config") {
		r.Say("For it to find " + r.path + ", set CLIBRIDGE_CONFIG to that before you start Claude Code.")
	}
	return nil
}
