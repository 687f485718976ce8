package bridge

import (
	"context"
	"errors"
	"sync/atomic"

	"clibridge/internal/code"
	"clibridge/internal/original"
	"clibridge/internal/wire"
)

// peers is the one place that chooses between our server and the original. Either may replace the other at any time.
type peers struct {
	client    *wire.Client
	openAhead bool
	own       *wire.Sessions
	original  atomic.Pointer[original.Server]
	closed    atomic.Bool
}

func newPeers(client *wire.Client, openAhead bool) *peers {
	return &peers{client: client, openAhead: openAhead, own: wire.NewSessions(client)}
}

// server is who answered last, or nil when that has to be found out.
func (p *peers) server() *wire.Server {
	if old := p.original.Load(); old != nil && !old.Replaced() {
		return old.Description()
	}
	return p.own.Server()
}

// has reports that the server is known to list a command.
func (p *peers) has(command string) bool {
	server := p.server()
	return server != nil && server.Commands[command] != ""
}

// checkSet refuses a set that the server could not apply, before anybody is asked to approve it.
func (p *peers) checkSet(set code.Set) error {
	if old := p.original.Load(); old != nil && !old.Replaced() {
		return original.CheckSet(set)
	}
	if p.server() != nil && !p.has(changeSetCommand) {
		return wire.NeedsUpgrade("change sets")
	}
	return nil
}

// Send gives the reply, which may be a refusal.
func (p *peers) Send(ctx context.Context, r wire.Request) (*wire.Reply, error) {
	old := p.original.Load()
	if old != nil && !old.Replaced() && r.Image == "" {
		// What the original cannot do is offered to our server, which may have replaced it meanwhile.
		reply, err := old.Send(ctx, r)
		if !errors.Is(err, original.ErrReplaced) && !errors.Is(err, original.ErrUnsupported) {
			return reply, err
		}
	}
	reply, err := p.own.Send(ctx, r)
	greeting, isOriginal := errors.AsType[*wire.NoHello](err)
	switch {
	case !isOriginal:
		if reply != nil && reply.Server != nil {
			p.replace(old, nil)
		}
		return reply, err
	case r.Image != "":
		return nil, wire.ErrAnotherImage
	case old == nil || old.Replaced():
		old = p.replace(old, original.New(p.client, greeting, p.openAhead))
	}
	if reply, err = old.Send(ctx, r); errors.Is(err, original.ErrReplaced) {
		return nil, wire.NotSent(err)
	}
	return reply, err
}

// replace gives next, which serves the present request even if another request has replaced old first.
func (p *peers) replace(old, next *original.Server) *original.Server {
	swapped := p.original.CompareAndSwap(old, next)
	if swapped && old != nil {
		old.Close()
	}
	if next != nil && (!swapped || p.closed.Load()) {
		next.Close()
	}
	return next
}

func (p *peers) close() {
	p.closed.Store(true)
	p.own.Close()
	if old := p.original.Load(); old != nil {
		old.Close()
	}
}
