package tunnel

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"

	"clibridge/internal/accept"
)

// maxForwards bounds the connections that Forward serves at once. Further clients wait in the listener's queue.
const maxForwards = 1024

// Forward joins each client of listener to a connection from dial, and copies bytes both ways; the end of one
// direction leaves the other open. onError, which may be nil and may be called concurrently, hears why a client could
// not be served or lost its link.
//
// When ctx ends, Forward closes the listener and every connection, and returns nil. It returns an error only when
// someone else closes the listener.
func Forward(ctx context.Context, listener net.Listener, dial func(context.Context) (net.Conn, error), onError func(error)) error {
	report := func(err error) {
		if err != nil && onError != nil && ctx.Err() == nil {
			onError(err)
		}
	}
	return accept.Each(ctx, listener, maxForwards, func(ctx context.Context, client net.Conn) { report(serveClient(ctx, client, dial)) }, report)
}

func serveClient(ctx context.Context, client net.Conn, dial func(context.Context) (net.Conn, error)) error {
	defer client.Close()
	far, err := dial(ctx)
	if err != nil {
		return err
	}
	defer far.Close()
	abort := func() { client.Close(); far.Close() }
	defer context.AfterFunc(ctx, abort)()

	var sending sync.WaitGroup
	defer sending.Wait()
	sending.Go(func() {
		// A far end that has stopped reading may still have an answer on its way, so a failed write ends only this half.
		source := &watchedReader{Conn: client}
		if pump(far, source) != nil && source.failed {
			abort()
		}
		closeWrite(far)
	})
	if err = pump(client, far); err == nil {
		closeWrite(client)
		return nil
	}
	// A reset keeps the client from taking a cut stream for a whole one.
	if socket, ok := client.(*net.TCPConn); ok {
		_ = socket.SetLinger(0)
	}
	abort()
	if stageOf(err) == "" {
		return nil // the client left
	}
	return err
}

// watchedReader remembers whether reading ended in anything but a clean end of stream.
type watchedReader struct {
	net.Conn
	failed bool
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	n, err := r.Conn.Read(buffer)
	r.failed = err != nil && !errors.Is(err, io.EOF)
	return n, err
}

func closeWrite(conn net.Conn) {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	} else {
		conn.Close()
	}
}
