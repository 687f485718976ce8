package original

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"clibridge/internal/wire"
)

const (
	// A read with its checks takes four requests at once, and the connections that replace those come too late for
	// the next two reads.
	openAheadCount = 12
	openAheadDelay = 15 * time.Millisecond
	// headStart is the time that sshd gets to confirm a new connection before a request follows. The request then
	// acknowledges that packet, and Nagle's algorithm does not hold the reply back behind it. Requests that go
	// together acknowledge each other's replies, and are slower with it.
	headStart = 1500 * time.Microsecond
)

var quirks = wire.Quirks{
	Name: "the original CLI Bridge server",
	Faults: "it listens on all interfaces, starts with no key from -clibridge, keeps a guessable key where others can read it, " +
		"and takes a wrong class name for a similar one",
	BeforeUpgrade:     "The new one listens on loopback only, so clients on other machines need SSH.",
	AfterUpgrade:      "The original's key can be guessed, and others may have read it",
	ClosesConnections: true, MayLackSource: true, Decode: Text,
}

// Server sends requests to the original server, which takes one request on a connection.
type Server struct {
	client      *wire.Client
	pool        *wire.Pool
	openAhead   bool
	description *wire.Server
	// lineEnd tells when the original, which ends lines in CR, has been replaced.
	lineEnd  byte
	replaced atomic.Bool
	// batches counts the calls of together that are under way.
	batches atomic.Int32
}

// New takes over from a greeting that the server did not know. With openAhead, connections are opened before they are needed.
func New(client *wire.Client, greeting *wire.NoHello, openAhead bool) *Server {
	return &Server{
		client: client, pool: wire.NewPool(client.Dial), openAhead: openAhead, lineEnd: greeting.LineEnd,
		description: &wire.Server{Dialect: "visualworks", Quirks: quirks},
	}
}

// Description stands for the HELLO that the server lacks.
func (s *Server) Description() *wire.Server { return s.description }

// Replaced reports that another server has answered at the address.
func (s *Server) Replaced() bool { return s.replaced.Load() }

// Close closes the connections that were opened ahead.
func (s *Server) Close() { s.pool.Close() }

func (s *Server) send(ctx context.Context, command string, words ...string) (*wire.Reply, error) {
	rest, err := Bytes(strings.Join(append([]string{""}, words...), " "))
	if err != nil {
		return nil, err
	}
	return s.exchange(ctx, wire.Request{Name: command, Form: wire.Plain, Rest: rest})
}

// exchange gives a refusal as an error.
func (s *Server) exchange(ctx context.Context, r wire.Request) (*wire.Reply, error) {
	reply, err := s.client.Exchange(ctx, s.attempt, r)
	switch {
	case err != nil:
		return nil, err
	case reply.Code == wire.UnknownCommand:
		return nil, unsupported("%s (an early CLI Bridge server lacks it)", reply.Message)
	}
	return reply, reply.Err()
}

func (s *Server) attempt(ctx, connecting context.Context, r wire.Request, key string) (*wire.Reply, error) {
	conn, stillListening, err := s.connect(connecting, r)
	if err != nil {
		return nil, wire.NotSent(err)
	}
	defer s.release(conn)
	if ctx.Err() != nil {
		return nil, wire.NotSent(context.Cause(ctx))
	}
	waiting, cancel := wire.WithTimeout(ctx, cmp.Or(r.RunFor, s.client.Timeout))
	defer cancel()
	reply, err := s.ask(waiting, conn, r, key)
	if err != nil {
		s.pool.Drop()
		silence := &wire.NoReply{Cause: err, Sent: true}
		if errors.Is(err, io.EOF) && !r.Relayed {
			silence.Hint = "the original server does that when a command fails inside the image; its Transcript has the cause"
		}
		return nil, silence
	}
	if err := stillListening(); err != nil {
		return nil, wire.NotSent(err)
	}
	if reply.Line.End != s.lineEnd {
		s.replaced.Store(true)
		if r.Access() == wire.Read && !r.Relayed && reply.Line.End == '\n' {
			return nil, ErrReplaced
		}
	}
	reply.Server = s.description
	return reply, nil
}

// connect gives the connection for a request. One that was opened ahead is broken by an upgrade, so only a read, which
// can be sent again, gets such a one. It also outlives the server's stop, so a new one is opened while the read is
// under way, and stillListening waits for that.
func (s *Server) connect(ctx context.Context, r wire.Request) (conn *wire.Conn, stillListening func() error, err error) {
	if !s.openAhead || r.Access() != wire.Read {
		conn, err = s.pool.Dial(ctx)
		return conn, func() error { return nil }, err
	}
	conn, err = s.pool.Get(ctx)
	stillListening = s.pool.Add(s.client.Timeout)
	if s.batches.Load() == 0 {
		time.Sleep(headStart)
	}
	return conn, stillListening, err
}

func (s *Server) ask(ctx context.Context, conn *wire.Conn, r wire.Request, key string) (*wire.Reply, error) {
	if err := conn.Write(ctx, r.Line(key)); err != nil {
		return nil, err
	}
	line, err := conn.Read(ctx)
	if err != nil {
		return nil, err
	}
	line.Text = s.client.Key.HideInReply(r, line.Text)
	if line.End == '\n' && s.lineEnd == '\r' {
		return wire.DecodeReply(line, line.Text) // Our server has taken over, and answers in UTF-8.
	}
	return decodeReply(line)
}

// release closes a used connection and opens the next ones, but a moment later. sshd answers both with small
// packets, and if those went out just before the reply to the next request, Nagle's algorithm would hold that back.
func (s *Server) release(used *wire.Conn) {
	if !s.openAhead {
		used.Close()
		return
	}
	time.AfterFunc(openAheadDelay, func() {
		used.Close()
		s.pool.OpenAhead(openAheadCount, s.client.Timeout)
	})
}
