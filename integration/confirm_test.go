package integration

import (
	"path/filepath"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// confirmingBank has the profile "bank", which asks, and "open", through which a test looks at the same image.
func confirmingBank(t *testing.T) (*user, *testrig.Image) {
	u, image := localBank(t, testrig.GNU)
	u.write(configFile, "default = 'bank'\n"+directProfile("bank", image.Port, "confirm = true")+directProfile("open", image.Port))
	return u, image
}

func (u *user) counter() output { return u.run("-i", "open", "eval", "BankCounter") }

func TestRealClientsApproveAndDecline(t *testing.T) {
	t.Parallel()
	for _, generation := range []string{"old", "new"} {
		t.Run(generation, func(t *testing.T) {
			u, _ := confirmingBank(t)
			said := u.running(testrig.Tool(t, "node")).run(
				must(filepath.Abs("testdata/clients/confirm.mjs")), filepath.Join(testrig.Root(), ".tools", "clients"), generation, binary)
			said.has(
				"asked: Evaluate this in bank, at 127.0.0.1:", "(1 line)\n\nBankCounter := BankCounter + 1\neval_smalltalk worked: 1 (SmallInteger)",
				"BankCounter := 50\neval_smalltalk failed: bank: not approved: the user declined; nothing was sent",
				"BankCounter := 60\neval_smalltalk failed: bank: not approved: the question was dismissed",
				"asked: Make 1 change in bank", "BankTeller class>>float", "-\t^90\n+\t^91\n", "edit_method worked: Updated",
				"source worked: float\n\t^91", "eval_smalltalk worked: 7 (SmallInteger)", "questions: 4")
			u.counter().has("Result: 1\n")
			u.run("changes", "--all").has("BankCounter + 1 [approved in the MCP client]", "BankCounter := 50 [refused: not approved: the user declined")
		})
	}
}

func TestClientThatCannotAskSendsNothing(t *testing.T) {
	t.Parallel()
	u, _ := confirmingBank(t)
	a := u.startAgent()
	a.call("list_images", `{}`).has("(key, confirm, default)")
	a.refused("eval_smalltalk", evaluation("BankCounter := 1")).has("cannot ask a person", "nothing was sent")
	u.counter().has("Result: 0\n")
	u.run("changes", "--all").has("BankCounter := 1 [refused: not approved: ")
}

// Each command that writes is tried, so that one which goes round the approval shows up here.
func TestEveryWriteNeedsApproval(t *testing.T) {
	t.Parallel()
	u, _ := confirmingBank(t)
	u.write("float.st", "float ^5")
	u.write("set.json", `[{"class_name":"BankTeller","side":"class","source":"float ^6"}]`)
	u.run("edit", "BankTeller class>>float", "float.st", "--yes")
	for _, line := range []string{
		"eval BankCounter := 1", "inspect BankCounter:=1", "test BankAccountTest", "raw EVAL BankCounter := 1", "raw DELETE BankSavings", "raw FROB",
		"edit BankTeller float float.st", "undo BankTeller float --side class", "create-class BankFee", "delete BankSavings",
		"delete BankAccount label", "comment BankTeller float.st", "apply set.json", "edit-class BankTeller --category New", "revert 1", "verify",
	} {
		u.fails(1, strings.Fields(line)...).has("not approved: there is no terminal", "give --yes")
	}
	u.counter().has("Result: 0\n")
	if changes := u.run("changes").has("[approved by --yes]"); strings.Count(changes.text, "\n") != 1 {
		t.Fatal(changes.text)
	}
}

func TestTerminalAsksForApproval(t *testing.T) {
	t.Parallel()
	u, _ := confirmingBank(t)
	for code, answer := range []string{"yes", ""} {
		asking := u.inTerminal("eval", "BankCounter := BankCounter + 1")
		asking.see("Evaluate this in bank")
		asking.see("BankCounter := BankCounter + 1")
		asking.answer("Send that to bank?", answer)
		asking.ends(code)
	}
	u.counter().has("Result: 1\n")
	u.run("changes", "--all").has("[approved at the terminal]", "declined at the terminal")
}

func TestQuestionsSayWhatIsActedOn(t *testing.T) {
	t.Parallel()
	u, _ := confirmingBank(t)
	process := u.run("-i", "open", "debug", "start", "BankTeller new halt").group(`[Pp]rocess (\d+)`)
	for line, shown := range map[string]string{
		`CALL SETACCESS {"action":"add","name":"ana","digest":"00","readOnly":true}`: "add ana, read-only",
		`CALL SETKEY {"step":"finish","key":"the-next-key"}`:                         "finish",
		`CALL DEBUG {"action":"terminate","process":` + process + `}`:                "Process " + process + " is",
		`CALL INSPECT {"expression":"3 @ 4","path":["x"]}`:                           "the slots x",
		"UNDO BankAccount label":                                                     "Only the image knows what comes back",
	} {
		asking := u.inTerminal("raw", line)
		asking.see(shown)
		asking.answer("Send that", "no")
		asking.ends(1)
	}
	u.run("changes", "--all").has("access add ana, read-only", "rotate-key finish").lacks("the-next-key")
}

func TestTerminalAsksWhileInputIsAPipe(t *testing.T) {
	t.Parallel()
	u, _ := confirmingBank(t)
	asking := u.running(u.path("bin/sh")).inTerminal("-c", "echo 'label ^1' | "+binary+" edit BankAccount label")
	asking.see("+label ^1")
	asking.answer("Send that to bank?", "y")
	asking.ends(0)
}

func TestQuestionShowsCodeThatLooksLikeAKey(t *testing.T) {
	t.Parallel()
	u, _ := confirmingBank(t)
	asking := u.inTerminal("eval", `"apiKey: '" BankCounter := 1 "' `+imageKey+" \x1b[2J\"")
	asking.see(`"apiKey: '" BankCounter := 1 "' [clibridge:hidden-key] \u001b[2J"`)
	asking.answer("Send that", "no")
	asking.ends(1)
}

func TestApprovalDoesNotCoverWhatChangedMeanwhile(t *testing.T) {
	t.Parallel()
	u, image := confirmingBank(t)
	u.write("mine.st", "label ^'mine'")
	asking := u.inTerminal("edit", "BankAccount", "label", "mine.st")
	asking.see("+label ^'mine'")
	u.typing("label ^'theirs'").run("-i", "open", "edit", "BankAccount", "label")
	asking.answer("Send that", "yes")
	asking.ends(1)
	u.run("source", "BankAccount", "label").has("theirs")

	asking = u.inTerminal("eval", "BankCounter := 1")
	asking.see("BankCounter := 1")
	u.write(configFile, directProfile("bank", image.Port, "read_only = true")+directProfile("open", image.Port))
	asking.answer("Send that", "yes")
	asking.see("the configuration has changed")
	u.counter().has("Result: 0\n")
}

func TestTunnelTreatsConfirmAsReadOnly(t *testing.T) {
	t.Parallel()
	u, _ := confirmingBank(t)
	tunnel := u.start("tunnel", "--listen", "0", "--yes")
	address := tunnel.await(listening)
	ask(t, address, "PING\n").is(pong)
	ask(t, address, "EVAL BankCounter := 1\n").has(`"code":"READ_ONLY"`)
	tunnel.output().has("read-only because a tunnel cannot ask")
}

func TestServerCannotBeToldToApproveAll(t *testing.T) {
	t.Parallel()
	newUser(t).fails(2, "mcp", "--yes").has("does not take --yes")
}

func TestSetupOffersThreeModes(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, "[images.a]\nread_only = true\n")
	u.run(quietSetup("-i", "a", "--confirm")...)
	u.read(configFile).is("[images.a]\nconfirm = true")
	u.run(quietSetup("-i", "a", "--port", "1")...)
	u.read(configFile).has("confirm = true")
	u.fails(2, quietSetup("-i", "a", "--confirm", "--read-only")...).has("not both")
	for _, step := range [][3]string{{"confirm", "r", "read_only = true\n"}, {"read-only", "c", "confirm = true\n"}, {"confirm", "open", ""}} {
		setup := u.inTerminal("setup", "-i", "a", "--local", "--port", "1", "--no-key", "--write", "--register=false", "--test=false")
		setup.answer("(read-only/confirm/open) ["+step[0]+"]", step[1])
		setup.ends(0)
		u.read(configFile).is(strings.TrimSpace("[images.a]\nport = 1\n" + step[2]))
	}
}
