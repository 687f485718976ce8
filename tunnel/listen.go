package tunnel

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"clibridge/internal/localfile"
	"clibridge/internal/login"
)

// ListenOptions say who may use a local port.
type ListenOptions struct {
	// AllowRemote permits an address that is not loopback, and with it clients on other machines.
	AllowRemote bool
	// OwnUserOnly turns away TCP clients of this machine that another user runs. Where that cannot be told, Listen fails.
	OwnUserOnly bool
	// OnRefuse hears of each client that is turned away.
	OnRefuse func(error)
}

// ErrAddressInUse matches the error for a port that is taken, on every system.
const ErrAddressInUse = addressInUse

const listenHint = "Write PORT, HOST:PORT or unix:PATH."

// Listen listens on "PORT", "HOST:PORT" or "unix:PATH". A port alone, or at localhost, is at both 127.0.0.1 and ::1, as
// with ssh -L. A Unix socket has mode 600, replaces a socket that nothing listens on, and is removed by Close. An address
// that is malformed or not allowed is a [*ConfigError].
func Listen(address string, options ListenOptions) (net.Listener, error) {
	address = strings.TrimSpace(address)
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		return listenUnix(localfile.ExpandHome(path))
	}
	onBoth := !strings.Contains(address, ":") || strings.HasPrefix(strings.ToLower(address), "localhost:")
	if onBoth {
		address = "127.0.0.1:" + address[strings.Index(address, ":")+1:]
	}
	_, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return nil, login.ConfigErrorf(listenHint, "%q is not an address to listen on", strings.TrimPrefix(address, "127.0.0.1:"))
	}
	// The address that is judged is the one that is bound, whatever the name resolves to later.
	local, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, login.ConfigErrorf(listenHint, "cannot listen on %s: %w", address, err)
	}
	if !local.IP.IsLoopback() && !options.AllowRemote {
		return nil, login.ConfigErrorf("Whoever reaches this port gets through the tunnel. If you mean that, pass --allow-remote.",
			"%s is not a loopback address", address)
	}
	network := "tcp"
	if local.IP.To4() != nil {
		network = "tcp4" // Otherwise Go takes 0.0.0.0 for every IPv6 address too.
	}
	var listener net.Listener
	if onBoth {
		listener, err = listenOnBothLoopbacks(local)
	} else {
		listener, err = net.ListenTCP(network, local)
	}
	if err != nil {
		return nil, err
	}
	if options.OwnUserOnly {
		return onlyForOwner(listener, options, checkOwner)
	}
	return listener, nil
}

func listenUnix(path string) (net.Listener, error) {
	// A name that begins with @ is an abstract socket, which has no permissions.
	if path == "" || path[0] == '@' || path[0] == 0 {
		return nil, login.ConfigErrorf(listenHint, "%q is not a path for a socket", path)
	}
	const maxPath = 103 // the least among the systems
	if len(path) > maxPath {
		return nil, login.ConfigErrorf("Choose a shorter path.", "the socket path %s is longer than %d bytes", path, maxPath)
	}
	if info, err := os.Lstat(path); err == nil {
		if info.Mode().Type() != fs.ModeSocket {
			return nil, login.ConfigErrorf("Choose another path.", "%s exists and is not a socket", path)
		}
		conn, err := net.DialTimeout("unix", path, time.Second)
		if err == nil {
			conn.Close()
		}
		if !errors.Is(err, connectionRefused) {
			return nil, fmt.Errorf("the socket %s is in use", path)
		}
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	listener, err := listenPrivately(path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}
