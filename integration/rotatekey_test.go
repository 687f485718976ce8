package integration

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

const pendingKey = ".local/state/clibridge/keys/bank.pending"

var generatedKey = regexp.MustCompile(`vw_[0-9a-f]{32}`)

// startWithKeyFile starts an image that takes its key from the key file of a home folder, unless the environment has one.
func startWithKeyFile(t *testing.T, homeDir string, env ...string) (port int) {
	home := testrig.NewImageHome(t, testrig.GNU)
	home.Env = append([]string{"HOME=" + homeDir}, env...)
	return home.Run([]string{home.LoadBridge(), home.Report("(CliBridge startWithAuthOn: 0) port printString")}).AwaitPort()
}

func keyIn(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return strings.TrimSpace(string(content))
}

func pingWith(t *testing.T, port int, key string) output {
	return ask(t, fmt.Sprintf("127.0.0.1:%d", port), "AUTH:"+key+" PING\n")
}

// cut breaks a connection at the first request that has its word, before or after the image has answered it.
type cut struct {
	word     string
	answered bool
}

// startCutter relays to a port, and makes the cut that next holds.
func startCutter(t *testing.T, port int, next *atomic.Pointer[cut]) int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(near net.Conn) {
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
			if err != nil || (cuts && !pending.answered) {
				return
			}
			_, _ = io.WriteString(far, request)
			if reply, err := replies.ReadString('\n'); err == nil && !cuts {
				_, _ = io.WriteString(near, reply)
			} else {
				return
			}
		}
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go relay(near)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestRotateKeyOverSSH(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	port, keyFile := startWithKeyFile(t, s.app.Home), filepath.Join(s.app.Home, ".clibridge", "api-key")
	check(t, os.Chmod(keyFile, 0o644))
	s.write(configFile, remoteProfile("bank", port))
	a := s.startAgent()
	a.eval("3 + 4")

	s.fails(1, "rotate-key").has("no terminal", "--yes")
	s.run("rotate-key", "--dry-run").has("The image writes it to "+keyFile, "nothing was changed")
	pingWith(t, port, imageKey).has("pong")

	stdout, stderr := s.exits(0, "rotate-key", "--yes", "--verbose")
	key := keyIn(t, keyFile)
	if !generatedKey.MatchString(key) || must(os.Stat(keyFile)).Mode().Perm() != 0o600 || s.exists(pendingKey) {
		t.Fatalf("the key file holds %q, or others can read it, or the key has stayed on this machine", key)
	}
	stdout.has("refuses the old one").lacks("To do", key)
	stderr.lacks(key)
	s.read(bankJournal).has("SETKEY").lacks(key, "hidden-key")
	pingWith(t, port, imageKey).has("AUTH_FAILED")
	a.eval("3 + 4").is("7 (SmallInteger)")
}

func TestRotateKeySurvivesACutAtEachStep(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	var next atomic.Pointer[cut]
	port, keyFile := startWithKeyFile(t, s.app.Home), filepath.Join(s.app.Home, ".clibridge", "api-key")
	cutter := startCutter(t, port, &next)
	for _, profile := range []func() string{
		func() string { return remoteProfile("bank", cutter) },
		func() string {
			return fmt.Sprintf("[images.bank]\nport = %d\napi_key = %q\n", cutter, keyIn(t, keyFile))
		},
	} {
		for _, step := range []string{`"add"`, `"store"`, `"finish"`} {
			for _, answered := range []bool{false, true} {
				old := keyIn(t, keyFile)
				s.write(configFile, profile())
				next.Store(&cut{step, answered})
				s.fails(1, "rotate-key", "--yes").has("outcome unknown", s.path(pendingKey), "again")
				s.run("ping")
				key := keyIn(t, s.path(pendingKey))
				// A restart would read the key file.
				if stored := keyIn(t, keyFile); stored != old && stored != key {
					t.Fatalf("after a cut at %s, the key file holds %q", step, stored)
				}
				s.run("rotate-key", "--yes")
				s.run("ping")
				pingWith(t, port, key).has("pong")
				pingWith(t, port, old).has("AUTH_FAILED")
			}
		}
	}
}

func TestRotateKeyGoesOnWhenTheImageHasForgottenTheOldKey(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".clibridge/api-key", imageKey)
	var next atomic.Pointer[cut]
	u.write(configFile, directProfile("bank", startCutter(t, startWithKeyFile(t, u.home), &next)))
	next.Store(&cut{`"store"`, true})
	u.fails(1, "rotate-key", "--yes")

	restarted := startWithKeyFile(t, u.home)
	u.write(configFile, directProfile("bank", restarted))
	u.fails(3, "ping").has("Invalid API key")
	u.run("rotate-key", "--yes")
	u.run("ping")
}

func TestRotateKeyUpdatesEachKindOfProfile(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	port, keyFile := startWithKeyFile(t, s.app.Home), filepath.Join(s.app.Home, ".clibridge", "api-key")
	use := func(lines string) {
		s.write(configFile, fmt.Sprintf("# Mine.\n[images.bank]\nport = %d\n%s\n", port, lines))
	}
	const handedOver = ".local/state/clibridge/keys/bank.key"

	use(fmt.Sprintf("api_key = %q\nssh = { host = 'app', jump = ['bastion'] }", imageKey))
	terminal := s.inTerminal("rotate-key")
	terminal.answer("Go on?", "yes")
	terminal.answer("key file instead?", "yes")
	terminal.ends(0)
	s.read(configFile).has("# Mine.", "api_key_remote_file").lacks("api_key =")
	s.run("ping")

	copied := filepath.Join(s.app.Home, "copy")
	writeFile(t, copied, keyIn(t, keyFile))
	use("api_key_remote_file = 'copy'\nssh = { host = 'app', jump = ['bastion'] }")
	s.run("rotate-key", "--yes").has("Wrote the new key to copy on app")
	s.run("ping")

	s.write("key", keyIn(t, keyFile))
	use("api_key_file = '~/key'")
	s.run("rotate-key", "--yes").has("Wrote the new key to ~/key")
	s.wantPrivate("key")
	s.run("ping")

	// An image on another host has the same file, and keeps the old key.
	before := keyIn(t, keyFile)
	use("api_key_file = '~/key'\n[images.other]\napi_key_file = '~/key'\nssh.host = 'bastion'")
	s.run("rotate-key", "bank", "--yes")
	s.read("key").is(before)
	s.run("-i", "bank", "ping")

	use("api_key_env = 'BANK_KEY'")
	s.with("BANK_KEY="+keyIn(t, keyFile)).run("rotate-key", "--yes").has("To do: Set the variable BANK_KEY", s.path(handedOver))
	s.wantPrivate(handedOver)
	s.with("BANK_KEY=" + keyIn(t, s.path(handedOver))).run("ping")

	s.write("key", keyIn(t, keyFile))
	use(`api_key_command = ["cat", "~/key"]`)
	s.run("rotate-key", "--yes").has("To do: Set the secret that `cat` reads")

	s.write("servers.json", fmt.Sprintf(`{"servers": {"bank": {"host": "127.0.0.1", "port": %d, "apiKey": %q}}}`, port, keyIn(t, keyFile)))
	said := s.run("--config", "servers.json", "rotate-key", "--yes").has(`set "apiKey" of bank`)
	output{t, "the file", keyIn(t, said.group(`the key in (\S+)\. `))}.is(keyIn(t, keyFile))
}

func TestRotateKeyKeepsImagesThatShareTheKeyFileTogether(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".clibridge/api-key", imageKey)
	one, two, apart := startWithKeyFile(t, u.home), startWithKeyFile(t, u.home), startWithKeyFile(t, u.home, "CLIBRIDGE_API_KEY=another-key")
	profiles := directProfile("one", one) + directProfile("view", one, "read_only = true") + directProfile("down", closedPort(t)) +
		fmt.Sprintf("[images.apart]\nport = %d\napi_key = 'another-key'\n", apart)

	u.write(configFile, profiles+directProfile("two", two, "read_only = true"))
	u.fails(1, "rotate-key", "one", "--yes").has("two shares the key, and would be locked out")

	u.write(configFile, profiles+directProfile("two", two, "confirm = true"))
	u.run("rotate-key", "--each", "one,two", "--yes", "--move-key").has("It has got its new key together with one")
	u.read(configFile).lacks(imageKey, "vw_")
	pingWith(t, two, imageKey).has("AUTH_FAILED")

	shared := keyIn(t, u.path(".clibridge/api-key"))
	u.run("rotate-key", "apart", "--yes").has("To do: Set CLIBRIDGE_API_KEY")
	u.read(".clibridge/api-key").is(shared)
	u.run("--each", "one,view,two,apart", "ping")
}

func TestRotateKeyLeavesNoKeyInTheChangesFile(t *testing.T) {
	t.Parallel()
	u, home := newUser(t), testrig.NewImageHome(t, testrig.Squeak)
	u.write(configFile, fmt.Sprintf("[images.bank]\nport = %d\n", home.Run([]string{home.LoadBridge(), home.Report("(CliBridge startOn: 0) port printString")}).AwaitPort()))
	keyless := u.read(configFile).text
	u.run("rotate-key", "--yes").has("in memory", "To do: Save bank")
	key := keyIn(t, u.path(".local/state/clibridge/keys/bank.key"))
	u.run("eval", "3 + 4")
	output{t, "the changes file", keyIn(t, filepath.Join(home.Dir, "etoys.changes"))}.lacks(key)
	u.write(configFile, keyless)
	u.fails(3, "ping").has("Authentication required")
}

func TestRotateKeyRefusesWhatItCannotDoSafely(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, directProfile("old", startOriginal(t).Port)+directProfile("view", closedPort(t), "read_only = true")+
		"[images.far]\nhost = 'app.invalid'\n")
	u.fails(1, "rotate-key", "old", "--yes").has("clibridge upgrade")
	u.fails(1, "rotate-key", "view", "--yes").has("read-only")
	u.fails(1, "rotate-key", "far", "--yes").has("unencrypted", "--ssh app.invalid")
}

func TestSecondRotationWaitsForTheFirst(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	step := func(name string) output {
		return ask(t, image.Addr, "AUTH:"+imageKey+` CALL SETKEY {"step":"`+name+`","key":"a-colleague's-key"}`+"\n")
	}
	u.run("eval", "CliBridge limit: #newKeySeconds put: 3600")
	step("add").has(`"ok"`)
	u.fails(1, "rotate-key", "--yes").has("Somebody else is replacing the key", "The old key still works")

	u.run("eval", "CliBridge limit: #newKeySeconds put: 1")
	step("add").has(`"ok"`)
	time.Sleep(1100 * time.Millisecond)
	u.run("rotate-key", "--yes")
	u.run("ping")
	pingWith(t, image.Port, "a-colleague's-key").has("AUTH_FAILED")
}

func TestOneMachineRunsOneRotationOfAnImage(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	first := u.inTerminal("rotate-key", "--move-key=false")
	first.see("Go on?")
	u.fails(1, "rotate-key", "--yes").has("is under way")
	first.answer("", "yes")
	first.ends(0)
	u.run("ping")
}

func TestKeysOfNamesakesInTwoConfigurationsStayApart(t *testing.T) {
	t.Parallel()
	u, ports := newUser(t), map[string]int{}
	for _, name := range []string{"one.toml", "two.toml"} {
		port := startBank(t, testrig.GNU).Port
		u.write(name, fmt.Sprintf("[images.bank]\nport = %d\napi_key_env = 'KEY'\n", port))
		ports[u.with("KEY="+imageKey).run("--config", name, "rotate-key", "--yes").group(`the key in (\S+)\. `)] = port
	}
	if len(ports) != 2 {
		t.Fatalf("the keys are in %v", ports)
	}
	for file, port := range ports {
		pingWith(t, port, keyIn(t, file)).has("pong")
	}
}
