package tunnel

import (
	"context"
	"errors"
	"net"
	"slices"
)

// queue is a listener that passes on the clients of others.
type queue struct {
	sources  []net.Listener
	accepted chan accepted
	closed   context.Context
	close    context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

// newQueue has that many workers accept from each source, and passes on the clients that admit takes.
func newQueue(workers int, admit func(net.Conn) bool, sources ...net.Listener) *queue {
	q := &queue{sources: sources, accepted: make(chan accepted)}
	q.closed, q.close = context.WithCancel(context.Background())
	for _, source := range slices.Repeat(sources, workers) {
		go q.acceptFrom(source, admit)
	}
	return q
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
			return newQueue(1, func(net.Conn) bool { return true }, four, six), nil
		case !errors.Is(err, addressInUse):
			return four, nil
		}
		four.Close()
		if local.Port != 0 || tries == 10 {
			return nil, err
		}
	}
}

func (q *queue) acceptFrom(listener net.Listener, admit func(net.Conn) bool) {
	for q.closed.Err() == nil {
		conn, err := listener.Accept()
		if err == nil && !admit(conn) {
			conn.Close()
			continue
		}
		select {
		case q.accepted <- accepted{conn, err}:
		case <-q.closed.Done():
			if err == nil {
				conn.Close()
			}
		}
	}
}

func (q *queue) Accept() (net.Conn, error) {
	select {
	case next := <-q.accepted:
		return next.conn, next.err
	case <-q.closed.Done():
		return nil, net.ErrClosed
	}
}

func (q *queue) Addr() net.Addr { return q.sources[0].Addr() }

func (q *queue) Close() (err error) {
	q.close()
	for _, source := range q.sources {
		err = errors.Join(err, source.Close())
	}
	return err
}
