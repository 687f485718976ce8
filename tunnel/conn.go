package tunnel

import (
	"cmp"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"clibridge/internal/splice"
)

// linger is how long a closed connection may still try to send what was written to it.
const linger = 10 * time.Second

// channelConn is an SSH channel as a real net.Conn. A channel has no deadlines and cannot be interrupted, so each
// direction passes through a net.Pipe, which has and can.
type channelConn struct {
	link    *link
	channel channel
	target  string

	incoming, outgoing net.Conn
	received           net.Conn // the other end of incoming
	receiving          atomic.Bool
	endOfInput         atomic.Pointer[error]
	closed             atomic.Bool
	closing            sync.Once
	flushed            chan struct{}
}

func newChannelConn(l *link, channel channel, target string) *channelConn {
	incoming, received := net.Pipe()
	outgoing, toSend := net.Pipe()
	c := &channelConn{link: l, channel: channel, target: target, incoming: incoming, received: received, outgoing: outgoing, flushed: make(chan struct{})}
	go func() {
		defer close(c.flushed)
		err := splice.Copy(channel, toSend)
		if err != nil {
			l.transport.stillConnected() // A lost link has to be known by the time that Write looks.
		}
		toSend.Close()
		if err == nil {
			_ = channel.CloseWrite()
		}
	}()
	return c
}

// receive copies all that arrives, and then ends the incoming pipe.
func (c *channelConn) receive(to io.Writer) {
	defer c.received.Close()
	err := splice.Copy(to, c.channel)
	if !c.closed.Load() && !c.link.transport.stillConnected() {
		err = c.link.lost()
	} else if to == c.received {
		err = nil // With the link sound, any end of the channel is the end of the stream.
	}
	c.endOfInput.Store(new(cmp.Or(err, io.EOF)))
}

// CopyTo spares a bulk transfer the way through the pipe.
func (c *channelConn) CopyTo(to io.Writer) error {
	if !c.receiving.Swap(true) {
		go c.receive(to)
	}
	return splice.Copy(to, c)
}

func (c *channelConn) Read(buffer []byte) (int, error) {
	if !c.receiving.Swap(true) {
		go c.receive(c.received)
	}
	n, err := c.incoming.Read(buffer)
	switch {
	case err != nil && c.closed.Load():
		err = net.ErrClosed
	case errors.Is(err, io.EOF):
		err = *c.endOfInput.Load()
	}
	return n, err
}

// Write, as with TCP, returns once the data is queued.
func (c *channelConn) Write(data []byte) (int, error) {
	if err := c.link.lost(); err != nil {
		return 0, err
	}
	n, err := c.outgoing.Write(data)
	switch {
	case err == nil || errors.Is(err, os.ErrDeadlineExceeded):
	case c.closed.Load():
		err = net.ErrClosed
	case c.link.ctx.Err() != nil:
		err = c.link.lost()
	}
	return n, err
}

// CloseWrite tells the far end that no more is coming, and leaves reading open.
func (c *channelConn) CloseWrite() error { return c.outgoing.Close() }

// Close never waits for the network.
func (c *channelConn) Close() error {
	c.closing.Do(func() {
		c.closed.Store(true)
		c.incoming.Close()
		c.outgoing.Close()
		go func() {
			select {
			case <-c.flushed:
			case <-time.After(linger):
			}
			c.channel.Close()
			c.link.countChannel(-1)
		}()
	})
	return nil
}

func (c *channelConn) LocalAddr() net.Addr  { return address(c.link.hop.Address()) }
func (c *channelConn) RemoteAddr() net.Addr { return address(c.target) }

func (c *channelConn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

func (c *channelConn) SetReadDeadline(t time.Time) error {
	return c.unlessHalfClosed(c.incoming.SetReadDeadline(t))
}

func (c *channelConn) SetWriteDeadline(t time.Time) error {
	return c.unlessHalfClosed(c.outgoing.SetWriteDeadline(t))
}

// unlessHalfClosed hides that a pipe refuses deadlines once its direction has ended; a socket does not.
func (c *channelConn) unlessHalfClosed(err error) error {
	if err != nil && c.closed.Load() {
		return net.ErrClosed
	}
	return nil
}
