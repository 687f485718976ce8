package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/prompt"
	"clibridge/internal/text"
)

// Transport is the way to one hop.
type Transport interface {
	// Connect opens the stream. A ProxyCommand that shares the terminal can ask for a code.
	Connect(shareTerminal bool) (net.Conn, error)
	ServerVersion() string
	// Disconnect tells the server that the login is given up.
	Disconnect(ssh.ConnMetadata)
	// Abort closes the stream, and ends the context of the login.
	Abort(cause error)
	// Explain names the hop that is at fault when the stream has failed.
	Explain(Stage, error) error
}

// Client makes the logins of one process. It is safe for concurrent use.
type Client struct {
	Prompter *prompt.Prompter
	unlocked sync.Map // an ssh.Signer by the hash of its encrypted file
}

// handshake takes one new connection through key exchange, host key and login.
type handshake struct {
	*Attempt
	ctx       context.Context
	client    *Client
	transport Transport
	banner    banner
	listed    bool // as in Conn

	watchdog     *time.Timer
	allowed      atomic.Int64 // the time.Duration that the watchdog was last set to
	stepBegan    time.Time
	awaitsPerson bool // the login's current try depends on one
}

// LogIn logs in over a new connection. A failure leaves nothing open.
func (c *Client) LogIn(ctx context.Context, a *Attempt, transport Transport) (*Conn, error) {
	hs := &handshake{Attempt: a, ctx: ctx, client: c, transport: transport, stepBegan: time.Now()}
	hs.watchdog = time.AfterFunc(personTimeout, func() { transport.Abort(TimeoutError(hs.allowed.Load())) })
	defer hs.watchdog.Stop()
	defer hs.banner.stop()
	a.stage.Store(nil)
	conn, err := hs.run()
	if err == nil {
		return conn, nil
	}
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		err = a.Hop.Failure(StageConnect, errors.New(text.Excerpt(mismatch.Error())), mismatchHint(mismatch))
	}
	err = transport.Explain(a.Progress().Stage, err)
	// Trying again at once would ask an absent person again and again, until the account is locked.
	if failure, ok := errors.AsType[*Error](err); ok && failure.Stage == StageLogin && !failure.Refused {
		if hs.awaitsPerson {
			failure.Refused, failure.Advice = true, "The login ended at a question or a second factor. It is not tried again for a while."
		}
		if hs.banner.awaitedApproval() {
			failure.Err = fmt.Errorf("%w; it says: %s", failure.Err, hs.banner.excerpt())
			failure.Refused, failure.Advice = true, "The login may have needed an approval. It is not tried again for a while."
		}
	}
	transport.Abort(err)
	return nil, err
}

func (hs *handshake) run() (*Conn, error) {
	h := hs.Hop
	known, err := hs.Hop.loadKnownKeys(hs.ctx)
	if err != nil {
		return nil, err
	}
	shareTerminal, limit := h.ProxyCommand != "" && hs.Person.HasTerminal && prompt.CanOpenTerminal(), defaultConnectTimeout
	if shareTerminal {
		limit = personTimeout
	}
	hs.allow(cmp.Or(h.ConnectTimeout, limit))
	stream, err := hs.transport.Connect(shareTerminal)
	if err != nil {
		return nil, err
	}
	exchange := &exchangeRecorder{Conn: stream}
	auth := &authenticator{handshake: hs, ring: &keyring{hop: h}, tries: map[string]int{}}
	defer auth.ring.close()
	var hostKey ssh.PublicKey
	conn, channels, requests, err := ssh.NewClientConn(exchange, h.Address(), &ssh.ClientConfig{
		Config:            ssh.Config{Ciphers: h.Algorithms.Ciphers, MACs: h.Algorithms.MACs, KeyExchanges: h.Algorithms.KeyExchanges},
		HostKeyAlgorithms: known.order(h.Algorithms.HostKeys),
		User:              h.User,
		AuthCallback:      auth.next,
		BannerCallback: func(message string) error {
			hs.noteBanner(message)
			return nil
		},
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if hostKey != nil {
				return h.Failure(StageHostKey, errors.New("the key changed in the middle of the connection"), "")
			}
			hostKey, auth.binding.HostKey, auth.binding.Signature = key, key.Marshal(), exchange.signature()
			return hs.checkHostKey(known, key)
		},
	})
	if err != nil {
		if hs.Progress().Stage == StageLogin && isRefusal(err) {
			return nil, auth.refusal(cmp.Or(errors.Unwrap(err), err))
		}
		return nil, err
	}
	how := "no credentials were needed"
	if len(auth.tried) > 0 {
		how = "with " + auth.tried[len(auth.tried)-1]
	}
	hs.passed(StageLogin, how, StageLogin)
	ssh.NewClient(conn, channels, requests) // The client turns down whatever the server asks for.
	return &Conn{conn, h, hostKey, hs.listed}, nil
}

func (hs *handshake) checkHostKey(known *knownKeys, key ssh.PublicKey) (err error) {
	hs.passed(StageConnect, hs.transport.ServerVersion(), StageHostKey)
	if hs.Hop.ProxyCommand != "" { // The command may have fetched the host's key.
		if known, err = hs.Hop.loadKnownKeys(hs.ctx); err != nil {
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

func (hs *handshake) passed(stage Stage, detail string, next Stage) {
	hs.Record(Step{Hop: hs.Hop.Name(), Stage: stage, Detail: detail, Took: time.Since(hs.stepBegan)})
	hs.stage.Store(&next)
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
	return max(hs.Hop.ConnectTimeout, min(hs.Hop.SilenceLimit, defaultConnectTimeout))
}

func (hs *handshake) withPerson(ask func(context.Context) error) error {
	hs.Asked.Store(true)
	hs.allow(personTimeout)
	defer hs.allow(hs.loginStepTimeout())
	return hs.client.Prompter.Exclusively(hs.ctx, ask)
}
