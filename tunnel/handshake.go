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

	"golang.org/x/crypto/ssh"

	"clibridge/internal/prompt"
)

// handshake takes one new connection through key exchange, host key and login.
type handshake struct {
	pool    *Pool
	hop     *hop
	login   *login
	attempt *attempt
	wire    *wire // nil until the connection is made
	banner  banner

	watchdog     *time.Timer
	allowed      atomic.Int64 // the time.Duration that the watchdog was last set to
	stepBegan    time.Time
	awaitsPerson bool // the login's current try depends on one
}

// handshake logs in over a new connection. A failure leaves nothing open.
func (p *Pool) handshake(a *attempt, previous *login) (*login, error) {
	hs := &handshake{pool: p, hop: a.hop, login: p.newLogin(a.hop, previous), attempt: a, stepBegan: time.Now()}
	hs.watchdog = time.AfterFunc(personTimeout, func() { hs.login.end(timeoutError(hs.allowed.Load())) })
	defer hs.watchdog.Stop()
	defer hs.banner.stop()
	a.stage.Store(StageConnect)
	if err := hs.run(); err != nil {
		err = hs.explain(err)
		// Trying again at once would ask an absent person again and again, until the account is locked.
		if failure, ok := errors.AsType[*Error](err); ok && failure.Stage == StageLogin && !failure.refused {
			if hs.awaitsPerson {
				failure.refused, failure.hint = true, "The login ended at a question or a second factor. It is not tried again for a while."
			}
			if hs.banner.awaitedApproval() {
				failure.Err = fmt.Errorf("%w; it says: %s", failure.Err, hs.banner.excerpt())
				failure.refused, failure.hint = true, "The login may have needed an approval. It is not tried again for a while."
			}
		}
		hs.login.end(err)
		return nil, err
	}
	return hs.login, nil
}

func (hs *handshake) run() error {
	h, l := hs.hop, hs.login
	known, err := hs.loadKnownKeys()
	if err != nil {
		return err
	}
	stream, err := hs.connect()
	if err != nil {
		return err
	}
	hs.wire = newWire(stream, l)

	auth := &authenticator{handshake: hs, ring: &keyring{hop: h}, tries: map[string]int{}}
	defer auth.ring.close()
	verified := false
	conn, channels, requests, err := ssh.NewClientConn(hs.wire, h.address(), &ssh.ClientConfig{
		Config:            ssh.Config{Ciphers: h.Algorithms.Ciphers, MACs: h.Algorithms.MACs, KeyExchanges: h.Algorithms.KeyExchanges},
		HostKeyAlgorithms: known.order(h.Algorithms.HostKeys),
		User:              h.User,
		AuthCallback:      auth.next,
		BannerCallback: func(message string) error {
			hs.noteBanner(message)
			return nil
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
			return auth.refusal(cmp.Or(errors.Unwrap(err), err))
		}
		return err
	}
	how := "no credentials were needed"
	if len(auth.tried) > 0 {
		how = "with " + auth.tried[len(auth.tried)-1]
	}
	hs.passed(StageLogin, how, StageLogin)
	l.serveSSH(hs.wire, conn, channels, requests)
	return nil
}

func (hs *handshake) connect() (io.ReadWriteCloser, error) {
	h, l := hs.hop, hs.login
	hs.allow(cmp.Or(h.ConnectTimeout, defaultConnectTimeout))
	switch {
	case l.previous != nil:
		return l.previous.forward(l.ctx, h.address())
	case h.ProxyCommand != "":
		shareTerminal := hs.attempt.person.HasTerminal && prompt.CanOpenTerminal()
		if shareTerminal && h.ConnectTimeout == 0 {
			hs.allow(personTimeout) // The command may ask for a code.
		}
		return startProxy(h.ProxyCommand, shareTerminal)
	}
	var dialer net.Dialer
	if h.BindAddress != "" {
		local, err := net.ResolveTCPAddr(h.Network, net.JoinHostPort(h.BindAddress, "0"))
		if err != nil {
			return nil, err
		}
		dialer.LocalAddr = local
	}
	return dialer.DialContext(l.ctx, h.Network, h.address())
}

func (hs *handshake) loadKnownKeys() (*knownKeys, error) {
	known, err := hs.hop.loadKnownKeys(hs.login.ctx)
	if err != nil {
		return nil, hs.hop.failure(StageHostKey, err, "No host is trusted until its known keys can be read.")
	}
	return known, nil
}

func (hs *handshake) checkHostKey(known *knownKeys, key ssh.PublicKey) (err error) {
	hs.passed(StageConnect, hs.wire.serverVersion(), StageHostKey)
	if hs.hop.ProxyCommand != "" { // The command may have fetched the host's key.
		if known, err = hs.loadKnownKeys(); err != nil {
			return err
		}
	}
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
	if hs.banner.arrived() {
		return personTimeout // The banner may ask for an approval, which the server can wait for at any step.
	}
	return max(hs.hop.ConnectTimeout, min(hs.hop.SilenceLimit, defaultConnectTimeout))
}

func (hs *handshake) withPerson(ask func(context.Context) error) error {
	hs.attempt.asked.Store(true)
	hs.allow(personTimeout)
	defer hs.allow(hs.loginStepTimeout())
	return hs.pool.prompter.Exclusively(hs.login.ctx, ask)
}
