package holder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"clibridge/internal/login"
	"clibridge/internal/prompt"
)

// maxStarts bounds the tries with holders that end before they answer, as one does whose time has just run out.
const maxStarts = 3

// Program says how to start a holder.
type Program struct {
	Command []string // The path of a socket is added, for [Serve].
	Version string   // Holders of different versions are kept apart.
}

// AttachOptions say what a caller wants of a holder.
type AttachOptions struct {
	Target   *login.Hop
	Keep     Keep
	MayLogIn bool // If false, only a login that is up will do.
	// Stripped is true of a process that may have been started with only some of its user's variables, as by an MCP client.
	Stripped bool
}

// Caller hears from a holder while that logs in.
type Caller struct {
	prompt.Person
	OnProgress func(login.Progress)
	OnStep     func(login.Step)
}

// Attachment is one process's use of a held login. It lasts as long as the context that it was made with.
type Attachment struct {
	conn       *Conn
	socket, id string
}

// Attach gets a login from a holder, which it starts if the login is to be kept. The error is a [*login.Error] of the login,
// [ErrReleased], or else [ErrUnavailable], whatever is wrong with the holder itself.
func (p Program) Attach(ctx context.Context, options AttachOptions, caller Caller) (*Attachment, error) {
	asked := attachRequest{AttachOptions: options, Version: p.Version, Person: caller.Abilities}
	if options.Target.Path()[0].ProxyCommand != "" {
		asked.Environment, asked.HasAllVariables = login.CurrentEnvironment(), login.HasAllVariables()
	}
	own, others := p.sockets(asked)
	if asked.Stripped && asked.Environment != nil && severalWouldServe(ctx, asked, own, others) {
		asked.Stripped = false
		caller.Warn("several logins may lead to different hosts, so only one with this process's variables is used; `clibridge logout` ends them")
	}
	for _, socket := range others {
		if at, err := p.attachAt(ctx, socket, asked, caller); !errors.Is(err, ErrUnavailable) {
			return at, err
		}
	}
	asked.MayAdd = options.MayLogIn && options.Keep.For > 0
	for try := 1; ; try++ {
		at, err := p.attachAt(ctx, own, asked, caller)
		if !errors.Is(err, ErrGone) || !asked.MayAdd || try == maxStarts || ctx.Err() != nil {
			return at, err
		}
	}
}

// sockets gives the socket of the route's holder, and those of others that may serve it. Holders are kept apart by the
// agent in $SSH_AUTH_SOCK, and by the environment that their ProxyCommand gets.
func (p Program) sockets(asked attachRequest) (own string, others []string) {
	agent := agentOf(asked.Target)
	own = socketPath(fmt.Sprintf("%s %x", p.Version, asked.Target.Path()[0].Key), fmt.Sprintf("%q %q", agent, asked.Environment))
	if agent == "" || asked.Stripped && asked.Environment != nil {
		others = siblings(own)
	}
	return own, others
}

// severalWouldServe reports whether the caller has a choice between holders. Its own counts only with a login that is up.
func severalWouldServe(ctx context.Context, asked attachRequest, own string, others []string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*answerTimeout)
	defer cancel()
	offers := 0
	ask := func(socket string) {
		if conn, _, err := exchange(ctx, socket, request{Attach: &asked}); err == nil {
			conn.Close()
			offers++
		}
	}
	asked.DryRun = true
	for _, socket := range others {
		ask(socket)
	}
	if asked.MayLogIn = false; offers == 1 {
		ask(own)
	}
	return offers > 1
}

// agentOf gives $SSH_AUTH_SOCK, if a hop of the route uses that.
func agentOf(target *login.Hop) (agent string) {
	for _, hop := range target.Path() {
		if hop.AgentFromEnv {
			agent = cmp.Or(agent, hop.AgentSocket)
		}
	}
	return agent
}

func (p Program) attachAt(ctx context.Context, socket string, asked attachRequest, caller Caller) (*Attachment, error) {
	conn, err := dial(ctx, socket)
	if (errors.Is(err, errAbsent) || errors.Is(err, errSilent)) && asked.MayAdd {
		conn, err = start(ctx, p.Command, socket, caller.HasTerminal && asked.Target.Path()[0].ProxyCommand != "")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	last, err := awaitLogin(ctx, conn, asked, caller)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		conn.setAside()
	}
	switch {
	case err != nil:
		err = fmt.Errorf("%w: %w", ErrUnavailable, ErrGone)
	case last.NotHeld && !last.Released:
		err = ErrUnavailable
	default:
		err = last.err()
	}
	for _, step := range last.Steps {
		caller.OnStep(step)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Attachment{conn, socket, last.Attachment}, nil
}

// awaitLogin relays the holder's questions until its last reply.
func awaitLogin(ctx context.Context, conn *Conn, asked attachRequest, caller Caller) (reply, error) {
	if err := send(conn, request{Attach: &asked}); err != nil {
		return reply{}, err
	}
	var asking sync.WaitGroup
	defer asking.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for {
		// The holder repeats its progress while it works, so a silence means that it is stuck.
		next, err := receiveSoon[reply](conn)
		switch {
		case err != nil:
			return next, err
		case next.Question != nil:
			asking.Go(func() {
				typed, err := caller.Ask(ctx, *next.Question)
				given := answer{Number: next.Number, Text: typed, Cancelled: errors.Is(err, prompt.ErrCancelled)}
				if err != nil {
					given.Failure = err.Error()
				}
				_ = send(conn, given)
			})
		case next.Warning != "":
			caller.Warn(next.Warning)
		case next.Progress != nil:
			caller.OnProgress(*next.Progress)
		default:
			return next, nil
		}
	}
}

// Wait returns when the login is lost, and says why: a [*login.Error], [ErrReleased] or [ErrGone]. So do the other methods.
func (at *Attachment) Wait() error {
	last, _ := receive[reply](at.conn)
	return cmp.Or(last.err(), ErrGone)
}

// Open connects to an address, for as long as ctx lasts. The holder may hand over one that it has opened ahead.
func (at *Attachment) Open(ctx context.Context, address string) (*Conn, error) {
	conn, _, err := exchange(ctx, at.socket, request{Attachment: at.id, Open: address})
	return conn, err
}

// OpenAhead has the holder keep connections to an address ready.
func (at *Attachment) OpenAhead(ctx context.Context, address string) error {
	_, err := at.call(ctx, request{OpenAhead: address})
	return err
}

// UseFile is as in [Login].
func (at *Attachment) UseFile(ctx context.Context, file FileRequest) ([]byte, error) {
	answered, err := at.call(ctx, request{File: &file})
	return answered.Data, err
}

// Ping goes only as far as the holder, which watches the link itself.
func (at *Attachment) Ping(ctx context.Context) error {
	_, err := at.call(ctx, request{})
	return err
}

// Verify is as in [Login].
func (at *Attachment) Verify(ctx context.Context) error {
	_, err := at.call(ctx, request{Verify: true})
	return err
}

func (at *Attachment) call(ctx context.Context, asked request) (reply, error) {
	asked.Attachment = at.id
	conn, answered, err := exchange(ctx, at.socket, asked)
	if err == nil {
		conn.Close()
	}
	return answered, err
}
