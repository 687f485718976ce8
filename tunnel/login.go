package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	keepaliveRequest = "keepalive@openssh.com"

	openTimeout = 20 * time.Second
	// maxPatience bounds the wait for a sign of life while a caller is held up, whatever ServerAliveInterval says.
	maxPatience = 10 * time.Second
	// slowOpen is when an unanswered request for a channel casts doubt on the link.
	slowOpen = time.Second
)

// login is one authenticated SSH connection. When it ends, so do the logins and channels that run through it.
type login struct {
	pool          *Pool
	hop           *hop
	previous      *login
	throughMaster bool

	ctx context.Context
	end context.CancelCauseFunc

	wire           *wire
	conn           ssh.Conn
	used           atomic.Bool // a channel has been asked for
	closedBySSH    atomic.Bool
	sessions       chan struct{} // a slot for each remote command
	sessionsOpened atomic.Int64  // shows that a refusal of one more is only for now

	mu    sync.Mutex
	probe chan struct{} // closed when the probe in flight is answered; nil with none in flight
}

func (p *Pool) newLogin(h *hop, previous *login) *login {
	l := &login{pool: p, hop: h, previous: previous}
	parent := p.ctx
	if previous != nil {
		parent = previous.ctx
	}
	l.ctx, l.end = context.WithCancelCause(parent)
	return l
}

// attach gives the login its stream. Closing that is the only way to free what waits inside x/crypto.
func (l *login) attach(stream io.ReadWriteCloser) {
	l.wire = newWire(stream, l)
	l.pool.running.Go(func() {
		<-l.ctx.Done()
		stream.Close()
	})
}

func (l *login) serve(conn ssh.Conn, channels <-chan ssh.NewChannel, requests <-chan *ssh.Request) {
	l.sessions = make(chan struct{}, sessionLimit(l.wire.serverVersion()))
	l.conn = ssh.NewClient(conn, channels, requests) // which turns down whatever the server asks for
	l.pool.running.Go(func() { l.end(errors.New(excerpt(conn.Wait().Error()))) })
	l.pool.running.Go(l.keepAlive)
}

// lost is nil while the login works, and afterwards the error that names the hop at fault.
func (l *login) lost() error {
	cause := context.Cause(l.ctx)
	if cause == nil {
		return nil
	}
	if l.previous != nil && l.previous.ctx.Err() != nil {
		return l.previous.lost()
	}
	if failure, ok := errors.AsType[*Error](cause); ok {
		return failure
	}
	return l.hop.failure(StageLink, cause, "The next use logs in again. If this keeps happening, check the network to that host.")
}

func (l *login) keepAlive() {
	quiet := min(l.hop.aliveInterval, l.hop.silenceLimit/2)
	for {
		if wait := quiet - time.Since(l.wire.lastHeard()); wait > 0 {
			if !sleep(l.ctx, wait) {
				return
			}
		} else if l.verify(l.hop.silenceLimit-quiet) != nil {
			return
		}
	}
}

func (l *login) patience() time.Duration { return min(l.hop.silenceLimit, maxPatience) }

// verify waits for a sign of life. Without one it ends the first hop that is silent, which may be an earlier one.
func (l *login) verify(patience time.Duration) error {
	asked := time.Now()
	answered := l.sendProbe()
	for half := range 2 {
		select {
		case <-answered:
			return l.lost()
		case <-l.ctx.Done():
			return l.lost()
		case <-time.After(patience / 2):
		}
		// Any data will do: the answer may be queued behind a large transfer.
		if l.wire.lastHeard().After(asked) {
			return nil
		}
		for earlier := l.previous; earlier != nil && half == 0; earlier = earlier.previous {
			earlier.sendProbe()
		}
	}
	silent := l
	for silent.previous != nil && !silent.previous.wire.lastHeard().After(asked) {
		silent = silent.previous
	}
	silent.end(timeoutError(time.Since(silent.wire.lastHeard()).Round(100 * time.Millisecond)))
	return l.lost()
}

func (l *login) sendProbe() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.probe != nil {
		return l.probe
	}
	answered := make(chan struct{})
	l.probe = answered
	go func() {
		if err := l.roundTrip(); err != nil {
			<-l.ctx.Done()
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.probe = nil
		close(answered)
	}()
	return answered
}

// roundTrip counts a refusal as an answer.
func (l *login) roundTrip() error {
	if !l.throughMaster {
		_, _, err := l.conn.SendRequest(keepaliveRequest, true, nil)
		return err
	}
	// A ControlMaster hangs up on a keepalive, but passes a request for a channel on.
	channel, requests, err := l.conn.OpenChannel("session", nil)
	if err == nil {
		go ssh.DiscardRequests(requests)
		return channel.Close()
	}
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return nil
	}
	return err
}

// hurry acknowledges whatever arrives, until stop is called. sshd answers a login's first channel, and a command, with
// several small writes; Nagle's algorithm holds the later ones back for an ACK, which comes at once with any packet of
// ours and otherwise after 40 ms.
func (l *login) hurry() (stop func()) {
	ctx, stop := context.WithTimeout(l.ctx, slowOpen)
	acknowledged := l.wire.lastHeard()
	go func() {
		for !l.throughMaster && sleep(ctx, 2*time.Millisecond) {
			if heard := l.wire.lastHeard(); heard.After(acknowledged) {
				acknowledged = heard
				_, _, _ = l.conn.SendRequest(keepaliveRequest, false, nil)
			}
		}
	}()
	return stop
}

// forward opens a connection from the hop to target.
func (l *login) forward(ctx context.Context, target string) (*channelConn, error) {
	host, portText, err := net.SplitHostPort(target)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return nil, configError("Write HOST:PORT.", "%q is not an address to forward to", target)
	}
	conn, err := l.open(ctx, "direct-tcpip", target, ssh.Marshal(struct {
		Host       string
		Port       uint32
		OriginHost string
		OriginPort uint32
	}{host, uint32(port), "127.0.0.1", 65535}))

	if _, timedOut := errors.AsType[timeoutError](err); timedOut && stageOf(err) == "" && ctx.Err() == nil {
		return nil, l.hop.failure(StagePort, fmt.Errorf("%s: %w", target, err), "A firewall may be dropping connections to that address.")
	}
	refusal, refused := errors.AsType[*ssh.OpenChannelError](err)
	switch {
	case !refused:
		return conn, err
	case refusal.Reason == ssh.ConnectionFailed:
		return nil, l.hop.failure(StagePort, fmt.Errorf("cannot connect to %s: %s", target, refusalText(refusal)),
			"SSH works, but nothing accepts connections at that address, as that host sees it.")
	}
	return nil, l.hop.failure(StageForward, fmt.Errorf("the server does not forward to %s: %v", target, refusal.Reason),
		fmt.Sprintf("Its sshd_config needs `AllowTcpForwarding local` or `yes`, and any PermitOpen must list %s. Check the key's options in authorized_keys too.", target))
}

func refusalText(refusal *ssh.OpenChannelError) string {
	if text := excerpt(refusal.Message); text != "" {
		return text
	}
	return refusal.Reason.String()
}

// open asks for a channel. It returns the server's *ssh.OpenChannelError, a timeoutError, the cause of ctx or the loss
// of the link.
func (l *login) open(ctx context.Context, kind, target string, payload []byte) (*channelConn, error) {
	if !l.used.Swap(true) {
		defer l.hurry()()
	}
	type outcome struct {
		conn *channelConn
		err  error
	}
	outcomes, abandoned := make(chan outcome), make(chan struct{})
	defer close(abandoned)
	go func() {
		var result outcome
		channel, requests, err := l.conn.OpenChannel(kind, payload)
		if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
			result.err = err
		} else if err != nil {
			return // the link is going down, which the caller hears from l.ctx
		} else {
			result.conn = newChannelConn(l, channel, requests, target)
		}
		select {
		case outcomes <- result:
		case <-abandoned:
			if result.conn != nil {
				result.conn.Close()
			}
		}
	}()
	defer time.AfterFunc(slowOpen, func() { _ = l.verify(l.patience()) }).Stop()
	select {
	case result := <-outcomes:
		return result.conn, result.err
	case <-l.ctx.Done():
		return nil, l.lost()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(openTimeout):
		return nil, timeoutError(openTimeout)
	}
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
