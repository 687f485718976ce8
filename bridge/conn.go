package bridge

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"
)

var errLineTooLong = errors.New("line too long")

// line is a line without its end, which is CR, LF, or 0 for the end of the stream.
type line struct {
	text []byte
	end  byte
}

// readLine gives the next line that is not empty. It stops reading as soon as the limit is passed.
func readLine(reader *bufio.Reader, limit int) (line, error) {
	var text []byte
	for {
		if _, err := reader.Peek(1); err != nil {
			if errors.Is(err, io.EOF) && len(text) > 0 {
				return line{text: text}, nil
			}
			return line{}, err
		}
		chunk, _ := reader.Peek(reader.Buffered())
		var end byte
		if at := bytes.IndexAny(chunk, "\r\n"); at >= 0 {
			chunk, end = chunk[:at], chunk[at]
		}
		if len(text)+len(chunk) > limit {
			return line{}, errLineTooLong
		}
		text = append(text, chunk...)
		_, _ = reader.Discard(len(chunk))
		if end != 0 {
			_, _ = reader.Discard(1)
			if len(text) > 0 {
				return line{text: text, end: end}, nil
			}
		}
	}
}

// conn is a connection to the bridge. It is read all the time, so that one which the server has closed is never used.
type conn struct {
	socket net.Conn
	// server is who answered HELLO on this connection; nil while it is unused.
	server *Server

	lines     chan line
	readErr   error
	closed    chan struct{}
	closeOnce sync.Once
}

func newConn(socket net.Conn) *conn {
	c := &conn{socket: socket, lines: make(chan line), closed: make(chan struct{})}
	go c.readLines()
	return c
}

func (c *conn) readLines() {
	defer close(c.lines)
	reader := bufio.NewReaderSize(c.socket, 16<<10)
	for {
		next, err := readLine(reader, MaxReply)
		if err != nil {
			c.readErr = err
			return
		}
		select {
		case c.lines <- next:
		case <-c.closed:
			c.readErr = net.ErrClosed
			return
		}
	}
}

func (c *conn) write(ctx context.Context, text string) error {
	defer context.AfterFunc(ctx, c.close)()
	_, err := io.WriteString(c.socket, text)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c *conn) read(ctx context.Context) (line, error) {
	select {
	case next, open := <-c.lines:
		if !open {
			return line{}, c.readErr
		}
		return next, nil
	case <-ctx.Done():
		return line{}, context.Cause(ctx)
	}
}

// quiet reports that the server has neither closed the connection nor sent a line that nobody asked for.
func (c *conn) quiet() bool {
	select {
	case <-c.lines:
		return false
	default:
		return true
	}
}

func (c *conn) close() {
	c.closeOnce.Do(func() {
		close(c.closed)
		_ = c.socket.Close()
	})
}
