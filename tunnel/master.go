package tunnel

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"net"
	"os"
	"runtime"
	"time"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/localfile"
	"clibridge/internal/login"
)

const masterTimeout = 3 * time.Second

// These are the message types of OpenSSH's PROTOCOL.mux.
const (
	muxHello            = 0x00000001
	muxNewSession       = 0x10000002
	muxAliveCheck       = 0x10000004
	muxNewStdioForward  = 0x10000008
	muxPermissionDenied = 0x80000002
	muxFailure          = 0x80000003
	muxAlive            = 0x80000005
	muxSessionOpened    = 0x80000006
)

// masterTransport uses a running ControlMaster as `ssh -W` does: each channel is a request with two pipes, which the
// master serves itself. Its proxy mode, which x/crypto offers, is not safe: a master exits, with every shell on it, if a
// client in that mode goes away while a channel is being opened.
type masterTransport struct{ link *link }

// joinMaster returns nil when there is no master.
func (p *Pool) joinMaster(a *attempt) *link {
	h := a.Hop
	// No host key is checked here, and in a shared folder anyone could have put a socket at this path.
	if info, err := os.Stat(h.ControlPath); err != nil || localfile.BelongsToAnother(info) || runtime.GOOS == "windows" {
		return nil
	}
	l := p.newLink(h, nil)
	master := masterTransport{l}
	if !master.stillConnected() {
		return nil
	}
	a.Record(login.Step{Hop: h.Name(), Stage: login.StageLogin, Detail: "through the ControlMaster at " + h.ControlPath, Took: time.Since(l.opened)})
	l.begin(master, sessionLimit(""))
	// Keepalives are the master's business. Only its own life is watched.
	p.running.Go(func() {
		for sleep(l.ctx, l.quietTime()) {
			master.stillConnected()
		}
	})
	return l
}

// isSilentMaster reports whether the login went through a master that stopped answering. The login may be nil.
func (l *link) isSilentMaster() bool {
	if l == nil {
		return false
	}
	_, isMaster := l.transport.(masterTransport)
	_, silent := errors.AsType[login.TimeoutError](context.Cause(l.ctx))
	return isMaster && silent
}

func (m masterTransport) stillConnected() bool {
	ctx, cancel := context.WithTimeout(m.link.ctx, masterTimeout)
	defer cancel()
	_, answer, err := m.request(ctx, muxAliveCheck, nil)
	switch {
	case err == nil && answer == muxAlive:
	case ctx.Err() != nil:
		m.link.end(login.TimeoutError(masterTimeout))
	default:
		m.link.end(errMasterGone)
	}
	return m.link.ctx.Err() == nil
}

var errMasterGone = errors.New("the ControlMaster has ended")

// roundTrip opens a session, since a master passes no keepalive on. It is used only when the link is in doubt.
func (m masterTransport) roundTrip() error {
	session, err := m.openChannel(channelRequest{Command: "exit"})
	if err == nil {
		session.Close()
	}
	return context.Cause(m.link.ctx)
}

func (masterTransport) disconnect() {}

func (m masterTransport) openChannel(request channelRequest) (channel, error) {
	masterIn, in, inErr := os.Pipe()
	out, masterOut, outErr := os.Pipe()
	null, nullErr := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	defer masterIn.Close()
	defer masterOut.Close()
	defer null.Close()
	ctx, release := context.WithCancel(m.link.ctx)
	c := &masterChannel{link: m.link, in: in, out: out, ctx: ctx, release: release}
	if err := errors.Join(inErr, outErr, nullErr); err != nil {
		c.drop()
		return nil, m.link.hop.Failure(login.StageForward, err, "")
	}
	kind, fields := muxRequestFor(request)
	files := []*os.File{masterIn, masterOut}
	if kind == muxNewSession {
		files = append(files, null)
	}
	control, answer, err := m.request(ctx, kind, fields, files...)
	if err == nil {
		m.link.noteHeard()
	}
	if answer == muxSessionOpened {
		go c.dropWhenDone(control)
		return c, nil
	}
	c.drop()
	switch answer {
	case muxFailure:
		return nil, &ssh.OpenChannelError{Reason: ssh.ConnectionFailed, Message: "the port is closed, or forwarding is forbidden (a ControlMaster does not say which)"}
	case muxPermissionDenied:
		return nil, m.link.hop.Failure(login.StageForward, errors.New("the ControlMaster was not allowed to share its login"), "Confirm its question, or change `ControlMaster ask`.")
	}
	m.link.end(errMasterGone)
	return nil, errMasterGone
}

func muxRequestFor(request channelRequest) (kind uint32, fields []byte) {
	if request.Address != "" {
		host, port, _ := request.hostAndPort()
		return muxNewStdioForward, ssh.Marshal(struct {
			Reserved, Host string
			Port           uint32
		}{"", host, port})
	}
	// PROTOCOL.mux calls the flags bool, but mux.c reads four bytes for each.
	session := struct {
		Reserved                           string
		TTY, X11, Agent, Subsystem, Escape uint32
		Terminal, Command                  string
	}{Escape: math.MaxUint32, Command: cmp.Or(request.Subsystem, request.Command)}
	if request.Subsystem != "" {
		session.Subsystem = 1
	}
	return muxNewSession, ssh.Marshal(session)
}

// request sends one request on a new control connection, which lasts as long as ctx, and gives the answer's type.
func (m masterTransport) request(ctx context.Context, kind uint32, fields []byte, files ...*os.File) (net.Conn, uint32, error) {
	const version, requestID = 4, 1
	control, err := new(net.Dialer).DialContext(ctx, "unix", m.link.hop.ControlPath)
	if err != nil {
		return nil, 0, err
	}
	context.AfterFunc(ctx, func() { control.Close() })
	// The master's greeting is read first, so that it has nothing left to write if this process dies after the request.
	if greeting, err := readMuxType(control); err != nil || greeting != muxHello {
		return nil, 0, cmp.Or(err, errMasterGone)
	}
	messages, _ := binary.Append(nil, binary.BigEndian, []uint32{8, muxHello, version, uint32(8 + len(fields)), kind, requestID})
	_, err = control.Write(append(messages, fields...))
	for _, file := range files {
		if err == nil {
			err = sendFile(control.(*net.UnixConn), file)
		}
	}
	if err != nil {
		return nil, 0, err
	}
	answer, err := readMuxType(control)
	return control, answer, err
}

// readMuxType reads a message, and gives its type.
func readMuxType(control net.Conn) (uint32, error) {
	var head struct{ Length, Type uint32 }
	if err := binary.Read(control, binary.BigEndian, &head); err != nil {
		return 0, err
	}
	_, err := io.CopyN(io.Discard, control, int64(head.Length)-4)
	return head.Type, err
}

// masterChannel is this side's ends of the two pipes.
type masterChannel struct {
	link    *link
	in, out *os.File
	ctx     context.Context // the life of the control connection
	release context.CancelFunc
}

func (c *masterChannel) Read(buffer []byte) (int, error) {
	n, err := c.out.Read(buffer)
	if n > 0 {
		c.link.noteHeard()
	}
	return n, err
}

func (c *masterChannel) Write(data []byte) (int, error) { return c.in.Write(data) }
func (c *masterChannel) CloseWrite() error              { return c.in.Close() }
func (c *masterChannel) gone() <-chan struct{}          { return c.ctx.Done() }

// Close leaves the control connection open for a while, as the master stops reading the pipe when that ends.
func (c *masterChannel) Close() error {
	time.AfterFunc(linger, c.release)
	return errors.Join(c.in.Close(), c.out.Close())
}

func (c *masterChannel) drop() {
	c.release()
	c.in.Close()
	c.out.Close()
}

// dropWhenDone waits for the master to close the control connection. Output may still be in the pipe then.
func (c *masterChannel) dropWhenDone(control net.Conn) {
	_, _ = io.Copy(io.Discard, control)
	if c.release(); c.link.ctx.Err() != nil {
		c.drop()
	}
}
