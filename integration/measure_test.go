package integration

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

func median[Value cmp.Ordered](values []Value) Value {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func timed(work func()) time.Duration {
	started := time.Now()
	work()
	return time.Since(started)
}

// inTurn runs the contenders one after the other, round after round, and gives the median of each.
func inTurn(rounds int, contenders ...func() time.Duration) []time.Duration {
	times := make([][]time.Duration, len(contenders))
	for range rounds {
		for at, contender := range contenders {
			times[at] = append(times[at], contender())
		}
	}
	medians := make([]time.Duration, len(contenders))
	for at := range medians {
		medians[at] = median(times[at])
	}
	return medians
}

func timing(work func()) func() time.Duration {
	return func() time.Duration { return timed(work) }
}

func ratio[Value time.Duration | int](a, b Value) float64 { return float64(a) / float64(b) }

func ms(duration time.Duration) string { return fmt.Sprintf("%.1f ms", duration.Seconds()*1000) }

// row prints a line of the table. A benchmark shows; it does not judge.
func row(measure string, figure float64, unit, target, detail string) {
	fmt.Printf("  %-52s %6.2f %-14s %-14s %s\n", measure, figure, unit, target, detail)
}

// serve runs a handler for each connection to a loopback port.
func serve(t testing.TB, handle func(net.Conn)) *net.TCPAddr {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	var serving sync.WaitGroup
	serving.Go(func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			serving.Go(func() {
				defer socket.Close()
				defer context.AfterFunc(t.Context(), func() { _ = socket.Close() })()
				handle(socket)
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	return listener.Addr().(*net.TCPAddr)
}

// slowDown adds 50 ms of round-trip time to a link, and gives what a bare round trip through such a link takes.
func slowDown(t testing.TB, link *testrig.Link) time.Duration {
	const delay = 50 * time.Millisecond
	link.SetDelay(delay)
	twin := testrig.StartLink(t, serve(t, func(socket net.Conn) { _, _ = io.Copy(socket, socket) }).String())
	twin.SetDelay(delay)
	socket := must(net.Dial("tcp", twin.Addr))
	defer socket.Close()
	return inTurn(11, timing(func() {
		must(socket.Write([]byte{1}))
		must(socket.Read(make([]byte, 1)))
	}))[0]
}

// openSSH is the user's ssh, on the same two hops.
func (s *site) openSSH(args ...string) (*user, []string) {
	return s.running(s.path("bin/ssh")), slices.Concat([]string{"-F", s.path(".ssh/config"), "-J", "bastion"}, args, []string{"app"})
}

// forwardWithOpenSSH gives the local address of an `ssh -L`.
func (s *site) forwardWithOpenSSH(target string) string {
	return s.forwardWithOpenSSHVia("bastion", target)
}

func (s *site) forwardWithOpenSSHVia(jump, target string) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(s.t, listener.Close())
	address := listener.Addr().String()
	ssh, args := s.openSSH("-N", "-L", address+":"+target)
	args[slices.Index(args, "-J")+1] = jump
	ssh.start(args...)
	eventually(s.t, "ssh -L", func() bool {
		socket, err := net.Dial("tcp", address)
		return err == nil && socket.Close() == nil
	})
	return address
}

// memory gives a line of a process's status, such as VmRSS, in KiB.
func memory(pid int, field string) int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))
	return must(strconv.Atoi(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1])))
}

func mib(kib int) string { return fmt.Sprintf("%.1f MiB", float64(kib)/1024) }

func (p *process) pid() int { return p.command.Process.Pid }
