package integration

import (
	"testing"

	"clibridge/internal/testrig"
)

const manyGlobals = "1 to: 800 do: [:each | Smalltalk at: ('Filler', each printString) asSymbol put: each]"

// Left to itself, GNU Smalltalk replaces the bindings of a name space or a pool that grows.
func TestVariablesStayOneWhenTheirPoolGrows(t *testing.T) {
	t.Parallel()
	home, u := testrig.NewImageHome(t, testrig.GNU), newUser(t)
	counter := home.Load("!BankAccount class methodsFor: 'reading'!\ncounter ^BankCounter!\nrate ^Rate! !")
	process, _ := startFromFile(home, home.Load(bank), counter, home.LoadSUnit(), home.LoadBridge())
	u.write(configFile, directProfile("bank", process.AwaitPort()))
	a := u.startAgent()
	a.eval("BankCounter := 1. BankAccount counter").is("1 (SmallInteger)")
	a.eval(manyGlobals + ". Smalltalk at: #BankCounter put: 2. BankAccount counter").is("2 (SmallInteger)")

	a.call("edit_class", `{"class_name":"BankAccount","kind":"class","add_variables":["A","B","C","D","E","F","G","H"]}`)
	a.call("edit_method", `{"class_name":"BankAccount class","source":"rate: aNumber Rate := aNumber"}`)
	a.eval("BankAccount rate: 3; rate").is("3 (SmallInteger)")
}

func TestImageWhoseGlobalsGrewBeforeTheBridgeIsSavedToItsOwnFile(t *testing.T) {
	t.Parallel()
	home, u := testrig.NewImageHome(t, testrig.GNU), newUser(t)
	process, path := startFromFile(home, manyGlobals, home.LoadBridge())
	u.write(configFile, directProfile("bank", process.AwaitPort()))
	u.run("save-image").has(path)
}
