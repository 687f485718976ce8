package integration

import (
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

func BenchmarkSharedLogin(b *testing.B) {
	s := newSite(b)
	s.write(configFile, sharedLoginProfile("kept", s.image.Port, "10m")+directProfile("local", s.image.Port))
	trip := slowDown(b, s.link)
	s.run("-i", "kept", "ping")
	// The master comes second, and has a file of its own, so that the holder does not use it.
	master := *s
	master.user = newUser(b)
	master.write(".ssh/config", "Host app\n  ControlPath "+master.path("master")+"\n"+s.read(".ssh/config").text)
	ssh, args := master.openSSH("-M", "-N")
	ssh.start(args...)
	eventually(b, "the ControlMaster", func() bool { return master.exists("master") })

	eval := func(image string) func() time.Duration {
		return timing(func() { s.run("-i", image, "eval", "3 + 4").has("7") })
	}
	times := inTurn(31, eval("local"), eval("kept"), master.evalWithOpenSSH)
	row("A further CLI call with keep_login, beyond a local one", ratio(times[1]-times[0], trip), "round trips", "at most 1.2",
		ms(times[1])+", local "+ms(times[0]))
	row("The same beside ssh -W through a ControlMaster", ratio(times[1], times[2]), "of ssh -W", "below 1", "ssh -W "+ms(times[2]))
	fifty := timed(func() {
		for range 50 {
			eval("kept")()
		}
	})
	row("Fifty such calls in a row", ratio(fifty/50-times[0], trip), "round trips each", "",
		fmt.Sprintf("%.1f s in all; %d bastion login", fifty.Seconds(), s.bastion.Logins()-1))
}

// ticks is the processor time that processes have used so far.
func ticks(pids ...int) (sum int) {
	for _, pid := range pids {
		stat := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))))
		afterName := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
		sum += must(strconv.Atoi(afterName[11])) + must(strconv.Atoi(afterName[12])) // These are utime and stime.
	}
	return sum
}

func BenchmarkRawForward(b *testing.B) {
	const size = 256 << 20
	pour := func(socket net.Conn) {
		for block, sent := make([]byte, 256<<10), 0; sent < size; sent += len(block) {
			must(socket.Write(block))
		}
	}
	drain := func(socket net.Conn) int64 {
		// The wrappers keep io.Discard from reading in small pieces.
		return must(io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{socket}, make([]byte, 256<<10)))
	}
	s := newHops(b)
	testrig.WriteSSHConfig(b, s.home, map[string]*testrig.SSHD{"bastion": s.bastion, "app": s.app})
	target := serve(b, func(socket net.Conn) {
		direction := make([]byte, 1)
		if _, _ = socket.Read(direction); direction[0] == 'd' {
			pour(socket)
		} else if drain(socket) == size {
			must(socket.Write(direction))
		}
	}).String()
	for _, each := range []struct{ hops, jump, direction, target string }{
		{"one hop", "none", "down", "at least 1.2"}, {"two hops", "bastion", "down", "at least 1.3"}, {"two hops", "bastion", "up", "at least 1.3"},
	} {
		forwarder := s.start("tunnel", "--ssh", "app", "--jump", each.jump, "--to", target, "--listen", "0")
		theirs, ours, direction := s.forwardWithOpenSSHVia(each.jump, target), forwarder.await(listening), each.direction
		transfer := func(address string) func() time.Duration {
			return timing(func() {
				socket, want := must(net.Dial("tcp", address)).(*net.TCPConn), int64(size)
				defer socket.Close()
				must(io.WriteString(socket, direction[:1]))
				if direction == "up" {
					pour(socket)
					check(b, socket.CloseWrite())
					want = 1
				}
				if got := drain(socket); got != want {
					b.Fatalf("%d bytes arrived", got)
				}
			})
		}
		var inSSHD, inForwarder, inAll int
		times := inTurn(9, transfer(theirs), func() time.Duration {
			count := func(sign int) {
				sshd, own := ticks(slices.Concat(s.bastion.Processes(), s.app.Processes())...), ticks(forwarder.pid())
				inSSHD, inForwarder, inAll = inSSHD+sign*sshd, inForwarder+sign*own, inAll+sign*(sshd+own+ticks(os.Getpid()))
			}
			count(-1)
			defer count(+1)
			return transfer(ours)()
		})
		row("Raw forward on loopback, "+each.hops+", "+direction, ratio(times[0], times[1]), "of ssh -L", each.target,
			fmt.Sprintf("%.0f MiB/s, ssh -L %.0f", (size>>20)/times[1].Seconds(), (size>>20)/times[0].Seconds()))
		row("  Its processor time in sshd", ratio(inSSHD, inAll), "of all", "",
			fmt.Sprintf("clibridge %.2f; the rest is the two ends", ratio(inForwarder, inAll)))
	}
}
