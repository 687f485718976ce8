package integration

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
	"clibridge/internal/wire"
)

const (
	keysFolder = ".local/state/clibridge/keys"
	pendingKey = keysFolder + "/bank.pending"
)

var generatedKey = regexp.MustCompile(`vw_[0-9a-f]{32}`)

// startWithKeyFile starts an image that takes its key from the key file of a home folder.
func startWithKeyFile(t *testing.T, homeDir string) (port int) {
	home := testrig.NewImageHome(t, testrig.GNU)
	home.Env = []string{"HOME=" + homeDir}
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

// rotatedKeyFile is where the bridge on a port keeps a rotated key.
func rotatedKeyFile(home string, port int) string {
	return filepath.Join(home, ".clibridge", strconv.Itoa(port), "api-key")
}

func TestRotateKeyOverSSH(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	port := startWithKeyFile(t, s.app.Home)
	keyFile := rotatedKeyFile(s.app.Home, port)
	s.write(configFile, remoteProfile("bank", port))
	a := s.startAgent()
	a.eval("3 + 4")

	s.fails(1, "rotate-key").has("no terminal", "--yes")
	s.run("rotate-key", "--dry-run").has("The image writes it to "+keyFile, "nothing was changed")
	pingWith(t, port, imageKey).has("pong")

	stdout, stderr := s.exits(0, "rotate-key", "--yes", "--verbose")
	key := keyIn(t, keyFile)
	if !generatedKey.MatchString(key) || must(os.Stat(keyFile)).Mode().Perm() != 0o600 || len(must(os.ReadDir(s.path(keysFolder)))) > 0 {
		t.Fatalf("the key file holds %q, or others can read it, or a key has stayed on this machine", key)
	}
	stdout.has("refuses the old one").lacks("To do", key)
	stderr.lacks(key)
	s.read(bankJournal).has("SETKEY").lacks(key, "hidden-key")
	pingWith(t, port, imageKey).has("AUTH_FAILED")
	a.eval("3 + 4").is("7 (SmallInteger)")

	// The colleague has nothing of this user's state. Only the first command tries the account's key.
	colleague := s.with("XDG_STATE_HOME=" + s.path("colleague"))
	colleague.run("ping")
	s.run("rotate-key", "--yes")
	colleague.run("ping")
	colleague.run("doctor")
	output{t, "the account's key file", keyIn(t, filepath.Join(s.app.Home, ".clibridge", "api-key"))}.is(imageKey)
}

func TestRotateKeyUpdatesEachKindOfProfile(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	port := startWithKeyFile(t, s.app.Home)
	keyFile := rotatedKeyFile(s.app.Home, port)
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
	before := keyIn(t, copied)
	s.run("rotate-key", "--yes").has("reads the new key")
	output{t, "a file that other images may need", keyIn(t, copied)}.is(before)
	s.run("ping")

	before = keyIn(t, keyFile)
	s.write("key", before)
	use("api_key_file = '~/key'")
	s.run("rotate-key", "--yes").has("Wrote the new key to ~/key")
	s.wantPrivate("key")
	s.read(keysFolder + "/bank.old").has(before)
	s.run("ping")

	// An image on another host has the same file, and keeps the old key.
	before = keyIn(t, keyFile)
	use("api_key_file = '~/key'\n[images.other]\napi_key_file = '~/key'\nssh.host = 'bastion'")
	s.run("rotate-key", "bank", "--yes")
	s.read("key").is(before)
	s.run("-i", "bank", "ping")

	use("api_key_env = 'BANK_KEY'")
	behind := s.with("BANK_KEY=" + keyIn(t, keyFile))
	behind.run("rotate-key", "--yes").has("To do: Set the variable BANK_KEY", s.path(handedOver))
	behind.fails(3, "ping").has("Invalid API key", "has left a key in "+s.path(handedOver))
	diagnosis, _ := behind.exits(3, "doctor")
	diagnosis.has("has left a key in " + s.path(handedOver))
	s.wantPrivate(handedOver)
	s.with("BANK_KEY=" + keyIn(t, s.path(handedOver))).run("ping")

	s.write("key", keyIn(t, keyFile))
	use(`api_key_command = ["cat", "~/key"]`)
	s.run("rotate-key", "--yes").has("To do: Set the secret that `cat` reads")

	s.write("servers.json", fmt.Sprintf(`{"servers": {"bank": {"host": "127.0.0.1", "port": %d, "apiKey": %q}}}`, port, keyIn(t, keyFile)))
	said := s.run("--config", "servers.json", "rotate-key", "--yes").has(`set "apiKey" of bank`)
	output{t, "the file", keyIn(t, said.group(`the key in (\S+)\. `))}.is(keyIn(t, keyFile))
}

func TestRotateKeyLeavesOtherImagesOfTheAccountAlone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".clibridge/api-key", imageKey)
	one, two := startWithKeyFile(t, u.home), startWithKeyFile(t, u.home)
	sharing := func(name string, port int) string {
		return fmt.Sprintf("[images.%s]\nport = %d\napi_key_file = '~/.clibridge/api-key'\n", name, port)
	}
	u.write(configFile, sharing("one", one)+directProfile("view", one, "read_only = true")+sharing("two", two)+sharing("down", closedPort(t)))
	u.run("rotate-key", "one", "--yes").has("still works for two:", "may still work for down,")
	u.read(".clibridge/api-key").is(imageKey)
	pingWith(t, two, imageKey).has("pong")
	u.run("--each", "one,view,two", "ping")

	u.run("rotate-key", "--each", "one,view,two", "--yes", "--dry-run")
	u.write(configFile, sharing("one", one)+sharing("again", one)+sharing("two", two)+sharing("down", closedPort(t)))
	stdout, stderr := u.exits(1, "rotate-key", "--each", "*", "--yes")
	stdout.has("It has got its new key together with").lacks("To do")
	stderr.has("Failed: down")
	u.run("--each", "one,two", "ping")
	pingWith(t, two, imageKey).has("AUTH_FAILED")
}

func TestRotatedKeyOutlastsARestartAndIsInNoSnapshot(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), startRestartable(t, "CLIBRIDGE_API_KEY="+imageKey)
	u.write(configFile, directProfile("bank", image.port))
	ana := strings.TrimSpace(u.run("access", "add", "ana").text)
	u.run("rotate-key", "--yes").has("no need to save").lacks("To do")
	key := keyIn(t, rotatedKeyFile(image.home.Dir, image.port))
	pingWith(t, image.port, ana).has("pong")
	u.run("save-image")
	image.restart()
	_, saved := image.home.Save()
	for _, secret := range []string{key, ana, wire.Digest(ana), imageKey} {
		if bytes.Contains(must(os.ReadFile(saved)), []byte(secret)) {
			t.Errorf("the saved image holds %s", secret)
		}
	}
	u.run("ping")
	u.run("access", "list").has("ana", "last used")
	pingWith(t, image.port, ana).has("pong")
	pingWith(t, image.port, imageKey).has("AUTH_FAILED")

	image.home.Env = []string{"CLIBRIDGE_API_KEY=set-on-purpose"}
	image.restart()
	pingWith(t, image.port, "set-on-purpose").has("pong")
	pingWith(t, image.port, key).has("AUTH_FAILED")
}

func TestRotateKeyThatCannotBeStoredChangesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".clibridge/api-key", imageKey)
	port := startWithKeyFile(t, u.home)
	u.write(configFile, directProfile("bank", port))
	u.run("rotate-key", "--yes")
	key := keyIn(t, rotatedKeyFile(u.home, port))
	writeFile(t, rotatedKeyFile(u.home, port)+".new/in the way", "")
	u.fails(1, "rotate-key", "--yes").has("Cannot write", "nothing was changed")
	output{t, "the key file", keyIn(t, rotatedKeyFile(u.home, port))}.is(key)
	u.run("doctor").lacks("rotation")

	// An upgrade turns the state folder off if its check fails. That must not keep anybody's access open.
	check(t, os.RemoveAll(rotatedKeyFile(u.home, port)+".new"))
	u.run("access", "add", "ana")
	u.run("eval", "CliBridgeCapabilities turnOff: #(#stateFolder)")
	u.fails(1, "rotate-key", "--yes").has("turned off", "nothing was changed")
	u.fails(1, "access", "add", "bob").has("turned off")
	u.run("access", "remove", "ana")
	u.run("doctor").lacks("rotation")
}

func TestRotateKeyOnSqueak(t *testing.T) {
	t.Parallel()
	u, home := newUser(t), testrig.NewImageHome(t, testrig.Squeak)
	port := home.Run([]string{home.LoadBridge(), home.Report("(CliBridge startOn: 0) port printString")}).AwaitPort()
	u.write(configFile, fmt.Sprintf("[images.bank]\nport = %d\n", port))
	u.fails(1, "access", "add", "ana").has("admits everybody")

	check(t, os.Chmod(home.Dir, 0o755))
	u.run("rotate-key", "--yes").has("in memory", "To do: Save bank")
	first := keyIn(t, u.path(keysFolder+"/bank.key"))
	ask(t, fmt.Sprintf("127.0.0.1:%d", port), "PING\n").has("AUTH_REQUIRED")
	u.fails(1, "access", "add", "ana").has("chmod 700")

	check(t, os.Chmod(home.Dir, 0o700))
	u.run("rotate-key", "--yes").lacks("To do")
	second := keyIn(t, rotatedKeyFile(home.Dir, port))
	u.run("eval", "3 + 4")
	output{t, "the changes file", keyIn(t, filepath.Join(home.Dir, "etoys.changes"))}.lacks(first, second)
}

// This image's state folder is not in the home of the account that the profile logs in to, as on Squeak.
func TestColleagueFollowsAKeyThatTheServerKeepsElsewhere(t *testing.T) {
	t.Parallel()
	s, image := newHops(t), startBank(t, testrig.GNU)
	writeFile(t, filepath.Join(s.app.Home, "key"), imageKey)
	s.write(configFile, strings.Replace(remoteProfile("bank", image.Port), "~/.clibridge/api-key", "~/key", 1))
	for _, colleague := range []string{"one", "two"} {
		s.run("rotate-key", "--yes").has("Wrote the new key to ~/.clibridge/")
		s.run("ping")
		s.with("XDG_STATE_HOME=" + s.path(colleague)).run("ping")
	}
}

func TestRotateKeyOfTheReleasedServerSparesTheSharedFile(t *testing.T) {
	t.Parallel()
	u, home := newUser(t), testrig.NewImageHome(t, testrig.GNU)
	shared := home.Write(".clibridge/api-key", imageKey)
	port := home.Run([]string{home.LoadReleasedBridge(testrig.LastRelease), home.Report("(CliBridge startWithAuthOn: 0) port printString")}).AwaitPort()
	u.write(configFile, fmt.Sprintf("[images.bank]\nport = %d\napi_key_file = %q\n", port, shared))
	u.run("rotate-key", "--yes").has("To do: Run `clibridge upgrade bank`")
	u.run("ping")
	pingWith(t, port, imageKey).has("AUTH_FAILED")
	output{t, "the account's key file", keyIn(t, shared)}.is(imageKey)
	u.fails(1, "access", "list").has("`clibridge upgrade bank`")
	u.fails(1, "access", "add", "ana").has("`clibridge upgrade bank`")
	u.fails(1, "replay").has("`clibridge upgrade bank`")
}

func TestPersonApprovesRotationOfAReadOnlyProfile(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.write(configFile, directProfile("bank", image.Port, "read_only = true"))
	for _, answer := range []struct {
		word, oldKey string
		code         int
	}{{"no", "pong", 1}, {"yes", "AUTH_FAILED", 0}} {
		terminal := u.inTerminal("rotate-key", "--yes")
		terminal.answer("Go on?", answer.word)
		terminal.ends(answer.code)
		pingWith(t, image.Port, imageKey).has(answer.oldKey)
	}
	u.read(bankJournal).has("approved at the terminal")
	u.run("ping")
	u.fails(1, "eval", "1").has("read-only")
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
