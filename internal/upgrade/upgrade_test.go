package upgrade

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"clibridge/bridge"
	"clibridge/internal/testrig"
	"clibridge/internal/testrig/original"
	"clibridge/internal/verify"
	"clibridge/internal/wire"
	"clibridge/smalltalk"
)

const imageKey = "upgrade-key-0123456789"

func dial(ctx context.Context, port int) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port))
}

// newUpgrader has one evaluation in place of verify, which the tests of the command run in full.
func newUpgrader(port int) *Upgrader {
	return &Upgrader{
		Target: Target{Port: port, Dial: dial, Keys: []string{imageKey}, Timeout: time.Minute}, Sources: smalltalk.NewUpgrade,
		Begin: func(Step) {}, Done: func(Step, time.Duration) {},
		Verify: func(ctx context.Context, target verify.Target) (verify.Report, error) {
			value, err := target.Client.Eval(ctx, smalltalk.InTrial("Transcript showCr: 'trial'. CliBridgeServer current class"), bridge.Job{})
			if err == nil && value.Result != "CliBridgeTrialServer" {
				err = errors.New("verify reached " + value.Result)
			}
			return verify.Report{}, err
		},
	}
}

func evaluate(t *testing.T, port int, expression string) string {
	t.Helper()
	u := newUpgrader(port)
	value, err := u.evaluate(t.Context(), u.mainClient(), expression)
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func editSources(edit func(*smalltalk.Upgrade)) func(*Upgrader) {
	return func(u *Upgrader) {
		u.Sources = func(d smalltalk.Dialect) (smalltalk.Upgrade, error) {
			sources, err := smalltalk.NewUpgrade(d)
			edit(&sources)
			return sources, err
		}
	}
}

// firstHalf ends between two classes' methods.
func firstHalf(fileIn string) string {
	return fileIn[:len(fileIn)/2+strings.Index(fileIn[len(fileIn)/2:], "! !\n")+len("! !\n")]
}

// cuttingConn is a link that breaks once a request with a certain word has gone out, or just before.
type cuttingConn struct {
	net.Conn
	word      string
	delivered bool
	down      *atomic.Bool
}

func (c cuttingConn) Write(line []byte) (int, error) {
	if !bytes.Contains(line[:min(len(line), 200)], []byte(c.word)) {
		return c.Conn.Write(line)
	}
	c.down.Store(true)
	if c.delivered {
		_, _ = c.Conn.Write(line)
	}
	_ = c.Close()
	return len(line), nil
}

func cutAt(word string, delivered, staysDown bool) func(*Upgrader) {
	return func(u *Upgrader) {
		var down atomic.Bool
		u.Target.Dial = func(ctx context.Context, port int) (net.Conn, error) {
			if staysDown && down.Load() {
				return nil, errors.New("the link is down")
			}
			socket, err := dial(ctx, port)
			return cuttingConn{socket, word, delivered, &down}, err
		}
	}
}

var faults = []struct {
	name   string
	step   Step
	inject func(*Upgrader)
	says   string
}{
	{"the link breaks", Load, cutAt("[| text |", false, false), "outcome unknown"},
	{"the trial loads in part", Start, editSources(func(s *smalltalk.Upgrade) { s.Trial = firstHalf(s.Trial) }), "did not load to its end"},
	{"the spare port is closed", Start, func(u *Upgrader) {
		u.Target.Dial = func(ctx context.Context, port int) (net.Conn, error) {
			if port != u.Target.Port {
				return nil, errors.New("administratively prohibited")
			}
			return dial(ctx, port)
		}
	}, "prohibited"},
	{"a check fails", Verify, func(u *Upgrader) {
		u.Verify = func(context.Context, verify.Target) (verify.Report, error) {
			return verify.Report{Rows: []verify.Row{{Verdict: verify.Failed}}}, nil
		}
	}, "1 check failed"},
	{"the server loads in part", Switch, editSources(func(s *smalltalk.Upgrade) { s.Server = firstHalf(s.Server) }), "did not load to its end"},
	{"the new server refuses the key", Confirm, editSources(func(s *smalltalk.Upgrade) {
		s.Server += "!CliBridgeKeys methodsFor: 'testing'!\ncredentialFor: bytes ^nil! !\n"
	}), "Invalid API key"},
}

var oldServers = map[string]func(*testing.T) (port int){
	"released": func(t *testing.T) int {
		return testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Release: testrig.LastRelease, Key: imageKey}).Port
	},
	"original": func(t *testing.T) int { return original.StartInImage(t, imageKey) },
}

func eachOldServer(t *testing.T, test func(t *testing.T, port int)) {
	t.Parallel()
	for name, start := range oldServers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

const (
	// fingerprint counts the code of the classes that OldClasses holds, and what depends on the image's snapshots.
	fingerprint = `Transcript showCr: 'old'. {ObjectMemory dependents size. OldClasses inject: 0 into: [:sum :class | ` +
		`(class selectors inject: sum into: [:inner :each | inner + (class >> each) numBytecodes]) + class class selectors size]}`
	noteClasses  = `Smalltalk at: #OldClasses put: (Object allSubclasses select: [:each | each isClass and: ['CliBridge*' match: each name]]). nil`
	trialClasses = `Object allSubclasses count: [:each | each isClass and: ['CliBridgeTrial*' match: each name]]`
)

func wantUpgraded(t *testing.T, port int) {
	t.Helper()
	build, _ := smalltalk.Build(smalltalk.GNU)
	if server, err := newUpgrader(port).ping(t.Context()); err != nil || server.Build != build {
		t.Fatalf("the server is %+v (%v)", server, err)
	}
	if got, want := evaluate(t, port, "Transcript showCr: 'new'. {CliBridge default port. "+trialClasses+"}"), "("+strconv.Itoa(port)+" 0 )"; got != want {
		t.Fatalf("the port and the number of trial classes are %s, not %s", got, want)
	}
}

func TestOldServerSurvivesAFailureAtEachStep(t *testing.T) {
	eachOldServer(t, func(t *testing.T, port int) {
		old, _ := newUpgrader(port).ping(t.Context())
		evaluate(t, port, noteClasses)
		before := evaluate(t, port, fingerprint)
		for _, fault := range faults {
			u := newUpgrader(port)
			fault.inject(u)
			failure, failed := errors.AsType[*Failure](u.Run(t.Context()))
			if !failed || failure.Step != fault.step || failure.TrialLeft ||
				!strings.Contains(failure.Error(), fault.says) || !strings.Contains(failure.Error(), "The old server is still serving") {
				t.Fatalf("%s: %v", fault.name, failure)
			}
			if now := failure.Serving; now.Original != old.Original || now.Build != old.Build || now.Image != old.Image {
				t.Fatalf("%s: the server is %+v, and was %+v", fault.name, now, old)
			}
			if after, left := evaluate(t, port, fingerprint), evaluate(t, port, trialClasses); after != before || left != "0" {
				t.Fatalf("%s: the old server was %s and is %s, with %s trial classes", fault.name, before, after, left)
			}
		}
		if err := newUpgrader(port).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantUpgraded(t, port)
	})
}

func TestUpgradeGoesOnAfterTheLinkWasLost(t *testing.T) {
	eachOldServer(t, func(t *testing.T, port int) {
		for _, word := range []string{"startBuild:", "switchToBuild:"} {
			u := newUpgrader(port)
			cutAt(word, true, true)(u)
			failure, failed := errors.AsType[*Failure](u.Run(t.Context()))
			if !failed || !strings.Contains(failure.Error(), "cannot be reached now") || !strings.Contains(failure.Hint(), "again") {
				t.Fatalf("cut at %s: %v", word, failure)
			}
			if !failure.LostLink() {
				t.Errorf("after a cut at %s, the outcome counts as known", word)
			}
		}
		u := newUpgrader(port)
		client := u.mainClient()
		defer client.Close()
		left, err := HasLeftovers(t.Context(), client)
		if bridge.CodeOf(err) == wire.Busy { // It met the switch.
			left, err = HasLeftovers(t.Context(), client)
		}
		if !left {
			t.Fatalf("the trial copy was not found: %v", err)
		}
		if err := u.RemoveLeftovers(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantUpgraded(t, port)
	})
}

// pingUntil sends the right key on new connections, and gives the replies that were not a pong.
func pingUntil(done <-chan struct{}, port int) (pings int, failures []string) {
	for ; ; pings++ {
		select {
		case <-done:
			return pings, failures
		case <-time.After(10 * time.Millisecond):
		}
		socket, err := dial(context.Background(), port)
		if err != nil {
			return pings, append(failures, err.Error())
		}
		_, _ = io.WriteString(socket, "AUTH:"+imageKey+" PING\n")
		reply, _ := io.ReadAll(socket)
		_ = socket.Close()
		if !bytes.Contains(reply, []byte("pong")) && !bytes.Contains(reply, []byte(wire.Busy)) {
			failures = append(failures, string(reply))
		}
	}
}

func TestRightKeyIsNeverRefusedDuringAnUpgrade(t *testing.T) {
	t.Parallel()
	for _, release := range testrig.Releases {
		t.Run(string(release), func(t *testing.T) {
			t.Parallel()
			port := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Release: release, Key: imageKey}).Port
			done := make(chan struct{})
			go func() {
				defer close(done)
				if err := newUpgrader(port).Run(t.Context()); err != nil {
					t.Error(err)
				}
			}()
			if pings, failures := pingUntil(done, port); pings == 0 || len(failures) > 0 {
				t.Errorf("of %d pings, these failed: %q", pings, failures)
			}
			<-done
			wantUpgraded(t, port)
		})
	}
}

func TestCapabilityThatFailsItsCheckIsTurnedOff(t *testing.T) {
	t.Parallel()
	home := testrig.NewImageHome(t, testrig.GNU)
	port := home.Run([]string{home.LoadReleasedBridge(testrig.LastRelease), "CliBridge apiKey: '" + imageKey + "'",
		home.Report("(CliBridge startOn: 0) port printString")}).AwaitPort()
	u := newUpgrader(port)
	u.Verify = func(ctx context.Context, target verify.Target) (verify.Report, error) {
		_, err := target.Client.Eval(ctx, smalltalk.InTrial("CliBridgeServer current folder append: #[1] to: 'left'"), bridge.Job{})
		return verify.Report{Rows: []verify.Row{{Verdict: verify.Failed, Capability: "references"}, {Verdict: verify.Passed, Capability: "processes"}}}, err
	}
	if err := u.Run(t.Context()); err != nil || !slices.Equal(u.TurnedOff, []string{"references"}) {
		t.Fatalf("turned off %v: %v", u.TurnedOff, err)
	}
	client := u.mainClient()
	defer client.Close()
	if server, err := client.Ping(t.Context()); err != nil || server.Can("references") || !server.Can("processes") {
		t.Errorf("the server offers %v: %v", server.Capabilities, err)
	}
	socket, _ := dial(t.Context(), port)
	defer socket.Close()
	_, _ = io.WriteString(socket, "AUTH:"+imageKey+` CALL REFERENCES {"name":"Object"}`+"\n")
	if reply, _ := io.ReadAll(socket); !bytes.Contains(reply, []byte("is turned off")) {
		t.Errorf("REFERENCES gave %.200s", reply)
	}
	if left, _ := filepath.Glob(filepath.Join(home.Dir, ".clibridge", "trial*")); len(left) > 0 {
		t.Errorf("the trial copy has left %v", left)
	}
}
