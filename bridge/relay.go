package bridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"clibridge/internal/accept"
	"clibridge/internal/wire"
)

const (
	maxRelayConns = 256
	relayIdleTime = 5 * time.Minute
	relayLinger   = time.Second
)

// Relay serves the protocol on a listener, so that clients with no key reach the image: each request goes through
// [Client.Raw]. While the image is out of reach, clients get an error line. Anything that is not a request closes
// its connection. Relay returns when the context ends, having closed the listener and every connection.
func (c *Client) Relay(ctx context.Context, listener net.Listener) error {
	var open atomic.Int32
	busy := errorReply(&Error{Code: wire.Busy, Message: fmt.Sprintf("the tunnel has %d connections already", maxRelayConns)})
	// Twice as many are accepted as are served, so that the others get a refusal instead of a wait.
	return accept.Each(ctx, listener, 2*maxRelayConns, func(ctx context.Context, socket net.Conn) {
		defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
		defer closeGently(socket)
		defer open.Add(-1)
		if open.Add(1) > maxRelayConns {
			_ = c.tell(socket, busy)
			return
		}
		c.serve(ctx, socket)
	}, func(err error) { c.wire.Logger.Warn(err.Error()) })
}

func (c *Client) serve(ctx context.Context, socket net.Conn) {
	reader := bufio.NewReader(socket)
	for greeted := false; ; greeted = true {
		_ = socket.SetReadDeadline(time.Now().Add(relayIdleTime))
		next, err := wire.ReadLine(reader, MaxRequest)
		if errors.Is(err, wire.ErrLineTooLong) {
			_ = c.tell(socket, errorReply(publicError(wire.RequestTooLarge())))
		}
		if err != nil {
			return
		}
		r, err := wire.ParseRequest(string(next.Text))
		if err != nil {
			return
		}
		r.Progress = func(step *wire.Reply) { _ = c.tell(socket, step.Line) }
		answer, err := c.raw(ctx, r)
		if answer == nil {
			answer = &wire.Reply{Line: errorReply(err)}
		}
		keep := greeted || (r.Name == "HELLO" && r.Form == wire.Plain && err == nil)
		if c.tell(socket, answer.Line) != nil || !keep || r.Name == "QUIT" {
			return
		}
	}
}

func errorReply(err error) wire.Line {
	refusal := Error{Code: CodeRefused}
	if known, ok := errors.AsType[*Error](err); ok {
		refusal = *known
	}
	refusal.Message = err.Error()
	type errorLine struct {
		Status string `json:"status"`
		Error
	}
	return wire.Line{Text: []byte(wire.EncodeJSON(errorLine{"error", refusal}))}
}

// tell always ends the line in LF. The original server's CR stays before it, as that is how a connector knows it.
func (c *Client) tell(socket net.Conn, answer wire.Line) error {
	end := "\n"
	if answer.End == '\r' {
		end = "\r\n"
	}
	_ = socket.SetWriteDeadline(time.Now().Add(c.wire.Timeout))
	_, err := socket.Write(slices.Concat(answer.Text, []byte(end)))
	return err
}

// closeGently reads what the client has still sent, because closing over unread input resets the connection,
// which may cost the client its reply.
func closeGently(socket net.Conn) {
	if half, ok := socket.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil {
		_ = socket.SetReadDeadline(time.Now().Add(relayLinger))
		_, _ = io.CopyN(io.Discard, socket, MaxRequest)
	}
	_ = socket.Close()
}
