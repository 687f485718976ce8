package tunnel

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"clibridge/internal/holder"
	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

// echoBulk sends more than a channel's window while it reads it back, and ends with a half-close.
func echoBulk(t *testing.T, conn net.Conn) {
	t.Helper()
	sent := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	go func() {
		_, _ = conn.Write(sent)
		_ = conn.(interface{ CloseWrite() error }).CloseWrite()
	}()
	got, err := io.ReadAll(conn)
	check(t, err)
	if !bytes.Equal(got, sent) {
		t.Fatalf("sent %d bytes, and got %d others back", len(sent), len(got))
	}
}

func TestThreeHopsWithDropbearAndRekeying(t *testing.T) {
	t.Parallel()
	outer, inner, box := testrig.StartSSHD(t), testrig.StartDropbear(t), testrig.StartSSHD(t, "RekeyLimit 1M")
	route := resolve(t, Spec{Host: "box", ConfigFile: configFileOf(t,
		hostBlock(t, "box", box, "ProxyJump inner"), hostBlock(t, "inner", inner, "ProxyJump outer"), hostBlock(t, "outer", outer))})
	conn, err := newPool(t, Options{}).Dial(t.Context(), route, startEcho(t))
	check(t, err)
	defer conn.Close()
	echoBulk(t, conn)
	wantEqual(t, "logins", [3]int{outer.Logins(), inner.Logins(), box.Logins()}, [3]int{1, 1, 1})
}

func TestManyRoutesShareOneBastionLoginAndOutlastMaxStartups(t *testing.T) {
	t.Parallel()
	const targets, callersEach = 16, 3
	gate, box := testrig.StartSSHD(t), testrig.StartSSHD(t, "MaxStartups 2")
	gateBlock := hostBlock(t, "gate", gate)
	pool, echo := newPool(t, Options{}), startEcho(t)
	var routes []*Route
	for range targets { // each has a known_hosts file of its own, and so a login of its own
		routes = append(routes, resolve(t, Spec{Host: "box", Jump: []string{"gate"}, ConfigFile: configFileOf(t, gateBlock, hostBlock(t, "box", box))}))
	}
	var callers errgroup.Group
	for i := range targets * callersEach {
		callers.Go(func() error { return echoThrough(t.Context(), pool, routes[i%targets], echo) })
	}
	check(t, callers.Wait())
	wantEqual(t, "logins at the bastion", gate.Logins(), 1)
	wantEqual(t, "logins behind it", box.Logins(), targets)
}

func TestOneAddressBehindTwoBastionsIsTwoLogins(t *testing.T) {
	t.Parallel()
	box := testrig.StartSSHD(t)
	config := configFileOf(t, hostBlock(t, "east", testrig.StartSSHD(t)), hostBlock(t, "west", testrig.StartSSHD(t)), hostBlock(t, "box twin", box))
	pool, echo := newPool(t, Options{}), startEcho(t)
	for _, spec := range []Spec{{Host: "box", Jump: []string{"east"}}, {Host: "twin", Jump: []string{"east"}}, {Host: "box", Jump: []string{"west"}}} {
		spec.ConfigFile = config
		check(t, echoThrough(t.Context(), pool, resolve(t, spec), echo))
	}
	wantEqual(t, "logins", box.Logins(), 2)
}

func TestCallerThatLeavesNeitherAbortsTheLoginNorDelaysOthers(t *testing.T) {
	t.Parallel()
	gate, box := testrig.StartSSHD(t), testrig.StartSSHD(t)
	link := testrig.StartLink(t, gate.Addr)
	link.Silence()
	route, pool, echo := routeThrough(t, gate.Via(link), box), newPool(t, Options{}), startEcho(t)

	ctx, expire := withManualDeadline(t.Context())
	left := make(chan error, 1)
	go func() { _, err := pool.Dial(ctx, route, echo); left <- err }()
	eventually(t, "the gate is dialled, and the box waits for it", func() bool {
		return link.Connections() == 1 && pool.attemptFor(route.target(), holder.Keep{}, nil).previous.Load() != nil
	})
	expire()
	err := <-left
	wantFailure(t, err, "gate", login.StageConnect, "still waiting")
	wantEqual(t, "is the caller's deadline", errors.Is(err, context.DeadlineExceeded), true)
	check(t, echoThrough(t.Context(), pool, routeTo(t, box), echo))

	link.Restore()
	check(t, echoThrough(t.Context(), pool, route, echo))
	wantEqual(t, "connections", link.Connections(), 1)
}

// connThroughLink is a connection to an echo, which no keepalive will end.
func connThroughLink(t *testing.T) (net.Conn, *testrig.Link) {
	t.Helper()
	server := testrig.StartSSHD(t)
	link := testrig.StartLink(t, server.Addr)
	conn, err := newPool(t, Options{}).Dial(t.Context(), routeTo(t, server.Via(link), "ServerAliveInterval 1h"), startEcho(t))
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn, link
}

func TestConnectionIsUsableAfterAReadDeadline(t *testing.T) {
	t.Parallel()
	conn, _ := connThroughLink(t)
	check(t, conn.SetReadDeadline(time.Now().Add(10*time.Millisecond)))
	_, err := conn.Read(make([]byte, 1))
	wantEqual(t, "read timed out", errors.Is(err, os.ErrDeadlineExceeded), true)
	check(t, conn.SetDeadline(time.Time{}))
	check(t, exchange(conn, "still usable"))
}

func TestDeadlineAndCloseInterruptOnASilentLink(t *testing.T) {
	t.Parallel()
	conn, link := connThroughLink(t)
	link.Silence()
	check(t, conn.SetWriteDeadline(time.Now().Add(100*time.Millisecond)))
	_, err := conn.Write(make([]byte, 8<<20))
	wantEqual(t, "write timed out", errors.Is(err, os.ErrDeadlineExceeded), true)

	check(t, conn.SetDeadline(time.Time{}))
	ended := make(chan error)
	go func() { _, err := conn.Read(make([]byte, 1)); ended <- err }()
	go func() { _, err := conn.Write(make([]byte, 8<<20)); ended <- err }()
	check(t, conn.Close())
	for range 2 {
		wantEqual(t, "ended by Close", errors.Is(<-ended, net.ErrClosed), true)
	}
}

func TestWhatWasWrittenBeforeCloseArrives(t *testing.T) {
	t.Parallel()
	arrived := make(chan int64, 1)
	sink := serve(t, func(conn net.Conn) { n, _ := io.Copy(io.Discard, conn); arrived <- n })
	conn, err := newPool(t, Options{}).Dial(t.Context(), routeTo(t, testrig.StartSSHD(t)), sink)
	check(t, err)
	_, err = conn.Write(make([]byte, 3<<20))
	check(t, errors.Join(err, conn.Close()))
	wantEqual(t, "bytes", <-arrived, 3<<20)
}

func TestClosedPoolEndsConnectionsAndRefusesMore(t *testing.T) {
	t.Parallel()
	route, pool, echo := routeTo(t, testrig.StartSSHD(t)), NewPool(Options{}), startEcho(t)
	conn, err := pool.Dial(t.Context(), route, echo)
	check(t, err)
	defer conn.Close()
	check(t, pool.Close())
	_, err = conn.Read(make([]byte, 1))
	wantEqual(t, "read after Close", errors.Is(err, net.ErrClosed), true)
	_, err = pool.Dial(t.Context(), route, echo)
	wantEqual(t, "dial after Close", errors.Is(err, net.ErrClosed), true)
}

func TestCheckStopsAtTheFirstBrokenLink(t *testing.T) {
	t.Parallel()
	good, noForwarding := testrig.StartSSHD(t), testrig.StartSSHD(t, "AllowTcpForwarding no")
	stopped := movedTo(good, closedPort(t))
	echo := startEcho(t)
	narrow := testrig.StartSSHD(t, "PermitOpen "+echo)
	stranger, wrongKey := *good, *good
	stranger.KnownHostsLine, wrongKey.IdentityFile = "", newKey(t)
	web := movedTo(good, serve(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 400 Bad Request\x1b[2J\r\n")
		_, _ = conn.Read(make([]byte, 100))
	}))

	const gateSteps, boxSteps = "gate connect,gate host key,gate login", ",box connect,box host key,box login"
	for name, c := range map[string]struct {
		gate, box      *testrig.SSHD
		address, steps string
		hop            string
		stage          login.Stage
		phrase         string
	}{
		"all well":          {good, narrow, echo, gateSteps + boxSteps + ",box forwarding,box port", "", "", ""},
		"gate is down":      {stopped, good, echo, "", "gate", login.StageConnect, "refused"},
		"gate is not SSH":   {web, good, echo, "", "gate", login.StageConnect, "HTTP/1.1 400 Bad Request?[2J"},
		"gate won't relay":  {noForwarding, good, echo, gateSteps, "gate", login.StageForward, "AllowTcpForwarding"},
		"box is down":       {good, stopped, echo, gateSteps, "box", login.StageConnect, "from gate"},
		"box is unknown":    {good, &stranger, echo, gateSteps + ",box connect", "box", login.StageHostKey, "SHA256:"},
		"box refuses":       {good, &wrongKey, echo, gateSteps + ",box connect,box host key", "box", login.StageLogin, wrongKey.IdentityFile},
		"box won't forward": {good, narrow, closedPort(t), gateSteps + boxSteps, "box", login.StageForward, "PermitOpen"},
		"port is closed":    {good, good, closedPort(t), gateSteps + boxSteps + ",box forwarding", "box", login.StagePort, "refused"},
	} {
		t.Run(name, func(t *testing.T) {
			var steps []string
			err := newPool(t, Options{}).Check(t.Context(), routeThrough(t, c.gate, c.box), c.address, func(step login.Step) {
				steps = append(steps, strings.Fields(step.Hop)[0]+" "+string(step.Stage))
				if step.Took <= 0 || step.Detail == "" {
					t.Errorf("incomplete step %+v", step)
				}
			})
			wantEqual(t, "steps", strings.Join(steps, ","), c.steps)
			if c.hop == "" {
				check(t, err)
			} else {
				wantFailure(t, err, c.hop, c.stage, c.phrase)
			}
		})
	}
}

func TestAlgorithmsFollowTheConfig(t *testing.T) {
	t.Parallel()
	old := testrig.StartSSHD(t, "Ciphers aes128-cbc", "KexAlgorithms curve25519-sha256@libssh.org")
	wantFailure(t, try(t, routeTo(t, old)), "box", login.StageConnect, "no common algorithm", "Ciphers +aes128-cbc")
	check(t, try(t, routeTo(t, old, "Ciphers +aes128-cbc", "KexAlgorithms -diffie-*")))
	wantFailure(t, try(t, routeTo(t, old, "Ciphers aes128-cbc", "KexAlgorithms ecdh-sha2-nistp256")), "box", login.StageConnect, "key exchange")
}

func TestKeyExchangeThatGoLacksGetsATrueHint(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t, "KexAlgorithms sntrup761x25519-sha512@openssh.com")
	wantFailure(t, try(t, routeTo(t, server)), "box", login.StageConnect, "no line in ssh_config helps", "sshd_config", "ControlMaster")
	_, controlPath := startMaster(t, server)
	check(t, try(t, routeTo(t, server, controlPath)))
}

func TestIPv6(t *testing.T) {
	t.Parallel()
	host, lines := "::ffff:127.0.0.1", []string{} // for a machine without ::1
	if listener, err := net.Listen("tcp", "[::1]:0"); err == nil {
		listener.Close()
		host, lines = "::1", []string{"ListenAddress ::1"}
	}
	server := testrig.StartSSHD(t, lines...)
	eventually(t, "sshd listens on each address", func() bool { return strings.Count(server.Log(), "Server listening") > len(lines) })
	server.KnownHostsLine = strings.Replace(server.KnownHostsLine, "127.0.0.1", host, 1)
	check(t, try(t, routeThrough(t, server, server, "HostName "+host)))
	wantFailure(t, try(t, routeTo(t, server, "AddressFamily inet6")), "box", login.StageConnect)
}
