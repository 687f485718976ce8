// Package splice copies bytes between connections.
package splice

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
)

// Join copies both ways, and then closes both connections. The end of one direction leaves the other open.
func Join(ctx context.Context, client, far net.Conn) {
	defer client.Close()
	defer far.Close()
	abort := func() { client.Close(); far.Close() }
	defer context.AfterFunc(ctx, abort)()

	var sending sync.WaitGroup
	defer sending.Wait()
	sending.Go(func() {
		// A far end that has stopped reading may still have an answer on its way, so a failed write ends only this half.
		source := &watchedReader{Conn: client}
		if Copy(far, source) != nil && source.failed {
			abort()
		}
		closeWrite(far)
	})
	receive := func(to io.Writer) error { return Copy(to, far) }
	if direct, ok := far.(interface{ CopyTo(io.Writer) error }); ok {
		receive = direct.CopyTo
	}
	if receive(client) == nil {
		closeWrite(client)
		return
	}
	// A reset keeps the client from taking a cut stream for a whole one.
	if socket, ok := client.(*net.TCPConn); ok {
		_ = socket.SetLinger(0)
	}
	abort()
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

// Copy copies until from ends. Its buffer starts small and grows with the traffic, so that idle connections are cheap
// and bulk transfers need few system calls.
func Copy(to io.Writer, from io.Reader) error {
	const smallest, largest = 4 << 10, 256 << 10
	buffer := make([]byte, smallest)
	for {
		n, err := from.Read(buffer)
		if n > 0 {
			if _, err := to.Write(buffer[:n]); err != nil {
				return err
			}
		}
		if err == io.EOF { //nolint:errorlint // an error that only wraps EOF is a broken stream
			return nil
		}
		if err != nil {
			return err
		}
		if n == len(buffer) && n < largest {
			buffer = make([]byte, 4*n)
		}
	}
}
