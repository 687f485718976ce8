package integration

import (
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestRemovalHoldsOnOpenConnectionsKeptLoginsAndTunnels(t *testing.T) {
	t.Parallel()
	// The settings are those of the recipe in docs/security.md.
	image := startBank(t, testrig.GNU)
	s := newHops(t, "AllowTcpForwarding local", "PermitOpen "+image.Addr, "AllowStreamLocalForwarding no", "AllowAgentForwarding no", "MaxSessions 0")
	s.write(configFile, remoteProfile("bank", image.Port))
	s.fails(3, "ping").has("only forwards ports")
	s.write(configFile, directProfile("bank", image.Port))
	s.run("access", "list").is("Nobody has a personal key.")
	key := s.run("access", "add", "ana").group(`^(vw_[0-9a-f]{32})\n$`)
	s.run("access", "list").has("ana", "full", "never used")
	s.fails(1, "access", "add", "Ana").has("has a key already", "access remove")
	s.fails(2, "access", "add", "a b").has("is not a name")
	s.read(bankJournal).has("add ana").lacks(key)

	s.write("ana.key", key+"\r\n")
	s.write("ana.toml", fmt.Sprintf("[images.bank]\nport = %d\napi_key_file = '~/ana.key'\nssh = { host = 'app', jump = ['bastion'], keep_login = '5m' }\n", image.Port))
	ana := s.with("CLIBRIDGE_CONFIG=" + s.path("ana.toml"))
	agent, tunnel := ana.startAgent(), ana.start("tunnel", "--listen", "127.0.0.1:0").await(`(127\.0\.0\.1:\d+)`)
	agent.eval("3 + 4")
	ask(t, tunnel, "EVAL 3 + 4\n").has(`"7"`)
	ana.run("doctor").has("the personal key of ana")
	ana.fails(1, "access", "add", "friend").has("own full key")
	ana.fails(1, "rotate-key", "--yes").has("own full key")
	s.run("access", "list").has("last used")

	s.run("access", "remove", "ana").is("ana no longer has access to bank.")
	agent.refused("ping", `{}`).has("Invalid API key")
	ask(t, tunnel, "PING\n").has("AUTH_FAILED")
	ana.fails(3, "ping").has("Invalid API key")
	s.fails(1, "access", "remove", "ana").has("nobody named ana")
}

func TestOnePersonalKeyOpensAFleet(t *testing.T) {
	t.Parallel()
	u, one := localBank(t, testrig.GNU)
	two := startBank(t, testrig.GNU)
	u.write(configFile, directProfile("down", closedPort(t))+directProfile("one", one.Port)+directProfile("two", two.Port, "confirm = true"))
	u.fails(1, "access", "add", "bot", "--read-only", "--each", "one,two").has("--yes")
	key := strings.TrimSpace(u.run("access", "add", "bot", "--read-only", "--each", "one,two", "--yes").text)
	u.run("access", "list", "--each", "one,two").has("== one\nbot  read-only", "== two\nbot  read-only")
	for _, image := range []*testrig.Image{one, two} {
		pingWith(t, image.Port, key).has("pong")
		ask(t, image.Addr, "AUTH:"+key+" EVAL 1\n").has("READ_ONLY")
	}

	stdout, _ := u.exits(1, "access", "remove", "bot", "--each", "*", "--yes")
	stdout.has("no longer has access to one, two.", "may still have access to down.")
	pingWith(t, two.Port, key).has("AUTH_FAILED")
}
