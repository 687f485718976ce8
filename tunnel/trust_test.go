package tunnel

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

func TestLoginEndsAtItsNextUseOnceItsHostIsNoLongerTrusted(t *testing.T) {
	t.Parallel()
	gate, box, echo := testrig.StartSSHD(t), testrig.StartSSHD(t), startEcho(t)
	both := gate.KnownHostsLine + "\n" + box.KnownHostsLine + "\n"
	for _, c := range []struct{ known, hop, phrase string }{
		{both + "@revoked " + box.KnownHostsLine, "box", "revoked"},
		{both + "@revoked " + gate.KnownHostsLine, "gate", "revoked"},
		{gate.KnownHostsLine, "box", "is not known"},
	} {
		known := write(t, filepath.Join(t.TempDir(), "known"), both)
		route, pool := routeThrough(t, gate, box, "UserKnownHostsFile "+known), newPool(t, Options{})
		check(t, echoThrough(t.Context(), pool, route, echo))
		logins := box.Logins()
		write(t, known, "# an edit of no bearing\n"+both)
		check(t, echoThrough(t.Context(), pool, route, echo))
		write(t, known, c.known)
		wantFailure(t, echoThrough(t.Context(), pool, route, echo), c.hop, login.StageHostKey, c.phrase)
		wantEqual(t, "logins", box.Logins(), logins)
	}
}

func TestUnknownHostKeyIsNotRedialledUntilTheKnownHostsChange(t *testing.T) {
	t.Parallel()
	server, known := testrig.StartSSHD(t), filepath.Join(t.TempDir(), "known")
	link := testrig.StartLink(t, server.Addr)
	route, pool, echo := routeTo(t, server.Via(link), "UserKnownHostsFile "+known), newPool(t, Options{}), startEcho(t)
	pool.refusedPause = backoff{time.Hour, time.Hour}
	for range 5 {
		wantFailure(t, echoThrough(t.Context(), pool, route, echo), "box", login.StageHostKey, "is not known")
	}
	wantEqual(t, "connections", link.Connections(), 1)
	write(t, known, server.Via(link).KnownHostsLine)
	check(t, echoThrough(t.Context(), pool, route, echo))
}

// wantSameAsSSH requires that ssh and this package both log in, or that neither does.
func wantSameAsSSH(t *testing.T, want bool, server *testrig.SSHD, settings ...string) {
	t.Helper()
	wantConfigSameAsSSH(t, want, configFileOf(t, hostBlock(t, "box", server, append(settings, "BatchMode yes")...)))
}

func wantConfigSameAsSSH(t *testing.T, want bool, config string) {
	t.Helper()
	said, theirs := exec.Command("ssh", "-F", config, "box", "true").CombinedOutput()
	if ours := try(t, resolve(t, Spec{Host: "box", ConfigFile: config})); (theirs == nil) != want || (ours == nil) != want {
		t.Fatalf("with %s\nssh gives %v %s, and we give %v", read(t, config), theirs, said, ours)
	}
}

func TestRequiredRSASizeHoldsForTheHostsKeyAndTheUsers(t *testing.T) {
	t.Parallel()
	key := newKey(t, "-t", "rsa", "-b", "2048")
	rsaHost, other := testrig.StartSSHD(t, "HostKey "+key, "HostKeyAlgorithms rsa-sha2-512"), testrig.StartSSHD(t)
	rsaHost.KnownHostsLine = "* " + read(t, key+".pub")
	wantSameAsSSH(t, true, rsaHost, "RequiredRSASize 2048")
	wantSameAsSSH(t, false, rsaHost, "RequiredRSASize 3072")
	wantFailure(t, try(t, routeTo(t, rsaHost, "RequiredRSASize 3072", "Match all")), "box", login.StageHostKey, "2048 bits", "RequiredRSASize")

	authorize(t, other, key)
	wantSameAsSSH(t, true, other, "IdentityFile "+key)
	wantSameAsSSH(t, false, other, "IdentityFile "+key, "RequiredRSASize 3072")
}

func TestAgentKeyThatIsBoundToHostsLogsInThereAndNowhereElse(t *testing.T) {
	t.Parallel()
	key := newKey(t)
	gate, box := testrig.StartSSHD(t, "KexAlgorithms +diffie-hellman-group-exchange-sha256"), testrig.StartSSHD(t)
	authorize(t, gate, key)
	authorize(t, box, key)
	known := write(t, filepath.Join(t.TempDir(), "known"),
		"gate "+string(ssh.MarshalAuthorizedKey(gate.HostKey))+"box "+string(ssh.MarshalAuthorizedKey(box.HostKey)))
	for destinations, logsIn := range map[string]bool{"-h gate -h box": true, "-h gate": false} {
		socket := startAgent(t)
		addToAgent(t, socket, append(strings.Fields(destinations), "-H", known, key)...)
		both := "IdentityFile none\nBatchMode yes\nIdentityAgent " + socket
		wantConfigSameAsSSH(t, logsIn, configFileOf(t, hostBlock(t, "gate", gate, both), hostBlock(t, "box", box, both, "ProxyJump gate")))
		for _, exchange := range []string{"diffie-hellman-group-exchange-sha256", "ecdh-sha2-nistp256"} {
			check(t, try(t, routeTo(t, gate, both, "KexAlgorithms "+exchange)))
		}
	}
}

func TestRouteIsOutdatedOnlyByAnEditThatChangesIt(t *testing.T) {
	t.Parallel()
	const app = "Host app\nHostName primary.test\n"
	for edit, outdated := range map[string]bool{"Host other\nPort 2\n": false, "Host app\nHostName standby.test\n": true, "Prot 2\n": true} {
		dir := t.TempDir()
		route := resolve(t, Spec{Host: "app", ConfigFile: configFileOf(t, "Include "+dir+"/*.conf", app)})
		wantEqual(t, "outdated with no edit", route.Outdated(t.Context()), false)
		write(t, filepath.Join(dir, "first.conf"), edit)
		wantEqual(t, "outdated by "+edit, route.Outdated(t.Context()), outdated)
	}
}

func TestFirstLoginFollowsAnEditThatCameJustAfterResolve(t *testing.T) {
	t.Parallel()
	primary, standby := testrig.StartSSHD(t), testrig.StartSSHD(t)
	config := configFileOf(t, hostBlock(t, "box", primary))
	route := resolve(t, Spec{Host: "box", ConfigFile: config})
	write(t, config, read(t, configFileOf(t, hostBlock(t, "box", standby))))
	check(t, try(t, route))
	wantEqual(t, "logins at the former host", primary.Logins(), 0)
}
