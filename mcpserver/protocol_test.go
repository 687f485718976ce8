package mcpserver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

// modernMeta makes a request one of protocol 2026-07-28, from a client that can ask.
const modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`

// peer speaks raw JSON-RPC to a server, to see the messages that real clients hide. The library allows one at a time.
type peer struct {
	t       *testing.T
	folder  string
	input   io.WriteCloser
	output  chan string
	stopped chan struct{}
}

func startPeer(t *testing.T, config string) *peer {
	p := &peer{t: t, folder: t.TempDir(), output: make(chan string, 100), stopped: make(chan struct{})}
	t.Setenv("XDG_STATE_HOME", p.folder)
	p.configure(config)
	server := New(Options{ConfigFile: filepath.Join(p.folder, "config.toml")})
	requests, input := io.Pipe()
	replies, output := io.Pipe()
	p.input = input
	go func() {
		_, _, _ = server.Serve(t.Context(), requests, output), output.Close(), server.Close()
		close(p.stopped)
	}()
	go func() {
		for lines := bufio.NewScanner(replies); lines.Scan(); {
			p.output <- lines.Text()
		}
	}()
	t.Cleanup(p.stop)
	return p
}

func (p *peer) stop() {
	_ = p.input.Close()
	<-p.stopped
}

func (p *peer) configure(config string) {
	if err := os.WriteFile(filepath.Join(p.folder, "config.toml"), []byte(config), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// send writes a request, or for ID 0 a notification. Params are the members of its object.
func (p *peer) send(id int, method string, params ...string) {
	message := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`, id, method, strings.Join(params, ","))
	_, _ = fmt.Fprintln(p.input, strings.Replace(message, `"id":0,`, "", 1))
}

func (p *peer) next() string {
	p.t.Helper()
	select {
	case message := <-p.output:
		return message
	case <-time.After(90 * time.Second):
		p.t.Fatal("no message came")
		return ""
	}
}

// expect reads as many messages as there are parts, and wants each part in one of them.
func (p *peer) expect(parts ...string) string {
	p.t.Helper()
	var messages string
	for range parts {
		messages += p.next() + "\n"
	}
	for _, part := range parts {
		if !strings.Contains(messages, part) {
			p.t.Fatalf("%s is not in %.1500s", part, messages)
		}
	}
	return messages
}

func (p *peer) initialize() {
	p.send(1, "initialize", `"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"name":"peer","version":"1"}`)
	p.expect(`"id":1`)
	p.send(0, "notifications/initialized")
}

// expectSilence shows, by further round trips, that no message is on its way.
func (p *peer) expectSilence() {
	p.t.Helper()
	for id := 900; id < 920; id++ {
		p.send(id, "server/discover", modernMeta)
		p.expect(fmt.Sprintf(`"id":%d`, id))
	}
}

const (
	listImages = `"name":"list_images"`
	open       = "[images.a]"
	readOnly   = "[images.a]\nread_only = true"
)

func TestOlderClientHearsOfAChangedListOnly(t *testing.T) {
	p := startPeer(t, readOnly)
	p.initialize()
	p.send(2, "tools/list")
	p.expect(`"id":2`)
	p.expectSilence()
	p.configure(open)
	p.send(3, "tools/call", listImages)
	p.expect(`"id":3`, "tools/list_changed")
}

func TestChangedListGoesOnlyToASubscription(t *testing.T) {
	p := startPeer(t, open)
	p.send(1, "tools/list", modernMeta)
	p.expect("eval_smalltalk")
	p.configure(readOnly)
	p.send(2, "tools/call", listImages, `"_meta":{"progressToken":1,`+modernMeta[len(`"_meta":{`):])
	p.expect(`"id":2`)
	p.expectSilence()

	p.send(7, "subscriptions/listen", `"notifications":{"toolsListChanged":true}`, modernMeta)
	p.expect("subscriptions/acknowledged")
	p.configure(open)
	p.send(3, "tools/call", listImages, modernMeta)
	p.expect(`"id":3`, `tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":7}}`)
	p.send(0, "notifications/cancelled", `"requestId":7`)
	p.expectSilence()
}

func evaluate(expression string) string {
	quoted, _ := json.Marshal(expression)
	return `"name":"eval_smalltalk","arguments":{"expression":` + string(quoted) + `}`
}

func profileOf(t *testing.T, lines string) string {
	image := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{FileIns: []string{"Smalltalk at: #Counter put: 0!"}})
	return fmt.Sprintf("default = 'a'\n[images.open]\nport = %d\n[images.a]\nport = %[1]d\n%s", image.Port, lines)
}

func (p *peer) journal() string {
	content, _ := os.ReadFile(filepath.Join(p.folder, "clibridge", "journal-a.jsonl"))
	return string(content)
}

func (p *peer) awaitJournal(part string) {
	p.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !strings.Contains(p.journal(), part); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("the journal lacks %s: %s", part, p.journal())
		}
	}
}

func TestCancelledCallGetsNoResponse(t *testing.T) {
	p := startPeer(t, profileOf(t, ""))
	p.send(1, "tools/call", evaluate("(Delay forSeconds: 25) wait"), modernMeta)
	p.awaitJournal("Delay")
	p.send(0, "notifications/cancelled", `"requestId":1`)
	p.awaitJournal(`"outcome"`)
	p.expectSilence()
}

const (
	count  = "Counter := Counter + 1"
	accept = `"inputResponses":{"approval":{"action":"accept","content":{"approve":true}}}`
)

// question makes a call of protocol 2026-07-28, and gives the state member that its answer needs.
func (p *peer) question(expression string) string {
	p.t.Helper()
	p.send(1, "tools/call", evaluate(expression), modernMeta)
	return regexp.MustCompile(`"requestState":"\w+"`).FindString(p.expect(`"resultType":"input_required"`))
}

func (p *peer) expectCounter(value int) {
	p.t.Helper()
	p.send(50, "tools/call", `"name":"eval_smalltalk","arguments":{"expression":"Counter","image":"open"}`, modernMeta)
	p.expect(fmt.Sprintf(`"%d (SmallInteger)"`, value))
}

func TestAnswerCoversOneCallOnce(t *testing.T) {
	p := startPeer(t, profileOf(t, "confirm = true"))
	state := p.question(count)
	p.send(2, "tools/call", evaluate(count), modernMeta, state, accept)
	p.expect(`"1 (SmallInteger)"`)
	for _, attempt := range []struct {
		params []string
		want   string
	}{
		{[]string{evaluate(count), state, accept}, "no open question"},
		{[]string{evaluate(count), `"requestState":"guess"`, accept}, "no open question"},
		{[]string{evaluate(count), accept}, "input_required"},
		{[]string{evaluate("Counter := 99"), p.question("1"), accept}, "not the one that the question was about"},
		{[]string{evaluate(count), p.question(count)}, "dismissed with no answer"},
		{[]string{evaluate(count), p.question(count), `"inputResponses":{"approval":{"action":"accept"}}`}, "box not ticked"},
		{[]string{evaluate(count), p.question(count), strings.Replace(accept, "true", "false", 1)}, "box not ticked"},
		{[]string{evaluate(count), p.question(count), strings.Replace(accept, "true", `"true"`, 1)}, "box not ticked"},
		{[]string{evaluate(count), p.question(count), strings.Replace(accept, `"accept"`, `"decline"`, 1)}, "declined"},
	} {
		p.send(3, "tools/call", append(attempt.params, modernMeta)...)
		p.expect(attempt.want)
	}
	p.expectCounter(1)
	p.stop()
	p.awaitJournal("the call ended before an answer came")
}

func TestLateAnswerSendsNothing(t *testing.T) {
	defer func(usual time.Duration) { answerTime = usual }(answerTime)
	answerTime = 100 * time.Millisecond
	p := startPeer(t, profileOf(t, "confirm = true"))
	state := p.question(count)
	p.awaitJournal("no answer came")
	p.send(2, "tools/call", evaluate(count), modernMeta, state, accept)
	p.expect("no answer came within")

	p.initialize()
	p.send(3, "tools/call", evaluate(count))
	p.expect("elicitation/create", "notifications/cancelled", "no answer came within")
	p.expectCounter(0)
	p.stop()
}

func TestQuestionTooLongToShowIsRefused(t *testing.T) {
	p := startPeer(t, "[images.a]\nport = 1\nconfirm = true")
	p.send(1, "tools/call", evaluate(strings.Repeat("1. ", maxQuestion/3)), modernMeta)
	p.expect("too long to show")
}
