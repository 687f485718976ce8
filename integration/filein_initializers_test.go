package integration

import (
	"testing"

	"clibridge/internal/testrig"
)

const taxInBrackets = `Object subclass: Tax [
    Rate := 20.
    Twice := Rate * 2.
    Log := nil.
    <category: 'Taxes'>
    Tax class >> initialize [ Log := OrderedCollection with: Twice ]
    Tax class >> log [ ^Log ]
    Tax class >> rate [ ^Rate ]
    Tax class >> rate: aNumber [ Rate := aNumber ]
]
Eval [ Tax initialize ]
`

const dutyInBrackets = `Tax subclass: Duty [
    <category: 'Taxes'>
    Duty class >> initialize [ Log add: 7 ]
]
Eval [ Duty initialize ]
`

const taxState = "Tax rate printString, ' ', (Tax log inject: 0 into: [:sum :each | sum + each]) printString"

func TestInitializersRunWhereNewAndTravelWithTheEntry(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		start := func() int {
			return testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, SUnit: true}).Port
		}
		u := newUser(t)
		u.write(configFile, "default = \"dev\"\n"+directProfile("dev", start())+directProfile("live", start()))
		u.write("src/Duty.st", dutyInBrackets)
		u.write("src/Tax.st", taxInBrackets)
		u.write("src/TaxTest.st", "TestCase subclass: TaxTest [ testRate [ self assert: Tax rate = 20 ] ]")

		// By file name, Duty would come first, and find no log.
		u.run("file-in", "src", "--tests", "TaxTest").has("(change #1)", "ran the initializer of Tax.Rate", "1 passed").lacks("Evaluated")
		u.run("eval", taxState).has("'20 47'")
		u.run("promote", "1", "--to", "live", "--tests", "TaxTest")
		u.run("eval", "--image", "live", taxState).has("'20 47'")
		export := u.run("changes", "--format", "filein").text
		loaded, _ := loadedWithoutBridge(t, runtime, func(home *testrig.ImageHome) []string {
			return []string{home.LoadSUnit(), ownLoader(home, "export.st", export)}
		})
		output{t, "the export", evaluated(t, loaded, taxState)}.is("'20 47'")
		u.run("revert", "--image", "live")
		u.typing(export).run("file-in", "--image", "live").lacks("Evaluated")
		u.run("eval", "--image", "live", taxState).has("'20 47'")

		u.run("eval", "Tax rate: 5. Tax log add: 100")
		u.run("file-in", "src").has("changes no code", "Not run", "Duty initialize", "the initializer of Tax.Rate", "give initialize")
		u.run("file-out", "--package", "Taxes", "--dir", "out")
		u.run("file-in", "out").has("changes no code", "Tax initialize")
		u.typing("Tax extend [ Extra := 3. Rate := 20. ]").run("file-in").has("ran the initializer of Tax.Extra", "Not run")
		u.run("eval", taxState).has("'5 147'")

		u.typing("Tax extend [ Rate := 6. Twice := self broken. ]").fails(1, "file-in", "--initialize").has("stdin:1", "broken", "no change was kept")
		u.run("eval", taxState).has("'5 147'")
		u.run("file-in", "src", "--initialize")
		u.run("eval", taxState).has("'20 47'")

		u.typing("Eval [ Smalltalk at: #Toll put: 9 ]\nObject subclass: Gate [ Fee := Toll + 1. Gate class >> fee [ ^Fee ] ]").run("file-in")
		u.run("eval", "Gate fee").has("10")
	}, testrig.GNUFirst(testrig.Squeak)...)
}
