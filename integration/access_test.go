package integration

import (
	"fmt"
	"os"
	account "os/user"
	"path/filepath"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// recipeForSSHD gives the lines that docs/security.md has for a team's account.
func recipeForSSHD(t *testing.T, bridgeAddress string) []string {
	page := output{t, "docs/security.md", string(must(os.ReadFile("../docs/security.md")))}
	lines := page.group("(?s)(Match User bridge\n.*?)```")
	return strings.Split(strings.NewReplacer("bridge", must(account.Current()).Username, "127.0.0.1:9999", bridgeAddress).Replace(lines), "\n")
}

func TestRemovalHoldsOnOpenConnectionsKeptLoginsAndTunnels(t *testing.T) {
	t.Parallel()
	image := startBank(t, testrig.GNU)
	s := newHops(t, recipeForSSHD(t, image.Addr)...)
	s.write(configFile, strings.Replace(remoteProfile("bank", closedPort(t)), "api_key_remote_file", "api_key", 1))
	s.fails(3, "ping").has("PermitOpen")
	s.write(configFile, remoteProfile("bank", image.Port))
	s.fails(3, "ping").has("only forwards ports")
	s.write(configFile, directProfile("bank", image.Port))
	s.run("access", "list").is("Nobody has a personal key.")
	key := s.run("access", "add", "ana").group(`^(vw_[0-9a-f]{32})\n$`)
	s.run("access", "list").has("ana", "full", "never used")
	s.fails(1, "access", "add", "Ana").has("has a key already", "access remove Ana --image bank")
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
	ana.fails(3, "ping").has("Invalid API key", "may have been removed")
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

	u.run("access", "add", "ana", "--each", "one,two", "--yes")
	const left = "still has a key for two: `clibridge access remove Ana --each two`"
	u.run("access", "remove", "Ana", "-i", "one").has("no longer has access to one.", left, "may still have a key for down, which could not be asked")
	u.fails(1, "access", "remove", "Ana", "-i", "one").has("nobody named Ana", "access list --each one", left)
	u.run("access", "remove", "Ana", "--each", "two", "--yes").lacks("still has a key")

	stdout, _ := u.exits(1, "access", "remove", "bot", "--each", "*", "--yes")
	stdout.has("no longer has access to one, two.", "may still have access to down.")
	pingWith(t, two.Port, key).has("AUTH_FAILED")
}

func TestLesserKeyOnTheHostNeverGivesWayToTheFullOne(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	port := startWithKeyFile(t, s.app.Home)
	naming := func(name string) string {
		return strings.Replace(remoteProfile(name, port), "~/.clibridge/api-key", "~/"+name+".key", 1)
	}
	s.write(configFile, remoteProfile("owner", port)+naming("copy")+naming("bot")+naming("absent"))
	copied := filepath.Join(s.app.Home, "copy.key")
	writeFile(t, copied, imageKey)
	key := s.run("-i", "owner", "access", "add", "bot", "--read-only").text
	writeFile(t, filepath.Join(s.app.Home, "bot.key"), key)
	s.run("rotate-key", "owner", "--yes")
	s.run("-i", "owner", "ping")

	s.fails(1, "-i", "bot", "eval", "1").has("read-only")
	s.fails(1, "rotate-key", "bot", "--yes").has("own full key")
	s.fails(3, "-i", "absent", "ping").has("absent.key")

	s.run("-i", "copy", "eval", "1")
	check(t, os.Remove(copied))
	s.run("-i", "copy", "eval", "1")
	writeFile(t, copied, key)
	s.fails(1, "-i", "copy", "eval", "1").has("read-only")

	s.run("-i", "owner", "access", "add", "ana")
	s.run("-i", "owner", "access", "remove", "ana").lacks("still has a key", "bot", "copy")
	s.run("-i", "owner", "access", "remove", "bot")
	s.fails(3, "-i", "bot", "ping").has("Invalid API key")
}
