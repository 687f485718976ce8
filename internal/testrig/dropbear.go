package testrig

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/ssh"
)

// StartDropbear starts the Dropbear SSH server, and stops it when the test ends.
func StartDropbear(t testing.TB) *SSHD {
	t.Helper()
	s, dir := newAccount(t)
	hostKey := filepath.Join(dir, "host_key")
	printed, err := exec.Command(Tool(t, "dropbearkey"), "-t", "ed25519", "-f", hostKey).Output()
	mustWork(t, err)
	s.HostKey, _, _, _, err = ssh.ParseAuthorizedKey(printed[max(0, bytes.Index(printed, []byte("ssh-ed25519"))):])
	mustWork(t, err)

	program := Tool(t, "dropbear")
	s.daemon = &daemon{t: t, dir: dir, readyText: "Not backgrounding", loginText: "auth succeeded",
		command: func(port string) []string {
			return []string{program, "-F", "-E", "-s", "-r", hostKey, "-P", filepath.Join(dir, "pid"), "-p", "127.0.0.1:" + port}
		}}
	s.daemon.startOnFreePort()
	return s.at(s.daemon.port)
}
