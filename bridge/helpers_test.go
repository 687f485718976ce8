package bridge

import (
	"bufio"
	"context"
	"net"
	"strings"
	"sync"
	"testing"

	"clibridge/internal/code"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const testKey = "test-key-0123456789"

func clientOf(t *testing.T, address string, adjust ...func(*Config)) *Client {
	config := Config{
		Dial: func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", address) },
		Key:  func(context.Context) (string, error) { return testKey, nil },
	}
	for _, change := range adjust {
		change(&config)
	}
	client := New(config)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func wantCode(t *testing.T, err error, code Code, parts ...string) {
	t.Helper()
	if CodeOf(err) != code {
		t.Fatalf("got %s (%v), want %s", CodeOf(err), err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Fatalf("the error %q lacks %q", err, part)
		}
	}
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

const helloReply = `{"status":"ok","data":{"protocol":1,"dialect":"gnu","image":"one","idleSeconds":300}}` + "\n"

// faultyPeer answers HELLO as our server does, and leaves other lines to a script. An empty reply closes the connection.
type faultyPeer struct {
	addr  string
	mu    sync.Mutex
	lines []string
}

func startFaultyPeer(t *testing.T, script func(line string, count int, socket net.Conn) string) *faultyPeer {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	peer := &faultyPeer{addr: listener.Addr().String()}
	var serving sync.WaitGroup
	serve := func(socket net.Conn) {
		defer socket.Close()
		defer context.AfterFunc(t.Context(), func() { _ = socket.Close() })()
		for lines := bufio.NewScanner(socket); lines.Scan(); {
			reply := helloReply
			if !strings.HasSuffix(lines.Text(), "HELLO") {
				peer.mu.Lock()
				peer.lines = append(peer.lines, lines.Text())
				count := len(peer.lines)
				peer.mu.Unlock()
				reply = script(lines.Text(), count, socket)
			}
			if _, err := socket.Write([]byte(reply)); err != nil || !strings.HasSuffix(reply, "\n") {
				return
			}
		}
	}
	serving.Go(func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			serving.Go(func() { serve(socket) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	return peer
}

func (p *faultyPeer) received() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append([]string(nil), p.lines...)
}

// memoryRecorder keeps what a client records.
type memoryRecorder struct {
	mu       sync.Mutex
	broken   error
	entries  []code.Entry
	outcomes []code.Outcome
}

func (r *memoryRecorder) Begin(_ context.Context, entry code.Entry) (func(code.Outcome), error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken != nil {
		return nil, r.broken
	}
	r.entries = append(r.entries, entry)
	return func(outcome code.Outcome) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.outcomes = append(r.outcomes, outcome)
	}, nil
}

func (r *memoryRecorder) attach(config *Config) { config.Recorder = r }
