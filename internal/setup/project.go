package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"clibridge/internal/localfile"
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
	if content, err = withServer(content, r.ServerName, own.entryJSON(append([]string{projectCommand}, args...))); err == nil {
		err = localfile.Replace(projectFile, content)
	}
	if err != nil {
		return err
	}
	r.Say(fmt.Sprintf("Set %q in %s. Each member of the team needs clibridge on the PATH, and a configuration.", r.ServerName, projectFile))
	r.tellOfSettings(own)
	if own.otherConfig() == "" && slices.Contains(r.commandWords(""), "--config") {
		r.Say("For it to find " + r.path + ", set CLIBRIDGE_CONFIG to that before you start Claude Code.")
	}
	return nil
}

// withServer sets one server in the text of a .mcp.json, and leaves every other byte as it is.
func withServer(content, name, entry string) (string, error) {
	root, err := hujson.Parse([]byte(content))
	value := &root
	for depth, key := range []string{"mcpServers", name} {
		object, isObject := value.Value.(*hujson.Object)
		if !isObject {
			return "", cmp.Or(err, notServers(projectFile))
		}
		value = memberOf(object, key, "\n"+strings.Repeat("  ", depth))
	}
	written, err := hujson.Parse([]byte(entry))
	value.Value = written.Value
	return root.String(), err
}

// memberOf finds the last member of a name, which is the one that JavaScript keeps, or adds it as an empty object.
func memberOf(object *hujson.Object, name, margin string) *hujson.Value {
	for at, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return &object.Members[at].Value
		}
	}
	added := hujson.ObjectMember{
		Name: hujson.Value{BeforeExtra: []byte(margin + "  "), Value: hujson.String(name)}, Value: hujson.Value{BeforeExtra: []byte(" "), Value: &hujson.Object{}},
	}
	if len(object.Members) > 0 {
		added.Name.BeforeExtra = object.Members[0].Name.BeforeExtra
	} else {
		object.AfterExtra = []byte(margin)
	}
	object.Members = append(object.Members, added)
	return &object.Members[len(object.Members)-1].Value
}
