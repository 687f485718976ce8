package integration

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/internal/testrig"
)

// released is the same user, running the last release.
func (u *user) released() *user { return u.running(testrig.ReleasedBinary(u.t)) }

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
	before := u.released().toolSchemas()
	if len(before.Properties) != 29 {
		t.Fatalf("the release has %d tools", len(before.Properties))
	}
	u.toolSchemas().wantAllThatWasAccepted(t, "tools", before)
}

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*)  +[A-Z]`)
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
		names = append(names, flag[2], strings.TrimSpace(flag[1]+" "+flag[2]))
	}
	return names
}

func TestReleasedCommandsAndFlagsAreKept(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	commands := helpCommand.FindAllStringSubmatch(u.released().run("--help").text, -1)
	if len(commands) < 35 {
		t.Fatalf("found only %q", commands)
	}
	for _, command := range commands {
		kept := spellings(u.run(command[1], "--help").has("clibridge " + command[1]).text)
		for _, name := range spellings(u.released().run(command[1], "--help").text) {
			if !slices.Contains(kept, name) {
				t.Errorf("%s has lost %s", command[1], name)
			}
		}
	}
}

// The example of the release has every key of that release. Listing images connects to none.
func TestReleasedConfigKeysAreKept(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, string(must(os.ReadFile(filepath.Join(testrig.ReleasedSource(), "config.example.toml")))))
	list := func(u *user) string {
		var images struct {
			Items []struct {
				Name, Address             string
				HasKey, ReadOnly, Default bool
			}
		}
		stdout, stderr := u.exits(0, "images", "--json")
		stderr.is("")
		check(t, json.Unmarshal([]byte(stdout.text), &images))
		return string(must(json.Marshal(images)))
	}
	output{t, "the images", list(u)}.has("bastion").is(list(u.released()))
}
