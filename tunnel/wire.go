package tunnel

import (
	"bufio"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"clibridge/internal/subprocess"
	"clibridge/internal/text"
)

var errHungUp = errors.New("the connection was closed")

// wire is the byte stream under one login, as x/crypto wants it. It notes when the server was last heard, and ends the
// login with the true cause before x/crypto can reduce that to EOF.
type wire struct {
	stream io.ReadWriteCloser
	reader io.Reader
	link   *link

	closed         atomic.Bool // by x/crypto
	disconnectSent atomic.Bool
	reads          atomic.Uint64 // odd while a Read is under way
	greeting       subprocess.Tail
	greeted        atomic.Bool

	sentAt   atomic.Pointer[time.Time] // of the first write since the last read
	slowness atomic.Int64              // above 0 if more than two in three answers were slow
}

// socketBuffer lets one system call fetch several full SSH packets.
const socketBuffer = 128 << 10

func newWire(stream io.ReadWriteCloser, l *link) *wire {
	w := &wire{stream: stream, reader: stream, link: l, greeting: subprocess.Tail{Limit: 512}}
	if l.previous == nil {
		w.reader = bufio.NewReaderSize(stream, socketBuffer)
	}
	// Closing the stream is the only way to free what waits inside x/crypto.
	l.pool.running.Go(func() {
		<-l.ctx.Done()
		stream.Close()
	})
	return w
}

func (w *wire) Read(buffer []byte) (int, error) {
	w.reads.Add(1)
	defer w.reads.Add(1)
	n, err := w.reader.Read(buffer)
	if n > 0 {
		w.link.noteHeard()
		if sent := w.sentAt.Swap(nil); sent != nil && time.Since(*sent) > slowAnswer {
			w.slowness.Add(1)
		} else if sent != nil {
			w.slowness.Add(-2)
		}
		if !w.greeted.Load() { // x/crypto reads the greeting a byte at a time
			_, _ = w.greeting.Write(buffer[:n])
			w.greeted.Store(buffer[n-1] == '\n' && w.serverVersion() != "")
		}
	}
	return n, w.broken(err)
}

func (w *wire) Write(data []byte) (int, error) {
	w.sentAt.CompareAndSwap(nil, new(time.Now()))
	n, err := w.stream.Write(data)
	if w.disconnectSent.Load() {
		return len(data), nil // A failure would end the login before the disconnect has arrived.
	}
	return n, w.broken(err)
}

func (w *wire) broken(err error) error {
	switch {
	case err == nil || w.closed.Load():
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe):
		w.link.hungUp(errHungUp)
	case errors.Is(err, connectionReset) || errors.Is(err, errProxyEnded):
		w.link.hungUp(err)
	default:
		w.link.end(err)
	}
	return err
}

// Close is called by x/crypto, which then reports its own reason.
func (w *wire) Close() error {
	w.closed.Store(true)
	return w.stream.Close()
}

func (w *wire) serverVersion() string {
	for line := range strings.Lines(w.greeting.String()) {
		if strings.HasPrefix(line, "SSH-") {
			return text.Excerpt(line)
		}
	}
	return ""
}

// stillReading tells a channel's true end of stream from a lost link, without a round trip. x/crypto gives a plain EOF
// for both. But after a failure it has stopped reading the connection for good, and otherwise it is in Read or soon
// calls it again.
func (w *wire) stillReading() bool {
	before := w.reads.Load()
	for pause := 20 * time.Microsecond; w.link.ctx.Err() == nil; pause = min(2*pause, 10*time.Millisecond) {
		if before%2 == 1 || w.reads.Load() != before {
			return w.link.ctx.Err() == nil
		}
		time.Sleep(pause)
	}
	return false
}

func (w *wire) LocalAddr() net.Addr              { return address("local") }
func (w *wire) RemoteAddr() net.Addr             { return address(w.link.hop.Address()) }
func (w *wire) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (w *wire) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (w *wire) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }

// address is an end of a connection that goes through SSH.
type address string

func (address) Network() string  { return "ssh" }
func (a address) String() string { return string(a) }
