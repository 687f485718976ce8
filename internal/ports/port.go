package ports

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/journal"
	"clibridge/internal/relay"
	"clibridge/tunnel"
)

// resolveInterval is how often a route is resolved while ssh_config is broken and no client asks.
const resolveInterval = 10 * time.Second

// port offers the image of one name, as the configuration has it at each request.
type port struct {
	*Ports
	name       string
	configured string // the profile's listen address when the port was opened
	listener   net.Listener

	// Only the goroutine of Ports.Serve uses these.
	offered                  *images.Image
	stopServing, stopKeeping func()

	mu          sync.Mutex
	destination string          // of the raw connections
	forwards    context.Context // ends them
	endForwards func()
}

func (p *port) hasMoved(image *images.Image) bool {
	return p.options.Listen == "" && image.Profile.Listen != p.configured
}

func (p *port) leadsToItself(image *images.Image) bool {
	bound, isTCP := p.listener.Addr().(*net.TCPAddr)
	return isTCP && isLocalAt(image.Profile, bound.Port)
}

func (p *port) current() (*images.Image, error) {
	image, err := p.image(p.name)
	switch {
	case err != nil:
		return nil, err
	case p.hasMoved(image):
		return nil, &config.Error{Problem: p.name + " is no longer offered at this address"}
	case p.leadsToItself(image):
		return nil, errLoop
	}
	return image, nil
}

// start runs work until the function that it gives is called, which waits for its end.
func start(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() { cancel(); running.Wait() }
}

// offer starts the port if it is new, and keeps the image's route logged in from now on.
func (p *port) offer(ctx context.Context, image *images.Image) {
	p.announce(image)
	switch p.offered {
	case nil:
		p.stopServing = start(ctx, p.serve)
	case image:
		return
	default:
		p.stopKeeping()
		p.status.forgetProblem(p.name)
	}
	p.offered, p.stopKeeping = image, start(ctx, func(ctx context.Context) { p.keep(ctx, image) })
}

func (p *port) close() {
	if p.offered != nil {
		p.stopKeeping()
		p.stopServing()
	}
	_ = p.listener.Close()
}

func (p *port) announce(image *images.Image) {
	p.status.change("offer "+p.name,
		fmt.Sprintf("%s: listening on %s, for %s (%s)", p.name, addressOf(p.listener), image.Profile.Where(), p.options.describe(image)))
}

func (o Options) describe(image *images.Image) string {
	switch {
	case o.Raw && image.Profile.ReadOnly:
		return "bytes only, so read_only does not apply"
	case o.Raw && image.Profile.Confirm:
		return "bytes only, so confirm does not apply"
	case o.Raw:
		return "bytes only"
	case image.Profile.ReadOnly:
		return "key added, read-only"
	case image.ReadOnly:
		return "key added, read-only because a tunnel cannot ask for confirmation"
	}
	return "key added"
}

func (p *port) keep(ctx context.Context, image *images.Image) {
	route, err := image.Route(ctx)
	for ; err != nil; route, err = image.Route(ctx) {
		p.status.problem(p.name, err)
		select {
		case <-time.After(resolveInterval):
		case <-ctx.Done():
			return
		}
	}
	if p.forwardsTo(image, route); route != nil {
		p.catalog.Pool().Keep(ctx, route)
	}
}

// forwardsTo ends the raw connections that lead elsewhere. It gives the context that will end those that lead there.
func (p *port) forwardsTo(image *images.Image, route *tunnel.Route) context.Context {
	destination := image.Profile.Address()
	if route != nil {
		destination += route.ID()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.destination != destination {
		if p.endForwards != nil {
			p.endForwards()
		}
		p.destination = destination
		p.forwards, p.endForwards = context.WithCancel(context.Background())
	}
	return p.forwards
}

// serve needs no word of an error of the listener, which only this port closes.
func (p *port) serve(ctx context.Context) {
	if p.options.Raw {
		_ = tunnel.Forward(ctx, p.listener, p.dial)
		return
	}
	_ = relay.Serve(journal.WithClient(ctx, "tunnel"), p.listener, func(context.Context) (*bridge.Client, error) {
		image, err := p.current()
		if err != nil {
			return nil, err
		}
		return image.Client, nil
	}, func(err error) { p.status.failed(p.name, err) })
}

func (p *port) dial(client context.Context) (net.Conn, error) {
	image, err := p.current()
	if err != nil {
		p.status.problem(p.name, err)
		return nil, err
	}
	ctx, cancel := context.WithTimeout(client, image.Timeout)
	defer cancel()
	conn, err := image.Dial(ctx)
	if err != nil {
		return nil, err
	}
	route, _ := image.Route(ctx) // Dial has resolved it.
	unwatch := context.AfterFunc(p.forwardsTo(image, route), func() { _ = conn.Close() })
	context.AfterFunc(client, func() { unwatch() })
	return conn, nil
}
