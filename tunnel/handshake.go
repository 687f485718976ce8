package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"clibridge/internal/subprocess"
	"clibridge/internal/text"

	"golang.org/x/crypto/ssh"
)

// handshake takes one new connection through key exchange, host key and login.
type handshake struct {
	pool    *Pool
	hop     *hop
	login   *login
	attempt *attempt

	watchdog     *time.Timer
	allowed      atomic.Int64 // the time.Duration that the watchdog was last set to
	stepBegan    time.Time
	awaitsPerson bool // the login's current try depends on one
}

// handshake logs in to h over a new connection. A failure leaves nothing open.
func (p *Pool) handshake(h *hop, previous *login, ring *keyring, a *attempt) (*login, error) {
	hs := &handshake{pool: p, hop: h, login: p.newLogin(h, previous), attempt: a, stepBegan: time.Now()}
	hs.watchdog = time.AfterFunc(personTimeout, func() { hs.login.end(timeoutError(hs.allowed.Load())) })
	defer hs.watchdog.Stop()
	a.stage.Store(StageConnect)
	if err := hs.run(ring); err != nil {
		err = hs.explain(err)
		// Trying again at once would ask an absent person again and again, until the account is locked.
		if failure, ok := errors.AsType[*Error](err); ok && hs.awaitsPerson && failure.Stage == StageLogin && !failure.refused {
			failure.refused = true
			failure.hint = "The login ended at a question or a second factor. It is not tried again for a while."
		}
		hs.login.end(err)
		return nil, err
	}
	return hs.login, nil
}

func (hs *handshake) run(ring *keyring) error {
	h, l := hs.hop, hs.login
	known, err := h.loadKnownKeys(l.ctx)
	if err != nil {
		return h.failure(StageHostKey, err, "No host is trusted until its known keys can be read.")
	}
	stream, err := hs.connect()
	if err != nil {
		return err
	}
	l.attach(stream)

	auth := &authenticator{handshake: hs, ring: ring, tries: map[string]int{}}
	banner := &subprocess.Tail{Limit: 1 << 10}
	verified := false
	conn, channels, requests, err := ssh.NewClientConn(l.wire, h.address(), &ssh.ClientConfig{
		Config:            ssh.Config{Ciphers: h.algorithms.Ciphers, MACs: h.algorithms.MACs, KeyExchanges: h.algorithms.KeyExchanges},
		HostKeyAlgorithms: known.order(h.algorithms.HostKeys),
		User:              h.user,
		AuthCallback:      auth.next,
		BannerCallback: func(text string) error {
			_, err := banner.Write([]byte(text))
			return err
		},
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if verified {
				return h.failure(StageHostKey, errors.New("the key changed in the middle of the connection"), "")
			}
			verified = true
			return hs.checkHostKey(known, key)
		},
	})
	if err != nil {
		if hs.stage() == StageLogin && isRefusal(err) {
			return auth.refusal(cmp.Or(errors.Unwrap(err), err), banner.String())
		}
		return err
	}
	how := "no credentials were needed"
	if len(auth.tried) > 0 {
		how = "with " + auth.tried[len(auth.tried)-1]
	}
	hs.passed(StageLogin, how, StageLogin)
	l.serve(conn, channels, requests)
	return nil
}

func (hs *handshake) connect() (io.ReadWriteCloser, error) {
	h, l := hs.hop, hs.login
	hs.allow(cmp.Or(h.connectTimeout, defaultConnectTimeout))
	switch {
	case l.previous != nil:
		return l.previous.forward(l.ctx, h.address())
	case h.proxyCommand != "":
		shareTerminal := hs.pool.prompter.hasTerminal()
		if shareTerminal && h.connectTimeout == 0 {
			hs.allow(personTimeout) // it may ask for a code
		}
		return startProxy(h.proxyCommand, shareTerminal)
	}
	var dialer net.Dialer
	if h.bindAddress != "" {
		local, err := net.ResolveTCPAddr(h.network, net.JoinHostPort(h.bindAddress, "0"))
		if err != nil {
			return nil, err
		}
		dialer.LocalAddr = local
	}
	return dialer.DialContext(l.ctx, h.network, h.address())
}

func (hs *handshake) checkHostKey(known *knownKeys, key ssh.PublicKey) error {
	hs.passed(StageConnect, hs.login.wire.serverVersion(), StageHostKey)
	reason, err := hs.verifyHostKey(known, key)
	if err != nil {
		return err
	}
	hs.passed(StageHostKey, describeKey(key)+", "+reason, StageLogin)
	hs.allow(hs.loginStepTimeout())
	return nil
}

func (hs *handshake) stage() Stage { return hs.attempt.currentStage() }

func (hs *handshake) passed(stage Stage, detail string, next Stage) {
	hs.attempt.record(Step{Hop: hs.hop.name(), Stage: stage, Detail: detail, Took: time.Since(hs.stepBegan)})
	hs.attempt.stage.Store(next)
	hs.stepBegan = time.Now()
}

// allow gives the next step its deadline.
func (hs *handshake) allow(limit time.Duration) {
	hs.allowed.Store(int64(limit))
	hs.watchdog.Reset(limit)
}

// loginStepTimeout is not ConnectTimeout alone, which in ssh does not cover a server that is slow to look a user up.
func (hs *handshake) loginStepTimeout() time.Duration {
	return max(hs.hop.connectTimeout, min(hs.hop.silenceLimit, defaultConnectTimeout))
}

func (hs *handshake) withPerson(ask func(context.Context) error) error {
	hs.attempt.asked.Store(true)
	hs.allow(personTimeout)
	defer hs.allow(hs.loginStepTimeout())
	return hs.pool.prompter.exclusively(hs.login.ctx, ask)
}

// errTurnedAway marks a server that hung up before it said who it is, as a busy sshd does.
var errTurnedAway = errors.New("the server hung up before the SSH greeting")

// explain names the hop and the stage that are at fault.
func (hs *handshake) explain(err error) error {
	h, l := hs.hop, hs.login
	failure, decided := errors.AsType[*Error](err)
	if decided && failure.Stage == StagePort {
		return h.failure(StageConnect, fmt.Errorf("from %s: %w", h.previous.alias, failure.Err),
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
	if _, decided := errors.AsType[*Error](err); decided || errors.Is(err, errPoolClosed) {
		return err
	}
	_, timedOut := errors.AsType[timeoutError](err)
	if timedOut && l.previous != nil {
		if lost := l.previous.verify(l.previous.probeTimeout()); lost != nil {
			return lost
		}
	}
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return h.failure(StageConnect, errors.New(text.Excerpt(mismatch.Error())),
			"Allow one of the server's algorithms in ssh_config, as in `HostKeyAlgorithms +ssh-rsa`.")
	}
	hint := "Check HostName and Port, that sshd runs there, and the network between: VPN, firewall, security group."
	if l.wire == nil {
		return h.failure(hs.stage(), err, hint)
	}
	if proxy, ok := l.wire.stream.(*proxyProcess); ok {
		hint = "Run the ProxyCommand by hand: it should print a line that begins with SSH-2.0."
		if timedOut {
			err = fmt.Errorf("ProxyCommand: %w%s", err, proxy.stderrNote())
		}
	} else if !timedOut && l.wire.serverVersion() == "" {
		err = errTurnedAway
		hint = "Check that this port is SSH. A server also does this when it is busy (MaxStartups) or blocks your address."
	}
	if greeting := text.Excerpt(l.wire.greeting.String()); greeting != "" && l.wire.serverVersion() == "" {
		err = fmt.Errorf("%w; it sent: %s", err, greeting)
	}
	return h.failure(hs.stage(), err, hint)
}
