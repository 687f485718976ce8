package integration

import (
	"encoding/base64"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

const (
	pong      = `{"status":"ok","data":"pong"}`
	listening = `listening on (\S+),`
)

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestTunnelAddsTheKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tunnel := s.start("tunnel", "--listen", "0")
	address := tunnel.await(listening)

	for _, request := range []string{"PING\n", "ping\r", "PING", "\r\nAUTH:stale PING\r\n"} {
		ask(t, address, request).is(pong)
	}
	ask(t, address, "EVAL CliBridge apiKey\n").lacks(imageKey)
	if code := tunnel.stop(syscall.SIGINT); code != 0 {
		t.Fatalf("exit code %d", code)
	}
	if lines := strings.Count(tunnel.output().has("key added", "connected: ").lacks(imageKey).text, "\n"); lines != 3 {
		t.Fatalf("%d status lines", lines)
	}
}

func TestTunnelRunsOnlyWhatIsARequest(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	address := u.start("tunnel", "--listen", "0").await(listening)
	ask(t, address, "PING\nEVAL BankCounter := 1\n").is(pong)
	ask(t, address, "HELLO\nPING\nEVAL 3 + 4\nQUIT\nPING\n").has(`"dialect":"gnu"`, pong+"\n", `"result":"7"`, `"bye"}`+"\n").lacks(`"bye"}` + "\n{")
	for _, request := range []string{
		"POST / HTTP/1.1\r\nHost: x\r\n\r\nEVAL BankCounter := 1\n", "EVAL /x HTTP/1.1\r\n\r\n", "\x16\x03\x01\x02\x00\nEVAL BankCounter := 1\n",
	} {
		ask(t, address, request).is("")
	}
	ask(t, address, "EVAL "+strings.Repeat("1", 4<<20)+"\n").has("TOO_LARGE")
	ask(t, address, "EVAL BankCounter\n").has(`"result":"0"`)
}

func TestTunnelJournalsChanges(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	address := u.start("tunnel", "--listen", "0").await(listening)
	ask(t, address, "EVAL 3 + 4\n").has(`"result":"7"`)
	ask(t, address, "EDIT BankTeller float class "+encoded("float ^5")+"\n").has(`"wasNew":false`)
	ask(t, address, "DELETE BankSavings\n").has(`"deleted":"class"`)
	u.run("changes", "--all").has("eval 3 + 4", "updated ", "BankTeller class>>float", "deleted class ")
	u.run("revert")
	u.run("revert")
	u.run("eval", "BankSavings holding: BankTeller float").has("Result: a BankSavings")
}

func TestConnectorWithNoKeyWorksThroughTheTunnel(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	address := u.start("tunnel", "--listen", "0").await(listening)
	chained := newUser(t)
	chained.write(configFile, "[images.via]\nport = "+address[strings.LastIndex(address, ":")+1:])
	chained.run("eval", "BankTeller float").has("Result: 90")
	chained.run("test", "BankAccountTest", "testEqualShares").has("1 passed")
}

func TestRawTunnels(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, args := range [][]string{
		{"tunnel", "bank", "--raw", "--listen", "127.0.0.1:0"},
		{"tunnel", "--ssh", "app", "--jump", "bastion", "--ssh-config", ".ssh/config", "--to", s.image.Addr, "--listen", "0"},
	} {
		tunnel := s.start(args...)
		address := tunnel.await(listening)
		ask(t, address, "PING\n").has("AUTH_REQUIRED")
		ask(t, address, "AUTH:"+imageKey+" PING").is(pong)
		if code := tunnel.stop(syscall.SIGTERM); code != 0 {
			t.Fatalf("exit code %d", code)
		}
	}
}

func TestTunnelForAllImages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(configFile, remoteProfile("open", s.image.Port, `listen = "unix:~/open.sock"`)+
		remoteProfile("frozen", s.image.Port, `listen = "0"`, "read_only = true")+
		remoteProfile("down", closedPort(t), `listen = "0"`)+remoteProfile("unlisted", s.image.Port))
	tunnel := s.start("tunnel", "--all")
	frozen, down := tunnel.await("frozen: "+listening), tunnel.await("down: "+listening)
	s.wantPrivate("open.sock")

	ask(t, "unix:"+s.path("open.sock"), "EVAL 3 + 4\n").has(`"result":"7"`)
	ask(t, frozen, "PING\n").is(pong)
	ask(t, frozen, "EVAL BankCounter := 1\n").has(`"code":"READ_ONLY"`)
	ask(t, frozen, "HELLO\nCALL DELETECLASS {\"class\":\"BankSavings\"}\n").has(`"code":"READ_ONLY"`)
	ask(t, down, "PING\n").has(`"status":"error"`, "refused")

	if tunnel.stop(syscall.SIGTERM) != 0 || s.exists("open.sock") || s.bastion.Logins() != 1 {
		t.Fatalf("socket left: %v; %d logins", s.exists("open.sock"), s.bastion.Logins())
	}
	tunnel.output().lacks("unlisted")
	s.run("-i", "frozen", "changes", "--all").has("eval BankCounter := 1 [refused: ")
}

func TestTunnelOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tunnel := s.start("tunnel", "--listen", "0")
	address := tunnel.await(listening)
	ask(t, address, "PING\n").is(pong)

	s.app.Stop()
	tunnel.await("disconnected")
	ask(t, address, "PING\n").has(`"status":"error"`, `"code":"UNREACHABLE"`, "app")
	s.app.Restart()
	tunnel.await(`(?s)disconnected.*: connected`)
	ask(t, address, "PING\n").is(pong)
}

func TestTunnelRefusesRiskyAddresses(t *testing.T) {
	t.Parallel()
	u, port := newUser(t), closedPort(t)
	u.write(configFile, directProfile("a", port)+directProfile("b", port))
	u.fails(2, "tunnel", "a", "--listen", "0.0.0.0:0").has("--allow-remote")
	u.fails(2, "tunnel", "a", "b", "--listen", "0").has("one image")
	u.fails(2, "tunnel", "--all", "--listen", "0").has("one image")
	u.fails(2, "tunnel", "--all", "--ssh", "app", "--to", "x:1").has("only one of these")
	u.fails(2, "tunnel", "--to", "x:1").has("go together")
	u.fails(2, "tunnel", "--ssh", "app").has("go together")
	u.fails(2, "tunnel", "--all").has("no image has a listen address")
	u.fails(2, "tunnel", "--ssh", "app", "--to", "9999").has("HOST:PORT")
	u.fails(2, "tunnel").has("several images")
	address := u.start("tunnel", "a").await(listening)
	if address == fmt.Sprint("127.0.0.1:", port) {
		t.Fatal("the tunnel took the port at which a profile expects its image")
	}
	u.fails(1, "tunnel", "b", "--listen", address).has("choose one with --listen")
}
