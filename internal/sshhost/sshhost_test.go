package sshhost_test

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"clibridge/internal/sshhost"
	"clibridge/internal/testrig"
)

func TestOpenSSHCanOnlyForwardToTheTarget(t *testing.T) {
	defer goleak.VerifyNone(t)
	echo, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer echo.Close()
	go func() {
		if conn, err := echo.Accept(); err == nil {
			_, _ = io.Copy(conn, conn)
			conn.Close()
		}
	}()
	host, err := sshhost.Start(t.TempDir(), echo.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	if info, err := os.Stat(host.IdentityFile); err != nil || info.Mode() != 0o600 {
		t.Fatalf("the key file: %v, %v", info, err)
	}
	otherKey := filepath.Join(t.TempDir(), "key")
	testrig.WriteKey(t, otherKey)

	for want, arguments := range map[string][]string{
		"hello":                       {"-i", host.IdentityFile, "-W", echo.Addr().String()},
		"Permission denied":           {"-i", otherKey, "-W", echo.Addr().String()},
		"administratively prohibited": {"-i", host.IdentityFile, "-W", host.Addr},
		"this host only forwards":     {"-i", host.IdentityFile, "-T"},
	} {
		client := exec.CommandContext(t.Context(), testrig.Tool(t, "ssh"), append(arguments, "-Fnone", "-oBatchMode=yes",
			"-oIdentityAgent=none", "-oUserKnownHostsFile="+host.KnownHostsFile, "ssh://"+host.User+"@"+host.Addr)...)
		client.Stdin = strings.NewReader("hello")
		if output, _ := client.CombinedOutput(); !strings.Contains(string(output), want) {
			t.Errorf("ssh %v printed %q, want %q", arguments, output, want)
		}
	}
}
