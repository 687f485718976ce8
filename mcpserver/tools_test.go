package mcpserver

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/bridge"
	"clibridge/internal/ops"
	"clibridge/internal/testrig"
)

func TestGeneratedSchemas(t *testing.T) {
	var definitions []mcp.Tool
	for _, each := range allTools() {
		definitions = append(definitions, each.definition())
	}
	compact, _ := json.Marshal(definitions)
	if len(definitions) > 30 || len(compact) > 19_900 || len(instructions) > 2000 {
		t.Errorf("%d tools in %d bytes, and %d bytes of instructions", len(definitions), len(compact), len(instructions))
	}
	indented, err := json.MarshalIndent(definitions, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	testrig.Generated(t, "mcpserver/testdata/tools.json", string(indented)+"\n")
}

const referenceHead = `# MCP tools

<!-- Generated from mcpserver/ by "make generate". -->

Every tool but ~list_images~ also takes ~image~, a profile's name. A result has at most 40,000 characters; one that is
cut gives the total and the ~offset~ to go on from. ~limit~ and ~offset~ count items in a list, and characters in a
text. An unknown argument is an error. When every image is read-only, only the tools that read are offered.
`

func TestGeneratedReference(t *testing.T) {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(referenceHead, "~", "`"))
	for _, each := range allTools() {
		effect := map[effect]string{reads: "Reads.", adds: "Adds code.", changes: "Changes code.", evaluates: "Runs code."}[each.effect]
		fmt.Fprintf(&page, "\n## %s\n\n*%s* %s\n", each.name, effect, each.description)
		if len(each.params) > 0 {
			page.WriteString("\n| Argument | Type | |\n| --- | --- | --- |\n")
		}
		for _, p := range each.params {
			kind := p.schema.Type
			if len(p.schema.Enum) > 0 {
				kind = strings.Join(p.schema.Enum, " or ")
			}
			if p.mandatory {
				kind += ", required"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", p.name, kind, p.schema.Description)
		}
	}
	testrig.Generated(t, "docs/tools.md", page.String())
}

func bind(name, arguments string) (input, error) {
	for _, each := range allTools() {
		if each.name == name {
			return each.bind(json.RawMessage(arguments))
		}
	}
	return input{}, fmt.Errorf("no tool %s", name)
}

func TestArgumentsAreCoerced(t *testing.T) {
	for call, want := range map[[2]string]input{
		{"globals", `{"limit":"5","offset":10.0,"pattern":null,"image":" prod "}`}: {image: "prod", page: bridge.Page{Limit: 5, Offset: 10}},
		{"eval_smalltalk", `{"expression":42,"timeout_seconds":"1.5"}`}:            {expression: "42", job: bridge.Job{Timeout: 1500 * time.Millisecond}},
		{"revert", `{"id":"#12","force":"true"}`}:                                  {id: 12, force: true},
		{"source", `{"class_name":"A ","selector":"#at:","side":"Class"}`}:         {class: "A", selector: new("at:"), side: bridge.ClassSide},
		{"delete", `{"class_name":"A","selector":""}`}:                             {class: "A", selector: new("")},
		{"inspect", `{"expression":" x ","path":["a.b",1]}`}:                       {expression: " x ", path: []string{"a.b", "1"}},
		{"inspect", `{"expression":"x","path":"items.1"}`}:                         {expression: "x", path: []string{"items", "1"}},
		{"create_class", `{"name":"A","instance_variables":"[\"a\",\"b\"]","class_variables":"C, D"}`}: {
			definition: bridge.Class{Name: "A", InstanceVariables: []string{"a", "b"}, ClassVariables: []string{"C", "D"}},
		},
		{"apply_changes", `{"changes":"[{\"class_name\":\"A\",\"source\":\"x ^1\"}]","tests":"ATest"}`}: {
			methods: []ops.MethodChange{{Class: "A", Source: "x ^1"}}, tests: []string{"ATest"},
		},
	} {
		if got, err := bind(call[0], call[1]); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%v: got %+v, %v", call, got, err)
		}
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	for call, want := range map[[2]string]string{
		{"delete", `{"class_name":"A","method":"x"}`}:                        `no argument "method"`,
		{"ping", `{"imag":"prod"}`}:                                          `no argument "imag"`,
		{"source", `{"class_name":"A"}`}:                                     "selector is missing",
		{"methods", `{"class_name":"A","side":"meta"}`}:                      "instance or class",
		{"methods", `{"class_name":["A"]}`}:                                  "cannot be a list",
		{"classes", `{"limit":-1}`}:                                          "whole number",
		{"classes", `{"offset":"NaN"}`}:                                      "whole number",
		{"revert", `{"id":0}`}:                                               "from 1",
		{"eval_smalltalk", `{"expression":"1","timeout_seconds":"NaN"}`}:     "above 0",
		{"apply_changes", `{"changes":[{"class":"A","source":"x ^1"}]}`}:     `unknown field "class"`,
		{"create_class", `{"name":"A","instance_variables":[{"name":"a"}]}`}: "list of strings",
		{"ping", `[]`}: "must be an object",
	} {
		if _, err := bind(call[0], call[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", call, err)
		}
	}
}

func TestNoResultPassesTheLimit(t *testing.T) {
	long := strings.Repeat("é", 3*maxResult)
	got := toolResult(long, long, true).Content[0].(mcp.TextContent).Text
	if count := utf8.RuneCountInString(got); count > maxResult || !strings.Contains(got, "120000 characters in all") {
		t.Fatalf("%d characters", count)
	}
}

// FuzzArguments holds that no arguments crash a tool, and that what passes is within its bounds.
func FuzzArguments(f *testing.F) {
	f.Add(`{"class_name":"A","selector":"x","limit":"5","path":"[1]","changes":"[{}]","timeout_seconds":1}`)
	f.Add(`{"expression":"1","timeout_seconds":"2","offset":3}`)
	tools := allTools()
	f.Fuzz(func(t *testing.T, arguments string) {
		for _, each := range tools {
			if in, err := each.bind(json.RawMessage(arguments)); err == nil && (in.page.Limit < 0 || in.page.Offset < 0 || in.job.Timeout < 0) {
				t.Fatalf("%s took %q as %+v", each.name, arguments, in)
			}
		}
	})
}
