package tunnel

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"clibridge/internal/login"

	"golang.org/x/crypto/ssh"
)

const keepaliveRequest = "keepalive@openssh.com"

// sshTransport is an SSH connection of this process.
type sshTransport struct {
	wire *wire
	conn *login.Conn
	used atomic.Bool // a channel has been asked for
}

// sshChannel is a channel of such a connection.
type sshChannel struct {
	ssh.Channel
	released chan struct{}
}

func (c sshChannel) gone() <-chan struct{} { return c.released }

func (t *sshTransport) openChannel(request channelRequest) (channel, error) {
	if !t.used.Swap(true) {
		defer t.ackQuickly()()
	}
	kind, payload := "session", []byte(nil)
	if request.Address != "" {
		host, port, _ := request.hostAndPort()
		kind, payload = "direct-tcpip", ssh.Marshal(struct {
			Host       string
			Port       uint32
			OriginHost string
			OriginPort uint32
		}{host, port, "127.0.0.1", 65535})
	}
	opened, requests, err := t.conn.OpenChannel(kind, payload)
	if err != nil {
		return nil, err
	}
	c := sshChannel{opened, make(chan struct{})}
	go func() {
		defer close(c.released)
		if kind == "session" {
			defer t.ackQuickly()()
		}
		ssh.DiscardRequests(requests)
	}()
	if kind == "session" {
		go func() { _, _ = io.Copy(io.Discard, opened.Stderr()) }()
		startSession(opened, request)
	}
	return c, nil
}

// startSession leaves a failure to show as the end of the session's output.
func startSession(session ssh.Channel, request channelRequest) {
	if request.Subsystem == "" {
		// Not waiting for the answer saves a round trip.
		_, _ = session.SendRequest("exec", false, ssh.Marshal(struct{ Command string }{request.Command}))
	} else if started, _ := session.SendRequest("subsystem", true, ssh.Marshal(struct{ Name string }{request.Subsystem})); !started {
		session.Close()
	}
}

// roundTrip counts a refusal as an answer.
func (t *sshTransport) roundTrip() error {
	_, _, err := t.conn.SendRequest(keepaliveRequest, true, nil)
	return err
}

func (t *sshTransport) stillConnected() bool { return t.wire.stillReading() }

func (t *sshTransport) disconnect() { disconnect(t.conn.Conn, t.wire) }

// ackQuickly sends a small packet whenever data has arrived, until stop is called. sshd answers a login's first channel,
// and a command, with several small writes. Nagle's algorithm holds the later ones back until TCP acknowledges the
// first, which it does at once with any packet of ours, and otherwise after 40 ms.
func (t *sshTransport) ackQuickly() (stop func()) {
	l := t.wire.link
	ctx, stop := context.WithTimeout(l.ctx, slowOpen)
	acknowledged := l.lastHeard()
	go func() {
		for sleep(ctx, 2*time.Millisecond) {
			if heard := l.lastHeard(); heard.After(acknowledged) {
				acknowledged = heard
				_, _, _ = t.conn.SendRequest(keepaliveRequest, false, nil)
			}
		}
	}()
	return stop
}
