package setup

import (
	"fmt"
	"slices"

	"clibridge/internal/jsonobject"
	"clibridge/internal/text"
)

const projectFile = ".mcp.json"

// projectCommand has no path, so that a team can commit the entry.
const projectCommand = "clibridge"

func (r *run) registerInProject() error {
	file, content, err := readClaudeFile(projectFile)
	if err != nil {
		return err
	}
	old := parseEntry("project", file.McpServers[r.ServerName])
	own := r.settingsOf(old)
	args := append([]string{"mcp"}, own.flags...)
	if own.configFile != "" {
		args = append(args, "--config", own.configFile)
	}
	switch {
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
	root, _ := jsonobject.Parse([]byte(content))
	servers, _ := jsonobject.Parse(root.Get("mcpServers"))
	merged := root.With("mcpServers", servers.With(r.ServerName, []byte(own.entryJSON(append([]string{projectCommand}, args...)))).JSON())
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
