package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"clibridge/internal/text"

	"golang.org/x/crypto/ssh"
)

const (
	openTimeout = 20 * time.Second
	// slowOpen is when an unanswered request for a channel casts doubt on the link.
	slowOpen = time.Second
)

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
		return nil, l.hop.failure(StagePort, fmt.Errorf("cannot connect to %s: %s", target, cmp.Or(text.Excerpt(refusal.Message), refusal.Reason.String())),
			"SSH works, but nothing accepts connections at that address, as that host sees it.")
	}
	return nil, l.hop.failure(StageForward, fmt.Errorf("the server does not forward to %s: %v", target, refusal.Reason),
		fmt.Sprintf("Its sshd_config needs `AllowTcpForwarding local` or `yes`, and any PermitOpen must list %s. Check the key's options in authorized_keys too.", target))
}

// open asks for a channel. It returns the server's *ssh.OpenChannelError, a timeoutError, the cause of ctx or the loss
// of the link.
func (l *login) open(ctx context.Context, kind, target string, payload []byte) (*channelConn, error) {
	if !l.used.Swap(true) {
		defer l.ackQuickly()()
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
	defer time.AfterFunc(slowOpen, func() { _ = l.verify(l.probeTimeout()) }).Stop()
	select {
	case result := <-outcomes:
		return result.conn, result.err
	case <-l.ctx.Done():
		return nil, l.lost()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(l.pool.openTimeout):
		return nil, timeoutError(l.pool.openTimeout)
	}
}

// ackQuickly sends a small packet whenever data has arrived, until stop is called. sshd answers a login's first channel,
// and a command, with several small writes. Nagle's algorithm holds the later ones back until TCP acknowledges the
// first, which it does at once with any packet of ours, and otherwise after 40 ms.
func (l *login) ackQuickly() (stop func()) {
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
