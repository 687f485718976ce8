package tunnel

import (
	"errors"
	"fmt"
	"net"
	"net/netip"

	"clibridge/internal/login"
)

// An ownerCheck gives nil if a process of this user holds the TCP socket from client to server. Each system has its
// own, as checkOwner.
type ownerCheck func(client, server netip.AddrPort) error

// otherOwner is the error of an ownerCheck that has found whose the socket is.
type otherOwner string

func (o otherOwner) Error() string { return "it belongs to " + string(o) + ", not to you" }

var errNoOwner = errors.New("no process of this machine holds it open")

// ownerChecks is how many clients are checked at once, as lsof takes a while.
const ownerChecks = 8

// onlyForOwner turns away the clients that check does not pass. It closes the listener if check does not work here.
func onlyForOwner(listener net.Listener, options ListenOptions, check ownerCheck) (net.Listener, error) {
	if err := selfTest(check); err != nil {
		listener.Close()
		return nil, login.ConfigErrorf("Listen on unix:PATH. Or pass --allow-other-users, if every user of this machine may use the image.",
			"cannot tell here which user a client belongs to: %w", err)
	}
	return newMergedListener(ownerChecks, func(conn net.Conn) bool {
		client := addrPort(conn.RemoteAddr())
		if options.AllowRemote && !isOfThisMachine(client.Addr()) {
			return true
		}
		err := check(client, addrPort(conn.LocalAddr()))
		if err != nil && options.OnRefuse != nil {
			if !errors.As(err, new(otherOwner)) {
				err = fmt.Errorf("cannot tell whose it is: %w", err)
			}
			options.OnRefuse(fmt.Errorf("refused %s: %w (--allow-other-users permits that)", client, err))
		}
		return err == nil
	}, listener), nil
}

func selfTest(check ownerCheck) error {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	conn, err := net.Dial("tcp4", listener.Addr().String())
	if err != nil {
		return err
	}
	defer conn.Close()
	return check(addrPort(conn.LocalAddr()), addrPort(conn.RemoteAddr()))
}

func addrPort(address net.Addr) netip.AddrPort {
	parts := address.(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(parts.Addr().Unmap().WithZone(""), parts.Port())
}

func isOfThisMachine(ip netip.Addr) bool {
	own, err := net.InterfaceAddrs()
	for _, address := range own {
		if network, ok := address.(*net.IPNet); ok && network.IP.Equal(ip.AsSlice()) {
			return true
		}
	}
	return err != nil || ip.IsLoopback()
}
