package tunnel

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/login"
	"clibridge/internal/subprocess"
	"clibridge/internal/testrig"
)

func authorizedKeys(server *testrig.SSHD) string {
	return filepath.Join(server.Home, ".ssh", "authorized_keys")
}

// makesKey is shell code that replaces a key, and authorises only the new one.
func makesKey(key string, server *testrig.SSHD) string {
	return fmt.Sprintf("rm -f %[1]s; ssh-keygen -q -t ed25519 -N '' -f %[1]s </dev/null; cp %[1]s.pub %[2]s\n", key, authorizedKeys(server))
}

// wantLoginAfterEachLoss calls between, and cuts the link, before each further call.
func wantLoginAfterEachLoss(t *testing.T, route *Route, link *testrig.Link, between func()) {
	t.Helper()
	pool, echo := newPool(t, Options{}), startEcho(t)
	for range 3 {
		check(t, echoThrough(t.Context(), pool, route, echo))
		between()
		link.Cut()
	}
}

func TestCredentialsThatAProxyCommandMakesAreUsed(t *testing.T) {
	t.Parallel()
	authority, socket := newKey(t), startAgent(t)
	server, dir := testrig.StartSSHD(t, "TrustedUserCAKeys "+authority+".pub"), t.TempDir()
	link, key, certified := testrig.StartLink(t, server.Addr), filepath.Join(dir, "key"), newKey(t)
	for name, c := range map[string]struct{ code, setting string }{
		"key file":    {makesKey(key, server), "IdentityFile " + key},
		"agent":       {makesKey(key, server) + "export SSH_AUTH_SOCK=" + socket + "; ssh-add -qD; ssh-add -q " + key, "IdentityFile none\nIdentityAgent " + socket},
		"certificate": {fmt.Sprintf("ssh-keygen -q -s %s -I me -n %s %s.pub", authority, server.User, certified), "IdentityFile " + certified},
	} {
		t.Run(name, func(t *testing.T) {
			route := routeTo(t, server.Via(link), c.setting, "ProxyCommand sh "+script(t, c.code+"\nexec \"$@\"")+" "+relayCommand())
			wantLoginAfterEachLoss(t, route, link, func() { os.Remove(certified + "-cert.pub") })
		})
	}
	wantEqual(t, "refused logins", strings.Contains(server.Log(), "authenticating user"), false)
}

func TestKeyThatMatchExecPushesIsPushedAgainForEachLogin(t *testing.T) {
	t.Parallel()
	gate, box, dir := testrig.StartSSHD(t), testrig.StartSSHD(t), t.TempDir()
	link := testrig.StartLink(t, gate.Addr)
	var blocks []string
	for alias, server := range map[string]*testrig.SSHD{"gate": gate.Via(link), "box": box} {
		key := filepath.Join(dir, alias)
		blocks = append(blocks, fmt.Sprintf("Match originalhost %s exec \"sh %s\"\n", alias, script(t, makesKey(key, server))),
			hostBlock(t, alias, server, "IdentityFile "+key))
	}
	route := resolve(t, Spec{Host: "box", Jump: []string{"gate"}, ConfigFile: configFileOf(t, blocks...)})
	wantLoginAfterEachLoss(t, route, link, func() {
		write(t, authorizedKeys(gate), "")
		write(t, authorizedKeys(box), "")
	})
	wantEqual(t, "refused logins", strings.Contains(gate.Log()+box.Log(), "authenticating user"), false)
}

func TestNewLoginFollowsAnEditedConfig(t *testing.T) {
	t.Parallel()
	old, moved := testrig.StartSSHD(t), testrig.StartSSHD(t)
	link := testrig.StartLink(t, old.Addr)
	config := configFileOf(t, hostBlock(t, "box", old.Via(link)))
	wantLoginAfterEachLoss(t, resolve(t, Spec{Host: "box", ConfigFile: config}), link, func() { write(t, config, hostBlock(t, "box", moved)) })
	wantEqual(t, "logins at the old host", old.Logins(), 1)
	wantEqual(t, "logins at the new host", moved.Logins(), 1)
}

func TestUserWithADomainReachesAProxyCommand(t *testing.T) {
	t.Parallel()
	server, given := testrig.StartSSHD(t), filepath.Join(t.TempDir(), "given")
	relay := script(t, `printf %s "$1" >`+given+`; shift; exec "$@"`)
	config := configFileOf(t, hostBlock(t, "box", server, `User CORP\pat`, "ProxyCommand sh "+relay+" '%r@%h' "+relayCommand()))
	// The server has no such account, but has to hear of it.
	wantFailure(t, try(t, resolve(t, Spec{Host: "box", ConfigFile: config})), "box", login.StageLogin, "refused")
	wantEqual(t, "argument", read(t, given), `CORP\pat@127.0.0.1`)
	wantPhrases(t, server.Log(), `Invalid user CORP\`)
}

func TestApprovalLinkInABannerIsShownAndWaitedFor(t *testing.T) {
	t.Parallel()
	const link = "https://login.example.test/a/123"
	approved := make(chan struct{})
	server := startQuestioner(t, &ssh.ServerConfig{
		BannerCallback: func(ssh.ConnMetadata) string {
			return "\x1b[2J" + strings.Repeat("Notice. ", 100) + "\r\nVisit " + link
		},
		PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) {
			select {
			case <-approved:
			case <-t.Context().Done():
			}
			return &ssh.Permissions{}, nil
		},
	})
	said := &subprocess.Tail{Limit: 1 << 16}
	route, pool := routeTo(t, server, "ServerAliveInterval 1", "ConnectTimeout 3"), newPool(t, Options{Logger: slog.New(slog.NewTextHandler(said, nil))})
	failure := wantFailure(t, awaitWaiting(t, pool, route, link), "box", login.StageLogin, "A person")
	time.Sleep(3500 * time.Millisecond) // This is longer than a step of the login may take by itself.
	close(approved)
	wantFailure(t, echoThrough(t.Context(), pool, route, server.Addr), "box", login.StageForward)
	wantEqual(t, "banners shown", strings.Count(said.String(), link), 1)
	wantEqual(t, "has an escape", strings.Contains(failure, "\x1b") || strings.Contains(said.String(), `\x1b`), false)
}

func TestBannerOfARefusedLoginIsInTheError(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t, "Banner "+write(t, filepath.Join(t.TempDir(), "banner"), "Ask ops for access.\n"))
	check(t, try(t, routeTo(t, server)))
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+newKey(t))), "box", login.StageLogin, "Ask ops for access.")
}
