package integration

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

const (
	lostPurchases = "Purchase book select: [:each | each status = #lost]"
	urgentWriter  = "Smalltalk at: #Gate put: Semaphore new. [(Smalltalk at: #Gate) wait. Purchase book first total: 99] forkAt: Processor userInterruptPriority + 1. 1"
	untouched     = "10 20 30 40 50 60"
)

func repairOf(objects, variable, value string) string {
	return fmt.Sprintf(`{"objects":%s,"variable":%q,"value":%s}`, quoted(objects), variable, quoted(value))
}

func (a *agent) wantTotals(want string) {
	a.t.Helper()
	a.eval("Purchase book inject: '' into: [:all :each | all, ' ', each total printString]").has("' " + want + "'")
}

func changeID(said output) string {
	return regexp.MustCompile(`change #(\d+)`).FindStringSubmatch(said.text)[1]
}

// toCents moves the totals to a new variable, and runs a test.
func toCents(test string) string {
	return `{"tests":["PurchaseTest>>` + test + `"],"changes":` + centsMigration + "}"
}

const centsMigration = `[
	{"action":"edit_class","class_name":"Purchase","add_variables":["cents"]},
	{"action":"repair","objects":"Purchase allInstances","variable":"cents","value":"total * 100"},
	{"class_name":"Purchase","source":"total ^cents // 100"},
	{"class_name":"Purchase","source":"total: aNumber cents := aNumber * 100"},
	{"class_name":"Purchase","selector":"id:buyer:","old_text":"total := anInteger * 10","new_text":"cents := anInteger * 1000"},
	{"class_name":"Purchase","selector":"share:","old_text":"^total","new_text":"^self total"},
	{"action":"edit_class","class_name":"Purchase","remove_variables":["total"]}]`

func TestRepair(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		topic := purchaser(t, startPurchases(t, runtime))
		topic("a dry run shows the count and the values, which the journal does not get", func(u *user, a *agent) {
			u.run("repair", lostPurchases, "total", "total + self id", "--dry-run").has("Dry run", "repaired total in 2 objects", "30 -> 33  in a Purchase {id: 3", "60 -> 66")
			a.wantTotals(untouched)
			u.run("changes", "--all", "--json").has("self id").lacks("a Purchase")
		})
		topic("a revert leaves what has changed since, and can be reverted", func(u *user, a *agent) {
			a.call("repair", repairOf(lostPurchases, "total", "total + 1")).has("Repaired total in 2 objects in shop (change #")
			a.wantTotals("10 20 31 40 50 61")
			a.call("changes", `{}`).has("repaired total in 2 objects").lacks("not in the image")
			a.eval("Purchase book last total: 7")
			back := a.call("revert", `{}`).has("put back total in 1 object", "left as it is in 1 object")
			a.wantTotals("10 20 30 40 50 7")
			u.run("revert", changeID(back)).has("repaired total in 2 objects")
			a.wantTotals("10 20 31 40 50 8")
		})
		topic("all values come from the old state, and each object is set once", func(_ *user, a *agent) {
			a.call("repair", repairOf("Purchase book, Purchase book", "total", "| next |\r\nnext := Purchase book at: id \\\\ 6 + 1. ^next total \"the next\"")).has("in 6 objects")
			a.wantTotals("20 30 40 50 60 10")
			a.call("repair", repairOf("#()", "total", "0")).has("0 objects")
		})
		topic("a failure sets nothing", func(_ *user, a *agent) {
			for arguments, why := range map[string]string{
				repairOf("Purchase book", "total", "total / (id - 5)"):                                "No object was changed",
				repairOf("Purchase book", "total", "total +"):                                         "value does not compile",
				repairOf("Purchase book", "total", "sum"):                                             "sum",
				repairOf("Purchase book (", "total", "0"):                                             "objects does not compile",
				repairOf("Purchase book", "sum", "0"):                                                 "It has id, status",
				repairOf("Purchase book", "total. 1", "0"):                                            "not the name of a variable",
				repairOf("Purchase book", "total", "total := 0"):                                      "give only the new value",
				repairOf("Purchase book", "total", "[:each | each total + 1]"):                        "the value is a block",
				repairOf("Purchase book", "total", " "):                                               "value",
				repairOf("Purchase book first", "total", "0"):                                         "must answer a collection",
				repairOf("Purchase book copyWith: nil", "total", "0"):                                 "has no variable total",
				repairOf("Array with: Purchase book", "lastIndex", "0"):                               "belongs to the system",
				repairOf("Array with: CliBridgeServer current history", "serial", "0"):                "the bridge",
				`{"objects":"Purchase book","variable":"id","value":"[] repeat","timeout_seconds":1}`: "Timed out",
			} {
				a.refused("repair", arguments).has(why)
			}
			a.wantTotals(untouched)
		})
		topic("what the application changes meanwhile is not overwritten", func(_ *user, a *agent) {
			a.eval("Smalltalk at: #Gate put: Semaphore new. [(Smalltalk at: #Gate) wait. Purchase book first total: 99] forkAt: Processor userInterruptPriority. 1")
			a.refused("repair", repairOf("Purchase book", "total", "id = 6 ifTrue: [Gate signal. (Delay forMilliseconds: 50) wait]. total + 1")).has("1 object changed", "none was set")
			a.wantTotals("99 20 30 40 50 60")
		})
		topic("hashed collections still find their keys", func(_ *user, a *agent) {
			a.eval(`| buyers | buyers := (1 to: 40) collect: [:each | Buyer new name: 'b', each printString]. Smalltalk at: #Buyers put: buyers; at: #Known put: buyers asSet;
				at: #Limits put: (buyers inject: Dictionary new into: [:all :each | all at: (Array with: each) put: 1; yourself]). 1`)
			const lost = "(Buyers reject: [:each | (Known includes: each) and: [Limits includesKey: (Array with: each)]]) size"
			a.call("repair", repairOf("Buyers", "name", "name asUppercase, '!'"))
			a.eval(lost).is("0 (SmallInteger)")
			a.refused("repair", repairOf("Buyers", "name", "'same'")).has("would be equal")
			a.eval(lost).is("0 (SmallInteger)")
			a.call("revert", `{}`)
			a.eval(lost + " + Buyers first name size").is("2 (SmallInteger)")
		})
		topic("old values that cannot be kept are told at once", func(_ *user, a *agent) {
			a.eval("CliBridge limit: #undoValues put: 5. 1")
			defer a.eval("CliBridge limit: #undoValues put: 200000. 1")
			a.call("repair", repairOf("Purchase book", "total", "1")).has("cannot be reverted", "at most 5 objects")
			a.refused("revert", `{}`).has("cannot be reverted")
		})
		topic("old values that the image has forgotten need force", func(_ *user, a *agent) {
			a.eval("CliBridge limit: #undoSets put: 1. 1")
			defer a.eval("CliBridge limit: #undoSets put: 100. 1")
			first := changeID(a.call("repair", repairOf("Purchase book", "total", "1")))
			a.call("repair", repairOf("Array with: Purchase", "last", "nil"))
			a.refused("revert", `{"id":`+first+`}`).has("no longer has the old values")
			a.call("revert", `{"force":true,"id":`+first+`}`).has("the repair of total stays")
			a.wantTotals("1 1 1 1 1 1")
		})
		topic("a migration is all or nothing", func(u *user, a *agent) {
			before := u.run("file-out", "Purchase").text
			a.refused("apply_changes", toCents("testFails")).has("testFails")
			u.run("file-out", "Purchase").has(before[200:])
			a.wantTotals(untouched)
			a.call("apply_changes", `{"dry_run":true,`+toCents("testTotals")[1:]).has("00  in a Purchase {id: ", "cents: nil}")
			a.call("objects", `{"name":"Purchase.last"}`).has("total: 60").lacks("cents")
			a.call("apply_changes", toCents("testTotals")).has("repaired cents in", "1 passed")
			a.call("objects", `{"name":"Purchase.last"}`).has("cents: 6000").lacks("total")
			a.call("revert", `{}`)
			a.call("objects", `{"name":"Purchase.last"}`).has("total: 60").lacks("cents")
			a.wantTotals(untouched)
		})
		topic("a migration that fails loses nothing that the application writes", func(_ *user, a *agent) {
			a.eval("Purchase startTrading. 1")
			defer a.eval("Purchase stopTrading. 1")
			a.refused("apply_changes", toCents("testFailsAfterComputing")).has("no change was kept")
			a.eval("Purchase audit").has("'in order'")
			a.refused("apply_changes", toCents("testFailsAfterWaiting")).has("STILL IN PLACE", "has written cents in 2 objects")
			a.eval("Purchase audit").has("'in order'")
			a.refused("revert", `{}`).has("cents holds values")
			a.eval("Purchase audit").has("'in order'")
			a.eval("Purchase stopTrading. 1")
			a.call("revert", `{"force":true}`)
		})
		topic("nor what a process writes that is more urgent than the tests", func(_ *user, a *agent) {
			a.eval(urgentWriter)
			a.refused("apply_changes", toCents("testFailsWithItsOwnPurchase")).has("no change was kept")
			a.refused("apply_changes", toCents("testFailsAfterOpeningTheGate")).has("STILL IN PLACE", "has written cents in 1 object")
			a.wantTotals("99 20 30 40 50 60")
			a.call("revert", `{"force":true}`)
		})
		topic("a migration is refused if an urgent process changes what it has computed from", func(_ *user, a *agent) {
			a.eval(urgentWriter)
			const next = `{"class_name":"Purchase","source":"total ^`
			a.refused("apply_changes", strings.Replace(toCents("testTotals"), next,
				`{"action":"repair","objects":"Gate signal. Array with: Purchase","variable":"last","value":"last"},`+next, 1)).has("changed since its cents was computed")
			a.wantTotals("99 20 30 40 50 60")
		})
		topic("an export carries the repairs that stand, for file-in and for the image's own loader", func(u *user, a *agent) {
			first := changeID(a.call("repair", repairOf(lostPurchases, "total", `total + ('größe! ''x''' occurrencesOf: $!) "one more"`)))
			undone := changeID(a.call("repair", repairOf("Purchase book", "total", "0")))
			ids := strings.Join([]string{first, undone, changeID(a.call("revert", `{}`)), changeID(a.call("apply_changes", toCents("testTotals")))}, ",")
			u.write("fix.st", u.run("changes", "--format", "filein", "--ids", ids).text)
			a.call("revert", `{}`)
			u.run("revert", first)
			u.run("file-in", "fix.st").has("repaired total in 2 objects", "repaired cents in ").lacks("expression")
			u.run("file-in", "fix.st").has("already has the repair of total")
			a.wantTotals("10 20 31 40 50 61")

			_, port := loadedWithoutBridge(u.t, runtime, func(home *testrig.ImageHome) []string {
				return []string{home.LoadSUnit(), home.Load(purchases), home.Load("Purchase open: 6!"), ownLoader(home, "fix.st", u.read("fix.st").text)}
			})
			u.write(configFile, directProfile("plain", port))
			a.wantTotals("10 20 31 40 50 61")
			a.call("objects", `{"name":"Purchase.last"}`).has("cents: 6100").lacks("total")
		})
	}, testrig.GNU, testrig.Squeak)
}
