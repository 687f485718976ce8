package integration

import (
	"testing"

	"clibridge/internal/testrig"
)

// busAndTram is the code from which the releases' exports begin.
var busAndTram = classicClass("Object", "Bus", "driver") + classicClass("Object", "Tram", "") +
	"!Bus methodsFor: 'moving'!\nseats\n\t^40!\ndriver\n\t^driver!\nold\n\t^1! !\n"

func TestEachReleasesExportLoadsAsOneChange(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, image := newUser(t), testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, FileIns: []string{busAndTram}})
		u.write(configFile, directProfile("fleet", image.Port))
		const classes = "(#(#Bus #Tram #Ferry) select: [:each | Smalltalk includesKey: each]) inject: '' into: [:all :each | all, each]"
		for release, want := range map[testrig.Release]string{testrig.FirstRelease: "'BusFerry'", testrig.LastRelease: "'TramFerry'"} {
			load := func(export string) {
				u.typing(export).run("file-in").lacks("Evaluated")
				u.run("eval", classes).has(want)
				u.run("eval", "Ferry new horn, Ferry new seats printString, (Ferry new respondsTo: #old) printString").has("größer41false")
				u.run("source", "Ferry", "+", "--side", "class").has("\"first\" + other")
			}
			load(release.File(t, "export-"+string(runtime)+".st"))
			again := u.run("changes", "--format", "filein").text
			u.run("revert")
			u.run("eval", classes).has("'BusTram'")
			load(again)
			u.run("revert")
		}
	}, testrig.GNU, testrig.Squeak)
}
