package testrig

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestRestartEndsSessionsAndKeepsKeys(t *testing.T) {
	for name, server := range map[string]*SSHD{"openssh": StartSSHD(t), "dropbear": StartDropbear(t)} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			WriteSSHConfig(t, home, map[string]*SSHD{"box": server.Via(StartLink(t, server.Addr))})
			for range 2 {
				client := exec.CommandContext(t.Context(), Tool(t, "ssh"), "-F", filepath.Join(home, ".ssh", "config"),
					"-oIdentityAgent=none", "-oBatchMode=yes", "box", "echo $HOME; exec sleep 20")
				output, err := client.StdoutPipe()
				mustWork(t, err)
				mustWork(t, client.Start())
				if line, _ := bufio.NewReader(output).ReadString('\n'); strings.TrimSpace(line) != server.Home {
					t.Fatalf("the login's home is %q, want %q\n%s", line, server.Home, server.Log())
				}
				server.Restart()
				if client.Wait() == nil {
					t.Fatal("the session outlived the restart")
				}
			}
			if server.Logins() != 2 {
				t.Fatalf("counted %d logins, want 2", server.Logins())
			}
		})
	}
}
