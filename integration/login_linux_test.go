package integration

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
	"clibridge/internal/testrig/original"
)

// sharedLoginProfile is remoteProfile with keep_login.
func sharedLoginProfile(name string, port int, idle string, lines ...string) string {
	return strings.Replace(remoteProfile(name, port, lines...), "] }", fmt.Sprintf("], keep_login = %q }", idle), 1)
}

// holders gives the processes that keep this user's logins.
func (u *user) holders() (pids []int) {
	for _, path := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if words, _ := os.ReadFile(path); strings.Contains(string(words), "\x00hold-logins\x00"+u.home+"/") {
			pids = append(pids, must(strconv.Atoi(filepath.Base(filepath.Dir(path)))))
		}
	}
	return pids
}

func (u *user) awaitHolders(count int) []int {
	u.t.Helper()
	var pids []int
	eventually(u.t, fmt.Sprint(count, " holders"), func() bool { pids = u.holders(); return len(pids) == count })
	return pids
}

func (u *user) killHolder() {
	u.t.Helper()
	pid := u.awaitHolders(1)[0]
	check(u.t, syscall.Kill(pid, syscall.SIGKILL))
	eventually(u.t, "the holder's death", func() bool { return !slices.Contains(u.holders(), pid) })
}

func (s *site) wantLogins(count int) {
	s.t.Helper()
	if s.bastion.Logins() != count || s.app.Logins() != count {
		s.t.Fatalf("%d logins at the bastion and %d at the host, want %d", s.bastion.Logins(), s.app.Logins(), count)
	}
}

func (s *site) awaitGoodbyes() {
	s.t.Helper()
	for _, server := range []*testrig.SSHD{s.bastion, s.app} {
		eventually(s.t, "each hop to be told", func() bool { return strings.Contains(server.Log(), "disconnected by user") })
	}
}

func (u *user) wantSeven(args ...string) {
	u.t.Helper()
	stdout, stderr := u.exits(0, append(args, "eval", "3 + 4")...)
	stdout.has("7")
	stderr.is("")
}

// TestSharedLogin gives each topic its own user and hops, and all of them one image.
func TestSharedLogin(t *testing.T) {
	t.Parallel()
	image := startBank(t, testrig.GNU)
	for name, topic := range map[string]func(*site){
		"without the key nothing is kept":            nothingIsKeptWithoutTheKey,
		"commands, MCP and tunnel share it":          everyKindOfProcessSharesTheLogin,
		"rules and journal stay with the caller":     rulesStayWithTheCaller,
		"starts at once give one holder":             startsAtOnceGiveOneHolder,
		"a broken holder costs only a login":         brokenHolderCostsOnlyALogin,
		"another version has its own":                anotherVersionHasItsOwnLogin,
		"only equal routes share":                    onlyEqualRoutesShare,
		"a change is not repeated after its death":   changeIsNotRepeatedAfterTheHoldersDeath,
		"a lost link is replaced":                    sharedLoginIsReplacedAfterALostLink,
		"the next command finds a connection":        nextCommandFindsAConnection,
		"it ends by itself":                          holderEndsByItself,
		"it has none of its starter's pipes":         holderHasNoneOfItsStartersPipes,
		"a folder that others can enter is not used": openFolderIsNotUsed,
		"login asks for a passphrase in a terminal":  loginAsksForAPassphrase,
		"login gives MCP a second factor":            loginGivesMCPASecondFactor,
		"a banner is in the error under MCP":         bannerIsInTheErrorUnderMCP,
		"a removed profile's login is closed":        removedProfilesLoginIsClosed,
		"Claude Code uses it behind a ProxyCommand":  claudeCodeUsesALoginBehindAProxyCommand,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newHops(t)
			s.image = image
			s.write(configFile, sharedLoginProfile("bank", image.Port, "10m"))
			topic(s)
		})
	}
}

func nothingIsKeptWithoutTheKey(s *site) {
	s.write(configFile, "default = 'bank'\n"+remoteProfile("bank", s.image.Port)+directProfile("near", s.image.Port))
	s.wantSeven()
	s.awaitGoodbyes()
	s.run("login", "near").has("needs no login")
	s.run("logout").is("No login was kept")
	s.fails(2, "login", "bnak").has("bank")
	s.fails(2, "login", "--idle", "0s").has("--idle")
	if s.exists(".clibridge/logins") {
		s.t.Error("the folder for holders was made")
	}
}

func everyKindOfProcessSharesTheLogin(s *site) {
	s.run("images").lacks("logged in")
	s.wantSeven()
	s.wantSeven()
	pid := fmt.Sprint(s.awaitHolders(1)[0])
	s.run("images").has("logged in")
	s.run("images", "--json").has(`"pid":` + pid)
	s.run("doctor").has("shared login", "process "+pid, "already open", "bastion")
	a := s.startAgent()
	a.eval("3 + 4").has("7")
	ask(s.t, s.start("tunnel", "--listen", "0").await(listening), "PING\n").is(pong)
	s.wantLogins(1)
	check(s.t, filepath.WalkDir(s.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			output{s.t, path, string(must(os.ReadFile(path)))}.lacks(imageKey)
		}
		return err
	}))
	s.run("logout", "bank").has("Logged out of")
	s.awaitGoodbyes()
	a.eval("3 + 4").has("7")
}

func rulesStayWithTheCaller(s *site) {
	s.write(configFile, sharedLoginProfile("open", s.image.Port, "10m")+sharedLoginProfile("locked", s.image.Port, "10m", "read_only = true"))
	s.wantSeven("-i", "open")
	s.fails(1, "-i", "locked", "eval", "3 + 4").has("read-only")
	s.run("-i", "locked", "ping")
	s.with("XDG_STATE_HOME="+s.path("elsewhere")).run("-i", "open", "eval", "40 + 2")
	s.read(".local/state/clibridge/journal-open.jsonl").has("3 + 4").lacks("40 + 2")
	s.read("elsewhere/clibridge/journal-open.jsonl").has("40 + 2")
	s.wantLogins(1)
}

func startsAtOnceGiveOneHolder(s *site) {
	var started []*process
	for range 6 {
		started = append(started, s.start("ping"))
	}
	for _, p := range started {
		if p.exitCode() != 0 {
			s.t.Error("a command has failed")
		}
	}
	s.wantLogins(1)
	s.awaitHolders(1)
}

func brokenHolderCostsOnlyALogin(s *site) {
	a := s.startAgent()
	a.call("ping", `{}`)
	s.killHolder()
	s.run("images").lacks("logged in")
	s.wantSeven()
	a.eval("3 + 4").has("7")
	s.wantLogins(2)

	pid := s.awaitHolders(1)[0]
	check(s.t, syscall.Kill(pid, syscall.SIGSTOP))
	defer func() { _ = syscall.Kill(pid, syscall.SIGCONT) }()
	s.wantSeven()
	s.wantSeven()
	s.wantLogins(3)
	ended, complaint := s.exits(1, "logout")
	ended.has("Logged out of")
	complaint.has("may still be open", "hold-logins")
}

func anotherVersionHasItsOwnLogin(s *site) {
	s.wantSeven()
	socket := must(filepath.Glob(s.path(".clibridge/logins/*-*")))[0]
	s.killHolder()
	check(s.t, os.Remove(socket))
	listener := must(net.Listen("unix", socket))
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, "clibridge holder 9\n")
			conn.Close()
		}
	}()
	s.wantSeven()
	s.wantLogins(2)
}

func onlyEqualRoutesShare(s *site) {
	s.wantSeven()
	s.with("SSH_AUTH_SOCK=" + s.path("another-agent")).wantSeven()
	s.wantLogins(2)

	testrig.WriteKey(s.t, s.path("stranger"))
	config := s.read(".ssh/config").text
	for settings, stage := range map[string]string{
		strings.Replace(config, s.app.IdentityFile, s.path("stranger"), 1): "login: refused",
		"Host app\n  User nobody\n" + config:                               "login: refused",
		"Host app\n  UserKnownHostsFile /dev/null\n" + config:              "is not known",
		"Host bastion\n  HostKeyAlias other\n" + config:                    "is not known",
	} {
		s.write(".ssh/config", settings)
		s.fails(3, "ping").has(stage)
	}

	s.write("relay", `[ "$AWS_PROFILE" = staging ] && exit 9; exec ssh -F `+s.path("plain")+` -W "$1" bastion`)
	s.write("plain", config)
	s.write(".ssh/config", "Host bastion\n  ProxyCommand sh "+s.path("relay")+" %h:%p\n"+config)
	s.with("AWS_PROFILE=production").wantSeven()
	s.with("AWS_PROFILE=staging").fails(3, "ping").has("ProxyCommand ended")
}

// Claude Code gives its servers variables of its own, which must not keep them from the login.
func claudeCodeUsesALoginBehindAProxyCommand(s *site) {
	config := s.read(".ssh/config").text
	s.write("plain", config)
	s.write(".ssh/config", "Host bastion\n  ProxyCommand ssh -F "+s.path("plain")+" -W %h:%p bastion\n"+config)
	s.write(".claude.json", fmt.Sprintf(`{"mcpServers":{"visualworks":{"type":"stdio","command":%q,"args":["mcp"]}}}`, binary))
	s.withClaude().run("login")
	s.converse("go").call("ping", `{}`)
	if s.app.Logins() != 1 {
		s.t.Fatalf("%d logins at the host", s.app.Logins())
	}
}

func changeIsNotRepeatedAfterTheHoldersDeath(s *site) {
	s.run("eval", "Smalltalk at: #Held put: 0")
	held := func() output { return ask(s.t, s.image.Addr, "AUTH:"+imageKey+" EVAL Smalltalk at: #Held\n") }
	p := s.start("--timeout", "80s", "eval", "Smalltalk at: #Held put: (Smalltalk at: #Held) + 1. (Delay forSeconds: 70) wait")
	eventually(s.t, "the change", func() bool { return strings.Contains(held().text, `"result":"1"`) })
	s.killHolder()
	if p.exitCode() != 1 {
		s.t.Error("a script might try again")
	}
	p.output().has("outcome unknown")
	s.run("changes", "--all").has("[outcome unknown]")
	held().has(`"result":"1"`)
}

func sharedLoginIsReplacedAfterALostLink(s *site) {
	s.setRemoteKey("an-old-key")
	s.fails(3, "ping").has("Invalid API key")
	s.setRemoteKey(imageKey)
	s.wantSeven()
	s.wantLogins(1)
	s.link.Cut()
	eventually(s.t, "the loss to show", func() bool { return !strings.Contains(s.run("images").text, "logged in") })
	s.wantSeven()
	s.wantLogins(2)
}

func nextCommandFindsAConnection(s *site) {
	port := testrig.StartLink(s.t, s.image.Addr)
	s.write(configFile, sharedLoginProfile("bank", port.Port, "10m"))
	s.wantSeven()
	eventually(s.t, "two connections to be opened ahead", func() bool { return port.Connections() >= 3 })
	// No new connection can reach the image now, and the key's file is gone.
	port.SetTarget(fmt.Sprint("127.0.0.1:", closedPort(s.t)))
	check(s.t, os.RemoveAll(filepath.Join(s.app.Home, ".clibridge")))
	s.wantSeven()

	port.Cut()
	port.SetTarget(s.image.Addr)
	s.run("ping")
	doctor, _ := s.exits(3, "doctor")
	doctor.has("key source", "does not exist")
}

func holderEndsByItself(s *site) {
	s.write(configFile, sharedLoginProfile("bank", s.image.Port, "1s"))
	s.wantSeven()
	s.awaitHolders(0)
	s.awaitGoodbyes()

	s.run("login", "--idle", "1h")
	check(s.t, os.RemoveAll(s.path(".clibridge")))
	s.awaitHolders(0)
}

func holderHasNoneOfItsStartersPipes(s *site) {
	reader, writer, err := os.Pipe()
	check(s.t, err)
	defer reader.Close()
	command := s.command(context.Background(), "ping")
	command.Stdout, command.Stderr, command.ExtraFiles = writer, writer, []*os.File{writer}
	check(s.t, command.Run())
	check(s.t, writer.Close())
	output{s.t, "ping", string(must(io.ReadAll(reader)))}.has("Connected")
	output{s.t, "its folder", must(os.Readlink(fmt.Sprintf("/proc/%d/cwd", s.awaitHolders(1)[0])))}.is("/")
}

func openFolderIsNotUsed(s *site) {
	s.wantSeven()
	s.wantPrivate(strings.TrimPrefix(must(filepath.Glob(s.path(".clibridge/logins/*-*")))[0], s.home))
	check(s.t, os.Chmod(s.path(".clibridge/logins"), 0o777))
	defer func() { _ = os.Chmod(s.path(".clibridge/logins"), 0o700) }()
	s.wantSeven()
	s.wantLogins(2)
	s.fails(3, "login").has("mode 700")
}

func removedProfilesLoginIsClosed(s *site) {
	near := directProfile("near", s.image.Port)
	s.write(configFile, near+remoteProfile("bank", s.image.Port))
	a := s.startAgent()
	a.call("ping", `{"image":"bank"}`)
	s.write(configFile, near+remoteProfile("renamed", s.image.Port, "read_only = true"))
	a.call("ping", `{"image":"renamed"}`)
	s.wantLogins(1)
	s.write(configFile, near)
	a.call("ping", `{}`)
	s.awaitGoodbyes()
}

// The holder's unused connections must not lead later commands to the server that has been replaced.
func TestUpgradeAndNewKeyThroughASharedLogin(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	s.write(configFile, sharedLoginProfile("bank", original.StartInImage(t, imageKey), "10m"))
	s.run("ping").has("original")
	s.run("upgrade", "--yes").has("Upgraded bank: gnu")
	for range 3 {
		s.run("ping").lacks("original")
	}
	s.run("rotate-key", "--yes")
	s.wantSeven()
	s.wantLogins(1)
}
