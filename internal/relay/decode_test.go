package relay

import (
	"bufio"
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"clibridge/bridge"
	"clibridge/internal/wire"
)

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

// recordingClient talks to a peer that has every method and accepts every request. Sent gives the lines that may write.
func recordingClient(t *testing.T) (client *bridge.Client, sent func() string) {
	var mu sync.Mutex
	var lines string
	serve := func(socket net.Conn) {
		defer socket.Close()
		for input := bufio.NewScanner(socket); input.Scan(); {
			data := "{}"
			switch r := must(wire.ParseRequest(input.Text())); r.Name {
			case "HELLO":
				data = `{"protocol":1,"dialect":"gnu","image":"one","idleSeconds":300,"commands":{"CHANGESET":"write"}}`
			case "PING":
				data = `"pong"`
			case "STATES":
				data = `[{"class":"A","state":{"text":"one ^0"}}]`
			default:
				mu.Lock()
				lines += input.Text() + "\n"
				mu.Unlock()
			}
			_, _ = socket.Write([]byte(`{"status":"ok","data":` + data + "}\n"))
		}
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			go serve(socket)
		}
	}()
	client = bridge.New(bridge.Config{Dial: func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	}})
	t.Cleanup(func() { _, _ = client.Close(), listener.Close() })
	return client, func() string {
		mu.Lock()
		defer mu.Unlock()
		return lines
	}
}

func TestLinesThatCouldMeanSomethingElseAreNotSent(t *testing.T) {
	client, sent := recordingClient(t)
	for _, line := range []string{
		"DELETE A ", "DELETE  A", "DELETE A one instance more", "PING\nDELETE A", "", "GET / HTTP/1.1", "EDIT A one instance", "EDIT A one instance !",
		"EVAL '\xe9'", `CALL EDIT {"class":"A","source":"one ^1"} x`, `CALL EDIT {"class":"A","source":"one ^1","expect":"one ^2"}`,
		`CALL STAGE {"id":"s1","index":0,"text":"{}"}`, `call  stage {}`,
		`CALL CHANGESET {"staged":"s1","dryRun":true,"changes":[{"kind":"comment","class":"A","before":{},"after":{}}]}`,
		`CALL CHANGESET {"changes":[{"kind":"class","class":"A","before":{},"after":{}}]}`,
	} {
		if _, err := Line(t.Context(), client, line); bridge.CodeOf(err) == "" || sent() != "" {
			t.Fatalf("%q gave %v, and sent %q", line, err, sent())
		}
	}
}

func TestOnlyTheDecodedValueIsSent(t *testing.T) {
	for _, line := range []string{
		`CALL EVAL {"expression":"hidden","expression":"shown"}`,
		`CALL EVAL {"expression":"shown","EXPRESSION":"hidden","later":"hidden"}`,
		`CALL INSPECT {"expression":"hidden","expression":"shown","later":"hidden"}`,
		`CALL PROFILEEVAL {"expression":"shown","Expression":"hidden"}`,
		`CALL DEBUG {"action":"start","expression":"hidden","expression":"shown"}`,
		`CALL TESTS {"package":"hidden","package":"shown"}`,
		`CALL HOLDERS {"class":"Ashown","later":"hidden"}`,
		`CALL EDIT {"class":"A","source":"one ^#hidden","source":"one ^#shown","later":"hidden"}`,
		`CALL CHANGESET {"later":"hidden","changes":[{"kind":"method","class":"A","selector":"one","later":"hidden","after":{"text":"one ^#shown"}}]}`,
	} {
		client, sent := recordingClient(t)
		must(Line(t.Context(), client, line))
		if !strings.Contains(sent(), "shown") || strings.Contains(sent(), "hidden") {
			t.Errorf("%s was sent as %s", line, sent())
		}
	}
}

func TestEveryChangeInTheTableIsDecoded(t *testing.T) {
	for _, row := range wire.Commands() {
		_, hasWords := plainWords[row.Name]
		if row.Access == wire.Change && ((row.Forms&wire.Named != 0 && requests[row.Name] == nil) || (row.Forms&wire.Plain != 0 && !hasWords)) {
			t.Errorf("%s changes code, and the relay cannot decode it", row.Name)
		}
		// NOTE and ANNOTATE only add a line to the history.
		if row.Access == wire.Run && jobs[row.Name] == nil && !slices.Contains([]string{"EVAL", "EVAL64", "NOTE", "ANNOTATE"}, row.Name) {
			t.Errorf("%s acts on the image, and the relay cannot decode it", row.Name)
		}
	}
}

// FuzzRequest holds that decoding never panics, and that a forwarded line is of the kind that was judged.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		"PING", "auth:k eval 1", `CALL EDIT {"class":"A"}`, "COMMENT A eA==", "CREATECLASS e30=", "GET / HTTP/1.1", "CALL  CALL x", "FUTURE",
		`CALL CHANGESET {"changes":[{"kind":"class","class":"A","after":{"definition":{"name":"A"}}}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := wire.ParseRequest(text)
		if err != nil {
			return
		}
		_, _ = decode(r, func(bytes string) (string, error) { return bytes, nil })
		again, err := wire.ParseRequest(strings.TrimSuffix(r.Line("key"), "\n"))
		if err != nil || again.Name != r.Name || again.Form != r.Form || again.Rest != r.Rest || again.Access() != r.Access() {
			t.Fatalf("%q became %q (%v)", text, r.Line("key"), err)
		}
	})
}
