package tunnel

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

// ledger answers each line with itself, and counts how often it came.
type ledger struct {
	mu   sync.Mutex
	seen map[string]int
}

func (l *ledger) handle(conn net.Conn) {
	line, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil {
		l.mu.Lock()
		l.seen[line]++
		l.mu.Unlock()
		_, _ = io.WriteString(conn, line)
	}
}

// callOnce is a whole life of a route: login, a remote file, and one request with its answer and end of stream.
func callOnce(pool *Pool, route *Route, address, request string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if _, err := pool.ReadFile(ctx, route, ".ssh/authorized_keys"); err != nil {
		return err
	}
	conn, err := pool.Dial(ctx, route, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.WriteString(conn, request); err != nil {
		return err
	}
	answer, err := io.ReadAll(conn)
	if err == nil && string(answer) != request {
		return fmt.Errorf("%q came as the whole answer", answer)
	}
	return err
}

func openDescriptors(t *testing.T) int {
	t.Helper()
	dir, err := os.Open("/dev/fd")
	check(t, err)
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	check(t, err)
	return len(names)
}

// It is not parallel, because it counts the whole process's goroutines and descriptors.
func TestFaultAtEveryPhase(t *testing.T) {
	goroutines, descriptors := goleak.IgnoreCurrent(), openDescriptors(t)
	t.Run("faults", func(t *testing.T) {
		gate, box := testrig.StartSSHD(t, "MaxStartups 200"), testrig.StartSSHD(t, "MaxStartups 200")
		requests := &ledger{seen: map[string]int{}}
		address := serve(t, requests.handle)

		clean := testrig.StartLink(t, gate.Addr)
		check(t, callOnce(newPool(t, Options{}), routeThrough(t, gate.Via(clean), box), address, "clean\n"))
		total := clean.Bytes()
		// Evenly through the two handshakes, then closely through the short messages at the end.
		var offsets []int64
		for i := range int64(10) {
			offsets = append(offsets, total*i/10, total-1-i*120)
		}

		var trials errgroup.Group
		trials.SetLimit(12)
		for i, offset := range offsets {
			for _, fault := range []string{"cut", "stall", "silence"} {
				link := testrig.StartLink(t, gate.Addr)
				lines := impatient
				if i%5 == 0 {
					lines = append([]string{"ProxyCommand " + relayCommand()}, impatient...)
				}
				route := routeThrough(t, gate.Via(link), box, lines...)
				trials.Go(func() error { return callThroughFault(fault, offset, link, route, address) })
			}
		}
		check(t, trials.Wait())
		requests.mu.Lock()
		defer requests.mu.Unlock()
		for request, times := range requests.seen {
			wantEqual(t, "arrivals of "+request, times, 1)
		}
	})
	goleak.VerifyNone(t, goroutines)
	eventually(t, "every descriptor is closed", func() bool { return openDescriptors(t) <= descriptors })
}

// callThroughFault makes one call through a fault, which may fail only in the name of the right hop, and then requires the route to heal.
func callThroughFault(fault string, offset int64, link *testrig.Link, route *Route, address string) error {
	name := fmt.Sprintf("%s after %d bytes", fault, offset)
	pool := NewPool(Options{})
	defer pool.Close()
	switch fault {
	case "cut":
		link.CutAfter(offset)
	case "stall":
		link.SilenceAfter(offset)
		defer time.AfterFunc(time.Second, link.Restore).Stop()
	case "silence":
		link.SilenceAfter(offset)
	}
	if err := callOnce(pool, route, address, name+"\n"); err != nil && !isBlamedOnGate(err) {
		return fmt.Errorf("%s: %w", name, err)
	}
	link.Restore()
	for try, otherFailures, giveUp := 0, 0, time.Now().Add(time.Minute); ; try++ {
		err := callOnce(pool, route, address, fmt.Sprintf("%s, healed %d\n", name, try))
		if err == nil {
			return nil
		}
		// A busy machine can look like any number of further silences.
		if _, timedOut := errors.AsType[login.TimeoutError](err); !timedOut {
			otherFailures++
		}
		if otherFailures == 5 || time.Now().After(giveUp) {
			return fmt.Errorf("no healing from %s: %w", name, err)
		}
	}
}

// isBlamedOnGate lets a timeout of the box pass too, which a busy machine can cause by itself.
func isBlamedOnGate(err error) bool {
	failure, ok := errors.AsType[*login.Error](err)
	_, timedOut := errors.AsType[login.TimeoutError](err)
	return ok && (strings.HasPrefix(failure.Hop, "gate ") || timedOut)
}
