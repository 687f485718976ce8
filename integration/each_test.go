package integration

import (
	"encoding/json"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// fleet has one image under the names prod-1, prod-2 (which is down), prod-3, frozen and careful.
func fleet(t *testing.T) *user {
	u, image := localBank(t, testrig.GNU)
	u.write(configFile, directProfile("prod-1", image.Port)+directProfile("prod-2", closedPort(t))+directProfile("prod-3", image.Port)+
		directProfile("frozen", image.Port, "read_only = true")+directProfile("careful", image.Port, "confirm = true"))
	return u
}

func TestEachReadsEveryImageAndFailsIfOneDoes(t *testing.T) {
	t.Parallel()
	u := fleet(t)
	results, errors := u.exits(3, "--each", "PROD-*", "classes", "BankSav")
	results.is("== prod-1\nBankSavings\n== prod-2\nFailed.\n== prod-3\nBankSavings")
	errors.has("error: prod-2: cannot connect", "2 of 3 images succeeded. Failed: prod-2.")
	u.run("comment", "BankTeller", "--each", "frozen, prod-[13]").is("== prod-1\nPays out.\n== prod-3\nPays out.\n== frozen\nPays out.")
	u.run("diff", "frozen", "Bank", "--each", "prod-1").has("No differences between prod-1 and frozen")
	u.run("doctor", "--each", "prod-[13]").has("prod-1\n", "prod-3\n").lacks("frozen")
}

func TestEachGivesOneJSONList(t *testing.T) {
	t.Parallel()
	results, errors := fleet(t).exits(1, "--each", "prod-*", "--json", "--yes", "eval", "3 + 4")
	errors.is("")
	var outcomes []struct {
		Image       string
		OK, Skipped bool
		Result      struct{ Result string }
		Error       struct{ Code string }
	}
	check(t, json.Unmarshal([]byte(results.text), &outcomes))
	if len(outcomes) != 3 || outcomes[0].Result.Result != "7" || outcomes[1].OK || outcomes[1].Error.Code != "UNREACHABLE" || !outcomes[2].Skipped {
		t.Fatal(results.text)
	}
}

func TestEachStopsWritingAtTheFirstFailure(t *testing.T) {
	t.Parallel()
	u := fleet(t)
	// The exit code is not 3, which would say that nothing has changed.
	results, errors := u.typing("BankCounter := BankCounter + 1").exits(1, "--each", "prod-*", "--yes", "eval", "-")
	results.is("== prod-1\nResult: 1\nClass: SmallInteger\n== prod-2\nFailed.\n== prod-3\nNot run.")
	errors.has("1 of 3 images succeeded. Failed: prod-2. Not run: prod-3.")
	results, _ = u.exits(1, "--each", "prod-1,prod-3", "--yes", "test", "BankAccountTest")
	results.has("2 run, 1 passed", "== prod-3\nNot run.")
}

func TestEachListsItsTargetsAndAsksBeforeWriting(t *testing.T) {
	t.Parallel()
	u := fleet(t)
	const count = "BankCounter := BankCounter + 1"
	u.fails(1, "--each", "prod-[13]", "eval", count).has("  prod-1: 127.0.0.1:", "  prod-3: ", count, "give --yes")
	u.fails(1, "--each", "prod-1,frozen", "--yes", "eval", count).has("frozen is read-only; nothing was sent to any image")
	declining := u.inTerminal("--each", "prod-[13]", "eval", count)
	declining.answer("Go on?", "")
	declining.ends(1)

	agreeing := u.inTerminal("--each", "prod-1,careful", "eval", count)
	agreeing.answer("Go on?", "yes")
	agreeing.answer("Send that to careful?", "yes")
	agreeing.see("Result: 2")
	agreeing.ends(0)
}

func TestEachRefusesWhatItCannotMean(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, directProfile("prod-1", closedPort(t))+directProfile("prod-2", closedPort(t)))
	u.write("text", "New.")
	for line, want := range map[string]string{
		"--each= ping":                       "--each is empty",
		"--each prod ping":                   "the whole name must match",
		"--each prod-1,prdo-2 ping":          `matches "prdo-2"`,
		"--each prod-[ ping":                 "is not a pattern",
		"--each * -i prod-1 ping":            "not both",
		"--each prod-1 verify prod-2":        "not both",
		"--each * diff prod-1 prod-2":        "name only the other image",
		"--each * --yes delete BankSavings":  "delete does not take --each",
		"--each * --yes comment Ledger text": "takes --each only to read",
		"--each * mcp":                       "mcp does not take --each",
	} {
		u.fails(2, strings.Fields(line)...).has(want)
	}
}

func TestEachSharesItsLogins(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(configFile, remoteProfile("a", s.image.Port)+remoteProfile("b", s.image.Port)+remoteProfile("c", s.image.Port))
	if pings := s.run("--each", "*", "ping"); strings.Count(pings.text, "Connected") != 3 || s.bastion.Logins() != 1 || s.app.Logins() != 1 {
		t.Fatalf("%d and %d logins for:\n%s", s.bastion.Logins(), s.app.Logins(), pings.text)
	}
}

func TestEachVerifies(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.write(configFile, directProfile("a", image.Port, "read_only = true")+directProfile("b", image.Port, "read_only = true"))
	if report := u.run("--each", "*", "--yes", "verify").has("== a\n", "== b\n"); strings.Count(report.text, " 0 failed") != 2 {
		t.Fatal(report.text)
	}
}

func TestEachSaysWhenTwoProfilesAreOneImage(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.write(configFile, directProfile("first", image.Port)+directProfile("second", image.Port, `host = "localhost"`))
	u.fails(1, "--each", "*", "eval", "1").has("That is the image of first too")
}
