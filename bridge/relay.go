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
	busy := errorReply(&Error{Code: codeBusy, Message: fmt.Sprintf("the tunnel has %d connections already", maxRelayConns)})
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
	}, func(err error) { c.config.Logger.Warn(err.Error()) })
}

func (c *Client) serve(ctx context.Context, socket net.Conn) {
	reader := bufio.NewReader(socket)
	for greeted := false; ; greeted = true {
		_ = socket.SetReadDeadline(time.Now().Add(relayIdleTime))
		next, err := readLine(reader, MaxRequest)
		if errors.Is(err, errLineTooLong) {
			_ = c.tell(socket, errorReply(requestTooLarge()))
		}
		if err != nil {
			return
		}
		r, err := parseRequest(string(next.text))
		if err != nil {
			return
		}
		r.progress = func(step *reply) { _ = c.tell(socket, step.raw) }
		answer, err := c.raw(ctx, r)
		if answer == nil {
			answer = &reply{raw: errorReply(err)}
		}
		keep := greeted || (r.command == "HELLO" && !r.call && err == nil)
		if c.tell(socket, answer.raw) != nil || !keep || r.command == "QUIT" {
			return
		}
	}
}

func errorReply(err error) line {
	refusal := Error{Code: CodeRefused}
	if known, ok := errors.AsType[*Error](err); ok {
		refusal = *known
	}
	refusal.Message = err.Error()
	return line{text: []byte(encodeJSON(errorLine{Status: "error", Error: &refusal}))}
}

// tell always ends the line in LF. The original server's CR stays before it, as that is how a connector knows it.
func (c *Client) tell(socket net.Conn, answer line) error {
	end := "\n"
	if answer.end == '\r' {
		end = "\r\n"
	}
	_ = socket.SetWriteDeadline(time.Now().Add(c.config.Timeout))
	_, err := socket.Write(slices.Concat(answer.text, []byte(end)))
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
