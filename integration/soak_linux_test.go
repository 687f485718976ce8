package integration

import (
	_ "embed"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

var (
	soakCalls  = flag.Int("soak.calls", 2000, "calls in the soak test")
	soakFaults = flag.Int("soak.faults", 6, "faults in the soak test")
	soakSeed   = flag.Uint64("soak.seed", 1, "seed of the soak test")

	//go:embed testdata/soak.st
	soakCode string
	// clearError is all that a caller may get in place of its answer.
	clearError = regexp.MustCompile(`outcome unknown|ssh (bastion|app) |no reply to |timed out|another image answers|since you last saw it|"CONFLICT"|has changed|"BUSY".*nothing was sent`)
	// heldNoLonger is what a lease that ran out, a restart or the limit of held processes leads to.
	heldNoLonger = regexp.MustCompile(`There is no process|is being terminated|Another request is acting|holds as many processes`)
)

const soakCallers = 64

type soak struct {
	*site
	agent   *agent
	tunnel  *process
	address string

	// Calls are numbered. Those above allowed wait, so that the faults are spread evenly among them.
	next, allowed, ended, failed, held atomic.Int64
}

func startSoak(t *testing.T) *soak {
	s := &soak{site: newHops(t)}
	code := soakCode + "\nCliBridge limit: #holdSeconds put: 2!" + fmt.Sprintf("\nSoak prepare: %d loggingTo: '%s'!\n", *soakCalls, s.path("ran")) + numbered(soakCallers, func(caller int) string {
		return fmt.Sprintf("!Soak methodsFor: 'callers'!\nname%d ^'caller %[1]d.'!\nown%[1]d ^0! !\n", caller)
	})
	s.image = testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Key: imageKey, FileIns: []string{code}})
	s.write(".ssh/config", "ServerAliveInterval 1\nServerAliveCountMax 3\n"+s.read(".ssh/config").text)
	// The MCP server's login is in a holder, and the tunnel has its own.
	s.write(configFile, sharedLoginProfile("soak", s.image.Port, "10m"))
	s.write("own.toml", remoteProfile("soak", s.image.Port))
	s.agent, s.tunnel = s.startAgent(), s.startTunnel()
	s.address = s.tunnel.await(listening)
	return s
}

func (s *soak) startTunnel() *process {
	return s.start("tunnel", "--config", s.path("own.toml"), "--listen", "0")
}

// call makes one call, over MCP for even callers and through the tunnel for odd ones.
func (s *soak) call(caller int, number int64) {
	own := fmt.Sprint("own", caller)
	tool, arguments := "source", fmt.Sprintf(`{"class_name":"Soak","selector":"name%d"}`, caller)
	line, want := fmt.Sprint("SOURCE Soak name", caller), fmt.Sprintf("^'caller %d.'", caller)
	switch kind := rand.New(rand.NewPCG(*soakSeed, uint64(number))).IntN(10); {
	case kind < 3:
		expression := fmt.Sprint("Soak tick: ", number)
		tool, arguments, line, want = "eval_smalltalk", evaluation(expression), "EVAL "+expression, fmt.Sprintf("'%d ran 1'", number)
	case kind < 4:
		source := fmt.Sprintf("%s ^%d", own, number)
		tool, arguments = "edit_method", fmt.Sprintf(`{"class_name":"Soak","selector":%q,"source":%q}`, own, source)
		line, want = "EDIT Soak "+own+" instance "+encoded(source), own
	case number%50 == 0:
		s.debugBriefly(number)
	}
	var text string
	var failed bool
	var err error
	if caller%2 == 0 {
		text, failed, err = s.agent.try(s.t.Context(), tool, arguments)
	} else {
		text, err = converse(s.address, line+"\n")
		failed = strings.HasPrefix(text, `{"status":"error"`)
	}
	if err != nil || (failed && !clearError.MatchString(text)) || (!failed && !strings.Contains(text, want)) {
		s.t.Errorf("caller %d, call %d, %s: %v %.300q", caller, number, line, err, text)
	}
	if failed {
		s.failed.Add(1)
		time.Sleep(50 * time.Millisecond)
	}
}

// debugBriefly holds a process, and mostly ends it. The others, and those whose replies are lost, are left to their leases.
func (s *soak) debugBriefly(number int64) {
	ask := func(arguments string) string {
		text, failed, err := s.agent.try(s.t.Context(), "debug", arguments)
		if err != nil || (failed && !clearError.MatchString(text) && !heldNoLonger.MatchString(text)) {
			s.t.Errorf("call %d, debug %s: %v %.300q", number, arguments, err, text)
		}
		return text
	}
	held := heldProcess.FindStringSubmatch(ask(`{"action":"start","expression":"self halt.\nSoak name.\nSoak name"}`))
	if held == nil {
		return
	}
	s.held.Add(1)
	for _, action := range [][]string{{"step_over", "resume"}, {"step_into", "terminate"}, {"frames"}}[number/50%3] {
		ask(`{"action":"` + action + `","process":` + held[1] + `}`)
	}
}

func (s *soak) work(caller int) {
	for number := s.next.Add(1); number <= int64(*soakCalls) && !s.t.Failed(); number = s.next.Add(1) {
		for number > s.allowed.Load() && s.t.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		s.call(caller, number)
		s.ended.Add(1)
	}
}

// runTo lets the callers go a little further, and returns while they are still at work.
func (s *soak) runTo(calls, further int) {
	s.allowed.Store(int64(calls + further))
	eventually(s.t, "the callers", func() bool { return s.ended.Load() >= int64(calls) || s.t.Failed() })
}

func (s *soak) awaitRecovery() {
	eventually(s.t, "both servers to reach the image", func() bool {
		_, failed, err := s.agent.try(s.t.Context(), "ping", `{}`)
		reply, _ := converse(s.address, "PING\n")
		return err == nil && !failed && strings.Contains(reply, "pong")
	})
}

// usage is what a process holds while nobody calls.
type usage struct{ descriptors, kib int }

func usageOf(pid int) usage {
	return usage{len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid)))), memory(pid, "VmRSS")}
}

// wantFlat allows for the connections that two servers keep idle, and for a heap that has not been collected yet.
func (s *soak) wantFlat(name string, pid int, early usage) {
	eventually(s.t, name+" to let go of its descriptors", func() bool { return usageOf(pid).descriptors <= early.descriptors+32 })
	late := usageOf(pid)
	s.t.Logf("%s: %d to %d descriptors, %s to %s", name, early.descriptors, late.descriptors, mib(early.kib), mib(late.kib))
	if late.kib > early.kib*3/2+16<<10 {
		s.t.Errorf("%s has grown", name)
	}
}

// goroutines ends a process to count them.
func goroutines(p *process) int {
	p.stop(syscall.SIGQUIT)
	return len(regexp.MustCompile(`(?m)^goroutine \d+ `).FindAllString(p.said.String(), -1))
}

func (s *soak) imageProcesses() int {
	return len(regexp.MustCompile(`"priority"`).FindAllString(s.run("processes", "--all", "--json").text, -1))
}

func TestSoak(t *testing.T) {
	s := startSoak(t)
	s.awaitRecovery()
	restingProcesses, restingAgent := s.imageProcesses(), s.startAgent()
	restingAgent.call("ping", `{}`)
	restingTunnel := s.startTunnel()
	ask(t, restingTunnel.await(listening), "PING\n").is(pong)
	resting := map[*process]int{s.agent.process: goroutines(restingAgent.process), s.tunnel: goroutines(restingTunnel)}

	var calling sync.WaitGroup
	t.Cleanup(calling.Wait)
	for caller := range soakCallers {
		calling.Go(func() { s.work(caller) })
	}
	// The first and the last tenth have no faults, and show what the processes hold.
	tenth := *soakCalls / 10
	s.runTo(tenth, 0)
	early := []usage{usageOf(s.agent.pid()), usageOf(s.tunnel.pid()), usageOf(s.image.PID), usageOf(s.awaitHolders(1)[0])}
	faults := []func(){s.link.Cut, s.link.Strand, s.bastion.Restart, s.app.Restart, s.image.Restart, s.killHolder}
	random, step := rand.New(rand.NewPCG(*soakSeed, 0)), 8*tenth / *soakFaults
	for fault := range *soakFaults {
		if fault%len(faults) == 0 {
			random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		}
		s.runTo(tenth+fault*step+step/2, step/2)
		faults[fault%len(faults)]()
		s.awaitRecovery()
	}
	s.runTo(9*tenth, 0)
	// sshd still holds the connections of the links that fell silent, and would until the image's idle time is over.
	s.link.Cut()
	s.awaitRecovery()
	failed := s.failed.Load()
	s.runTo(*soakCalls, 0)
	calling.Wait()
	t.Logf("%d calls and %d faults: %d clear errors, %d of them after the last fault", s.ended.Load(), *soakFaults, s.failed.Load(), s.failed.Load()-failed)

	if t.Logf("%d processes were held", s.held.Load()); s.held.Load() == 0 {
		t.Error("the debugger was never used")
	}
	eventually(t, "the held processes to end", func() bool {
		return s.run("eval", "CliBridgeServer current debugger all isEmpty").text == "Result: true\nClass: True\n" && s.run("processes", "debugged").text == ""
	})
	s.wantFlat("the MCP server", s.agent.pid(), early[0])
	s.wantFlat("the tunnel", s.tunnel.pid(), early[1])
	s.wantFlat("the image", s.image.PID, early[2])
	s.wantFlat("the holder", s.awaitHolders(1)[0], early[3])
	s.wantJournalToAgree()
	for p, atRest := range resting {
		// Each idle connection has a few.
		count := goroutines(p)
		if t.Logf("%s: %d goroutines, %d in a fresh one", p.command.Args[1], count, atRest); count > atRest+16*4 {
			t.Errorf("%s has leaked goroutines", p.command.Args[1])
		}
	}
	eventually(t, "the image's processes to end", func() bool { return s.imageProcesses() <= restingProcesses })
}

func (s *soak) wantJournalToAgree() {
	ran := map[string]int{}
	for _, number := range strings.Fields(s.read("ran").text) {
		if ran[number]++; ran[number] > 1 {
			s.t.Errorf("call %s ran twice", number)
		}
	}
	image := regexp.MustCompile(`"image":"([^"]*)","readOnly"`).FindStringSubmatch(s.run("ping", "--json").text)[1]
	possible := map[string][]string{}
	for _, item := range slices.Backward(s.journal()) {
		number, isTick := strings.CutPrefix(item.Text, "Soak tick: ")
		switch sent := item.Status == "done" || item.Status == "unknown"; {
		case isTick && ((item.Status == "done" && ran[number] == 0) || (!sent && ran[number] > 0)):
			s.t.Errorf("call %s ran %d times, and the journal says %s", number, ran[number], item.Status)
		case isTick:
			delete(ran, number)
		case sent && item.Image == image && len(item.Changes) > 0:
			change := item.Changes[0]
			if item.Status == "done" {
				possible[change.Selector] = nil
			} else if possible[change.Selector] == nil {
				possible[change.Selector] = []string{change.Selector + " ^0"}
			}
			possible[change.Selector] = append(possible[change.Selector], change.After.Text)
		}
	}
	if len(ran) > 0 {
		s.t.Errorf("%d calls ran that the journal lacks", len(ran))
	}
	for caller := range soakCallers {
		selector := "own" + strconv.Itoa(caller)
		source, _, _ := strings.Cut(s.agent.call("source", `{"class_name":"Soak","selector":"`+selector+`"}`).text, "\n\n\"Last changed by")
		if possible[selector] == nil {
			possible[selector] = []string{selector + " ^0"}
		}
		if !slices.Contains(possible[selector], source) {
			s.t.Errorf("the image has %q, and the journal %q", source, possible[selector])
		}
	}
}
