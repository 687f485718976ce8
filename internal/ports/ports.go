// Package ports offers images on local ports: the work of the tunnel command.
package ports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sync/errgroup"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/relay"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

// Options hold for every port.
type Options struct {
	// Listen is stronger than a profile's listen address.
	Listen                            string
	Raw, AllowRemote, AllowOtherUsers bool
	// Profiles are all that are configured, so that no port is picked at which one expects a local image.
	Profiles []config.Profile
}

// Ports are listening, and serve once [Ports.Serve] is called.
type Ports struct {
	pool  *tunnel.Pool
	raw   bool
	ports []port
}

type port struct {
	image    *images.Image
	route    *tunnel.Route
	listener net.Listener
}

// Open listens for every image, or for none.
func Open(ctx context.Context, catalog *images.Catalog, offered []*images.Image, options Options, status *Status) (*Ports, error) {
	open := &Ports{pool: catalog.Pool(), raw: options.Raw}
	for _, image := range offered {
		next, err := options.listen(ctx, image, len(offered) == 1, status)
		if err != nil {
			for _, earlier := range open.ports {
				_ = earlier.listener.Close()
			}
			return nil, fmt.Errorf("%s: %w", image.Profile.Name, err)
		}
		open.ports = append(open.ports, next)
	}
	for _, each := range open.ports {
		status.tell(fmt.Sprintf("%s: listening on %s, for %s (%s)",
			each.image.Profile.Name, addressOf(each.listener), each.image.Profile.Where(), options.describe(each.image)))
	}
	return open, nil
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

// isLocalAt reports whether the profile dials that port of this machine.
func isLocalAt(profile config.Profile, port int) bool {
	return profile.SSH == nil && profile.IsLoopback() && profile.Port == port
}

func (o Options) listen(ctx context.Context, image *images.Image, alone bool, status *Status) (port, error) {
	route, err := image.Route(ctx)
	if err != nil {
		return port{}, err
	}
	profile, usual := image.Profile, "0"
	if alone && !slices.ContainsFunc(o.Profiles, func(other config.Profile) bool { return isLocalAt(other, profile.Port) }) {
		usual = strconv.Itoa(profile.Port)
	}
	listener, err := tunnel.Listen(cmp.Or(o.Listen, profile.Listen, usual), tunnel.ListenOptions{
		AllowRemote: o.AllowRemote,
		OwnUserOnly: !o.Raw && !o.AllowOtherUsers,
		OnRefuse:    func(err error) { status.change("refusal "+profile.Name, profile.Name+": "+err.Error()) },
	})
	if errors.Is(err, syscall.EADDRINUSE) {
		err = text.WithHint(err, "another program, perhaps another tunnel, has that port; choose one with --listen")
	}
	if err != nil {
		return port{}, err
	}
	if bound, isTCP := listener.Addr().(*net.TCPAddr); isTCP && isLocalAt(profile, bound.Port) {
		_ = listener.Close()
		return port{}, &config.Error{Problem: "the tunnel would lead to itself", Advice: "listen on another port than the image's"}
	}
	return port{image: image, route: route, listener: listener}, nil
}

func addressOf(listener net.Listener) string {
	if listener.Addr().Network() == "unix" {
		return "unix:" + listener.Addr().String()
	}
	return listener.Addr().String()
}

// Addresses gives where each image is offered.
func (p *Ports) Addresses() map[string]string {
	addresses := map[string]string{}
	for _, each := range p.ports {
		addresses[each.image.Profile.Name] = addressOf(each.listener)
	}
	return addresses
}

// Serve keeps the routes logged in and the ports open, through any outage, until the context ends.
func (p *Ports) Serve(ctx context.Context) error {
	serving, ctx := errgroup.WithContext(ctx)
	for _, each := range p.ports {
		if each.route != nil {
			serving.Go(func() error {
				p.pool.Keep(ctx, each.route)
				return nil
			})
		}
		serving.Go(func() error {
			if !p.raw {
				return relay.Serve(ctx, each.listener, func(context.Context) (*bridge.Client, error) { return each.image.Client, nil }, func(error) {})
			}
			return tunnel.Forward(ctx, each.listener, func(ctx context.Context) (net.Conn, error) {
				ctx, cancel := context.WithTimeout(ctx, each.image.Timeout)
				defer cancel()
				return each.image.Dial(ctx)
			})
		})
	}
	return serving.Wait()
}
