package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/login"
	"clibridge/internal/text"
)

// errTurnedAway marks a server that hung up before it said who it is, as a busy sshd does.
var errTurnedAway = errors.New("the server hung up before the SSH greeting")

// notAllowed is what OpenSSH 9.8 and later send in place of the greeting.
const notAllowed = "Not allowed at this time"

// connector is the way to a link's hop, as a login.Transport.
type connector struct {
	link *link
	wire *wire // nil until the connection is made
}

// handshake logs in over a new connection.
func (p *Pool) handshake(a *attempt, previous *link) (*link, error) {
	l := p.newLink(a.Hop, previous)
	c := &connector{link: l}
	conn, err := p.client.LogIn(l.ctx, &a.Attempt, c)
	if err != nil {
		return nil, err
	}
	l.begin(&sshTransport{wire: c.wire, conn: conn}, sessionLimit(c.ServerVersion()))
	p.running.Go(func() { l.end(errors.New(text.Excerpt(conn.Wait().Error()))) })
	p.running.Go(l.keepAlive)
	return l, nil
}

func (c *connector) Connect(shareTerminal bool) (net.Conn, error) {
	stream, err := c.link.connect(shareTerminal)
	if err != nil {
		return nil, err
	}
	c.wire = newWire(stream, c.link)
	return c.wire, nil
}

func (l *link) connect(shareTerminal bool) (io.ReadWriteCloser, error) {
	h := l.hop
	var dialer net.Dialer
	switch {
	case l.previous != nil:
		return l.previous.forward(l.ctx, h.Address())
	case h.ProxyCommand != "":
		return startProxy(h.ProxyCommand, shareTerminal)
	case h.BindAddress != "":
		local, err := net.ResolveTCPAddr(h.Network, net.JoinHostPort(h.BindAddress, "0"))
		if err != nil {
			return nil, err
		}
		dialer.LocalAddr = local
	}
	return dialer.DialContext(l.ctx, h.Network, h.Address())
}

func (c *connector) ServerVersion() string            { return c.wire.serverVersion() }
func (c *connector) Disconnect(conn ssh.ConnMetadata) { disconnect(conn, c.wire) }
func (c *connector) Abort(cause error)                { c.link.end(cause) }

func (c *connector) Explain(stage login.Stage, err error) error {
	h, l := c.link.hop, c.link
	failure, decided := errors.AsType[*login.Error](err)
	if decided && failure.Stage == login.StagePort {
		return h.Failure(login.StageConnect, fmt.Errorf("from %s: %w", h.Previous.Alias, failure.Err),
			"Check HostName and Port, which the jump host must be able to reach, and that sshd runs there.")
	}
	if decided {
		return failure
	}
	if l.previous != nil && l.previous.ctx.Err() != nil {
		return l.previous.lost()
	}
	// x/crypto reports only that the connection broke; whoever broke it knows why.
	err = cmp.Or(context.Cause(l.ctx), err)
	if _, decided := errors.AsType[*login.Error](err); decided || errors.Is(err, errPoolClosed) {
		return err
	}
	_, timedOut := errors.AsType[login.TimeoutError](err)
	if timedOut && l.previous != nil {
		if lost := l.previous.verify(l.previous.probeTimeout()); lost != nil {
			return lost
		}
	}
	hint := "Check HostName and Port, that sshd runs there, and the network between: VPN, firewall, security group."
	if c.wire == nil {
		return h.Failure(stage, err, hint)
	}
	if proxy, ok := c.wire.stream.(*proxyProcess); ok {
		hint = "Run the ProxyCommand by hand: it should print a line that begins with SSH-2.0."
		if timedOut {
			err = fmt.Errorf("ProxyCommand: %w%s", err, proxy.stderrNote())
		}
	} else if !timedOut && c.wire.serverVersion() == "" {
		err = errTurnedAway
		hint = "Check that this port is SSH. A server also does this when it is busy (MaxStartups) or blocks your address."
	}
	if greeting := text.Excerpt(c.wire.greeting.String()); greeting != "" && c.wire.serverVersion() == "" {
		err = fmt.Errorf("%w; it sent: %s", err, greeting)
		if strings.Contains(greeting, notAllowed) {
			hint = "Wait a minute before you try again, with ssh too. After some refused logins OpenSSH blocks their address " +
				"(PerSourcePenalties), for 15 seconds to 10 minutes. It says the same when too many log in at once (MaxStartups)."
		}
	}
	return h.Failure(stage, err, hint)
}
