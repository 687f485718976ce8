package integration

import (
	"fmt"
	"testing"

	"clibridge/internal/testrig"
)

func TestEditingInFewWords(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := localBank(t, runtime)
		a := u.startAgent()
		const fee = `"class_name":"BankAccount","selector":"fee"`
		replace := func(oldText, newText string) string {
			return fmt.Sprintf(`{%s,"old_text":%q,"new_text":%q}`, fee, oldText, newText)
		}
		a.call("edit_method", `{"class_name":"BankAccount","source":"fee\n\t| rate |\n\trate := 111.\n\t^rate * 2"}`).has("BankAccount>>fee")

		// An old text that is not there exactly once changes nothing.
		a.refused("edit_method", replace("rate", "x")).has("3 times", "2:\t| rate |", "4:\t^rate * 2")
		a.refused("edit_method", replace("11", "2")).has("2 times", "3:\trate := 111.")
		a.refused("edit_method", replace("^ rate*2", "^3")).has("not in BankAccount>>fee", "4:\t^rate * 2").lacks("111")
		a.refused("edit_method", replace("fee", "tax")).has("defines tax, not fee")
		a.refused("edit_method", `{`+fee+`,"old_text":"111"}`).has("new_text is missing")
		a.refused("edit_method", `{`+fee+`,"old_text":"111","new_text":"1","source":"fee ^1"}`).has("cannot be given with")

		a.call("edit_method", replace("111.\r\n\t^rate * 2", "5.\r\n\t^rate * 3"))
		u.run("edit", "BankAccount>>fee", "--old-text", " * 3", "--new-text", "")
		// The agent's old text is in the colleague's version only, which it must see before it writes.
		a.refused("edit_method", replace("5.\n\t^rate * 3", "6.\n\t^rate")).has("fee")
		a.call("source", `{`+fee+`}`).has("fee\n\t| rate |\n\trate := 5.\n\t^rate\n\n\"Last changed by")

		// Two parts of one method make one change, and it need not compile between them.
		a.call("apply_changes", `{"changes":[`+replace("^rate", "^rate + extra")+`,`+replace("| rate |", "| rate extra |\n\textra := 1.")+`]}`).has("Applied 1 method")
		a.eval("BankAccount new fee").is("6 (SmallInteger)")

		a.refused("apply_changes", `{"changes":[{"action":"move",`+fee+`}]}`).has("would stay where it is")
		a.refused("apply_changes", `{"changes":[{"action":"move","class_name":"BankAccount","selector":"label","to_side":"class"}]}`).has("exists already")
		a.refused("apply_changes", `{"changes":[{"action":"move","class_name":"BankAccount","selector":"balance","to":"BankTeller"}]}`).has("balance")
		a.call("apply_changes", `{"changes":[{"action":"move",`+fee+`,"to":"BankTeller class"}]}`)
		a.eval("BankTeller fee printString, (BankAccount includesSelector: #fee) printString").has("6false")
		a.call("revert", `{}`)
		a.eval("BankAccount new fee printString, (BankTeller respondsTo: #fee) printString").has("6false")
	}, testrig.GNUFirst(testrig.Squeak)...)
}
