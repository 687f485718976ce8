package integration

import (
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

func fix(image, body string) string {
	return `{"image":"` + image + `","tests":["BankAccountTest"],"changes":[` +
		`{"class_name":"BankAccount","source":"shareAmong: people\n\t` + body + `"},` +
		`{"class_name":"BankAccount","protocol":"sharing","source":"noShare\n\t^0"}]}`
}

func TestFixingAProductionBug(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		s, staging, production := newHops(t), startBank(t, runtime), startBank(t, runtime)
		s.write(configFile, remoteProfile("staging", staging.Port)+remoteProfile("production", production.Port, "read_only = true"))
		ask(t, production.Addr, "AUTH:"+imageKey+" EVAL BankTeller new payOutTo: #()\n").has("#failed")
		a := s.startAgent()
		const account = `{"image":"staging","class_name":"BankAccount"}`
		first := a.call("fullsource", account).text

		a.call("recent_errors", `{"image":"production"}`).has("ZeroDivide", "BankAccount>>shareAmong:", "BankTeller>>payOutTo:", "self = a BankAccount")
		a.call("source", `{"image":"production","class_name":"BankAccount","selector":"shareAmong:"}`).has("^balance / people size")

		a.refused("apply_changes", fix("staging", "^self noShare")).has("FAILURE in BankAccountTest>>testEqualShares")
		a.call("fullsource", account).is(first)

		const right = `people isEmpty ifTrue: [^self noShare].\n\t^balance / people size`
		a.call("apply_changes", fix("staging", right)).has("Applied 2 methods in staging (change #2)", "2 run, 2 passed")
		a.call("diff_images", `{"image":"production","other":"staging"}`).has(
			"2 differences between production and staging", "  BankAccount>>noShare: only in staging\n  BankAccount>>shareAmong:: differs\n",
			"-\t\"What each of them gets.\"\n+\tpeople isEmpty ifTrue: [^self noShare].\n \t^balance / people size")
		a.refused("apply_changes", fix("production", right)).has("read-only")
		a.call("changes", `{"image":"staging"}`).has("#2 ").lacks("#1 ", "[")

		export := a.call("changes", `{"image":"staging","format":"filein"}`).text
		fresh := testrig.StartImage(t, runtime, testrig.ImageOptions{FileIns: []string{bank, export}})
		ask(t, fresh.Addr, "EVAL BankTeller new payOutTo: #()\n").has(`"result":"0"`)

		a.stop(syscall.SIGKILL)
		a = s.startAgent()
		a.call("revert", `{"image":"staging"}`).has("Reverted #2 in staging")
		a.call("fullsource", account).is(first)
		a.call("diff_images", `{"image":"production","other":"staging"}`).has("No differences")
		a.call("changes", `{"image":"staging"}`).has("[reverted by #")
	}, testrig.GNUFirst(testrig.Squeak)...)
}

// docs/changes.md tells this story.
func TestBuildingAndRenamingAFeature(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := localBank(t, runtime)
		a := u.startAgent()
		const tests = `"tests":["BankAccountTest>>testFee"]`
		first := a.call("file_out", `{"package":"Bank*"}`).text
		a.call("apply_changes", `{`+tests+`,"changes":[`+
			`{"action":"edit_class","class_name":"BankAccount","add_variables":["fee"]},`+
			`{"class_name":"BankAccount","source":"fee: anAmount fee := anAmount"},`+
			`{"class_name":"BankAccount","source":"net ^balance - (fee ifNil: [0])"},`+
			`{"class_name":"BankAccountTest","source":"testFee self assert: ((BankAccount holding: 90) fee: 5) net = 85"}]}`).has("1 run, 1 passed")
		a.call("rename", `{"kind":"selector","name":"net","new_name":"netBalance","package":"Bank*",`+tests+`}`).has("1 run, 1 passed")
		a.call("rename", `{"kind":"variable","name":"fee","new_name":"charge","class_name":"BankAccount"}`)
		a.call("file_out", `{"package":"Bank"}`).has("netBalance", "^balance - (charge ifNil: [0])", "charge := anAmount")
		a.call("run_tests", `{"class_name":"BankAccountTest","selector":"testFee"}`).has("1 run, 1 passed")
		a.call("changes", `{"all":true}`).lacks("eval")

		for range 3 {
			a.call("revert", `{}`).has("Reverted")
		}
		if now := a.call("file_out", `{"package":"Bank*"}`).text; now != first {
			t.Fatalf("after the reverts the packages are:\n%s\nwant:\n%s", now, first)
		}
	}, testrig.GNUFirst(testrig.Squeak)...)
}
