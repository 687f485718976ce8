package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"
)

// ErrLineTooLong is a line over the limit of [ReadLine].
var ErrLineTooLong = errors.New("line too long")

// Line is a line without its end, which is CR, LF, or 0 for the end of the stream.
type Line struct {
	Text []byte
	End  byte
}

// ReadLine gives the next line that is not empty. It stops reading as soon as the limit is passed.
func ReadLine(reader *bufio.Reader, limit int) (Line, error) {
	var text []byte
	for {
		if _, err := reader.Peek(1); err != nil {
			if errors.Is(err, io.EOF) && len(text) > 0 {
				return Line{Text: text}, nil
			}
			return Line{}, err
		}
		chunk, _ := reader.Peek(reader.Buffered())
		var end byte
		if at := bytes.IndexAny(chunk, "\r\n"); at >= 0 {
			chunk, end = chunk[:at], chunk[at]
		}
		if len(text)+len(chunk) > limit {
			return Line{}, ErrLineTooLong
		}
		text = append(text, chunk...)
		_, _ = reader.Discard(len(chunk))
		if end != 0 {
			_, _ = reader.Discard(1)
			if len(text) > 0 {
				return Line{Text: text, End: end}, nil
			}
		}
	}
}

// Conn is a connection to the bridge. It is read all the time, so that one which the server has closed is never used.
type Conn struct {
	socket net.Conn
	// server is who answered HELLO on this connection; nil while it is unused.
	server *Server
	// outdated is true if that server lacks commands.
	outdated bool

	lines     chan Line
	readErr   error
	closed    chan struct{}
	closeOnce sync.Once
}

func newConn(socket net.Conn) *Conn {
	c := &Conn{socket: socket, lines: make(chan Line), closed: make(chan struct{})}
	go c.readLines()
	return c
}

func (c *Conn) readLines() {
	defer close(c.lines)
	reader := bufio.NewReaderSize(c.socket, 16<<10)
	for {
		next, err := ReadLine(reader, MaxReply)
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

// Write sends text. The end of the context closes the connection.
func (c *Conn) Write(ctx context.Context, text string) error {
	defer context.AfterFunc(ctx, c.Close)()
	_, err := io.WriteString(c.socket, text)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Read gives the next line.
func (c *Conn) Read(ctx context.Context) (Line, error) {
	select {
	case next, open := <-c.lines:
		if !open {
			return Line{}, c.readErr
		}
		return next, nil
	case <-ctx.Done():
		return Line{}, context.Cause(ctx)
	}
}

// usable reports that the server has neither closed the connection nor sent a line that nobody asked for.
func (c *Conn) usable() bool {
	select {
	case <-c.lines:
		return false
	default:
		return true
	}
}

// Close may be called more than once.
func (c *Conn) Close() {
	c.closeOnce.Do(func() {
		close(c.closed)
		_ = c.socket.Close()
	})
}
