package bridge

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"clibridge/internal/testrig"
	scripted "clibridge/internal/testrig/original"
)

func openingAhead(config *Config) { config.OpenAhead = true }

// awaitConnectionsAhead makes a read, after which the client opens them.
func awaitConnectionsAhead(t *testing.T, server *scripted.Server, client *Client) {
	t.Helper()
	must(client.Ping(t.Context()))
	for deadline := time.Now().Add(time.Minute); server.Waiting() < 12; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no connections were opened ahead")
		}
	}
}

func TestOriginalWithConnectionsOpenedAhead(t *testing.T) {
	server, client := startOriginal(t, openingAhead)
	for range 30 {
		if got := must(client.Classes(t.Context(), "Crowd", "", Page{})).Total; got != 1 {
			t.Fatalf("got %d", got)
		}
	}
	if hellos, reads := len(server.Requests("HELLO")), len(server.Requests("CLASSES")); hellos != 1 || reads != 30 {
		t.Fatalf("%d greetings and %d reads", hellos, reads)
	}
}

func TestStoppedOriginalIsNotReachedOnConnectionsOpenedAhead(t *testing.T) {
	for name, request := range map[string]func(*Client) error{
		"read":       func(c *Client) error { _, err := c.Classes(t.Context(), "", "", Page{}); return err },
		"evaluation": func(c *Client) error { _, err := c.Eval(t.Context(), "3 + 4", Job{}); return err },
	} {
		server, client := startOriginal(t, openingAhead)
		awaitConnectionsAhead(t, server, client)
		server.Stop()
		if err := request(client); CodeOf(err) != CodeUnreachable || len(server.Requests("EVAL")) > 0 {
			t.Errorf("the %s gave %v", name, err)
		}
	}
}

func TestFirstRequestAfterAnUpgradeReachesTheNewServer(t *testing.T) {
	image := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Key: testKey})
	for expression, want := range map[string]string{"3 + 4": "7", "'é'": "'é'", "String with: (Character value: 195) with: (Character value: 169)": "'é'"} {
		var address atomic.Pointer[string]
		server, client := startOriginal(t, openingAhead, func(config *Config) {
			config.Dial = func(ctx context.Context) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, "tcp", *address.Load())
			}
		})
		address.Store(&server.Addr)
		awaitConnectionsAhead(t, server, client)
		address.Store(&image.Addr)
		server.Replace()
		if value, err := client.Eval(t.Context(), expression, Job{}); err != nil || value.Result != want {
			t.Errorf("%s gave %q, %v", expression, value.Result, err)
		}
	}
}
