package tunnel

import (
	"context"
	"errors"
	"net"
	"os"
	"time"

	"clibridge/internal/localfile"

	"golang.org/x/crypto/ssh"
)

const masterTimeout = 3 * time.Second

// joinMaster uses a running OpenSSH ControlMaster, and returns nil when there is none.
func (p *Pool) joinMaster(h *hop, a *attempt) *login {
	// No host key is checked here, and in a shared folder anyone could have put a socket at this path.
	if info, err := os.Stat(h.controlPath); err != nil || localfile.BelongsToAnother(info) {
		return nil
	}
	began := time.Now()
	l := p.newLogin(h, nil)
	l.throughMaster = true
	defer time.AfterFunc(masterTimeout, func() { l.end(timeoutError(masterTimeout)) }).Stop()
	socket, err := new(net.Dialer).DialContext(l.ctx, "unix", h.controlPath)
	if err != nil {
		l.end(err)
		return nil
	}
	l.attach(socket)
	conn, channels, requests, err := ssh.NewControlClientConn(l.wire)
	if err != nil {
		l.end(err)
		return nil
	}
	a.record(Step{Hop: h.name(), Stage: StageLogin, Detail: "through the ControlMaster at " + h.controlPath, Took: time.Since(began)})
	l.serve(conn, channels, requests)
	return l
}

func (a *attempt) lostMasterToSilence() bool {
	if a == nil || a.login == nil || !a.login.throughMaster {
		return false
	}
	_, silent := errors.AsType[timeoutError](context.Cause(a.login.ctx))
	return silent
}
