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

// docs/walkthrough.md tells this story.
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
	}, testrig.GNU, testrig.Squeak)
}
