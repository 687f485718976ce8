package mcpserver

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/internal/ops"
	"clibridge/internal/testrig"
)

func definitions() []mcp.Tool {
	var all []mcp.Tool
	for _, operation := range tools() {
		all = append(all, definitionOf(operation))
	}
	return all
}

// Cursor takes 80 tools from all servers together, and Claude Code cuts instructions at 2 KB.
func TestToolListFitsEveryClient(t *testing.T) {
	list, _ := json.Marshal(definitions())
	t.Logf("%d tools in %d bytes, and %d bytes of instructions", len(tools()), len(list), len(instructions))
	if len(tools()) > 45 || len(list) > 29_000 || len(instructions) > 2000 {
		t.Error("the limits are 45, 29,000 and 2,000")
	}
}

func TestGeneratedSchemas(t *testing.T) {
	indented, err := json.MarshalIndent(definitions(), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	testrig.Generated(t, "mcpserver/testdata/tools.json", string(indented)+"\n")
}

const referenceHead = `# MCP tools

<!-- Generated from internal/ops/ by "make generate". -->

Every tool but ~list_images~ also takes ~image~, a profile's name. A result has at most 40,000 characters; one that is
cut gives the total and the ~offset~ to go on from. ~limit~ and ~offset~ count items in a list, and characters in a
text. A failed result comes in pages of 9,000 characters, and every tool takes ~offset~ to read on in one. An unknown argument is an error. When every image is read-only, only the tools that read are offered.
`

func TestGeneratedReference(t *testing.T) {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(referenceHead, "~", "`"))
	effects := map[ops.Effect]string{ops.Reads: "Reads.", ops.Adds: "Adds code.", ops.Changes: "Changes code.", ops.Evaluates: "Runs code."}
	for _, tool := range tools() {
		fmt.Fprintf(&page, "\n## %s\n\n*%s* %s\n", tool.Name, effects[tool.Effect], tool.Description)
		if len(tool.Arguments) > 0 {
			page.WriteString("\n| Argument | Type | |\n| --- | --- | --- |\n")
		}
		writeArguments(&page, "", tool.Arguments)
	}
	testrig.Generated(t, "docs/tools.md", page.String())
}

func TestNoResultPassesTheLimit(t *testing.T) {
	long := strings.Repeat("é", 3*maxResult)
	got := toolResult(long, long, true).Content[0].(mcp.TextContent).Text
	if count := utf8.RuneCountInString(got); count > maxResult || !strings.Contains(got, "120000 characters in all") {
		t.Fatalf("%d characters", count)
	}
}

func writeArguments(page *strings.Builder, prefix string, arguments []ops.Argument) {
	for _, argument := range arguments {
		kind := argument.Type
		if len(argument.Choices) > 0 {
			kind = strings.Join(argument.Choices, " or ")
		}
		if argument.List {
			kind = "list of " + kind + "s"
		}
		if argument.Required {
			kind += ", required"
		}
		fmt.Fprintf(page, "| `%s%s` | %s | %s |\n", prefix, argument.Name, kind, argument.Help)
		writeArguments(page, argument.Name+"[].", argument.Fields)
	}
}

func TestEveryToolTellsClaudeCodeItsLongestResult(t *testing.T) {
	for _, tool := range definitions() {
		if encoded, _ := json.Marshal(tool); !strings.Contains(string(encoded), `"_meta":{"anthropic/maxResultSizeChars":40000}`) {
			t.Errorf("%s", encoded)
		}
	}
}

func TestGeneratedAllowList(t *testing.T) {
	var rules []string
	for _, tool := range tools() {
		if tool.Effect == ops.Reads {
			rules = append(rules, `"mcp__visualworks__`+tool.Name+`"`)
		}
	}
	var lines []string
	for line := range slices.Chunk(rules, 3) {
		lines = append(lines, "  "+strings.Join(line, ", "))
	}
	page, err := os.ReadFile("../docs/mcp.md")
	if err != nil {
		t.Fatal(err)
	}
	const opening = "rewrites this list. -->\n```json\n"
	before, rest, _ := strings.Cut(string(page), opening)
	_, after, _ := strings.Cut(rest, "```")
	testrig.Generated(t, "docs/mcp.md", before+opening+`{"permissions": {"allow": [`+"\n"+strings.Join(lines, ",\n")+"\n]}}\n```"+after)
}
