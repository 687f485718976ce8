package integration

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// staged is a user with a fix in staging, as entries 1 and 2, and the images eu and us. A link leads to us.
type staged struct {
	*user
	eu, us   *testrig.Image
	link     *testrig.Link
	profiles string
	unfixed  string
}

func newStaged(t *testing.T) *staged {
	t.Parallel()
	f := &staged{user: newUser(t), eu: startBank(t, testrig.GNU), us: startBank(t, testrig.GNU)}
	f.link = testrig.StartLink(t, f.us.Addr)
	f.profiles = "default = 'staging'\n" + directProfile("staging", startBank(t, testrig.GNU).Port) + directProfile("eu", f.eu.Port)
	f.configureUS()
	f.unfixed = f.bankCode()
	f.run("edit-class", "BankAccount", "--add-variables", "limit")
	f.typing("shareAmong: people people isEmpty ifTrue: [^limit ifNil: [0]]. ^balance / people size").run("edit", "BankAccount", "shareAmong:")
	return f
}

func (f *staged) configureUS(lines ...string) {
	f.write(configFile, f.profiles+directProfile("us", f.link.Port, lines...))
}

const promoteFix = `{"ids":[1,2],"to":["eu","us"],"tests":["BankAccountTest"]}`

func TestPromoteReachesEveryImage(t *testing.T) {
	f := newStaged(t)
	f.run("promote", "1", "2", "--to", "eu,us", "--dry-run").has("Dry run", "eu: ready", "us: ready", "+Instance Variables: balance owner limit")
	f.wantBankCode(f.unfixed, "-i", "eu")
	f.run("promote", "1", "--to", "us")
	f.startAgent().call("promote", promoteFix).has("Promoted #1, #2 from staging", "eu: applied 2 changes", "us: applied 1 method", "2 run, 2 passed")
	for _, image := range []string{"eu", "us"} {
		f.wantBankCode(f.bankCode(), "-i", image)
	}
	f.run("promote", "--ids", "1,2", "--to", "eu").has("eu: has it already")
	f.run("-i", "eu", "changes").has("promote #1, #2 from staging: ")
	f.run("-i", "eu", "revert")
	f.wantBankCode(f.unfixed, "-i", "eu")
}

func TestPromoteChecksEveryImageFirst(t *testing.T) {
	f := newStaged(t)
	a := f.startAgent()
	f.configureUS("read_only = true")
	a.refused("promote", promoteFix).has("nothing was promoted", "eu: ready", "us: refused: it is read-only")
	f.configureUS("confirm = true")
	a.refused("promote", promoteFix).has("nothing was promoted", "us: refused: not approved")
	f.configureUS()
	a.refused("promote", `{"ids":[2],"to":["eu"]}`).has("eu: refused: ", "limit")
	f.typing("shareAmong: people ^#hotfix").run("-i", "us", "edit", "BankAccount", "shareAmong:")
	a.refused("promote", promoteFix).has("us: refused: its code is not what the change began from: BankAccount>>shareAmong:", "+shareAmong: people ^#hotfix")
	for arguments, want := range map[string]string{
		`{"ids":[9],"to":["eu"]}`: "no change #9", `{"ids":[],"to":["eu"]}`: "no entry", `{"ids":[1],"to":["staging"]}`: "come from", `{"ids":[1],"to":["eu","asia"]}`: "asia",
	} {
		a.refused("promote", arguments).has(want)
	}
	f.wantBankCode(f.unfixed, "-i", "eu")
}

func TestPromoteAsksOnceAndAfterItsChecks(t *testing.T) {
	f := newStaged(t)
	f.profiles += "confirm = true\n"
	f.configureUS("confirm = true")
	f.fails(1, "promote", "2", "--to", "eu,us").has("eu: refused: ", "limit").lacks("not approved")
	f.fails(1, "promote", "1", "2", "--to", "eu,us", "--tests", "AbsentTest").has("AbsentTest").lacks("not approved")
	f.fails(1, "promote", "1", "2", "--to", "eu,us").has("eu: refused: not approved", "us: refused: not approved")
	f.wantBankCode(f.unfixed, "-i", "eu")

	asking := f.inTerminal("promote", "1", "2", "--to", "eu,us")
	asking.see("Make 2 changes in eu, at ")
	asking.see("and in us, at ")
	asking.see("+shareAmong: people people isEmpty")
	asking.answer("Send that to eu, us?", "y")
	asking.ends(0)
	f.run("-i", "us", "changes").has("approved at the terminal")

	// Compiling these would run them, so not even the check may come before the answer.
	for at, source := range []string{"early ^##(BankCounter := 1)", "earlier <cost: (BankCounter := 2)> ^1"} {
		f.typing(source).run("edit", "BankAccount", strings.Fields(source)[0])
		f.fails(1, "promote", strconv.Itoa(3+at), "--to", "eu").has("not approved")
		f.run("-i", "eu", "globals", "BankCounter").has("= 0")
	}
}

func TestPromoteTakesBackAfterFailedTests(t *testing.T) {
	f := newStaged(t)
	f.typing("testLocal self assert: false").run("-i", "us", "edit", "BankAccountTest", "testLocal")
	f.startAgent().refused("promote", promoteFix).has("failed in us, and no image keeps the changes", "eu: applied (change #2), and taken back (change #3)", "us: failed: ", "testLocal")
	f.run("-i", "us", "revert")
	for _, image := range []string{"eu", "us"} {
		f.wantBankCode(f.unfixed, "-i", image)
	}
}

func TestPromoteHasALineForEachImageAfterALostLink(t *testing.T) {
	f := newStaged(t)
	f.typing("testSlow BankCounter := 1. [BankCounter = 1] whileTrue: [(Delay forMilliseconds: 10) wait]").run("-i", "us", "edit", "BankAccountTest", "testSlow")
	beside := newUser(t)
	beside.write(configFile, directProfile("us", f.us.Port))
	promotion := f.start("promote", "1", "2", "--to", "eu,us", "--tests", "BankAccountTest")
	eventually(t, "the tests to start", func() bool { return strings.Contains(beside.run("eval", "BankCounter").text, "Result: 1") })
	f.link.SetTarget("127.0.0.1:" + strconv.Itoa(closedPort(t)))
	f.link.Cut()
	promotion.exitCode()
	promotion.output().has("NOT EVERY IMAGE", "eu: applied (change #2), and taken back", "us: outcome unknown (change #1000000")
	id := regexp.MustCompile("`revert (\\d+)`").FindStringSubmatch(promotion.output().text)[1]

	beside.run("eval", "BankCounter := 2")
	f.link.SetTarget(f.us.Addr)
	f.run("-i", "us", "revert", id)
	f.run("-i", "us", "revert", "1")
	f.wantBankCode(f.unfixed, "-i", "us")
}
