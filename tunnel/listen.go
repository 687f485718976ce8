package tunnel

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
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
	// OwnUserOnly turns away TCP clients of this machine that another user runs. It has effect on Linux only.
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
	if options.OwnUserOnly && canIdentifyPeers {
		return &ownUserListener{listener, options, os.Geteuid()}, nil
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

type ownUserListener struct {
	net.Listener
	options ListenOptions
	user    int
}

func (l *ownUserListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		refusal := l.judge(conn.RemoteAddr().(*net.TCPAddr).AddrPort(), conn.LocalAddr().(*net.TCPAddr).AddrPort())
		if refusal == nil {
			return conn, nil
		}
		conn.Close()
		if l.options.OnRefuse != nil {
			l.options.OnRefuse(refusal)
		}
	}
}

func (l *ownUserListener) judge(client, server netip.AddrPort) error {
	user, err := socketOwner(client, server)
	switch {
	case err == nil && user == l.user:
		return nil
	case err == nil:
		return fmt.Errorf("refused %s: it belongs to user %d, not to you (--allow-other-users permits that)", client, user)
	case l.options.AllowRemote && !isOfThisMachine(client.Addr()):
		return nil
	}
	return fmt.Errorf("refused %s: cannot tell whose it is: %w (--allow-other-users skips this check)", client, err)
}

func isOfThisMachine(ip netip.Addr) bool {
	own, err := net.InterfaceAddrs()
	for _, address := range own {
		if network, ok := address.(*net.IPNet); ok && network.IP.Equal(ip.AsSlice()) {
			return true
		}
	}
	return err != nil || ip.Unmap().IsLoopback()
}
