package integration

import (
	_ "embed"
	"fmt"
	"testing"

	"clibridge/internal/testrig"
)

//go:embed testdata/mill.st
var mill string

func addingVariable(class, kind, name string) string {
	return `{"class_name":"` + class + `","kind":"` + kind + `","add_variables":["` + name + `"]}`
}

// TestNames changes names under a worker that never leaves Mill>>run, and under a stored block.
func TestNames(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		image := testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, SUnit: true, FileIns: []string{mill}})
		topic := func(name string, test func(*user, *agent)) {
			t.Run(name, func(t *testing.T) {
				u := newUser(t)
				u.write(configFile, directProfile("mill", image.Port))
				a := u.startAgent()
				first := u.run("file-out", "--package", "Mills").text
				a.eval("CliBridge limit: #liveCodeMilliseconds put: 30. Miller stop; start: Windmill new; hook: Mill new sweeper; state")
				test(u, a)
				a.eval("Miller state").has("'advancing'")
				if last := u.run("file-out", "--package", "Mills").text; last != first {
					t.Errorf("the code is not as it was:\n%s", last)
				}
			})
		}
		// The block resets the variable, the worker raises it, and an installed method reads it.
		wantOneCount := func(a *agent) {
			a.t.Helper()
			a.eval("Miller hook value. Miller state. Mill count between: -999999 and: -900000").has("true")
			a.eval("Mill clear")
		}
		topic("running code keeps a class variable that is renamed or moved", func(_ *user, a *agent) {
			a.refused("rename", renaming("variable", "Count", "Total", `,"class_name":"Mill","tests":["MillTest"]`)).has("no change was kept")
			wantOneCount(a)
			a.call("rename", renaming("variable", "Count", "Total", `,"class_name":"Mill"`))
			wantOneCount(a)
			a.call("apply_changes", `{"changes":[{"action":"edit_class","class_name":"Mill","kind":"class","remove_variables":["Total"]},
				{"action":"edit_class","class_name":"Building","kind":"class","add_variables":["Total"]}]}`)
			wantOneCount(a)
			a.call("edit_class", `{"class_name":"Building","kind":"class","add_variables":[`+numbered(40, func(at int) string { return quoted(fmt.Sprint("Spare", at)) + "," })+`"Last"]}`)
			wantOneCount(a)
			for range 3 {
				a.call("revert", `{}`)
				wantOneCount(a)
			}
		})
		topic("a renamed selector stays for the code that sends it", func(u *user, a *agent) {
			renamed := a.call("rename", renaming("selector", "bump", "turn", `,"package":"Mills","force":true`)).
				has("kept Mill>>bump for running code", "kept Windmill>>bump", "in Mill>>run. Delete them once")
			a.eval("Miller state").has("'advancing'")
			u.run("changes", "--format", "filein", "--ids", changeID(renamed)).has("self turn").lacks("bump")
			a.call("revert", `{}`)
			a.call("rename", renaming("selector", "grind", "crush", `,"package":"Mills","force":true`)).has("kept Stone>>grind")
			a.eval("Miller state").has("'advancing'")
			a.eval("Miller stop; start: Windmill new; state")
			a.call("delete", `{"class_name":"Stone","selector":"grind"}`)
			a.call("revert", `{}`)
			a.call("revert", `{}`).has("kept Stone>>crush")
			a.eval("Miller state").has("'advancing'")
			a.eval("Miller stop; start: Windmill new; state")
			a.call("delete", `{"class_name":"Stone","selector":"crush"}`)
		})
		topic("old code does not fall to the inherited method", func(_ *user, a *agent) {
			a.call("rename", renaming("selector", "isString", "isThread", `,"package":"Mills","force":true`)).has("kept Mill>>isString")
			a.eval("Miller state").has("'advancing'")
			a.call("revert", `{}`)
		})
		topic("a delete is refused, and a move leaves the method", func(_ *user, a *agent) {
			a.refused("delete", `{"class_name":"Stone","selector":"grind"}`).has("still need Stone>>grind", "in Mill>>run")
			a.refused("delete", `{"class_name":"Mill","selector":"sweep"}`).has("a stored block of Mill>>sweeper, held by Miller.Hook")
			a.call("apply_changes", `{"changes":[{"action":"move","class_name":"Mill","selector":"sweep","to_side":"class"}]}`).has("kept Mill>>sweep")
			a.eval("Miller hook value").has("#swept")
			a.call("revert", `{}`).has("deleted Mill class>>sweep")
		})
		topic("a revert takes away a namesake of what older code sends, but not what newer code needs", func(_ *user, a *agent) {
			added := changeID(a.call("edit_method", `{"class_name":"Stone","source":"bump ^0"}`))
			a.call("edit_method", `{"class_name":"Mill","selector":"sweeper","old_text":"self sweep","new_text":"Stone new bump"}`)
			a.eval("Miller hook: Mill new sweeper")
			a.call("revert", `{}`)
			a.refused("revert", `{"id":`+added+`}`).has("Miller.Hook").lacks("Mill>>run")
			a.eval("Miller hook: nil")
			a.call("revert", `{"id":`+added+`}`)
		})
		topic("running code keeps a class that is renamed", func(_ *user, a *agent) {
			a.call("rename", renaming("class", "Stone", "Quern")).has("may still be reached by name from Mill>>byName")
			a.eval("Miller state").has("'advancing'")
			a.call("revert", `{}`)
			a.refused("delete", `{"class_name":"Stone"}`).has("would read as nil", "in Mill>>run")
		})
		topic("the system's own classes need force", func(_ *user, a *agent) {
			a.refused("rename", renaming("selector", "year", "built")).has("the system's own classes", "Date", "a package limits it")
			a.refused("rename", renaming("class", "Random", "Dice")).has("the system's own classes: Random")
			a.refused("rename", renaming("variable", "seconds", "ticks2", `,"class_name":"Time"`)).has("the system's own classes: Time")
		})
		topic("a variable that would hide another name needs force", func(_ *user, a *agent) {
			a.refused("edit_class", addingVariable("Mill", "instance", "Stone")).has("In Mill>>run, the variable Stone hides the global")
			a.refused("edit_class", addingVariable("Building", "class", "Stone")).has("Stone")
			a.refused("edit_class", addingVariable("Mill", "class", "Sack")).has("In Mill>>sack, the variable Sack hides the pool variable", "force")
			a.call("edit_class", `{"force":true,`+addingVariable("Mill", "class", "Sack")[1:])
			a.refused("edit_class", `{"class_name":"Mill","kind":"class","remove_variables":["Sack"]}`).has("In Mill>>sack, Sack means a pool variable")
			a.call("revert", `{}`).has("Sack means a pool variable")
			a.eval("Mill new sack").is("50 (SmallInteger)")
		})
		if runtime == testrig.GNU {
			topic("a class that hides one in an outer name space is listed", func(_ *user, a *agent) {
				a.call("file_in", fromSource("Namespace current: Yard [ Object subclass: Cart [ load [ ^Stone new ] ] ]"))
				a.call("create_class", `{"name":"Yard.Stone"}`).has("Yard.Stone hides Smalltalk.Stone from", "Cart>>load")
				a.call("revert", `{}`)
				a.call("revert", `{}`)
			})
		}
		topic("proxies and reflection are listed", func(_ *user, a *agent) {
			for _, class := range []string{"Agent", "Object"} {
				a.call("edit_method", `{"class_name":"`+class+`","source":"deliverFlour ^1"}`).has("takes #deliverFlour from doesNotUnderstand:", "Agent", "sent by Mill>>order")
				a.call("revert", `{}`)
			}
			a.call("rename", renaming("selector", "year", "built", `,"package":"Mills","force":true`)).has("The selector year is gone, but may still be reached by name from Mill>>byName")
			a.call("revert", `{}`)
			a.eval("Miller stop. 1")
			a.call("rename", renaming("variable", "wear", "use", `,"class_name":"Stone"`)).has("The variable wear is gone", "Stone>>wearByName")
			a.call("revert", `{}`)
			a.eval("Miller start: Mill new")
		})
	}, testrig.GNU, testrig.Squeak)
}
