package integration

import (
	"fmt"
	"testing"

	"clibridge/internal/testrig"
	"clibridge/internal/testrig/original"
)

func startOriginal(t testing.TB) *original.Server {
	ledger := original.NewClass("BankLedger", map[string]string{"total": "total\r\t^1", "name": "name ^'a ledger'"}, map[string]string{"name": "name ^'ledgers'"})
	ledger.Comment = "Sums."
	return original.Start(t, imageKey, ledger)
}

func TestOriginalServerThroughTwoHops(t *testing.T) {
	t.Parallel()
	s, server := newHops(t), startOriginal(t)
	s.write(configFile, remoteProfile("old", server.Port))
	a := s.startAgent()
	a.call("ping", `{}`).has("the original CLI Bridge server")
	a.eval("3 + 4").is("7 (SmallInteger)")
	a.call("methods", `{"class_name":"BankLedger"}`).is("name\ntotal")
	a.refused("delete", `{"class_name":"Ledger"}`).has("Class not found: Ledger", "did you mean BankLedger?")
	a.refused("run_tests", `{"class_name":"BankLedger"}`).has("needs clibridge's own server", "clibridge upgrade")
	s.run("doctor").has("An upgrade fixes these")

	before := a.call("fullsource", `{"class_name":"BankLedger"}`).text
	a.call("edit_method", `{"class_name":"BankLedger","selector":"total","source":"total\n\t^2"}`)
	a.call("edit_method", `{"class_name":"BankLedger","selector":"fresh","source":"fresh ^'é'"}`)
	a.call("class_comment", `{"class_name":"BankLedger","comment":""}`)
	a.call("delete", `{"class_name":"BankLedger","selector":"name","side":"class"}`)
	a.call("changes", `{"format":"filein"}`).has("!BankLedger methodsFor: ", "total\n\t^2")
	a.call("delete", `{"class_name":"BankLedger"}`)
	for range 5 {
		a.call("revert", `{}`)
	}
	a.call("fullsource", `{"class_name":"BankLedger"}`).is(before)

	address := s.start("tunnel", "--listen", "0").await(listening)
	ask(t, address, "PING\n").is(`{"data":"pong","status":"ok"}` + "\r")
	ask(t, address, "EVAL '\xe9' size\n").has(`"result":"1"`)
	ask(t, address, "HELLO\nPING\n").is(`{"message":"Unknown command: HELLO","status":"error"}` + "\r")
	ask(t, address, "DELETE Ledger\n").has("Class not found: Ledger")
}

func TestServersJSONAndDiffWithTheOriginal(t *testing.T) {
	t.Parallel()
	u, one, two := newUser(t), startOriginal(t), startOriginal(t)
	u.write(".clibridge/servers.json", fmt.Sprintf("\ufeff{\"servers\": {\r\n\"one\": {\"host\": \"127.0.0.1\", \"port\": \"%d\", \"apiKey\": %[3]q},\r\n"+
		"\"another\": {\"host\": \"127.0.0.1\", \"port\": %[2]d, \"apiKey\": %[3]q}}}", one.Port, two.Port, imageKey))
	u.typing("total\n\t^2").run("edit", "BankLedger", "total").has(" in one ")
	u.run("diff", "another").has("1 difference between one and another", "BankLedger>>total: differs", "-\t^2\n+\t^1")
}

// The link stands for the image's port, before and after the upgrade.
func TestUpgradeUnderARunningServer(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), startBank(t, testrig.GNU)
	port := testrig.StartLink(t, startOriginal(t).Addr)
	u.write(configFile, directProfile("bank", port.Port))
	a := u.startAgent()
	a.call("classes", `{"pattern":"Bank"}`).is("BankLedger")
	tunnel := u.start("tunnel", "--listen", "0").await(listening)
	ask(t, tunnel, "PING\n").has("pong")
	port.SetTarget(image.Addr)
	port.Cut()
	ask(t, tunnel, "EDIT BankTeller cent instance "+encoded("cent ^'¢'")+"\n").has(`"wasNew":true`)
	u.read(bankJournal).has("'¢'").lacks("Â")
	a.call("edit_method", `{"class_name":"BankTeller","selector":"sign","source":"sign ^'€'"}`)
	a.call("source", `{"class_name":"BankTeller","selector":"sign"}`).has("sign ^'€'")
}

// startOriginalWithNameSpaces has an indexed Bank.Loan under Bank.Base, whose short name Shop.Base has too.
func startOriginalWithNameSpaces(t testing.TB, rate string) *original.Server {
	in := func(nameSpace, name, source string) *original.Class {
		class := original.NewClass(name, map[string]string{"rate": source}, nil)
		class.NameSpace = nameSpace
		return class
	}
	loan := in("Bank", "Loan", "")
	loan.Superclass, loan.Indexed = "Base", true
	return original.Start(t, imageKey, in("Shop", "Base", "rate ^1"), in("Bank", "Base", rate), loan)
}

func TestOriginalServerSaysAtOnceWhatCannotBeReverted(t *testing.T) {
	t.Parallel()
	u, server := newUser(t), startOriginalWithNameSpaces(t, "rate ^2")
	u.write(configFile, directProfile("old", server.Port))
	a := u.startAgent()
	a.call("edit_method", `{"class_name":"Loan","selector":"rate","source":"rate ^3"}`).has("cannot be reverted", "no source")
	a.refused("revert", `{}`).has("cannot be reverted", "no source")
	a.call("delete", `{"class_name":"Loan"}`).has("cannot be reverted", "shares the name Base", "it is indexed", "in a name space")
	a.refused("revert", `{}`).has("cannot be reverted", "it is indexed")
	if sent := server.Requests("CREATECLASS"); len(sent) > 0 {
		t.Fatalf("sent %q", sent)
	}
}

func TestDiffDoesNotPassOverNamesakesOnTheOriginalServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, directProfile("one", startOriginalWithNameSpaces(t, "rate ^2").Port)+directProfile("two", startOriginalWithNameSpaces(t, "rate ^3").Port))
	u.startAgent().refused("diff_images", `{"image":"one","other":"two","pattern":"Base"}`).has("Base is ambiguous").lacks("No differences")
}
