package relay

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

	"clibridge/bridge"
	"clibridge/internal/accept"
	"clibridge/internal/wire"
)

const (
	maxConns  = 256
	idleTime  = 5 * time.Minute
	writeTime = 30 * time.Second
	turnTime  = 30 * time.Second
	linger    = time.Second
)

type server struct {
	client func(context.Context) (*bridge.Client, error)
	failed func(error)
	// turn is held during a change. Old clients name no code that they expect, so two at once must not conflict.
	turn chan struct{}
}

// Serve answers the protocol on a listener, so that clients with no key reach the image. Client is asked for each
// request, and failed hears of each error. While the image is out of reach, clients get an error line. Anything that is
// not a request closes its connection. Serve returns when the context ends, having closed the listener and every connection.
func Serve(ctx context.Context, listener net.Listener, client func(context.Context) (*bridge.Client, error), failed func(error)) error {
	s := &server{client: client, failed: failed, turn: make(chan struct{}, 1)}
	var open atomic.Int32
	busy := errorLine(&bridge.Error{Code: wire.Busy, Message: fmt.Sprintf("the tunnel has %d connections already", maxConns)})
	// Twice as many are accepted as are served, so that the others get a refusal instead of a wait.
	return accept.Each(ctx, listener, 2*maxConns, func(ctx context.Context, socket net.Conn) {
		defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
		defer closeGently(socket)
		defer open.Add(-1)
		if open.Add(1) > maxConns {
			_ = tell(socket, busy)
			return
		}
		s.serve(ctx, socket)
	}, failed)
}

func (s *server) serve(ctx context.Context, socket net.Conn) {
	reader := bufio.NewReader(socket)
	for greeted := false; ; greeted = true {
		_ = socket.SetReadDeadline(time.Now().Add(idleTime))
		next, err := wire.ReadLine(reader, wire.MaxRequest)
		if errors.Is(err, wire.ErrLineTooLong) {
			_ = tell(socket, errorLine(&bridge.Error{Code: bridge.CodeTooLarge, Message: wire.RequestTooLarge().Error()}))
		}
		if err != nil {
			return
		}
		r, err := wire.ParseRequest(string(next.Text))
		if err != nil {
			return
		}
		r.Progress = func(step *wire.Reply) { _ = tell(socket, step.Line) }
		line, err := s.answer(ctx, r)
		if err != nil {
			s.failed(err)
		}
		if line == nil {
			line = new(errorLine(err))
		}
		keep := greeted || (r.Name == "HELLO" && r.Form == wire.Plain && err == nil)
		if tell(socket, *line) != nil || !keep || r.Name == "QUIT" {
			return
		}
	}
}

func (s *server) answer(ctx context.Context, r wire.Request) (*wire.Line, error) {
	if r.Access() == wire.Change {
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-time.After(max(jobOf(r).timeout(), turnTime)):
			return nil, &bridge.Error{Code: wire.Busy, Message: "other changes were still under way at this one's deadline; nothing was sent"}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	client, err := s.client(ctx)
	if err != nil {
		return nil, err
	}
	return answer(ctx, client, r)
}

// tell always ends the line in LF. The original server's CR stays before it, as that is how a connector knows it.
func tell(socket net.Conn, answer wire.Line) error {
	end := "\n"
	if answer.End == '\r' {
		end = "\r\n"
	}
	_ = socket.SetWriteDeadline(time.Now().Add(writeTime))
	_, err := socket.Write(slices.Concat(answer.Text, []byte(end)))
	return err
}

// closeGently reads what the client has still sent, because closing over unread input resets the connection,
// which may cost the client its reply.
func closeGently(socket net.Conn) {
	if half, ok := socket.(interface{ CloseWrite() error }); ok && half.CloseWrite() == nil {
		_ = socket.SetReadDeadline(time.Now().Add(linger))
		_, _ = io.CopyN(io.Discard, socket, wire.MaxRequest)
	}
	_ = socket.Close()
}
