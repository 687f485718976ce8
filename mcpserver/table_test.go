package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

const modern = "2026-07-28"

// crossing is one way in which a client can make a call.
type crossing struct {
	revision                                 string
	elicits, hasToken, confirms, isCancelled bool
}

func crossings() (all []crossing) {
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", modern} {
		for bits := range 16 {
			all = append(all, crossing{revision, bits&1 > 0, bits&2 > 0, bits&4 > 0, bits&8 > 0})
		}
	}
	return all
}

func (c crossing) capabilities() string {
	if c.elicits {
		return `{"elicitation":{}}`
	}
	return "{}"
}

func (c crossing) meta(token int) string {
	var members []string
	if c.hasToken {
		members = append(members, fmt.Sprintf(`"progressToken":%d`, token))
	}
	if c.revision == modern {
		members = append(members, `"io.modelcontextprotocol/protocolVersion":"`+modern+`","io.modelcontextprotocol/clientCapabilities":`+c.capabilities())
	}
	return `"_meta":{` + strings.Join(members, ",") + "}"
}

// message is whatever the server can send.
type message struct {
	ID     int
	Method string
	Params struct {
		ProgressToken, RequestID int
		Progress                 float64
	}
	Result struct {
		RequestState string
		Content      []struct{ Text string }
	}
	Error json.RawMessage
}

func (p *peer) nextMessage() (next message) {
	p.t.Helper()
	if line := p.next(); json.Unmarshal([]byte(line), &next) != nil || next.Error != nil {
		p.t.Fatal(line)
	}
	return next
}

// exchange is what a client saw of one call.
type exchange struct {
	text     string
	forms    int
	progress []float64
}

// call answers each form with yes. If the crossing is cancelled, it cancels at the form, or else at once. A call
// that is cancelled at once may have been answered already.
func (p *peer) call(c crossing, id int, call string, asks bool) (seen exchange) {
	p.t.Helper()
	cancel := func() { p.send(0, "notifications/cancelled", fmt.Sprint(`"requestId":`, id)) }
	p.send(id, "tools/call", call, c.meta(id))
	if c.isCancelled && !asks {
		cancel()
		return seen
	}
	for form := 0; ; {
		switch next := p.nextMessage(); {
		case next.Method == "notifications/progress" && next.Params.ProgressToken == id:
			if !c.hasToken || next.Params.Progress <= append([]float64{-1}, seen.progress...)[len(seen.progress)] {
				p.t.Fatalf("progress %v after %v", next.Params.Progress, seen.progress)
			}
			seen.progress = append(seen.progress, next.Params.Progress)
		case next.Method == "elicitation/create" && c.isCancelled:
			form, seen.forms = next.ID, seen.forms+1
			cancel()
		case next.Method == "notifications/cancelled":
			if next.Params.RequestID != form {
				p.t.Fatalf("form %d was withdrawn, and not %d", next.Params.RequestID, form)
			}
			return seen
		case next.Method == "elicitation/create":
			seen.forms++
			_, _ = fmt.Fprintf(p.input, `{"jsonrpc":"2.0","id":%d,"result":{"action":"accept","content":{"approve":true}}}`+"\n", next.ID)
		case next.ID != id: // It is about an earlier call, which was cancelled too late.
		case next.Result.RequestState != "":
			if seen.forms++; c.isCancelled {
				return seen
			}
			id, seen.progress = id+1, nil
			p.send(id, "tools/call", call, c.meta(id), accept, `"requestState":"`+next.Result.RequestState+`"`)
		default:
			seen.text = next.Result.Content[0].Text
			return seen
		}
	}
}

const sampleTests = `TestCase subclass: #SampleTest instanceVariableNames: '' classVariableNames: '' poolDictionaries: '' category: 'Sample'!
!SampleTest methodsFor: 'tests'!
testOne self assert: true!
testTwo self assert: true! !`

func TestEveryWayToMakeACall(t *testing.T) {
	port := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{SUnit: true, FileIns: []string{sampleTests}}).Port
	for number, c := range crossings() {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			p := startPeer(t, fmt.Sprintf("[images.a]\nport = %d\nconfirm = %v", port, c.confirms))
			if c.revision != modern {
				p.send(1, "initialize", fmt.Sprintf(`"protocolVersion":%q,"capabilities":%s,"clientInfo":{"name":"peer","version":"1"}`, c.revision, c.capabilities()))
				p.expect(`"protocolVersion":"` + c.revision)
				p.send(0, "notifications/initialized")
			}
			method := fmt.Sprintf(`"class_name":"SampleTest","selector":"method%d"`, number)
			for at, row := range []struct {
				call, want string
				writes     bool
				tests      int
			}{
				{`"name":"source","arguments":{"class_name":"SampleTest","selector":"testOne"}`, "self assert: true", false, 0},
				{fmt.Sprintf(`"name":"edit_method","arguments":{%s,"source":"method%d ^1"}`, method, number), "Created", true, 0},
				{`"name":"run_tests","arguments":{"class_name":"SampleTest"}`, "2 run, 2 passed", true, 2},
			} {
				asks := row.writes && c.confirms && c.elicits
				seen := p.call(c, 10*at+10, row.call, asks)
				switch {
				case c.isCancelled:
					row.want, row.tests = "", 0
				case row.writes && c.confirms && !c.elicits:
					row.want, row.tests = "cannot ask a person", 0
				}
				if !strings.Contains(seen.text, row.want) || (seen.forms == 1) != asks || (c.hasToken && len(seen.progress) < row.tests) {
					t.Fatalf("%s: %+v", row.call, seen)
				}
			}
			if c.confirms && (c.isCancelled || !c.elicits) {
				c.isCancelled = false
				if seen := p.call(c, 50, `"name":"source","arguments":{`+method+"}", false); !strings.Contains(seen.text, "Method not found") {
					t.Fatalf("an edit was made with no approval: %+v", seen)
				}
			}
		})
	}
}

func TestProgressRisesThroughSeveralImagesAndASilentCall(t *testing.T) {
	defer func(usual time.Duration) { heartbeat = usual }(heartbeat)
	heartbeat = 2 * time.Millisecond
	var profiles string
	for _, name := range []string{"a", "b", "c"} {
		image := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{SUnit: true, FileIns: []string{sampleTests}})
		profiles = cmp.Or(profiles, "default = 'a'\n") + fmt.Sprintf("[images.%s]\nport = %d\n", name, image.Port)
	}
	p, c := startPeer(t, profiles), crossing{revision: modern, elicits: true, hasToken: true}
	p.call(c, 10, `"name":"edit_method","arguments":{"class_name":"SampleTest","selector":"one","source":"one ^1"}`, false)
	seen := p.call(c, 20, `"name":"promote","arguments":{"ids":[1],"to":["b","c"],"tests":["SampleTest"]}`, false)
	if !strings.Contains(seen.text, "Promoted") || seen.progress[len(seen.progress)-1] < 3 {
		t.Fatalf("%+v", seen)
	}
	if seen := p.call(c, 30, evaluate("(Delay forMilliseconds: 500) wait"), false); len(seen.progress) == 0 {
		t.Fatalf("%+v", seen)
	}
	p.expectSilence()
	p.stop()
}
