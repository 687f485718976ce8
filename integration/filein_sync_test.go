package integration

import (
	"testing"

	"clibridge/internal/testrig"
)

const fareInBrackets = `Object subclass: Fare [
    | cents |
    <category: 'Fares'>
    cents: aNumber [ <category: 'paying'> cents := aNumber ]
    forTwo [ <category: 'paying'> ^cents * 2 ]
]
Fare subclass: NightFare [ <category: 'Fares'> forFour [ <category: 'paying'> ^self forTwo * 2 ] ]
Object subclass: Token [ <category: 'Fares'> ]
String extend [ asFare [ <category: '*Fares'> ^Fare new ] ]
`

func TestSyncMakesAnOlderImageEqualToTheFolder(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u := newUser(t)
		u.write(configFile, directProfile("dev", testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey}).Port, `timeout = "5m"`))
		sync := func(folder string, more ...string) []string {
			return append([]string{"file-in", folder, "--sync", "--package", "Fares"}, more...)
		}
		u.typing(fareInBrackets).run("file-in")
		u.run("file-out", "--package", "Fares", "--dir", "old")
		u.run("file-out", "--package", "Fares", "--dir", "src")
		u.write("src/Notes.st", `"Not a class of the package"`)

		u.run("rename", "selector", "forTwo", "forAPair", "--package", "Fares")
		u.run("rename", "variable", "cents", "price", "Fare")
		u.run("delete", "Token")
		u.run("delete", "String", "asFare")
		u.typing(`"Why" sum: other ^price + other`).run("edit", "Fare")
		_, notes := u.exits(0, "file-out", "--package", "Fares", "--dir", "src", "--sync")
		notes.has("Removed", "src/Token.st", "src/String.extension.st", "as they are: Notes.st")
		if u.exists("src/Token.st") || !u.exists("src/Notes.st") {
			t.Error("the wrong files were removed")
		}
		u.run(sync("src", "--dry-run")...).has("changes no code")

		u.run(sync("old")...).has("created class Token", "deleted Fare>>forAPair")
		u.run(sync("src", "--dry-run")...).has("=== deleted class Token", "-forTwo", "+forAPair", "=== deleted String>>asFare")
		u.run(sync("src")...)
		u.run("source", "Fare", "sum:").has(`"Why" sum: other`)
		u.run("revert")
		u.run(sync("old", "--dry-run")...).has("changes no code")

		// A live value is never dropped or moved on a guess.
		u.run("eval", "Smalltalk at: #Tonight put: (NightFare new cents: 5)")
		u.fails(1, sync("src")...).has("cents holds a value", "rename it in the image first")
		u.run(sync("src", "--dry-run")...).has("needs force", "+forAPair")
		u.run("rename", "variable", "cents", "price", "Fare")
		u.run(sync("src")...)
		u.run("eval", "Tonight forFour").has("20")

		u.write("other/Cab.st", classicClass("Object", "Cab", ""))
		u.write("empty/README.md", "")
		u.fails(1, sync("other")...).has("no class of the package Fares")
		u.write("tonel/package.st", "Package { #name : #Fares }")
		u.fails(1, "file-out", "--package", "Fares", "--dir", "tonel").has("Tonel", "nothing was written")
		u.fails(2, sync("empty")...).has("no .st files")
		u.run(sync("src", "--dry-run")...).has("changes no code")
	}, testrig.GNUFirst(testrig.Squeak)...)
}
