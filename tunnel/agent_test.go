package tunnel

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

func startAgent(t *testing.T, keys ...string) (socket string) {
	t.Helper()
	socket = socketPath(t)
	startChild(t, socket, "ssh-agent", "-D", "-a", socket)
	for _, key := range keys {
		addToAgent(t, socket, key)
	}
	return socket
}

func addToAgent(t *testing.T, socket string, arguments ...string) {
	t.Helper()
	run(t, "env", append([]string{"SSH_AUTH_SOCK=" + socket, "ssh-add", "-q"}, arguments...)...)
}

func TestAgentIsFoundThroughTheEnvironment(t *testing.T) {
	server := testrig.StartSSHD(t)
	spec := withoutConfig(t, server)
	wantFailure(t, try(t, resolve(t, spec)), spec.Host, login.StageLogin, "SSH_AUTH_SOCK")
	t.Setenv("SSH_AUTH_SOCK", startAgent(t, server.IdentityFile))
	check(t, try(t, resolve(t, spec)))
}

func TestNamedKeyGoesBeforeAnAgentsMany(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	var keys []string
	for range 8 {
		keys = append(keys, newKey(t))
	}
	right := newKey(t, "-t", "rsa", "-b", "2048")
	authorize(t, server, right)
	agent := "IdentityAgent " + startAgent(t, append(keys, right)...)

	wantFailure(t, try(t, routeTo(t, server, agent, "IdentityFile none")), "box", login.StageLogin, "Too many", "Name it with IdentityFile")
	check(t, os.Remove(right))
	check(t, try(t, routeTo(t, server, agent, "IdentityFile "+right)))
	check(t, try(t, routeTo(t, server, agent, "IdentityFile "+right+".pub", "IdentitiesOnly yes")))
}

func TestIdentitiesOnlyKeepsTheAgentsOtherKeysBack(t *testing.T) {
	t.Parallel()
	server, key := testrig.StartSSHD(t), newKey(t)
	authorize(t, server, key)
	agent := "IdentityAgent " + startAgent(t, key)
	check(t, try(t, routeTo(t, server, agent)))
	wantFailure(t, try(t, routeTo(t, server, agent, "IdentitiesOnly yes")), "box", login.StageLogin, "refused")
}

func TestAgentThatFailsDoesNotHideOtherKeys(t *testing.T) {
	t.Parallel()
	server, unconfirmed, working := testrig.StartSSHD(t), newKey(t), newKey(t)
	authorize(t, server, unconfirmed, working)
	socket := startAgent(t)
	addToAgent(t, socket, "-c", unconfirmed) // with no one to confirm, the agent will not sign
	addToAgent(t, socket, working)
	check(t, try(t, routeTo(t, server, "IdentityAgent "+socket, "IdentityFile none")))
	check(t, try(t, routeTo(t, server, "IdentityAgent /absent/agent", "IdentityFile "+working)))
}

func TestLostLinkEndsTheWaitForAnAgent(t *testing.T) {
	t.Parallel()
	server, socket, dir := testrig.StartSSHD(t), socketPath(t), t.TempDir()
	link, asked := testrig.StartLink(t, server.Addr), filepath.Join(dir, "asked")
	undecided := script(t, "touch "+asked+"; while [ -e "+asked+" ]; do sleep 0.1; done")
	startChild(t, socket, "env", "SSH_ASKPASS="+undecided, "SSH_ASKPASS_REQUIRE=force", "ssh-agent", "-D", "-a", socket)
	addToAgent(t, socket, "-c", server.IdentityFile)
	route, failed := routeTo(t, server.Via(link), "IdentityAgent "+socket), make(chan error)
	go func() { failed <- echoThrough(t.Context(), newPool(t, Options{}), route, server.Addr) }()
	eventually(t, "the agent asks", func() bool { _, err := os.Stat(asked); return err == nil })
	link.Cut()
	wantFailure(t, <-failed, "box", login.StageLogin, "connection was closed")
}

// startLockedAgent answers nothing until unlock is called, like a password manager.
func startLockedAgent(t *testing.T, key string) (socket string, unlock func()) {
	t.Helper()
	behind, socket := startAgent(t, key), socketPath(t)
	listener, err := net.Listen("unix", socket)
	check(t, err)
	unlocked, unlock := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() {
		_ = Forward(t.Context(), listener, func(context.Context) (net.Conn, error) {
			<-unlocked.Done()
			return net.Dial("unix", behind)
		})
	})
	return socket, unlock
}

func TestAgentThatAPersonUnlocksIsWaitedFor(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	socket, unlock := startLockedAgent(t, server.IdentityFile)
	route := routeTo(t, server, "IdentityAgent "+socket, "IdentityFile "+newKey(t), "ServerAliveInterval 1", "ConnectTimeout 3")
	pool, echo := newPool(t, Options{}), startEcho(t)
	_ = awaitWaiting(t, pool, route, "may need unlocking")
	time.Sleep(3500 * time.Millisecond) // This is longer than a step of the login may take by itself.
	unlock()
	check(t, echoThrough(t.Context(), pool, route, echo))
	wantEqual(t, "broken logins", strings.Contains(server.Log(), "[preauth]"), false)
}

func TestLockedAgentDoesNotHoldUpAKeyOnDisk(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	socket, _ := startLockedAgent(t, newKey(t))
	check(t, try(t, routeTo(t, server, "IdentityAgent "+socket)))
}

// awaitWaiting makes impatient calls, until one says that the login waits for this. It returns that call's error.
func awaitWaiting(t *testing.T, pool *Pool, route *Route, phrase string) (err error) {
	t.Helper()
	echo := startEcho(t)
	eventually(t, "a call says "+phrase, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		err = echoThrough(ctx, pool, route, echo)
		return err != nil && strings.Contains(err.Error(), phrase)
	})
	return err
}
