package tunnel

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

// startMaster runs the user's ssh as a ControlMaster, and gives the line of ssh_config that leads to it.
func startMaster(t *testing.T, server *testrig.SSHD) (master *exec.Cmd, controlPath string) {
	t.Helper()
	socket := socketPath(t)
	controlPath = "ControlPath " + socket
	return startChild(t, socket, "ssh", "-F", configFileOf(t, hostBlock(t, "box", server, controlPath)), "-M", "-N", "box"), controlPath
}

func TestControlMasterCarriesAJump(t *testing.T) {
	t.Parallel()
	gate, box := testrig.StartSSHD(t), testrig.StartSSHD(t)
	_, controlPath := startMaster(t, gate)
	route := resolve(t, Spec{Host: "box", Jump: []string{"gate"}, ConfigFile: configFileOf(t,
		hostBlock(t, "gate", gate, controlPath, "ServerAliveInterval 1", "ServerAliveCountMax 10"), hostBlock(t, "box", box))})
	conn, err := newPool(t, Options{}).Dial(t.Context(), route, startEcho(t))
	check(t, err)
	defer conn.Close()
	time.Sleep(2500 * time.Millisecond) // Some keepalives go out meanwhile.
	echoBulk(t, conn)
	wantEqual(t, "logins, with the master's", gate.Logins(), 1)
}

func TestControlMasterCarriesRemoteFiles(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	_, controlPath := startMaster(t, server)
	route, pool := routeTo(t, server, controlPath), newPool(t, Options{})
	_, err := pool.WriteFile(t.Context(), route, "key", []byte("secret"))
	check(t, err)
	content, err := pool.ReadFile(t.Context(), route, "key")
	check(t, err)
	wantEqual(t, "content", string(content), "secret")
	wantEqual(t, "logins, with the master's", server.Logins(), 1)
}

func TestControlMasterOfAnotherUserIsPassedOver(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	_, controlPath := startMaster(t, server)
	logins := 1
	if os.Geteuid() == 0 { // Only root can give a socket away.
		check(t, os.Chown(strings.Fields(controlPath)[1], 65534, 65534))
		logins++
	}
	check(t, try(t, routeTo(t, server, controlPath)))
	wantEqual(t, "logins, with the master's", server.Logins(), logins)
}

func TestControlMasterThatEndsIsALostLinkAndIsReplaced(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	master, controlPath := startMaster(t, server)
	route, pool, echo := routeTo(t, server, controlPath), newPool(t, Options{}), startEcho(t)
	conn, err := pool.Dial(t.Context(), route, echo)
	check(t, err)
	defer conn.Close()
	check(t, master.Process.Kill())
	_, err = conn.Read(make([]byte, 1))
	wantFailure(t, err, "box", StageLink)
	check(t, echoThrough(t.Context(), pool, route, echo))
	wantEqual(t, "logins, with the master's", server.Logins(), 2)
}

func TestSilentControlMasterIsPassedOver(t *testing.T) {
	t.Parallel()
	server, socket := testrig.StartSSHD(t), socketPath(t)
	link := testrig.StartLink(t, server.Addr)
	config := configFileOf(t, hostBlock(t, "box", server.Via(link), "ControlPath "+socket))
	startChild(t, socket, "ssh", "-F", config, "-M", "-N", "box")
	link.Strand()
	check(t, try(t, routeTo(t, server.Via(link), "ControlPath "+socket, "ServerAliveInterval 1")))
	wantEqual(t, "logins, with the master's", server.Logins(), 2)
}
