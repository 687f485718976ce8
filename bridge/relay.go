package bridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"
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
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer listener.Close()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	slots := make(chan struct{}, maxRelayConns)
	for {
		socket, err := listener.Accept()
		switch {
		case ctx.Err() != nil:
			if socket != nil {
				_ = socket.Close()
			}
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		case err != nil:
			// Such as no descriptors left: that passes, and the listener must outlast it.
			time.Sleep(100 * time.Millisecond)
			continue
		}
		select {
		case slots <- struct{}{}:
			serving.Go(func() {
				defer func() { <-slots }()
				c.serve(ctx, socket)
			})
		default:
			busy := &Error{Code: codeBusy, Message: fmt.Sprintf("the tunnel has %d connections already", maxRelayConns)}
			_ = c.tell(socket, errorReply(busy))
			_ = socket.Close()
		}
	}
}

func (c *Client) serve(ctx context.Context, socket net.Conn) {
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	defer closeGently(socket)
	reader := bufio.NewReader(socket)
	for greeted := false; ; greeted = true {
		_ = socket.SetReadDeadline(time.Now().Add(relayIdleTime))
		next, err := readLine(reader, MaxRequest)
		if errors.Is(err, errLineTooLong) {
			tooLarge := &Error{Code: CodeTooLarge, Message: fmt.Sprintf("the request is over the limit of %d MiB", MaxRequest>>20)}
			_ = c.tell(socket, errorReply(tooLarge))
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
	if answer.end == '\r' {
		answer.text = append(answer.text, '\r')
	}
	_ = socket.SetWriteDeadline(time.Now().Add(c.config.Timeout))
	_, err := socket.Write(append(answer.text, '\n'))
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
