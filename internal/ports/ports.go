// Package ports offers images on local ports: the work of the tunnel command.
package ports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

// followInterval is how often the configuration is read when no client asks. A client's request always reads it.
const followInterval = time.Second

// Options hold for every port.
type Options struct {
	// Names are the images to offer, where "" is the default one. All adds those whose profiles have a listen address.
	Names []string
	All   bool
	// Forward, if set, is offered in place of any image of the configuration.
	Forward *config.Profile
	// Listen is stronger than a profile's listen address.
	Listen                            string
	Raw, AllowRemote, AllowOtherUsers bool
}

// Ports are listening, and serve once [Ports.Serve] is called.
type Ports struct {
	options Options
	catalog *images.Catalog
	status  *Status
	image   func(name string) (*images.Image, error)
	// profiles are all that are configured, so that no port is picked at which one expects a local image.
	profiles []config.Profile
	open     map[string]*port
}

// Open listens for every image, or for none.
func Open(ctx context.Context, catalog *images.Catalog, options Options, status *Status) (*Ports, error) {
	p := &Ports{options: options, catalog: catalog, status: status, image: catalog.Open, open: map[string]*port{}}
	offered, err := p.firstOffer()
	if err != nil {
		return nil, err
	}
	for _, image := range offered {
		if _, err = image.Route(ctx); err == nil {
			err = p.listen(image, len(offered) == 1)
		}
		if err != nil {
			for _, earlier := range p.open {
				_ = earlier.listener.Close()
			}
			return nil, fmt.Errorf("%s: %w", image.Profile.Name, err)
		}
	}
	for _, image := range offered {
		p.open[image.Profile.Name].announce(image)
	}
	return p, nil
}

// firstOffer also fixes the names, so that a port does not pass to another image when the default changes.
func (p *Ports) firstOffer() ([]*images.Image, error) {
	current, err := p.catalog.Config()
	if profile := p.options.Forward; profile != nil {
		if err == nil && current.Path != "" {
			p.profiles = current.Profiles
		}
		follow := p.catalog.Follow(*profile)
		p.image = func(string) (*images.Image, error) { return follow(), nil }
		p.options.Names = []string{profile.Name}
		return []*images.Image{follow()}, nil
	}
	if err != nil {
		return nil, err
	}
	p.profiles = current.Profiles
	offered, err := p.catalog.OpenAll(p.names())
	if err == nil && len(offered) == 0 {
		err = &config.Error{File: current.Source(), Problem: "no image has a listen address", Advice: `add one, such as listen = "19999"`}
	}
	if !p.options.All {
		p.options.Names = nil
		for _, image := range offered {
			p.options.Names = append(p.options.Names, image.Profile.Name)
		}
	}
	return offered, err
}

func (p *Ports) names() []string {
	names := slices.Clone(p.options.Names)
	for _, profile := range p.profiles {
		if p.options.All && profile.Listen != "" {
			names = append(names, profile.Name)
		}
	}
	return names
}

// Addresses gives where each image is offered at the start.
func (p *Ports) Addresses() map[string]string {
	addresses := map[string]string{}
	for name, each := range p.open {
		addresses[name] = addressOf(each.listener)
	}
	return addresses
}

// Serve keeps the routes logged in and the ports open, through any outage, until the context ends. It follows the
// configuration by itself, and at once when told to.
func (p *Ports) Serve(ctx context.Context, reload <-chan os.Signal) {
	for {
		p.follow(ctx)
		select {
		case <-ctx.Done():
			for _, each := range p.open {
				each.close()
			}
			return
		case <-reload:
			p.status.tell("reading the configuration again")
		case <-time.After(followInterval):
		}
	}
}

// follow brings the ports into line with the configuration. While that is broken they stay, and their clients get its error.
func (p *Ports) follow(ctx context.Context) {
	if p.options.Forward == nil {
		if current, err := p.catalog.Config(); err == nil {
			p.profiles = current.Profiles
		}
	}
	names, offered := p.names(), map[string]*images.Image{}
	for _, name := range names {
		if image, err := p.image(name); err != nil {
			p.status.problem(name, err)
		} else {
			offered[name] = image
		}
	}
	// All that close do so first, as an address may pass from one image to another.
	for name, each := range p.open {
		if image := offered[name]; !slices.Contains(names, name) || image != nil && each.hasMoved(image) {
			each.close()
			delete(p.open, name)
			p.status.change("offer "+name, name+": no longer listening on "+addressOf(each.listener))
		}
	}
	for name, image := range offered {
		if p.open[name] == nil {
			if err := p.listen(image, len(names) == 1); err != nil {
				p.status.problem(name, err)
				continue
			}
		}
		p.open[name].offer(ctx, image)
	}
}

// isLocalAt reports whether the profile dials that port of this machine.
func isLocalAt(profile config.Profile, port int) bool {
	return profile.SSH == nil && profile.IsLoopback() && profile.Port == port
}

var errLoop = &config.Error{Problem: "the tunnel would lead to itself", Advice: "listen on another port than the image's"}

func (p *Ports) listen(image *images.Image, alone bool) error {
	o, profile, usual := p.options, image.Profile, "0"
	if p.open[profile.Name] != nil { // It was named twice.
		return nil
	}
	if alone && !slices.ContainsFunc(p.profiles, func(other config.Profile) bool { return isLocalAt(other, profile.Port) }) {
		usual = strconv.Itoa(profile.Port)
	}
	listener, err := tunnel.Listen(cmp.Or(o.Listen, profile.Listen, usual), tunnel.ListenOptions{
		AllowRemote: o.AllowRemote,
		OwnUserOnly: !o.Raw && !o.AllowOtherUsers,
		OnRefuse:    func(err error) { p.status.change("refusal "+profile.Name, profile.Name+": "+err.Error()) },
	})
	if errors.Is(err, tunnel.ErrAddressInUse) {
		err = text.WithHint(err, "another program, perhaps another tunnel, has that port; choose one with --listen")
	}
	if err != nil {
		return err
	}
	next := &port{Ports: p, name: profile.Name, configured: profile.Listen, listener: listener}
	if next.leadsToItself(image) {
		_ = listener.Close()
		return errLoop
	}
	p.open[profile.Name] = next
	return nil
}

func addressOf(listener net.Listener) string {
	if listener.Addr().Network() == "unix" {
		return "unix:" + listener.Addr().String()
	}
	return listener.Addr().String()
}
