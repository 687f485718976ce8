package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/login"
	"clibridge/internal/text"
)

const (
	openTimeout = 20 * time.Second
	// slowOpen is when an unanswered request for a channel casts doubt on the link.
	slowOpen = time.Second
)

// channelRequest asks for a connection to Address, or else for a session that runs Command or Subsystem.
type channelRequest struct {
	Address   string
	Command   string
	Subsystem string
}

func (r channelRequest) hostAndPort() (host string, port uint32, ok bool) {
	host, portText, err := net.SplitHostPort(r.Address)
	number, portErr := strconv.ParseUint(portText, 10, 16)
	return host, uint32(number), err == nil && portErr == nil
}

// channel is a stream through a login. It needs no deadlines, but has to end with the login.
type channel interface {
	io.ReadWriteCloser
	CloseWrite() error
	// gone is closed when the server has let go of the channel.
	gone() <-chan struct{}
}

// forward opens a connection from the hop to an address.
func (l *link) forward(ctx context.Context, target string) (*channelConn, error) {
	request := channelRequest{Address: target}
	if _, _, ok := request.hostAndPort(); !ok {
		return nil, login.ConfigErrorf("Write HOST:PORT.", "%q is not an address to forward to", target)
	}
	conn, err := l.open(ctx, request)
	if _, timedOut := errors.AsType[login.TimeoutError](err); timedOut && stageOf(err) == "" && ctx.Err() == nil {
		return nil, l.hop.Failure(login.StagePort, fmt.Errorf("%s: %w", target, err), "A firewall may be dropping connections to that address.")
	}
	refusal, refused := errors.AsType[*ssh.OpenChannelError](err)
	switch {
	case !refused:
		return conn, err
	case refusal.Reason == ssh.ConnectionFailed:
		return nil, l.hop.Failure(login.StagePort, fmt.Errorf("cannot connect to %s: %s", target, cmp.Or(text.Excerpt(refusal.Message), refusal.Reason.String())),
			"SSH works, but nothing accepts connections at that address, as that host sees it.")
	}
	return nil, l.hop.Failure(login.StageForward, fmt.Errorf("the server does not forward to %s: %v", target, refusal.Reason),
		fmt.Sprintf("Its sshd_config needs `AllowTcpForwarding local` or `yes`, and any PermitOpen must list %s. Check the key's options in authorized_keys too.", target))
}

// open asks for a channel. It returns the transport's refusal, a login.TimeoutError, the cause of ctx or the loss of the link.
func (l *link) open(ctx context.Context, request channelRequest) (*channelConn, error) {
	type outcome struct {
		conn *channelConn
		err  error
	}
	outcomes, abandoned := make(chan outcome), make(chan struct{})
	defer close(abandoned)
	l.countChannel(+1)
	go func() {
		channel, err := l.transport.openChannel(request)
		result := outcome{err: err}
		if err == nil {
			result.conn = newChannelConn(l, channel, cmp.Or(request.Address, "session"))
		} else {
			l.countChannel(-1)
			if _, refused := errors.AsType[*ssh.OpenChannelError](err); !refused && stageOf(err) == "" {
				return // The link is going down, which the caller hears from l.ctx.
			}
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
		return nil, login.TimeoutError(l.pool.openTimeout)
	}
}
