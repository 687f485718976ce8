package tunnel

import (
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

const goodbye = "disconnected by user"

func awaitGoodbye(t *testing.T, name string, server *testrig.SSHD) {
	t.Helper()
	eventually(t, name+" is told of the end", func() bool { return strings.Contains(server.Log(), goodbye) })
}

func TestEveryHopIsToldOfAnOrderlyEnd(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"", "ProxyCommand " + roleCommand("deaf")} {
		servers := map[string]*testrig.SSHD{"outer": testrig.StartSSHD(t), "gate": testrig.StartSSHD(t), "box": testrig.StartSSHD(t)}
		config := configFileOf(t, hostBlock(t, "outer", servers["outer"], way), hostBlock(t, "gate", servers["gate"]), hostBlock(t, "box", servers["box"]))
		pool := newPool(t, Options{})
		conn, err := pool.Dial(t.Context(), resolve(t, Spec{Host: "box", Jump: []string{"outer", "gate"}, ConfigFile: config}), startEcho(t))
		check(t, err)
		check(t, pool.Close())
		conn.Close()
		for name, server := range servers {
			awaitGoodbye(t, name, server)
		}
	}
}

func TestServerIsToldWhenALoginIsGivenUp(t *testing.T) {
	t.Parallel()
	gate, box := testrig.StartSSHD(t), *testrig.StartSSHD(t)
	box.IdentityFile = newKey(t)
	wantFailure(t, try(t, routeThrough(t, gate, &box)), "box", login.StageLogin, "refused")
	awaitGoodbye(t, "the gate", gate)
	awaitGoodbye(t, "the box", &box)
}

func TestUnneededLoginIsClosedAfterItsLastConnection(t *testing.T) {
	t.Parallel()
	gate, kept, dropped := testrig.StartSSHD(t), testrig.StartSSHD(t), testrig.StartSSHD(t)
	config := configFileOf(t, hostBlock(t, "gate", gate), hostBlock(t, "kept", kept), hostBlock(t, "dropped", dropped))
	route := func(host string) *Route {
		return resolve(t, Spec{Host: host, Jump: []string{"gate"}, ConfigFile: config})
	}
	pool, echo := newPool(t, Options{}), startEcho(t)
	check(t, echoThrough(t.Context(), pool, route("kept"), echo))
	conn, err := pool.Dial(t.Context(), route("dropped"), echo)
	check(t, err)

	pool.CloseUnused([]*Route{route("kept")})
	check(t, exchange(conn, "still here"))
	conn.Close()
	awaitGoodbye(t, "the host that is not needed", dropped)
	check(t, echoThrough(t.Context(), pool, route("kept"), echo))
	wantEqual(t, "other logins", gate.Logins()+kept.Logins(), 2)

	pool.CloseUnused(nil)
	awaitGoodbye(t, "the other host", kept)
	awaitGoodbye(t, "the gate", gate)
}

func TestLoginThatTheServerClosesAsUnusedIsNotBlamedOnTheNetwork(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t, "UnusedConnectionTimeout 1")
	var lost atomic.Pointer[error]
	var losses atomic.Int32
	route, pool := routeTo(t, server), newPool(t, Options{OnState: func(state State) {
		if state.Err != nil {
			lost.Store(&state.Err)
			losses.Add(1)
		}
	}})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go pool.Keep(ctx, route)
	eventually(t, "the server closes two logins", func() bool { return losses.Load() == 2 })
	failure := wantFailure(t, *lost.Load(), "box", login.StageLink, "UnusedConnectionTimeout")
	wantEqual(t, "blames the network", strings.Contains(failure, "network"), false)
	time.Sleep(1500 * time.Millisecond)
	wantEqual(t, "logins that nobody has asked for", server.Logins(), 2)
	check(t, echoThrough(t.Context(), pool, route, startEcho(t)))
}

// The OpenSSH of the usual tests is too old to block an address; see current_test.go.
func TestBlockedAddressIsToldToWaitAndWhy(t *testing.T) {
	t.Parallel()
	blocking := serve(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, notAllowed+"\r\n")
		_, _ = conn.Read(make([]byte, 256))
	})
	wantFailure(t, try(t, routeTo(t, movedTo(&testrig.SSHD{User: "me", IdentityFile: "none"}, blocking))), "box", login.StageConnect, notAllowed, "Wait", "PerSourcePenalties")
}

func TestCloseOnASlowLinkDoesNotWaitForTheHopBehindAJumpHost(t *testing.T) {
	t.Parallel()
	gate, box := testrig.StartSSHD(t), testrig.StartSSHD(t)
	link := testrig.StartLink(t, gate.Addr)
	link.SetDelay(3 * slowAnswer)
	route, pool := routeThrough(t, gate.Via(link), box), newPool(t, Options{})
	check(t, echoThrough(t.Context(), pool, route, startEcho(t)))
	inner := pool.usableAttempt(route.target()).link.transport.(*sshTransport)
	wantEqual(t, "the link counts as slow", inner.wire.slowness.Load() > 0, true)
	check(t, pool.Close())
	awaitGoodbye(t, "the gate", gate)
	eventually(t, "the box's session ends", func() bool { return len(box.Processes()) == 0 })
}
