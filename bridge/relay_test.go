package bridge

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"testing"
)

func TestRelayRefusesPastItsLimitAndEndsCleanly(t *testing.T) {
	peer := startFaultyPeer(t, func(string, int, net.Conn) string { return pong })
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	client := clientOf(t, peer.addr)
	go func() { ended <- client.Relay(ctx, listener) }()

	var replies []*bufio.Reader
	for count := 1; count <= maxRelayConns+1; count++ {
		socket := must(net.Dial("tcp", listener.Addr().String()))
		defer socket.Close()
		must(io.WriteString(socket, "HELLO\n"))
		replies = append(replies, bufio.NewReader(socket))
		if reply := must(replies[count-1].ReadString('\n')); strings.Contains(reply, "BUSY") != (count > maxRelayConns) {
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
