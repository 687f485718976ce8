//go:build unix

package tunnel

import (
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

func wantGone(t *testing.T, pidFile string) {
	t.Helper()
	for field := range strings.FieldsSeq(read(t, pidFile)) {
		pid, err := strconv.Atoi(field)
		check(t, err)
		// Signal 0 only asks, and finds a zombie too.
		wantEqual(t, "child "+field, syscall.Kill(pid, 0), error(syscall.ESRCH))
	}
}

func TestProxyCommandCarriesTheLoginAndIsReaped(t *testing.T) {
	t.Parallel()
	server, pids := testrig.StartSSHD(t), filepath.Join(t.TempDir(), "pids")
	aws := script(t, "echo $$ >>"+pids+"\necho 'Starting session with SessionId: x'\nexec \"$@\"")
	route, pool, echo := routeTo(t, server, "ProxyCommand sh "+aws+" "+relayCommand()), newPool(t, Options{}), startEcho(t)
	check(t, echoThrough(t.Context(), pool, route, echo))
	server.Restart()
	check(t, echoThrough(t.Context(), pool, route, echo))
	check(t, pool.Close())
	wantEqual(t, "children", len(strings.Fields(read(t, pids))), 2)
	wantGone(t, pids)
}

func TestProxyCommandsComplaintIsInTheError(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	wantFailure(t, try(t, routeTo(t, server, "ProxyCommand sh "+script(t, "echo 'TargetNotConnected: i-1' >&2; exit 254"))),
		"box", login.StageConnect, "TargetNotConnected: i-1", "254")
	wantFailure(t, try(t, routeTo(t, server, "ProxyCommand /absent/aws %h")), "box", login.StageConnect, "/absent/aws")
}

func TestStubbornProxyCommandIsKilledWithItsChildren(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pids, fifo := filepath.Join(dir, "pids"), filepath.Join(dir, "fifo")
	check(t, syscall.Mkfifo(fifo, 0o600))
	stubborn := script(t, "trap '' HUP TERM; echo $$ >"+pids+"; echo 'waiting for SSO' >&2; sleep 300 >"+fifo+" & wait")
	route := routeTo(t, testrig.StartSSHD(t), "ConnectTimeout 2", "ProxyCommand sh "+stubborn)
	failed := make(chan error)
	go func() { failed <- try(t, route) }()
	read(t, fifo) // ends when the grandchild does
	wantFailure(t, <-failed, "box", login.StageConnect, "no answer within 2s", "waiting for SSO")
	wantGone(t, pids)
}
