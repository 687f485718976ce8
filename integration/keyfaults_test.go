package integration

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

// restartable is a saved GNU image, which comes back on its port in a moment.
type restartable struct {
	home    *testrig.ImageHome
	process *testrig.ImageProcess
	port    int
}

func startRestartable(t *testing.T, env ...string) *restartable {
	image := &restartable{home: testrig.NewImageHome(t, testrig.GNU)}
	image.home.Env = env
	image.process, _ = startFromFile(image.home, image.home.LoadBridge())
	image.port = image.process.AwaitPort()
	return image
}

func (i *restartable) restart() {
	i.process.Stop()
	i.process = i.home.Resume([]string{i.home.Report(reportedPort)}, fmt.Sprintf("-clibridge:%d", i.port))
	i.process.AwaitPort()
}

// cut holds up the first request that has its word, before or after the image has answered it, and then drops the link.
type cut struct {
	word             string
	answered         bool
	reached, release chan struct{}
}

// startCutter relays to a port, and makes the cut that next holds.
func startCutter(t *testing.T, port int, next *atomic.Pointer[cut]) int {
	return serve(t, func(near net.Conn) {
		defer near.Close()
		far, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err != nil {
			return
		}
		defer far.Close()
		for requests, replies := bufio.NewReader(near), bufio.NewReader(far); ; {
			request, err := requests.ReadString('\n')
			pending := next.Load()
			cuts := pending != nil && strings.Contains(request, pending.word) && next.CompareAndSwap(pending, nil)
			var reply string
			if err == nil && (!cuts || pending.answered) {
				_, _ = io.WriteString(far, request)
				reply, err = replies.ReadString('\n')
			}
			if cuts {
				close(pending.reached)
				<-pending.release
			}
			if err != nil || cuts {
				return
			}
			_, _ = io.WriteString(near, reply)
		}
	}).Port
}

// faultyLink is a user whose commands can be stopped at any request.
type faultyLink struct {
	*user
	image *restartable
	port  int
	next  atomic.Pointer[cut]
}

func newFaultyLink(t *testing.T) *faultyLink {
	f := &faultyLink{user: newUser(t), image: startRestartable(t)}
	f.port = startCutter(t, f.image.port, &f.next)
	f.write(configFile, directProfile("bank", f.port))
	return f
}

// interrupt runs a command, and kills the link, the connector or the image at a request.
func (f *faultyLink) interrupt(victim, word string, answered bool, args ...string) {
	f.t.Logf("killing the %s at %s; answered: %t", victim, word, answered)
	at := &cut{word, answered, make(chan struct{}), make(chan struct{})}
	f.next.Store(at)
	command := f.start(args...)
	select {
	case <-at.reached:
	case <-command.ended:
		f.t.Fatalf("%v did not send %s", args, word)
	}
	switch victim {
	case "connector":
		command.stop(syscall.SIGKILL)
	case "image":
		f.image.restart()
	}
	close(at.release)
	if command.exitCode() == 0 || generatedKey.MatchString(command.said.String()) {
		f.t.Fatalf("%v has succeeded, or has shown a key", args)
	}
}

func eachFault(test func(victim string, answered bool)) {
	for _, victim := range []string{"link", "connector", "image"} {
		test(victim, false)
		test(victim, true)
	}
}

func (f *faultyLink) doctorReports(what string) {
	said, err := f.command(f.t.Context(), "doctor").CombinedOutput()
	if err == nil || !strings.Contains(string(said), what) {
		f.t.Fatalf("doctor does not fail with %q:\n%s", what, said)
	}
}

// keysInFiles gives all that look like keys in the user's configuration and key files.
func (f *faultyLink) keysInFiles() []string {
	keys := []string{imageKey}
	for _, path := range append(must(filepath.Glob(f.path(keysFolder+"/*"))), f.path(configFile)) {
		keys = append(keys, generatedKey.FindAllString(string(must(os.ReadFile(path))), -1)...)
	}
	return keys
}

func (f *faultyLink) workingKeys(keys []string) map[string]bool {
	working := map[string]bool{}
	for _, key := range keys {
		if strings.Contains(pingWith(f.t.(*testing.T), f.image.port, key).text, "pong") {
			working[key] = true
		}
	}
	return working
}

func TestRotationSurvivesAKillAtEachStep(t *testing.T) {
	t.Parallel()
	f := newFaultyLink(t)
	for _, step := range []string{`"step":"add"`, `"step":"store"`, `"step":"finish"`} {
		eachFault(func(victim string, answered bool) {
			f.interrupt(victim, step, answered, "rotate-key", "--yes")
			earlier := f.keysInFiles()
			if len(f.workingKeys(earlier)) == 0 {
				t.Fatal("no file has a key that works")
			}
			f.doctorReports("rotation is half done")
			f.run("rotate-key", "--yes")
			f.run("doctor").lacks("rotation")
			f.image.restart()
			key := generatedKey.FindString(f.read(configFile).text)
			if working := f.workingKeys(append(earlier, key)); len(working) != 1 || !working[key] {
				t.Fatalf("the profile has %s, and these work: %v", key, working)
			}
		})
	}
}

func TestPendingKeyThatAColleagueHasRetiredDoesNotComeBack(t *testing.T) {
	t.Parallel()
	f := newFaultyLink(t)
	f.write(configFile, fmt.Sprintf("[images.bank]\nport = %d\napi_key_file = '~/key'\n", f.port))
	f.write("key", imageKey)
	f.interrupt("connector", `"step":"store"`, false, "rotate-key", "--yes")
	retired := keyIn(t, f.path(pendingKey))

	colleague := f.with("XDG_STATE_HOME=" + f.path("colleague"))
	stdout, _ := colleague.exits(1, "doctor")
	stdout.has("accepts two keys")
	f.image.restart()
	colleague.run("rotate-key", "--yes")

	f.run("doctor").has("will not be used")
	f.run("rotate-key", "--yes")
	f.run("ping")
	pingWith(t, f.image.port, retired).has("AUTH_FAILED")
}

func TestAccessSurvivesAKillAtEachStep(t *testing.T) {
	t.Parallel()
	f := newFaultyLink(t)
	eachFault(func(victim string, answered bool) {
		f.interrupt(victim, `"action":"add"`, answered, "access", "add", "ana")
		f.doctorReports("`access add ana` is half done")
		key := strings.TrimSpace(f.run("access", "add", "ana").text)
		pingWith(t, f.image.port, key).has("pong")
		f.run("doctor")

		f.interrupt(victim, `"action":"remove"`, answered, "access", "remove", "ana")
		f.doctorReports("`access remove ana` is half done")
		f.run("access", "remove", "ana")
		pingWith(t, f.image.port, key).has("AUTH_FAILED")
		f.run("doctor")
	})
}
