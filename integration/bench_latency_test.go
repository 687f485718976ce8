package integration

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

const keyedEval = "AUTH:" + imageKey + " EVAL 3 + 4\n"

func BenchmarkWarmCalls(b *testing.B) {
	s, old := newSite(b), startOriginal(b)
	s.write(configFile, "default = 'bank'\n"+remoteProfile("bank", s.image.Port)+remoteProfile("old", old.Port)+
		fmt.Sprintf("[images.near]\nport = %d\napi_key_remote_file = '~/key'\nssh.host = 'bastion'\n", old.Port))
	writeFile(b, filepath.Join(s.bastion.Home, "key"), imageKey)
	a, viaOpenSSH, viaTunnel := s.startAgent(), s.forwardWithOpenSSH(s.image.Addr), s.start("tunnel", "--listen", "0").await(listening)
	trip, edits := slowDown(b, s.link), 0
	oldClasses := func() { a.call("classes", `{"image":"old"}`) }
	oldSource := func() { a.call("source", `{"image":"old","class_name":"BankLedger","selector":"total"}`) }
	for _, each := range []struct {
		measure, target string
		call            func()
	}{
		{"ssh -L, a connection per request", "", func() { ask(b, viaOpenSSH, keyedEval).has(`"7"`) }},
		{"Warm eval", "at most 1.1", func() { a.eval("3 + 4") }},
		{"Warm source", "at most 1.1", func() { a.call("source", `{"class_name":"BankAccount","selector":"label"}`) }},
		{"Warm eval through clibridge tunnel", "", func() { ask(b, viaTunnel, "EVAL 3 + 4\n").has(`"7"`) }},
		{"Original server: eval, on a new connection", "at most 2.1", func() { a.call("eval_smalltalk", `{"image":"old","expression":"3 + 4"}`) }},
		{"Original server: classes", "at most 1.1", oldClasses},
		{"Original server: source, with the name checked", "at most 1.1", oldSource},
		{"Edit of a method that was read, with journal", "at most 1.15", func() {
			edits++
			a.call("edit_method", fmt.Sprintf(`{"class_name":"BankAccount","selector":"label","source":"label ^%d"}`, edits))
		}},
	} {
		took := inTurn(31, timing(each.call))[0]
		row(each.measure, ratio(took, trip), "round trips", each.target, ms(took))
	}
	// sshd turns Nagle's algorithm off once a login runs a command, as fetching this profile's key does on the bastion.
	a.call("ping", `{"image":"near"}`)
	took := inTurn(31, timing(oldClasses))[0]
	row("Original server: classes, with no Nagle in sshd", ratio(took, trip), "round trips", "", ms(took))

	file := must(os.Create(s.path("synced")))
	defer file.Close()
	sync := inTurn(31, timing(func() {
		must(file.WriteString(keyedEval))
		check(b, file.Sync())
	}))[0]
	row("One sync to disk, of which an edit or eval has two", ratio(sync, trip), "round trips", "", ms(sync))
}

// evalWithOpenSSH times `ssh -W` up to its reply.
func (s *site) evalWithOpenSSH() time.Duration {
	ssh, args := s.openSSH("-W", s.image.Addr)
	command := ssh.command(context.Background(), args...)
	command.Stdin = strings.NewReader(keyedEval)
	replies := bufio.NewReader(must(command.StdoutPipe()))
	defer func() { _ = command.Wait() }()
	return timed(func() {
		check(s.t, command.Start())
		output{s.t, "ssh -W", must(replies.ReadString('\n'))}.has(`"7"`)
	})
}

func BenchmarkColdCall(b *testing.B) {
	s := newSite(b)
	s.write(configFile, remoteProfile("remote", s.image.Port)+directProfile("local", s.image.Port, `ssh = { host = "app", jump = ["bastion"] }`))
	trip := slowDown(b, s.link)
	times := inTurn(9,
		s.evalWithOpenSSH,
		timing(func() { s.run("-i", "local", "eval", "3 + 4") }),
		timing(func() { s.run("-i", "remote", "eval", "3 + 4") }))
	trips := func(took time.Duration) string {
		return fmt.Sprintf("%.1f round trips, ssh -W %.1f", ratio(took, trip), ratio(times[0], trip))
	}
	row("Cold CLI eval", ratio(times[1], times[0]), "of ssh -W", "at most 0.85", trips(times[1]))
	row("Cold CLI eval that first fetches the remote key", ratio(times[2], times[0]), "of ssh -W", "", trips(times[2]))
}

func numbered(count int, piece func(number int) string) string {
	var whole strings.Builder
	for number := range count {
		whole.WriteString(piece(number))
	}
	return whole.String()
}

func BenchmarkStart(b *testing.B) {
	u := newUser(b)
	u.write(configFile, numbered(100, func(number int) string { return remoteProfile(fmt.Sprint("image", number), 9999) }))
	start := func(program string) func() time.Duration {
		return func() time.Duration {
			var a *agent
			took := timed(func() { a = u.running(program).startAgent() })
			a.stop(syscall.SIGKILL)
			return took
		}
	}
	times := inTurn(41, start(peer("baremcp")), start(binary))
	idleMemory := func(program string) int {
		agents, sizes := make([]*agent, 9), make([]int, 9)
		for at := range agents {
			agents[at] = u.running(program).startAgent()
			agents[at].toolNames()
		}
		time.Sleep(2 * time.Second)
		for at, a := range agents {
			sizes[at] = memory(a.pid(), "VmRSS")
		}
		return median(sizes)
	}
	ours, bare := idleMemory(binary), idleMemory(peer("baremcp"))
	row("MCP start to first answer, 100 profiles", ratio(times[1], times[0]), "of bare mcp-go", "at most 2", ms(times[1])+", bare "+ms(times[0]))
	row("MCP idle memory, 100 profiles", ratio(ours, bare), "of bare mcp-go", "at most 2", mib(ours)+", bare "+mib(bare))
}

func BenchmarkManyImages(b *testing.B) {
	s := newSite(b)
	hosts := map[string]*testrig.SSHD{"bastion": s.bastion.Via(s.link), "app": s.app}
	for number := range 100 {
		hosts[fmt.Sprint("host", number)] = testrig.StartSSHD(b)
	}
	testrig.WriteSSHConfig(b, s.home, hosts)
	slowDown(b, s.link)
	for _, layout := range []struct {
		name string
		host func(int) string
	}{
		{"on one host", func(int) string { return "app" }},
		{"on 100 hosts", func(number int) string { return fmt.Sprint("host", number) }},
	} {
		checking := func(count int) func() time.Duration {
			return func() time.Duration {
				s.write(configFile, numbered(count, func(number int) string {
					return directProfile(fmt.Sprint("image", number), s.image.Port, fmt.Sprintf(`ssh = { host = %q, jump = ["bastion"] }`, layout.host(number)))
				}))
				return timed(func() { s.run("images", "--check").lacks("down") })
			}
		}
		logins := s.bastion.Logins()
		times := inTurn(5, checking(1), checking(100))
		row("Checking 100 images "+layout.name, ratio(times[1], times[0]), "of one", "at most 3",
			fmt.Sprintf("%s; %.0f bastion login", ms(times[1]), ratio(s.bastion.Logins()-logins, 10)))
	}
}
