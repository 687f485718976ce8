package tunnel

import (
	"context"
	"errors"
	"net"
	"slices"
)

// mergedListener is a listener that passes on the clients of others.
type mergedListener struct {
	sources  []net.Listener
	accepted chan accepted
	closed   context.Context
	close    context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

// newMergedListener has that many workers accept from each source, and passes on the clients that admit takes.
func newMergedListener(workers int, admit func(net.Conn) bool, sources ...net.Listener) *mergedListener {
	m := &mergedListener{sources: sources, accepted: make(chan accepted)}
	m.closed, m.close = context.WithCancel(context.Background())
	for _, source := range slices.Repeat(sources, workers) {
		go m.acceptFrom(source, admit)
	}
	return m
}

// listenOnBothLoopbacks is for clients that take localhost to mean either 127.0.0.1 or ::1.
// It does without ::1 on a machine that has none. If another program has the port there, that is an
// error: clients of localhost would reach that program.
func listenOnBothLoopbacks(local *net.TCPAddr) (net.Listener, error) {
	for tries := 1; ; tries++ {
		four, err := net.ListenTCP("tcp4", local)
		if err != nil {
			return nil, err
		}
		six, err := net.ListenTCP("tcp6", &net.TCPAddr{IP: net.IPv6loopback, Port: four.Addr().(*net.TCPAddr).Port})
		switch {
		case err == nil:
			return newMergedListener(1, func(net.Conn) bool { return true }, four, six), nil
		case !errors.Is(err, addressInUse):
			return four, nil
		}
		four.Close()
		if local.Port != 0 || tries == 10 {
			return nil, err
		}
	}
}

func (m *mergedListener) acceptFrom(listener net.Listener, admit func(net.Conn) bool) {
	for m.closed.Err() == nil {
		conn, err := listener.Accept()
		if err == nil && !admit(conn) {
			conn.Close()
			continue
		}
		select {
		case m.accepted <- accepted{conn, err}:
		case <-m.closed.Done():
			if err == nil {
				conn.Close()
			}
		}
	}
}

func (m *mergedListener) Accept() (net.Conn, error) {
	select {
	case next := <-m.accepted:
		return next.conn, next.err
	case <-m.closed.Done():
		return nil, net.ErrClosed
	}
}

func (m *mergedListener) Addr() net.Addr { return m.sources[0].Addr() }

func (m *mergedListener) Close() (err error) {
	m.close()
	for _, source := range m.sources {
		err = errors.Join(err, source.Close())
	}
	return err
}
