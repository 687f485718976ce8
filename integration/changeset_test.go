package integration

import (
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

const everyAction = `[
	{"action":"create_class","name":"BankVault","instance_variables":["code"],"category":"Bank"},
	{"action":"comment","class_name":"BankVault","comment":"Safe."},
	{"class_name":"BankVault","source":"code ^code","protocol":"accessing"},
	{"action":"edit_class","class_name":"BankAccount","add_variables":["vault"]},
	{"action":"edit","class_name":"BankAccount","source":"shareAmong: people people isEmpty ifTrue: [^0]. vault := BankVault new. ^balance / people size"},
	{"action":"protocol","class_name":"BankAccount","selector":"label","protocol":"naming"},
	{"action":"delete","class_name":"BankTeller class","selector":"float"},
	{"action":"delete","class_name":"BankSavings"}]`

// bankCode is all of it, with protocols.
func (u *user) bankCode(flags ...string) (code string) {
	for class := range strings.FieldsSeq(u.run(append(flags, "classes", "Bank")...).text) {
		code += u.run(append(flags, "fullsource", class, "--json")...).text
	}
	return strings.TrimSpace(code)
}

func (u *user) wantBankCode(want string, flags ...string) {
	u.t.Helper()
	output{u.t, "the bank's code", u.bankCode(flags...)}.is(want)
}

func TestSetOfEveryKindIsOneEntry(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := localBank(t, runtime)
		a, first := u.startAgent(), u.bankCode()
		a.call("apply_changes", `{"dry_run":true,"changes":`+everyAction+`}`).
			has("It would make 8 changes", "=== created class BankVault", "+code ^code", "-\t^90", "Warning: ", "BankTeller>>payOutTo:")
		u.wantBankCode(first)

		a.call("apply_changes", `{"tests":["BankAccountTest>>testNobodyGetsNothing"],"changes":`+everyAction+`}`).
			has("Applied 8 changes in bank (change #2)", `moved BankAccount>>label to the protocol "naming"`, "1 run, 1 passed", "BankTeller>>payOutTo:")
		last := u.bankCode()
		a.call("revert", `{"force":true}`).has("Reverted #2 in bank (change #3)")
		u.wantBankCode(first)
		a.call("revert", `{"id":3}`).has("Reverted #3 in bank (change #4)")
		u.wantBankCode(last)
		a.call("changes", `{}`).has("#3 ", "[reverted by #4]").lacks("#1 ", "replaced", "not in the image")
	}, testrig.GNUFirst(testrig.Squeak)...)
}

func TestSetThatFailsChangesNothing(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	shared, first := u.startAgent(), u.bankCode()
	for name, each := range map[string]struct{ arguments, want string }{
		"compile errors": {
			`"changes":[{"class_name":"BankTeller","source":"one\n\t^1 +"},{"class_name":"BankTeller","source":"fine ^1"},{"class_name":"BankAccount","source":"two\n\t1.\n\t^nowhere"}]`,
			"BankTeller>>one|line 2: ^1 +|BankAccount>>two|line 3: ^nowhere",
		},
		"time-out": {
			`"timeout_seconds":2,"tests":["BankAccountTest>>testForEver"],"changes":[{"class_name":"BankAccountTest","source":"testForEver Semaphore new wait"}]`,
			"Timed out|rolled back",
		},
		"stray argument":  {`"changes":[{"class_name":"BankTeller","source":"one ^1","add_variables":["a"]}]`, `change 1: the action edit has no argument "add_variables"`},
		"empty selector":  {`"changes":[{"action":"delete","class_name":"BankSavings","selector":""}]`, "selector is empty"},
		"no comment":      {`"changes":[{"action":"comment","class_name":"BankTeller"}]`, "comment is missing"},
		"deleted earlier": {`"changes":[{"action":"delete","class_name":"BankSavings"},{"class_name":"BankSavings","source":"one ^1"}]`, "change 2: Class not found"},
	} {
		t.Run(name, func(t *testing.T) {
			shared.in(t).refused("apply_changes", "{"+each.arguments+"}").has(strings.Split(each.want, "|")...)
		})
	}
	u.wantBankCode(first)
	u.run("changes").is("")
}

func TestClassLargerThanOneRequestComesBack(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	for number := range 5 {
		a.call("edit_method", fmt.Sprintf(`{"class_name":"BankSavings","selector":"big%d","source":"big%[1]d ^'%s'"}`, number, "€"+strings.Repeat("-", 900<<10)))
	}
	a.call("delete", `{"class_name":"BankSavings"}`)
	a.call("revert", `{}`)
	a.eval("BankSavings new big4 size").has(fmt.Sprint(900<<10 + 3))

	written := len(u.read(bankJournal).text)
	a.refused("edit_method", `{"class_name":"BankTeller","selector":"huge","source":"huge ^'`+strings.Repeat("x", 5<<20)+`'"}`).has("over the limit")
	if grown := len(u.read(bankJournal).text) - written; grown > 10_000 {
		t.Fatalf("the refused edit took %d bytes of the journal", grown)
	}
}

func TestRevertKeepsLineEndsAndBytesInLiterals(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := localBank(t, runtime)
		open, closing, want := "", "", "(97 13 10 233 10 13"
		if runtime == testrig.GNU {
			open, closing = "[", "]"
		}
		const codes = "BankTeller new dish asArray collect: [:each | each asInteger]"
		u.run("eval", "BankTeller compile: 'dish "+open+" ^''', (#(97 13 10 233 10 13) inject: '' into: [:text :code | text, (String with: (Character value: code))]), '''"+closing+"' classified: 'food'")
		u.run("eval", codes).has(want)

		u.typing("dish ^1").run("edit", "BankTeller", "dish").has("Warning: ", "line ends")
		u.run("revert")
		u.run("eval", codes).has(want)
		u.run("delete", "BankTeller")
		u.run("revert")
		u.run("eval", codes).has(want)

		twin := newUser(t)
		export := u.run("changes", "--format", "filein", "4").text
		twinImage := testrig.StartImage(t, runtime, testrig.ImageOptions{FileIns: []string{bank, export}})
		twin.write(configFile, directProfile("twin", twinImage.Port))
		twin.run("eval", codes).has(want)

		twin.typing("dish ^1").run("edit", "BankTeller", "dish")
		twin.typing(u.run("source", "BankTeller", "dish").text).run("edit", "BankTeller", "dish")
		u.write(configFile, u.read(configFile).text+directProfile("twin", twinImage.Port))
		u.run("diff", "bank", "twin", "BankTeller").has("BankTeller>>dish: differs", "crlf=1")
	}, testrig.GNU, testrig.Squeak)
}

func TestSourceFileThatHasChangedIsNotTakenForTheCode(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.write("rate.st", "BankSavings extend [ rate [ ^19 ] ]\n")
	u.run("eval", "FileStream fileIn: '"+u.path("rate.st")+"'")
	u.write("rate.st", "BankSavings extend [ rate [ ^25 ] ]\n")
	u.run("source", "BankSavings", "rate").lacks("25")
	u.typing("rate ^30").run("edit", "BankSavings", "rate").has("cannot be reverted", "rate.st")
	u.run("changes").has("[cannot be reverted]")
	u.fails(1, "revert").has("cannot be reverted")
	u.fails(1, "revert", "--force").has("cannot be reverted")
	u.run("eval", "BankSavings new rate").has("Result: 30")
}
