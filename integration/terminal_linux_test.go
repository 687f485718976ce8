package integration

import (
	"encoding/json"
	"fmt"
	"strconv"
	"testing"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/testrig"
)

// registeredAgent starts the server as Claude Code would, from what has been registered.
func (u *user) registeredAgent() *agent {
	var file struct {
		McpServers map[string]struct {
			Command string
			Args    []string
		}
	}
	check(u.t, json.Unmarshal([]byte(u.read(".claude.json").text), &file))
	entry := file.McpServers["visualworks"]
	return u.running(entry.Command).startServer(entry.Args...)
}

func TestGuidedSetupFromNothing(t *testing.T) {
	t.Parallel()
	s, image := newHops(t), startBank(t, testrig.GNU)
	s.withClaude()
	s.write(".ssh/config", "Host app\n  ProxyJump bastion\n"+s.read(".ssh/config").text)
	s.write(".ssh/known_hosts", s.bastion.Via(s.link).KnownHostsLine+"\n")

	for _, trust := range []string{"no", "yes"} {
		setup := s.inTerminal("setup")
		setup.see("1  app")
		setup.answer("SSH host of the image", "7")
		setup.answer("no host has that number", "1")
		setup.answer("Name for the image [app]", "bank")
		setup.answer("Port of the bridge [9999]", strconv.Itoa(image.Port))
		setup.answer("[remote]", "")
		setup.answer("[~/.clibridge/api-key]", "")
		setup.answer("Read-only", "")
		setup.see(ssh.FingerprintSHA256(s.app.HostKey))
		setup.answer("Is that the host's key?", trust)
		if trust == "no" {
			setup.ends(1)
			if s.exists(configFile) || s.app.Logins() > 0 {
				t.Fatal("went on with a host that was not approved")
			}
			continue
		}
		setup.answer("config.toml? (yes/no)", "")
		setup.answer("Register the MCP server", "Y")
		setup.answer("[user]", "")
		setup.answer("Test the connection", "")
		setup.see("Ready.")
		setup.ends(0)
	}
	s.wantPrivate(configFile)
	s.read(configFile).is(fmt.Sprintf("[images.bank]\nport = %d\napi_key_remote_file = \"~/.clibridge/api-key\"\n\n[images.bank.ssh]\nhost = \"app\"\nkeep_login = \"10m\"", image.Port))
	s.registeredAgent().eval("BankTeller float").is("90 (SmallInteger)")
}

func TestGuidedSetupFromServersJSON(t *testing.T) {
	t.Parallel()
	s, image := newHops(t), startBank(t, testrig.GNU)
	s.setEntries(`{"user/vw":{NODE}}`)
	s.watchClaude("")
	s.write(".config/clibridge/servers.json", fmt.Sprintf(`{"servers":{"bank":{"host":"localhost","port":%d,"apiKey":%q}}}`, image.Port, imageKey))

	setup := s.inTerminal("setup", "--jump", "bastion")
	setup.answer("Import bank from", "")
	setup.answer("Name of the image, new or known", "bank")
	setup.answer("SSH host of the image", "app")
	setup.answer("Port of the bridge", "")
	setup.answer("[keep]", "paste")
	setup.answer("Key (not shown)", "")
	setup.see("this needs an answer")
	setup.answer("Key (not shown)", imageKey)
	setup.answer("Read-only", "open")
	setup.answer("config.toml? (yes/no)", "")
	setup.answer("Register the MCP server", "")
	setup.answer("[user]", "")
	setup.answer("Replace it?", "yes")
	setup.answer("Test the connection", "")
	setup.see("Ready.")
	setup.ends(0)
	setup.output().lacks(imageKey)
	s.read("claude.log").lacks(imageKey)
	s.registeredAgent().call("ping", `{}`).has("via ssh bastion -> app")
}

func TestGuidedSetupOffersTheFileIn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, "[images.first]\n")
	setup := u.inTerminal("setup", "--port", strconv.Itoa(closedPort(t)), "--read-only", "--write", "--register=false", "--test")
	setup.answer("Name of the image, new or known", "second")
	setup.answer("SSH host of the image", "")
	setup.answer("[file]", "")
	setup.answer("Key file", "key.txt")
	setup.answer("Make it the default image?", "yes")
	setup.answer("Write its file-in", "")
	setup.answer("Which Smalltalk?", "")
	setup.see("startWithAuthOn: ")
	setup.answer("Test again", "no")
	setup.ends(3)
	u.read(configFile).has(`default = "second"`, "[images.first]", `api_key_file = "`+u.path("key.txt"))
	u.read(".clibridge/CliBridge.st").has("VisualWorks")
}

func TestImageCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	const escape = "\x1b]0;owned\a\u009b2J"
	u.typing("A"+escape+"Z").run("comment", "BankTeller", "-")
	u.run("comment", "BankTeller").is("A" + escape + "Z")
	for _, args := range [][]string{
		{"comment", "BankTeller"}, {"class", "BankTeller", "--json"}, {"eval", "self error: BankTeller comment"}, {"raw", "COMMENT", "BankTeller"},
	} {
		shown := u.with("NO_COLOR=1").inTerminal(args...)
		shown.see("2JZ")
		shown.output().lacks("\x1b]", "\x1b[3", "\a", "\u009b")
	}
	u.inTerminal("class", "Nothing").see("\x1b[31merror:")
	u.inTerminal("eval", "(Delay forSeconds: 20) wait").see("waiting for bank (")
}

// A shell gives these two commands no last argument when it is typed as #balance or #1.
func TestTerminalAsksBeforeTheWiderMeaning(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	for code, answer := range []string{"yes", ""} {
		deletion := u.inTerminal("delete", []string{"BankSavings", "BankTeller"}[code])
		deletion.answer("Delete the whole class", answer)
		deletion.ends(code)
	}
	u.run("classes", "--package", "Bank").is("BankAccount\nBankTeller")
	revert := u.inTerminal("revert")
	revert.answer("deleted class BankSavings", "y")
	revert.ends(0)
	u.run("class", "BankSavings")
}

func TestSetupKeepsAnEditMadeMeanwhile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	setup := u.inTerminal("setup", "--local", "-i", "one", "--port", "1", "--api-key-stdin", "--read-only")
	setup.answer("Key (not shown)", imageKey)
	setup.see("+[images.one]")
	setup.output().lacks(imageKey)
	u.write(configFile, "[images.mine]")
	setup.answer("config.toml? (yes/no)", "yes")
	setup.ends(1)
	u.read(configFile).is("[images.mine]")
}
