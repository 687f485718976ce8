package relay

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"testing"

	"clibridge/bridge"
)

func TestRelayRefusesPastItsLimitAndEndsCleanly(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	client, _ := recordingClient(t)
	go func() {
		ended <- Serve(ctx, listener, func(context.Context) (*bridge.Client, error) { return client, nil }, func(error) {})
	}()

	var replies []*bufio.Reader
	for count := 1; count <= maxConns+1; count++ {
		socket := must(net.Dial("tcp", listener.Addr().String()))
		defer socket.Close()
		must(io.WriteString(socket, "HELLO\n"))
		replies = append(replies, bufio.NewReader(socket))
		if reply := must(replies[count-1].ReadString('\n')); strings.Contains(reply, "BUSY") != (count > maxConns) {
			t.Fatalf("connection %d got %s", count, reply)
		}
	}
	stop()
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	if rest := must(io.ReadAll(replies[0])); len(rest) > 0 {
		t.Fatalf("got %q", rest)
	}
}
