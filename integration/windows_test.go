//go:build wine

// These tests run the Windows binary under wine. `make test-windows` runs them.

package integration

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

// windows is a site whose user is on Windows. The home is that of the account, as there is no HOME.
type windows struct {
	*site
	wine string
}

func startWindows(t *testing.T) windows {
	mask := syscall.Umask(0o022) // A stricter one would make every file private.
	t.Cleanup(func() { syscall.Umask(mask) })
	w := windows{newHops(t), testrig.Tool(t, "wine")}
	w.image = startBank(t, testrig.GNU)
	prefix := w.path("wine")
	w.user = w.with("WINEPREFIX="+prefix, "USER=pat", "PATH=/usr/bin:/bin")
	// This ends the processes of this prefix, and no others.
	t.Cleanup(func() { _ = w.running(testrig.Tool(t, "wineserver")).command(context.Background(), "-k").Run() })
	// Its services would hold on to the pipes of the first program, so that one gets none.
	check(t, w.running(w.wine).command(context.Background(), "cmd", "/c", "ver").Run())
	server := w.running(testrig.Tool(t, "wineserver"))
	check(t, server.command(context.Background(), "-w").Run())
	check(t, server.command(context.Background(), "-p").Run())
	check(t, w.running(w.wine).command(context.Background(), "cmd", "/c", "ver").Run())

	programs := filepath.Join(prefix, "drive_c", "windows")
	build := exec.Command("go", "build", "-o", programs, "../cmd/clibridge", "./testdata/winpeer")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0"), t.Output()
	check(t, build.Run())
	w.write("clibridge", "#!/bin/sh\nexec "+w.wine+" clibridge.exe \"$@\"\n")
	check(t, os.Chmod(w.path("clibridge"), 0o700))
	w.user = w.running(w.path("clibridge"))
	w.home = filepath.Join(prefix, "drive_c", "users", "pat")

	w.write(".ssh/known_hosts", w.bastion.KnownHostsLine+"\r\n"+w.app.KnownHostsLine+"\r\n")
	config := "Host app\r\n  ProxyJump bastion\r\n"
	for alias, server := range map[string]*testrig.SSHD{"bastion": w.bastion, "app": w.app} {
		w.write(".ssh/"+alias, string(must(os.ReadFile(server.IdentityFile))))
		config += fmt.Sprintf("Host %s\r\n  HostName 127.0.0.1\r\n  Port %d\r\n  User %s\r\n  IdentityFile ~/.ssh/%[1]s\r\n", alias, server.Port, server.User)
	}
	w.write(".ssh/config", config)
	return w
}

// withoutProgramData runs a line of cmd.exe as Claude's desktop programs would start it.
func (w windows) withoutProgramData(line string) output {
	w.write("run.bat", "@set ProgramData=\r\n@set ALLUSERSPROFILE=\r\n@"+line+"\r\n")
	return w.running(w.wine).run("cmd", "/c", "run.bat")
}

func TestWindows(t *testing.T) {
	shared := startWindows(t)
	shared.run("setup", "--yes", "--image", "bank", "--ssh", "app", "--port", fmt.Sprint(shared.image.Port),
		"--register=false").has("Ready.")
	for name, topic := range map[string]func(windows){
		"set-up gives a profile that works over two hops": windowsProfileWorks,
		"MCP edits a method and reverts it":               windowsAgentEditsAndReverts,
		"files load as they are saved and named there":    windowsFilesLoad,
		"verify passes":                                    windowsVerifyPasses,
		"the tunnel serves only its owner":                 windowsTunnelServesOnlyItsOwner,
		"files that hold keys are private":                 windowsKeyFilesArePrivate,
		"the working folder is not the system's":           windowsWorkingFolderIsNotTheSystems,
		"ssh.exe is given ProgramData":                     windowsSSHIsGivenProgramData,
		"a ProxyCommand ends with all that it has started": windowsProxyCommandEndsWhole,
	} {
		t.Run(name, func(t *testing.T) {
			s := *shared.site
			s.user = s.with()
			s.t = t
			topic(windows{&s, shared.wine})
		})
	}
}

func windowsProfileWorks(w windows) {
	w.run("eval", "3 + 4").has("7")
	w.run("doctor").has("bastion", "app", `C:\users\pat`)
}

func windowsAgentEditsAndReverts(w windows) {
	a := w.startAgent()
	a.call("edit_method", `{"class_name":"BankTeller","side":"class","selector":"float","source":"float\r\n\t^5"}`)
	a.eval("BankTeller float").has("5")
	a.call("revert", `{}`)
	a.eval("BankTeller float").has("90")
}

func windowsFilesLoad(w windows) {
	w.write("[src]/Van.st", classicClass("Object", "Van", ""))
	w.write("[src]/Cab.st", classicClass("Object", "Cab", ""))
	w.run("file-in", `[src]\*.st`, "--dry-run").has("created class Van", "created class Cab")
	w.write("marked", "\uFEFFHost box\r\n HostName 127.0.0.1\r\n Port 1\r\n")
	w.write("marked.toml", "[images.box.ssh]\nhost = 'box'\nconfig_file = '~/marked'\n")
	w.fails(3, "--config", "marked.toml", "ping").has("127.0.0.1:1")
}

// It may take longer than one command is given.
func windowsVerifyPasses(w windows) {
	report, _ := w.command(w.t.Context(), "verify", "--yes").CombinedOutput()
	output{w.t, "verify", string(report)}.has(" 0 failed")
}

// wine has one account. A program outside it is no process of that account, as another user's is not.
func windowsTunnelServesOnlyItsOwner(w windows) {
	tunnel := w.start("tunnel", "--listen", "0")
	address := tunnel.await(listening)
	w.running(w.wine).run("winpeer", "ask", address, "EVAL 3 + 4").has(`"result":"7"`)
	// wine 8 lists an IPv6 socket, but misreads whose it is. So this shows only that its row is found.
	if six, err := net.Listen("tcp", "[::1]:0"); err == nil {
		six.Close()
		if w.running(w.wine).run("winpeer", "ask", strings.Replace(address, "127.0.0.1", "[::1]", 1), "PING").text == "" {
			tunnel.await(`refused \[::1\].*no process`)
		}
	}
	if reply, _ := converse(address, "EVAL 3 + 4\n"); reply != "" {
		w.t.Fatalf("a stranger got %s", reply)
	}
	tunnel.await("refused 127.*--allow-other-users")
	ask(w.t, w.start("tunnel", "--listen", "0", "--allow-other-users").await(listening), "PING\n").is(pong)
}

// wine keeps an access list as a mode, in which the user's rights are also the group's.
func windowsKeyFilesArePrivate(w windows) {
	w.withoutProgramData("echo text > ordinary")
	for file, want := range map[string]bool{"ordinary": true, configFile: false} {
		if open := must(os.Stat(w.path(file))).Mode()&0o007 != 0; open != want {
			w.t.Errorf("%s is open to all: %v", file, open)
		}
	}
	w.write("open.key", imageKey)
	w.write("open.toml", fmt.Sprintf("[images.open]\nport = %d\napi_key_file = '~/open.key'\n", w.image.Port))
	_, warning := w.exits(0, "--config", "open.toml", "ping")
	warning.lacks("readable by others")
	check(w.t, os.Chmod(w.path("open.key"), 0o644))
	_, warning = w.exits(0, "--config", "open.toml", "ping")
	warning.has("readable by others", "icacls")
}

func windowsWorkingFolderIsNotTheSystems(w windows) {
	w.write("ssh/ssh_config", "Host *\n  ProxyCommand planted\n")
	w.write("../../ProgramData/ssh/ssh_config", "Host other\n  HostName system.test\n")
	w.withoutProgramData("clibridge ssh-config other").has("hostname system.test", `C:\ProgramData\ssh\ssh_known_hosts`).lacks("planted")
}

func windowsSSHIsGivenProgramData(w windows) {
	w.write("tools/ssh.exe", w.read("../../windows/winpeer.exe").text)
	w.write("matching", "Match all\n")
	w.withoutProgramData(`set PATH=C:\users\pat\tools;C:\windows` + "\r\n@clibridge ssh-config other --ssh-config matching").has("hostname asked.test")
}

func windowsProxyCommandEndsWhole(w windows) {
	alive := make(chan bool, 4)
	watcher := serve(w.t, func(socket net.Conn) {
		alive <- true
		_, _ = io.Copy(io.Discard, socket)
		alive <- false
	})
	awaitRelay := func(want bool) {
		eventually(w.t, fmt.Sprint("the relay's life to be ", want), func() bool { return len(alive) > 0 && <-alive == want })
	}
	w.write("proxied.toml", directProfile("proxied", w.image.Port, fmt.Sprintf(`ssh = { host = "app", proxy_command = "winpeer relay %%h:%%p %s" }`, watcher)))
	w.run("--config", "proxied.toml", "eval", "3 + 4").has("7")
	awaitRelay(false)

	tunnel := w.start("--config", "proxied.toml", "tunnel", "--listen", "0")
	awaitRelay(true)
	tunnel.stop(syscall.SIGKILL)
	awaitRelay(false)
}
