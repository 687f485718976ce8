package images

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/journal"
	"clibridge/internal/login"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

// Image is a profile with the means to reach it.
type Image struct {
	Profile config.Profile
	Client  *bridge.Client
	Journal *journal.Journal
	Timeout time.Duration
	// ReadOnly is true if the profile or the catalog says so.
	ReadOnly bool

	catalog *Catalog
	// isOutdated reports whether the configuration no longer has this profile as it was.
	isOutdated func() bool
	// replaced is set once the catalog has another image for this name.
	replaced atomic.Bool
	route    atomic.Pointer[tunnel.Route]
	// readsAfresh is set once a remote key must come from its file, and not from a holder's memory.
	readsAfresh atomic.Bool
}

// Route resolves the profile's ssh table. It is nil for an image that is dialled directly.
func (i *Image) Route(ctx context.Context) (*tunnel.Route, error) {
	if route := i.route.Load(); route != nil || i.Profile.SSH == nil {
		return route, nil
	}
	route, err := tunnel.Resolve(ctx, *i.Profile.SSH)
	if err == nil && i.route.CompareAndSwap(nil, route) {
		i.catalog.inUse.put(i.Profile.SSH, route)
	}
	return i.route.Load(), err
}

// routeIsCurrent reports whether ssh_config still gives the route that the client's connections have taken. It also ends
// those connections if a host on it is no longer trusted.
func (i *Image) routeIsCurrent() bool {
	route := i.route.Load()
	if route == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(context.Background(), i.Timeout)
	defer cancel()
	i.catalog.pool.EndUntrusted(ctx, route)
	return !route.Outdated(ctx)
}

// address is where the profile leads once aliases are resolved.
func (i *Image) address(ctx context.Context) (string, error) {
	route, err := i.Route(ctx)
	if route == nil {
		return i.Profile.Address(), err
	}
	return route.String() + " -> " + i.Profile.Address(), nil
}

// Dial opens a connection to the bridge port.
func (i *Image) Dial(ctx context.Context) (net.Conn, error) {
	socket, err := i.DialPort(ctx, i.Profile.Port)
	if onDial := i.catalog.options.OnDial; onDial != nil {
		onDial(i.Profile.Name, err)
	}
	return socket, err
}

// errMoved keeps an operation that has begun on one host from going on at another.
var errMoved = text.WithHint(&bridge.Error{Code: bridge.CodeUnreachable, Message: "ssh_config was changed during this call"}, "call again")

// DialPort opens a connection to a port of the image's host.
func (i *Image) DialPort(ctx context.Context, port int) (net.Conn, error) {
	first, named := i.firstAddress(port), net.JoinHostPort(i.Profile.Host, strconv.Itoa(port))
	socket, err := i.dialAddress(ctx, first)
	hop, isRemote := errors.AsType[*login.Error](err)
	if err != nil && first != named && (i.Profile.SSH == nil || (isRemote && (hop.Stage == login.StageForward || hop.Stage == login.StagePort))) {
		return i.dialAddress(ctx, named) // PermitOpen may allow only the name, and a forwarded port may be only at ::1.
	}
	return socket, err
}

// firstAddress takes localhost to mean 127.0.0.1, where a bridge listens. Most resolvers put ::1 first, and anybody can
// listen there while the image runs, to get a token that works.
func (i *Image) firstAddress(port int) string {
	host := i.Profile.Host
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, strconv.Itoa(port))
}

func (i *Image) dialAddress(ctx context.Context, address string) (net.Conn, error) {
	if i.Profile.SSH == nil {
		socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			refusal := &bridge.Error{Code: bridge.CodeUnreachable, Message: "cannot connect to the bridge: " + err.Error()}
			return nil, text.WithHint(refusal, i.startHint())
		}
		return socket, nil
	}
	route, err := i.Route(ctx)
	if err != nil {
		return nil, err
	}
	socket, err := i.catalog.pool.Dial(ctx, route, address)
	if err == nil && i.replaced.Load() && route.HasMoved() {
		_ = socket.Close()
		return nil, errMoved
	}
	return socket, i.Explain(err)
}

// Explain adds the profile's advice to an SSH error.
func (i *Image) Explain(err error) error {
	if hop, ok := errors.AsType[*login.Error](err); ok && hop.Stage == login.StagePort {
		return text.WithHint(err, i.startHint())
	}
	return err
}

func (i *Image) startHint() string {
	start := "startOn:"
	if i.Profile.HasKey() {
		start = "startWithAuthOn:"
	}
	return fmt.Sprintf("start the bridge: in the image, file in what `clibridge smalltalk` prints and evaluate `CliBridge %s %d`",
		start, i.Profile.Port)
}
