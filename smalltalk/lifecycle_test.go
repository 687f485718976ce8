package smalltalk_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
	"clibridge/smalltalk"
)

const portOfDefault = "CliBridge default port printString"

func (s server) expectNobody() {
	s.Helper()
	if socket, err := net.Dial("tcp", s.addr); err == nil {
		_ = socket.Close()
		s.Errorf("%s still listens", s.addr)
	}
}

// The subtests share one image, whose bridge needs its key throughout.
func TestLifeOfABridge(t *testing.T) {
	t.Parallel()
	onEach(t, dialects, func(t *testing.T, runtime testrig.Runtime) {
		const key = "key-from-the-environment"
		home := testrig.NewImageHome(t, runtime)
		home.Env = []string{"CLIBRIDGE_API_KEY=" + key}
		script := []string{home.LoadBridge(), "Smalltalk at: #AtFirst put: CliBridge default"}
		if runtime != testrig.GNU {
			script = append(script, "Smalltalk at: #Asked put: ([CliBridge startWithAuthOn: 0] on: Error do: [:e | e return: e messageText])",
				"CliBridge apiKey: '"+key+"'")
		}
		process := home.Run(append(script, home.Report("(CliBridge startWithAuthOn: 0) port printString")))
		port := process.AwaitPort()
		run := func(name string, check func(server)) {
			t.Run(name, func(t *testing.T) { check(serverAt(t, runtime, port, key)) })
		}
		run("loading starts nothing", func(s server) { s.evaluatesTo("AtFirst", "nil") })
		run("no key is made without a secure source", func(s server) {
			if runtime != testrig.GNU && !strings.Contains(s.eval("Asked"), "apiKey:") {
				s.Error("the bridge should ask for a key")
			}
		})
		run("starts again on other ports and addresses", func(s server) { restartOnOtherPlaces(s, port) })
		run("loads again through itself", func(s server) { loadAgain(s, home) })
		run("finds an SUnit that is loaded later", func(s server) { loadSUnitLater(s, home) })
		run("comes back after a snapshot", func(s server) { process = restartImage(s, home, process) })
		if strings.Contains(process.Output(), key) {
			t.Error("the key is in the output")
		}
	})
}

func restartImage(s server, home *testrig.ImageHome, process *testrig.ImageProcess) *testrig.ImageProcess {
	image := s.hello().Image
	s.eval("Smalltalk at: #Runs put: 0; at: #Gate put: Semaphore new")
	inFlight := s.session()
	inFlight.send(evalCall("Runs := 1. Gate wait. Runs := 2", `,"timeoutMs":600000`))
	s.await("Runs = 1")
	if s.runtime == testrig.GNU {
		process = saveAndResume(s, home, process)
	} else {
		announceRestart(s)
	}
	inFlight.expectEnd()
	if s.hello().Image != image {
		s.Error("the image came back as another")
	}
	s.withKey("").fails("AUTH_REQUIRED", "PING")
	s.evaluatesTo("Gate signal. (Delay forMilliseconds: 100) wait. Runs", "1")
	s.await("CliBridgeServer current connections clients size = 1")
	s.source("Object", "printString")
	return process
}

func saveAndResume(s server, home *testrig.ImageHome, process *testrig.ImageProcess) *testrig.ImageProcess {
	save, saved := home.Save()
	s.eval(save)
	s.ok("PING")
	process.Stop()
	if file, err := os.ReadFile(saved); err != nil || bytes.Contains(file, []byte(s.key)) {
		s.Errorf("the saved image is missing or holds the key: %v", err)
	}
	process = home.Resume([]string{home.Report(portOfDefault)})
	process.AwaitPort()
	return process
}

// squeakRestart sends what Squeak sends around a restart. Started with a script, it refuses to save an image.
const squeakRestart = `#(#ShutDownList #StartUpList) with: #(#shutDown: #startUp:) do: [:list :selector |
	Smalltalk send: selector toClassesNamedIn: ((SystemDictionary classPool at: list) select: [:each | each beginsWith: 'CliBridge']) with: true]`

func announceRestart(s server) {
	c := s.dial()
	c.send(evalCall(squeakRestart, ""))
	c.expectEnd()
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if socket, err := net.Dial("tcp", s.addr); err == nil {
			_ = socket.Close()
			return
		}
	}
}

func restartOnOtherPlaces(s server, port int) {
	idle := s.session()
	s.eval(fmt.Sprintf("CliBridge default stop. CliBridge startWithAuthOn: %d", port))
	idle.expectEnd()

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.Fatal(err)
	}
	defer taken.Close()
	s.fails("EXCEPTION", fmt.Sprintf("EVAL CliBridge startWithAuthOn: %d", taken.Addr().(*net.TCPAddr).Port))
	s.fails("EXCEPTION", "EVAL CliBridge startWithAuthOn: 0 address: '127.0.0'")

	other := s
	other.addr = "127.0.0.2:" + strconv.Itoa(port)
	other.expectNobody()
	s.eval(fmt.Sprintf("CliBridge startWithAuthOn: %d address: '127.0.0.2'", port))
	s.expectNobody()
	other.withKey("").fails("AUTH_REQUIRED", "PING")
	other.eval(fmt.Sprintf("CliBridge startWithAuthOn: %d", port))
}

func loadAgain(s server, home *testrig.ImageHome) {
	open := s.session()
	s.ok(evalCall(home.LoadBridge(), `,"timeoutMs":80000`))
	s.expect(open.ask("PING"), "")
	s.withKey("").fails("AUTH_REQUIRED", "PING")
}

func loadSUnitLater(s server, home *testrig.ImageHome) {
	if slices.Contains(s.hello().Capabilities, "tests") {
		s.Error("tests are offered without SUnit")
	}
	s.fails("UNSUPPORTED", `CALL TESTS {"package":"any"}`)
	s.eval(home.LoadSUnit())
	if !slices.Contains(s.hello().Capabilities, "tests") {
		s.Error("tests are not offered with SUnit")
	}
}

// The new objects take every free place in the object table, as those of a growing application do.
func TestImageThatHasGrownCanBeStartedAgain(t *testing.T) {
	t.Parallel()
	home := testrig.NewImageHome(t, testrig.GNU)
	save, _ := home.Save()
	grow := "Smalltalk at: #Orders put: (Array new: 200000). ObjectMemory globalGarbageCollect; finishIncrementalGC. " +
		"1 to: 200000 do: [:each | Orders at: each put: Object new]"
	awaitReport(t, home.Run([]string{home.LoadBridge(), grow + ". " + save, home.Report("'saved'")}), "saved")
	awaitReport(t, home.Resume([]string{home.Report("Orders size printString")}), "200000")
}

func TestCommandLineStartsASavedImage(t *testing.T) {
	t.Parallel()
	home := testrig.NewImageHome(t, testrig.GNU)
	save, _ := home.Save()
	awaitReport(t, home.Run([]string{home.LoadSUnit(), home.LoadBridge(), save, home.Report("'saved'")}), "saved")
	resume := func(key string) server {
		return serverAt(t, testrig.GNU, home.Resume([]string{home.Report(portOfDefault)}, "-clibridge:0").AwaitPort(), key)
	}

	s := resume("ignored")
	if !slices.Contains(s.hello().Capabilities, "tests") {
		t.Error("SUnit that was there before the bridge is not offered")
	}
	s.withKey("").eval("CliBridge apiKey: 'late'; resetApiKey")
	s.withKey("").fails("AUTH_REQUIRED", "PING")
	s.withKey("late").fails("AUTH_FAILED", "PING")

	home.Write(".clibridge/api-key", "from-the-file\n")
	s = resume("from-the-file")
	s.ok("PING")
	s.withKey("").fails("AUTH_REQUIRED", "PING")
	awaitReport(t, home.Resume([]string{home.Report("CliBridge default printString")}), "nil")
}

func TestCommandLineOnSqueak(t *testing.T) {
	t.Parallel()
	home := testrig.NewImageHome(t, testrig.Squeak)
	process := home.Run([]string{home.LoadBridge(), "CliBridge apiKey: 'given'", squeakRestart, home.Report(portOfDefault)}, "-clibridge:0")
	s := serverAt(t, testrig.Squeak, process.AwaitPort(), "given")
	s.ok("PING")
	s.withKey("").fails("AUTH_REQUIRED", "PING")
}

func awaitReport(t *testing.T, process *testrig.ImageProcess, want string) {
	t.Helper()
	if got := process.AwaitReport(); got != want {
		t.Fatalf("the image reported %q, want %q", got, want)
	}
}

func TestTakesOverFromTheOriginal(t *testing.T) {
	t.Parallel()
	withKeys, err := os.ReadFile("testdata/original.st")
	if err != nil {
		t.Fatal(err)
	}
	early := strings.NewReplacer(" requireAuth'", "'", " apiKey previousSources'", "'", "apiKey := aKey.", "", "requireAuth := aKey notNil.", "").
		Replace(string(withKeys))
	takeOver := func(t *testing.T, runtime testrig.Runtime, original, key string) server {
		home := testrig.NewImageHome(t, runtime)
		port := home.Run([]string{home.Load(original), "CliBridge pretendOn: 0 key: " + key, home.LoadBridge(), home.Report(portOfDefault)}).AwaitPort()
		return serverAt(t, runtime, port, "")
	}
	onEach(t, dialects, func(t *testing.T, runtime testrig.Runtime) {
		s := takeOver(t, runtime, string(withKeys), "'old-key'")
		s.fails("AUTH_REQUIRED", "PING")
		s.withKey("old-key").evaluatesTo("OriginalStopped & (CliBridge respondsTo: #pretendOn:key:) not & CliBridge class instVarNames isEmpty", "true")
	})
	takeOver(t, testrig.GNU, early, "nil").evaluatesTo("OriginalStopped", "true")
	s := takeOver(t, testrig.GNU, string(withKeys), "''")
	s.fails("AUTH_REQUIRED", "PING")
	s.withKey(" ").fails("AUTH_FAILED", "PING")
}

func TestLoadInstructions(t *testing.T) {
	t.Parallel()
	onEach(t, dialects, func(t *testing.T, runtime testrig.Runtime) {
		home := testrig.NewImageHome(t, runtime)
		home.Env = []string{"CLIBRIDGE_API_KEY=typed"}
		text, _ := smalltalk.FileIn(home.Dialect())
		lines := smalltalk.LoadInstructions(home.Dialect(), home.Write("it's here.st", text), 0)
		if runtime == testrig.Squeak {
			lines = "[" + lines + "] on: ProvideAnswerNotification do: [:prompt | prompt resume: 'typed']"
		}
		s := serverAt(t, runtime, home.Run([]string{lines, home.Report(portOfDefault)}).AwaitPort(), "typed")
		s.ok("PING")
		s.withKey("").fails("AUTH_REQUIRED", "PING")
	})
}

func TestFreshCopiesHaveEqualDigests(t *testing.T) {
	t.Parallel()
	onEach(t, testrig.GNUFirst(testrig.Squeak), func(t *testing.T, runtime testrig.Runtime) {
		image := testrig.StartImage(t, runtime, testrig.ImageOptions{})
		s := serverAt(t, runtime, image.Port, "")
		edited := func(sources ...string) (string, string) {
			for _, source := range sources {
				s.ok(call("EDIT", `{"class":"Bag","source":%s}`, source))
			}
			return s.digest(""), s.hello().Image
		}
		first, firstImage := edited("one ^1", "two ^2")
		image.Restart()
		second, secondImage := edited("two ^0", "two ^2", "one ^1")
		if first != second || firstImage == secondImage || len(first) > 200_000 {
			t.Errorf("equal digests: %t, of %d bytes; images %s and %s", first == second, len(first), firstImage, secondImage)
		}
	})
}
