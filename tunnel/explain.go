package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/text"
)

// errTurnedAway marks a server that hung up before it said who it is, as a busy sshd does.
var errTurnedAway = errors.New("the server hung up before the SSH greeting")

// notAllowed is what OpenSSH 9.8 and later send in place of the greeting.
const notAllowed = "Not allowed at this time"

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
		return h.failure(StageConnect, errors.New(text.Excerpt(mismatch.Error())), mismatchHint(mismatch))
	}
	hint := "Check HostName and Port, that sshd runs there, and the network between: VPN, firewall, security group."
	if hs.wire == nil {
		return h.failure(hs.stage(), err, hint)
	}
	if proxy, ok := hs.wire.stream.(*proxyProcess); ok {
		hint = "Run the ProxyCommand by hand: it should print a line that begins with SSH-2.0."
		if timedOut {
			err = fmt.Errorf("ProxyCommand: %w%s", err, proxy.stderrNote())
		}
	} else if !timedOut && hs.wire.serverVersion() == "" {
		err = errTurnedAway
		hint = "Check that this port is SSH. A server also does this when it is busy (MaxStartups) or blocks your address."
	}
	if greeting := text.Excerpt(hs.wire.greeting.String()); greeting != "" && hs.wire.serverVersion() == "" {
		err = fmt.Errorf("%w; it sent: %s", err, greeting)
		if strings.Contains(greeting, notAllowed) {
			hint = "Wait a minute before you try again, with ssh too. After some refused logins OpenSSH blocks their address " +
				"(PerSourcePenalties), for 15 seconds to 10 minutes. It says the same when too many log in at once (MaxStartups)."
		}
	}
	return h.failure(hs.stage(), err, hint)
}
