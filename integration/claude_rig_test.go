package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

// withClaude gives a user who has the real Claude Code. It is told to call nobody, and its key is made up.
func (u *user) withClaude() *user {
	if !u.exists("bin/claude") {
		u.install("claude", testrig.Tool(u.t, "claude"))
		u.env = append(u.env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ANTHROPIC_API_KEY=made-up", "TMPDIR="+u.home,
			fmt.Sprintf("ANTHROPIC_BASE_URL=http://127.0.0.1:%d", closedPort(u.t)))
	}
	return u
}

func (u *user) claude(args ...string) output {
	u.t.Helper()
	return u.running(u.path("bin/claude")).run(args...)
}

// modelRequest is the part of a request to the Messages API that the tests look at.
type modelRequest struct {
	Tools    []struct{ Name string }
	Messages []struct{ Content blocks }
	// text is all of it.
	text string
}

type block struct {
	Type, Text string
	Content    blocks
	IsError    bool   `json:"is_error"`
	ToolUseID  string `json:"tool_use_id"`
}

// blocks are a message's content, which may also be a plain string.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*b = blocks{{Type: "text"}}
		return json.Unmarshal(data, &(*b)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(b))
}

type toolUse struct{ id, name, input string }

// conversation is a run of Claude Code in which the test plays the model, on loopback.
type conversation struct {
	*process
	// prefix is what Claude Code puts before the names of our tools.
	prefix   string
	requests chan modelRequest
	replies  chan toolUse
	// last is what the model was sent last.
	last modelRequest
	// turns are the tool calls so far.
	turns []turn
}

// turn is a tool call with its result.
type turn struct {
	Tool      string
	Arguments json.RawMessage
	Result    string
}

// converse starts Claude Code with a prompt, and waits until it turns to the model.
func (u *user) converse(prompt string) *conversation {
	u.t.Helper()
	c := &conversation{prefix: "mcp__visualworks__", requests: make(chan modelRequest), replies: make(chan toolUse)}
	model := httptest.NewServer(c)
	u.t.Cleanup(func() {
		model.CloseClientConnections()
		model.Close()
	})
	command := u.with("ANTHROPIC_BASE_URL="+model.URL, "MCP_TIMEOUT=90000").running(u.path("bin/claude")).
		command(context.Background(), "-p", prompt, "--allowedTools", "mcp__visualworks,mcp__plugin_clibridge_visualworks,Skill")
	c.process = launch(u.t, command, &transcript{})
	c.receive()
	return c
}

func (c *conversation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body json.RawMessage
	var request modelRequest
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&body) != nil || json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	var use toolUse
	// A request with no tools is one of Claude Code's own errands.
	if request.text = string(body); len(request.Tools) > 0 {
		select {
		case c.requests <- request:
		case <-r.Context().Done():
			return
		}
		select {
		case use = <-c.replies:
		case <-r.Context().Done():
			return
		}
	}
	start, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	if use.name != "" {
		start = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, use.id, use.name)
		delta, stop = `{"type":"input_json_delta","partial_json":`+quoted(use.input)+`}`, "tool_use"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range [][2]string{
		{"message_start", `,"message":{"id":"msg_` + use.id + `","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`},
		{"content_block_start", `,"index":0,"content_block":` + start},
		{"content_block_delta", `,"index":0,"delta":` + delta},
		{"content_block_stop", `,"index":0`},
		{"message_delta", `,"delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}`},
		{"message_stop", ""},
	} {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
	}
}

func (c *conversation) receive() {
	c.t.Helper()
	select {
	case c.last = <-c.requests:
	case <-c.ended:
		c.t.Fatal("Claude Code has ended")
	case <-time.After(patience):
		c.t.Fatal("Claude Code has sent the model nothing")
	}
}

// in gives the same conversation to a subtest.
func (c *conversation) in(t *testing.T) *conversation {
	outer := c.t
	c.t = t
	t.Cleanup(func() { c.t = outer })
	return c
}

// sent is the whole of the last request, as JSON.
func (c *conversation) sent() output { return output{c.t, "the request to the model", c.last.text} }

// toolNames gives those of our tools that the model is told of.
func (c *conversation) toolNames() (names []string) {
	for _, match := range regexp.MustCompile(c.prefix+`(\w+)`).FindAllStringSubmatch(c.last.text, -1) {
		names = append(names, match[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// use has the model call any of Claude Code's tools, and gives the result as the model receives it.
func (c *conversation) use(name, input string) (result output, failed bool) {
	c.t.Helper()
	id := fmt.Sprint("toolu_", len(c.turns))
	c.replies <- toolUse{id, name, input}
	c.receive()
	result = output{t: c.t, what: fmt.Sprintf("%s %.300s", name, input)}
	for _, message := range c.last.Messages {
		for _, each := range message.Content {
			if each.ToolUseID != id {
				continue
			}
			for _, part := range each.Content {
				result.text += part.Text
			}
			// Claude Code adds notes of its own to a result.
			result.text, _, _ = strings.Cut(result.text, "\n\n<system-reminder>")
			result.text, _, _ = strings.Cut(result.text, "\n\nThis tool's input schema was not in your prompt")
			c.turns = append(c.turns, turn{strings.TrimPrefix(name, c.prefix), json.RawMessage(input), result.text})
			return result, each.IsError
		}
	}
	c.t.Fatalf("%s got no result", result.what)
	return result, true
}

func (c *conversation) expect(failure bool, tool, arguments string) output {
	c.t.Helper()
	result, failed := c.use(c.prefix+tool, arguments)
	if failed != failure {
		c.t.Fatalf("%s: is_error is %v\n%.3000s", result.what, failed, result.text)
	}
	return result
}

func (c *conversation) call(tool, arguments string) output {
	c.t.Helper()
	return c.expect(false, tool, arguments)
}

func (c *conversation) refused(tool, arguments string) output {
	c.t.Helper()
	return c.expect(true, tool, arguments)
}

// end has the model say its last word.
func (c *conversation) end() {
	c.t.Helper()
	c.replies <- toolUse{}
	if code := c.exitCode(); code != 0 {
		c.t.Fatalf("Claude Code's exit code is %d", code)
	}
}

// answerForms has a hook stand for the person. It keeps each form in forms.log, and gives the answer of [user.willAnswer].
func (u *user) answerForms() {
	u.write("answer.json", "")
	hook := fmt.Sprintf("cat >> %s; cat %s", u.path("forms.log"), u.path("answer.json"))
	u.write(".claude/settings.json", `{"hooks":{"Elicitation":[{"hooks":[{"type":"command","command":`+quoted(hook)+`}]}]}}`)
}

// willAnswer takes the members of an answer to a form.
func (u *user) willAnswer(members string) {
	u.write("answer.json", `{"hookSpecificOutput":{"hookEventName":"Elicitation",`+members+`}}`)
}
