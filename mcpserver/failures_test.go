package mcpserver

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/mark3labs/mcp-go/mcp"
)

func TestPagesOfAFailureAreSmallAndLoseNothing(t *testing.T) {
	onward := regexp.MustCompile(`\n\nShowing characters \d+-\d+ of \d+\. Go on with offset (\d+)\..*$`)
	for _, line := range []string{"a line of a stack\n", "x", "é", "😀", strings.Repeat("y", 7000) + "\n"} {
		for _, limit := range []int{0, 5000} {
			whole, joined := strings.Repeat(line, 40_000/len(line)), ""
			for offset, isCut := 0, true; isCut; {
				var result *mcp.CallToolResult
				result, isCut = failure{body: whole}.page(offset, limit)
				page := result.Content[0].(mcp.TextContent).Text
				if size := len(utf16.Encode([]rune(page))); size > 10_000 || !result.IsError {
					t.Fatalf("a page of %d units", size)
				}
				if joined += onward.ReplaceAllString(page, ""); isCut {
					offset, _ = strconv.Atoi(onward.FindStringSubmatch(page)[1])
				}
			}
			if joined != whole {
				t.Errorf("the pages of %.20q with the limit %d are not the whole", line, limit)
			}
		}
	}
}

func TestOffsetNeverSendsAChange(t *testing.T) {
	p := startPeer(t, "[images.a]\nport = 1")
	for _, offset := range []string{`9000`, `"9000"`} {
		p.send(1, "tools/call", fmt.Sprintf(`"name":"delete","arguments":{"class_name":"A","offset":%s}`, offset), modernMeta)
		p.expect("no cut result of this call is kept; nothing was sent")
	}
	p.send(1, "tools/call", `"name":"delete","arguments":{"class_name":"A","offset":-1}`, modernMeta)
	p.expect("has no argument")
}
