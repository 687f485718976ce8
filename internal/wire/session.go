package wire

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// The original server may reset a connection on which it leaves input unread, so only what fits one packet follows HELLO.
	maxBehindHello = 1200
	// Grace is how long after a job's deadline, or its cancellation, the image's own report is waited for.
	Grace = 5 * time.Second
)

// closingCodes are the refusals after which the server may close the connection.
var closingCodes = []string{AuthRequired, AuthFailed, TooLarge, BadRequest, Busy, UnknownCommand}

// Sessions sends requests to our own server. Its connections begin with HELLO and stay open. A server that does not
// know HELLO gives [NoHello].
type Sessions struct {
	client *Client
	pool   *Pool
	server atomic.Pointer[Server]
}

// NewSessions does no I/O.
func NewSessions(client *Client) *Sessions {
	return &Sessions{client: client, pool: NewPool(client.Dial)}
}

// Server is who answered HELLO last, or nil.
func (s *Sessions) Server() *Server { return s.server.Load() }

// Close closes the idle connections. Requests under way finish, and then close theirs.
func (s *Sessions) Close() { s.pool.Close() }

// Send gives the reply, which may be a refusal.
func (s *Sessions) Send(ctx context.Context, r Request) (*Reply, error) {
	reply, err := s.client.Exchange(ctx, s.attempt, r)
	if err == nil && reply.Code == UnknownCommand && !r.Relayed {
		return nil, NeedsUpgrade("the command " + r.Name)
	}
	return reply, err
}

func (s *Sessions) attempt(ctx, connecting context.Context, r Request, key string) (*Reply, error) {
	conn, err := s.pool.Get(connecting)
	if err != nil {
		return nil, NotSent(err)
	}
	reply, reusable, err := s.ask(ctx, conn, r, key)
	if reusable {
		s.pool.put(conn)
	} else {
		conn.Close()
	}
	if errors.As(err, new(*NoReply)) {
		s.pool.Drop()
	}
	return reply, err
}

// ask runs a request, and greets the server first if the connection is new.
func (s *Sessions) ask(ctx context.Context, conn *Conn, r Request, key string) (reply *Reply, reusable bool, err error) {
	hello, line := Request{Name: "HELLO", Form: Plain}.Line(key), r.Line(key)
	// An upgrade keeps connections open, so a server that is due for one is asked each time who it is.
	greets := conn.server == nil || conn.outdated
	// The original server knows no CALL, so one may follow before we know who listens. That saves a round trip.
	behindHello := greets && (r.Form == Named || r.reads()) && r.Image == "" && len(line) <= maxBehindHello && !r.holdsKey()
	if greets && !behindHello {
		greeting, cancel := WithTimeout(ctx, s.client.Timeout)
		defer cancel()
		if refusal, err := s.greet(greeting, conn, r.login, hello, false); refusal != nil || err != nil {
			return refusal, false, err
		}
	}
	switch {
	case r.Image != "" && r.Image != conn.server.Image:
		return nil, true, ErrAnotherImage
	case ctx.Err() != nil:
		return nil, !behindHello, NotSent(context.Cause(ctx))
	}
	waiting, release := s.replyContext(ctx, r)
	defer release()
	if behindHello {
		if refusal, err := s.greet(waiting, conn, r.login, hello+line, true); refusal != nil || err != nil {
			return refusal, false, err
		}
	} else if err := conn.Write(waiting, line); err != nil {
		return nil, false, &NoReply{Cause: err, Sent: true}
	}
	reply, err = s.await(waiting, conn, r)
	return reply, err == nil && r.Name != "QUIT" && !slices.Contains(closingCodes, reply.Code), err
}

// greet finds out who listens. A refusal, such as of the key, comes back as the reply.
func (s *Sessions) greet(ctx context.Context, conn *Conn, login login, lines string, withRequest bool) (*Reply, error) {
	if err := conn.Write(ctx, lines); err != nil {
		return nil, &NoReply{Cause: err, Sent: withRequest}
	}
	reply, err := s.readReply(ctx, conn, Request{Name: "HELLO", Form: Plain})
	switch {
	case CodeOf(err) == BadReply:
		return nil, err
	case err != nil:
		return nil, &NoReply{Cause: err, Sent: withRequest}
	case reply.Code == UnknownCommand:
		s.server.Store(nil)
		return nil, &NoHello{LineEnd: reply.Line.End}
	case reply.Status == "error" && login.challenge != nil && reply.Code != AuthFailed && reply.Code != Busy:
		// It would pass for the image's answer to the request, such as that nobody of that name has a key.
		return nil, &NoReply{Cause: login.unproved(), Sent: withRequest}
	case reply.Status == "error":
		return reply, nil
	}
	server, err := Data[Server](reply, nil)
	if err != nil {
		return nil, &NoReply{Cause: notABridge(reply.JSON), Sent: withRequest}
	}
	if err := login.checkHello(&server); err != nil {
		return nil, &NoReply{Cause: err, Sent: withRequest}
	}
	conn.server, conn.outdated = &server, server.LacksCommands()
	s.server.Store(&server)
	return nil, nil
}

// await waits for the reply, and passes on the progress lines before it.
func (s *Sessions) await(ctx context.Context, conn *Conn, r Request) (*Reply, error) {
	for {
		reply, err := s.readReply(ctx, conn, r)
		if err != nil {
			return nil, &NoReply{Cause: err, Sent: true}
		}
		if reply.Status != "progress" {
			reply.Server = conn.server
			return reply, nil
		}
		if r.Progress != nil {
			r.Progress(reply)
		}
	}
}

// replyContext bounds the wait for a reply. A cancelled job is stopped in the image, and its report is waited for.
func (s *Sessions) replyContext(ctx context.Context, r Request) (context.Context, func()) {
	switch {
	case r.RunFor == 0:
		return WithTimeout(ctx, s.client.Timeout)
	case r.Stop == nil:
		return WithTimeout(ctx, r.RunFor+Grace)
	}
	detached, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	waiting, cancel := WithTimeout(detached, r.RunFor+Grace)
	unwatch := context.AfterFunc(ctx, func() {
		time.AfterFunc(Grace, func() { giveUp(context.Cause(ctx)) })
		r.Stop()
	})
	return waiting, func() {
		unwatch()
		cancel()
		giveUp(nil)
	}
}

func (s *Sessions) readReply(ctx context.Context, conn *Conn, r Request) (*Reply, error) {
	line, err := conn.Read(ctx)
	if err != nil {
		return nil, err
	}
	line.Text = s.client.Key.HideInReply(r, line.Text)
	return DecodeReply(line, line.Text)
}
