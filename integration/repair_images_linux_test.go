package integration

import (
	"testing"

	"clibridge/internal/testrig"
)

func TestRepairsArePromoted(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, "default = 'staging'\n"+numbered(3, func(at int) string {
		return directProfile([]string{"staging", "eu", "us"}[at], startPurchases(t, testrig.GNU).Port)
	}))
	staging, eu, us := u.startAgent(), u.startAgent("-i", "eu"), u.startAgent("-i", "us")
	staging.eval("Purchase open: 3. 1")
	eu.eval("Purchase open: 6. 1")
	us.eval("Purchase open: 0. 1")
	promote := []string{
		"promote", changeID(staging.call("repair", repairOf(lostPurchases, "total", "total + 1"))),
		changeID(staging.call("apply_changes", toCents("testTotals"))), "--tests", "PurchaseTest>>testTotals", "--to", "eu",
	}
	wantAsBefore := func() {
		t.Helper()
		eu.wantTotals(untouched)
		eu.call("objects", `{"name":"Purchase.last"}`).has("total: 60").lacks("cents")
	}
	u.run(append(promote, "--dry-run")...).has("eu: ready; repaired total in 2 objects; repaired cents in 6 objects")
	u.fails(1, append(promote, "--to", "us")...).has("failed in us, and no image keeps the changes")
	wantAsBefore()
	u.run(promote...).has("repaired total in 2 objects")
	u.run(promote...).has("eu: has it already")
	eu.wantTotals("10 20 31 40 50 61")
	eu.call("revert", `{}`)
	wantAsBefore()

	// What eu writes to the new variable before us has failed is nowhere else.
	eu.call("edit_method", `{"class_name":"PurchaseTest","source":"testTotals Purchase book first total: 15"}`)
	u.fails(1, append(promote, "--to", "us")...).has("eu: STILL HAS the changes", "cents holds a value")
	eu.wantTotals("15 20 31 40 50 61")
}

func TestGuardedProfilesAndRepairs(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), startPurchases(t, testrig.GNU)
	u.write(configFile, "default = 'open'\n"+directProfile("open", image.Port)+directProfile("asking", image.Port, "confirm = true", "read_data = true")+
		directProfile("watched", image.Port, "read_only = true", "read_data = true"))
	a := u.startAgent()
	a.eval("Purchase open: 6. 1")
	for _, more := range [][]string{nil, {"--dry-run"}} {
		u.fails(1, append([]string{"-i", "watched", "repair", "Purchase book", "total", "0"}, more...)...).has("read-only")
		u.fails(1, append([]string{"-i", "asking", "repair", "Array with: (Purchase book first total: 1)", "total", "0"}, more...)...).has("not approved")
	}
	a.wantTotals(untouched)

	// Only a dry run tells the count, and it runs the expressions, so it has a question of its own.
	for _, meanwhile := range []string{"Purchase book first instVarNamed: 'status' put: #lost", "1"} {
		asking := u.inTerminal("-i", "asking", "repair", "Purchase book select: [:each | each status = #lost]", "total", "total + 1")
		asking.see("value: total + 1")
		asking.answer("Send that", "yes")
		asking.see("30 -> 31  in a Purchase {id: 3")
		a.eval(meanwhile)
		asking.answer("Send that", "yes")
		if meanwhile == "1" {
			asking.ends(0)
		} else {
			asking.see("It now selects 3 objects, and 2 were approved")
			a.wantTotals(untouched)
		}
	}
	a.wantTotals("11 20 31 40 50 61")

	// A file's repair gets the same two questions.
	id := changeID(a.call("repair", repairOf("Purchase book", "total", "total * 2")))
	u.write("fix.st", u.run("changes", "--format", "filein", "--ids", id).text)
	a.call("revert", `{}`)
	asking := u.inTerminal("-i", "asking", "file-in", "fix.st")
	asking.answer("Send that", "yes")
	asking.see("11 -> 22")
	asking.answer("Send that", "no")
	asking.ends(1)
	a.wantTotals("11 20 31 40 50 61")

	// A migration overwrites nothing, and must reach the objects that are made while the person reads.
	u.write("cents.json", centsMigration)
	asking = u.inTerminal("-i", "asking", "apply", "cents.json")
	asking.answer("Send that", "yes")
	asking.see("nil -> ")
	a.eval("1 to: 50 do: [:each | Purchase book add: (Purchase new total: 7)]. 1")
	asking.answer("Send that", "yes")
	asking.ends(0)
	a.call("objects", `{"name":"Purchase.Book","where":{"cents":700}}`).has("(50)")

	a.eval("CliBridgeCapabilities turnOff: #(#objects #repair). 1")
	a.refused("objects", `{"name":"Purchase.last"}`).has("objects is turned off")
	a.refused("repair", repairOf("Purchase book", "total", "0")).has("repair is turned off")
}
