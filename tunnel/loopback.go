package tunnel

import (
	"context"
	"errors"
	"net"
)

// bothLoopbacks is one port at 127.0.0.1 and at ::1, for clients that take localhost to mean either.
type bothLoopbacks struct {
	net.Listener // at 127.0.0.1
	six          net.Listener
	accepted     chan accepted
	closed       context.Context
	close        context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

// listenOnBothLoopbacks does without ::1 on a machine that has none. If another program has the port there, that is an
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
			l := &bothLoopbacks{Listener: four, six: six, accepted: make(chan accepted)}
			l.closed, l.close = context.WithCancel(context.Background())
			go l.acceptFrom(four)
			go l.acceptFrom(six)
			return l, nil
		case !errors.Is(err, addressInUse):
			return four, nil
		}
		four.Close()
		if local.Port != 0 || tries == 10 {
			return nil, err
		}
	}
}

func (l *bothLoopbacks) acceptFrom(listener net.Listener) {
	for l.closed.Err() == nil {
		conn, err := listener.Accept()
		select {
		case l.accepted <- accepted{conn, err}:
		case <-l.closed.Done():
			if err == nil {
				conn.Close()
			}
		}
	}
}

func (l *bothLoopbacks) Accept() (net.Conn, error) {
	select {
	case next := <-l.accepted:
		return next.conn, next.err
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

func (l *bothLoopbacks) Close() error {
	l.close()
	return errors.Join(l.Listener.Close(), l.six.Close())
}
