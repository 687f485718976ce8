package testrig

import (
	"bytes"
	"net"
	"sync"
	"testing"
	"time"
)

// Link is a TCP relay on loopback that can be slow, fall silent or be cut.
type Link struct {
	Addr string
	Port int

	target  string
	running sync.WaitGroup

	mu       sync.Mutex
	changed  *sync.Cond
	open     map[*relayed]bool
	accepted int
	waiting  int
	moved    int64
	delay    time.Duration // of a round trip
	silent   bool
	ended    bool
	fault    func() // runs, with mu held, when moved reaches faultAt
	faultAt  int64
}

// relayed is one connection through a link.
type relayed struct {
	near, far *net.TCPConn
	stranded  bool
	cut       chan struct{}
}

// StartLink relays to target until the test ends.
func StartLink(t testing.TB, target string) *Link {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	mustWork(t, err)
	l := &Link{Addr: listener.Addr().String(), Port: listener.Addr().(*net.TCPAddr).Port, target: target, open: map[*relayed]bool{}}
	l.changed = sync.NewCond(&l.mu)
	l.running.Go(func() {
		for {
			near, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			l.running.Go(func() { l.relay(near) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		l.change(func() { l.ended = true; l.cutAll() })
		l.running.Wait()
	})
	return l
}

// SetTarget leads new connections elsewhere.
func (l *Link) SetTarget(target string) { l.change(func() { l.target = target }) }

// Cut closes the current connections. New ones work.
func (l *Link) Cut() { l.change(l.cutAll) }

// Silence holds back everything, closes included, on current and new connections.
func (l *Link) Silence() { l.change(func() { l.silent = true }) }

// Restore ends a silence, delivers what was held back, and forgets a pending CutAfter or SilenceAfter.
func (l *Link) Restore() { l.change(func() { l.silent, l.fault = false, nil }) }

// Strand silences the current connections for good while new ones work, as a NAT that has forgotten them does.
func (l *Link) Strand() {
	l.change(func() {
		for r := range l.open {
			r.stranded = true
		}
	})
}

// Release delivers what Strand has held back.
func (l *Link) Release() {
	l.change(func() {
		for r := range l.open {
			r.stranded = false
		}
	})
}

// Waiting counts the directions of connections in which something is held back.
func (l *Link) Waiting() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.waiting
}

// Open counts the connections that have not ended.
func (l *Link) Open() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.open)
}

// SetDelay sets the round-trip time. Data in flight overlaps, and connecting costs one round trip.
func (l *Link) SetDelay(roundTrip time.Duration) { l.change(func() { l.delay = roundTrip }) }

// CutAfter cuts once, when that many more bytes have passed, counting both directions.
func (l *Link) CutAfter(bytes int64) {
	l.change(func() { l.faultAt, l.fault = l.moved+bytes, l.cutAll })
}

// SilenceAfter starts a silence when that many more bytes have passed, counting both directions.
func (l *Link) SilenceAfter(bytes int64) {
	l.change(func() { l.faultAt, l.fault = l.moved+bytes, func() { l.silent = true } })
}

// Bytes counts what has passed in both directions.
func (l *Link) Bytes() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.moved
}

// Connections counts the connections accepted so far.
func (l *Link) Connections() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.accepted
}

func (l *Link) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	l.changed.Broadcast()
}

func (l *Link) cutAll() {
	for r := range l.open {
		l.drop(r)
	}
}

func (l *Link) drop(r *relayed) {
	if l.open[r] {
		delete(l.open, r)
		r.near.Close()
		r.far.Close()
		close(r.cut)
	}
}

func (l *Link) relay(near *net.TCPConn) {
	var connected time.Time
	var target string
	l.change(func() { l.accepted++; connected, target = time.Now().Add(l.delay), l.target })
	far, err := net.DialTimeout("tcp", target, 10*time.Second)
	if err != nil {
		near.Close()
		return
	}
	r := &relayed{near: near, far: far.(*net.TCPConn), cut: make(chan struct{})}
	l.change(func() {
		l.open[r] = true
		if l.ended {
			l.drop(r)
		}
	})
	var directions sync.WaitGroup
	directions.Go(func() { l.carry(r, r.near, r.far, connected, 0) })
	// The server learns of a connection half a round trip after the client.
	directions.Go(func() { l.carry(r, r.far, r.near, connected, 1) })
	directions.Wait()
	l.change(func() { l.drop(r) })
}

// carry moves one direction. Nothing leaves before connected plus lateHalves half round trips.
func (l *Link) carry(r *relayed, from, to *net.TCPConn, connected time.Time, lateHalves time.Duration) {
	type parcel struct {
		data []byte // empty at the end of the stream
		due  time.Time
	}
	inFlight := make(chan parcel, 256)
	l.running.Go(func() {
		buffer := make([]byte, 64<<10)
		for {
			n, _ := from.Read(buffer)
			l.mu.Lock()
			half := l.delay / 2
			l.mu.Unlock()
			wait := max(0, time.Until(connected.Add(lateHalves*half))) + half
			select {
			case inFlight <- parcel{bytes.Clone(buffer[:n]), time.Now().Add(wait)}:
			case <-r.cut:
				return
			}
			if n == 0 {
				return
			}
		}
	})
	for {
		select {
		case p := <-inFlight:
			time.Sleep(time.Until(p.due))
			if !l.deliver(r, to, p.data) {
				l.change(func() { l.drop(r) })
				return
			}
			if len(p.data) == 0 {
				_ = to.CloseWrite()
				return
			}
		case <-r.cut:
			return
		}
	}
}

// deliver waits out any silence and writes data, with a pending fault at its exact byte.
func (l *Link) deliver(r *relayed, to net.Conn, data []byte) bool {
	for {
		l.mu.Lock()
		for l.open[r] && (l.silent || r.stranded) {
			l.waiting++
			l.changed.Wait()
			l.waiting--
		}
		n := int64(len(data))
		if l.fault != nil {
			n = min(n, l.faultAt-l.moved)
		}
		l.moved += n
		l.mu.Unlock()
		if _, err := to.Write(data[:n]); err != nil {
			return false
		}
		l.change(func() {
			if l.fault != nil && l.moved >= l.faultAt {
				l.fault()
				l.fault = nil
			}
		})
		if data = data[n:]; len(data) == 0 {
			return true
		}
	}
}
