package integration

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/internal/testrig"
)

// schema is the part of a JSON schema that decides which arguments a tool accepts.
type schema struct {
	Type           string
	Enum, Required []string
	Items          *schema
	Properties     map[string]*schema
}

func (s *schema) wantAllThatWasAccepted(t *testing.T, place string, before *schema) {
	if before == nil {
		return
	}
	if s == nil {
		t.Errorf("%s is gone", place)
		return
	}
	if s.Type != before.Type || !containsAll(before.Required, s.Required) || s.Enum != nil && (before.Enum == nil || !containsAll(s.Enum, before.Enum)) {
		t.Errorf("%s accepts less: it was %+v, and is %+v", place, *before, *s)
	}
	s.Items.wantAllThatWasAccepted(t, place+"[]", before.Items)
	for name, property := range before.Properties {
		s.Properties[name].wantAllThatWasAccepted(t, place+"."+name, property)
	}
}

func containsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(each string) bool { return !slices.Contains(all, each) })
}

func (u *user) toolSchemas() *schema {
	tools := &schema{Properties: map[string]*schema{}}
	for _, tool := range must(u.startAgent().client.ListTools(u.t.Context(), mcp.ListToolsRequest{})).Tools {
		tools.Properties[tool.Name] = &schema{}
		check(u.t, json.Unmarshal(must(json.Marshal(tool.InputSchema)), tools.Properties[tool.Name]))
	}
	return tools
}

func TestReleasedToolsAndArgumentsAreKept(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, directProfile("bank", closedPort(t)))
	before := &schema{}
	check(t, json.Unmarshal([]byte(testrig.LastRelease.File(t, "tools.json")), before))
	u.toolSchemas().wantAllThatWasAccepted(t, "tools", before)
}

var (
	helpAliases = regexp.MustCompile(`Aliases:\n  (.*)`)
	helpFlag    = regexp.MustCompile(`(?m)^  (?:(-\w),|   ) (--[a-z-]+)( \S)?`)
)

// spellings lists the aliases and flags in a command's help. A flag that takes a value ends in "=".
func spellings(help string) (names []string) {
	if aliases := helpAliases.FindStringSubmatch(help); aliases != nil {
		names = strings.Split(aliases[1], ", ")
	}
	for _, flag := range helpFlag.FindAllStringSubmatch(help, -1) {
		if flag[3] != "" {
			flag[2] += "="
		}
		names = append(names, flag[2], flag[1]+flag[2])
	}
	return names
}

func TestReleasedCommandsAndFlagsAreKept(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for line := range strings.Lines(testrig.LastRelease.File(t, "commands.txt")) {
		words := strings.Fields(line)
		kept := spellings(u.run(words[0], "--help").has("clibridge " + words[0]).text)
		for _, name := range words[1:] {
			if !slices.Contains(kept, name) {
				t.Errorf("%s has lost %s", words[0], name)
			}
		}
	}
}

// A release's example has every key of that release. Listing images connects to none.
func TestReleasedConfigsOpen(t *testing.T) {
	t.Parallel()
	for _, release := range testrig.Releases {
		u, example := newUser(t), release.File(t, "config.toml")
		u.write(configFile, example)
		stdout, stderr := u.exits(0, "images")
		stderr.is("")
		stdout.has("bastion", "read-only", "default")
		for _, profile := range regexp.MustCompile(`(?m)^\[images\.([\w-]+)\]`).FindAllStringSubmatch(example, -1) {
			stdout.has(profile[1] + ": ")
		}
	}
}
