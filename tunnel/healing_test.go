package tunnel

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

// impatient makes a silence count as a loss after two seconds.
var impatient = []string{"ServerAliveInterval 1", "ServerAliveCountMax 2", "ConnectTimeout 2"}

func TestLostLinkIsNamedAndHealed(t *testing.T) {
	t.Parallel()
	for _, hop := range []string{"gate", "box"} {
		for name, fault := range map[string]func(*testrig.SSHD, *testrig.Link){
			"cut":       func(_ *testrig.SSHD, link *testrig.Link) { link.Cut() },
			"silent":    func(_ *testrig.SSHD, link *testrig.Link) { link.Strand() },
			"restarted": func(server *testrig.SSHD, _ *testrig.Link) { server.Restart() },
		} {
			t.Run(hop+" "+name, func(t *testing.T) {
				t.Parallel()
				servers := map[string]*testrig.SSHD{"gate": testrig.StartSSHD(t), "box": testrig.StartSSHD(t)}
				link := testrig.StartLink(t, servers[hop].Addr)
				servers[hop] = servers[hop].Via(link)
				route := routeThrough(t, servers["gate"], servers["box"], "ServerAliveInterval 1", "ServerAliveCountMax 4")
				pool, echo := newPool(t, Options{}), startEcho(t)
				conn, err := pool.Dial(t.Context(), route, echo)
				check(t, err)
				defer conn.Close()

				fault(servers[hop], link)
				_, err = conn.Read(make([]byte, 1))
				wantFailure(t, err, hop, login.StageLink)
				wantEqual(t, "passes for EOF", errors.Is(err, io.EOF), false)
				n, err := conn.Write([]byte("x"))
				wantFailure(t, err, hop, login.StageLink)
				wantEqual(t, "bytes taken by a dead link", n, 0)

				var callers errgroup.Group
				for range 8 {
					callers.Go(func() error { return echoThrough(t.Context(), pool, route, echo) })
				}
				check(t, callers.Wait())
				wantEqual(t, "logins at the box", servers["box"].Logins(), 2)
				wantEqual(t, "logins at the gate", servers["gate"].Logins(), map[string]int{"gate": 2, "box": 1}[hop])
			})
		}
	}
}

func TestDialReplacesAStaleLoginWhateverTheKeepaliveInterval(t *testing.T) {
	t.Parallel()
	gate := testrig.StartSSHD(t)
	link := testrig.StartLink(t, gate.Addr)
	route := routeThrough(t, gate.Via(link), testrig.StartSSHD(t), "ServerAliveInterval 1h")
	pool, echo := newPool(t, Options{}), startEcho(t)
	check(t, echoThrough(t.Context(), pool, route, echo))
	link.Strand()
	check(t, echoThrough(t.Context(), pool, route, echo))
	wantEqual(t, "logins", gate.Logins(), 2)
}

func TestIdleAndBrieflyStalledLinksAreKept(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t, "ClientAliveInterval 1")
	link := testrig.StartLink(t, server.Addr)
	conn, err := newPool(t, Options{}).Dial(t.Context(), routeTo(t, server.Via(link), "ServerAliveInterval 1"), startEcho(t))
	check(t, err)
	defer conn.Close()
	time.Sleep(3500 * time.Millisecond)
	link.Silence()
	time.AfterFunc(300*time.Millisecond, link.Restore)
	check(t, exchange(conn, "after the stall"))
}

// A server that says goodbye ends the connection inside x/crypto, with no error from the socket.
func TestServersDisconnectIsNotAnEndOfStream(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	route, pool, echo := routeTo(t, server), newPool(t, Options{}), startEcho(t)
	for range 5 {
		conn, err := pool.Dial(t.Context(), route, echo)
		check(t, err)
		_, err = conn.(*channelConn).link.transport.(*sshTransport).wire.stream.Write([]byte("\xff\xff\xff\xff is no packet's length"))
		check(t, err)
		_, err = conn.Read(make([]byte, 1))
		wantFailure(t, err, "box", login.StageLink)
		conn.Close()
	}
}

func TestKeepTellsEachChangeOnce(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	link := testrig.StartLink(t, server.Addr)
	bringUp := takeDown(t, link, server)
	route := routeTo(t, server.Via(link))
	states := make(chan State, 100)
	pool := newPool(t, Options{OnState: func(state State) { states <- state }})
	var keeping sync.WaitGroup
	keeping.Go(func() { pool.Keep(t.Context(), route) })
	expect := func(up bool) {
		t.Helper()
		eventually(t, "a state is told", func() bool { return len(states) > 0 })
		if state := <-states; (state.Err == nil) != up || state.Route != route.String() {
			t.Fatalf("got %+v, want Up %v", state, up)
		}
	}
	expect(false)
	for range 2 {
		bringUp()
		expect(true)
		takeDown(t, link, server)
		expect(false)
		wantFailure(t, echoThrough(t.Context(), pool, route, server.Addr), "box", login.StageConnect)
	}
	check(t, pool.Close())
	keeping.Wait()
	wantEqual(t, "further states", len(states), 0)
}

func TestTimeoutBehindAJumpHostNamesTheSilentHop(t *testing.T) {
	t.Parallel()
	gate, box := testrig.StartSSHD(t), testrig.StartSSHD(t)
	outer, inner := testrig.StartLink(t, gate.Addr), testrig.StartLink(t, box.Addr)
	inner.Silence()
	route := resolve(t, Spec{Host: "box", Jump: []string{"gate"}, ConfigFile: configFileOf(t,
		hostBlock(t, "gate", gate.Via(outer), "ServerAliveInterval 1", "ServerAliveCountMax 4", "ConnectTimeout 3"),
		hostBlock(t, "box", box.Via(inner), "ConnectTimeout 1"))})
	pool := newPool(t, Options{})
	wantFailure(t, echoThrough(t.Context(), pool, route, box.Addr), "box", login.StageConnect, "no answer within 1s")
	outer.Silence()
	wantFailure(t, echoThrough(t.Context(), pool, route, box.Addr), "gate", login.StageConnect, "no answer within 3s")
}

// The server answers keepalives and nothing else, as when a firewall drops its connection to the address.
func TestUnansweredRequestForAChannelHasADeadline(t *testing.T) {
	t.Parallel()
	server := startInProcess(t, &ssh.ServerConfig{NoClientAuth: true}, func(ssh.NewChannel) {})
	pool := newPool(t, Options{})
	pool.openTimeout = 100 * time.Millisecond
	wantFailure(t, echoThrough(t.Context(), pool, routeTo(t, server), server.Addr), "box", login.StagePort, "no answer within 100ms", "firewall")
}

func TestBackoffDoublesToItsLimitWithJitter(t *testing.T) {
	t.Parallel()
	for failures, longest := range map[int]time.Duration{1: time.Second, 2: 2 * time.Second, 7: time.Minute, 1000: time.Minute} {
		seen := map[time.Duration]bool{}
		for range 100 {
			pause := backoff{time.Second, time.Minute}.after(failures)
			wantEqual(t, fmt.Sprint(pause, " is from half to all of ", longest), longest/2 <= pause && pause <= longest, true)
			seen[pause] = true
		}
		wantEqual(t, "pauses differ", len(seen) > 1, true)
	}
}
