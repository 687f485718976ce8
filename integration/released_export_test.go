package integration

import (
	"regexp"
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

func TestAnExportThatIsLoadedTwiceKeepsTheRenamedClass(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, image := newUser(t), testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, FileIns: []string{busAndTram + classicClass("Object", "Cart", "")}})
		u.write(configFile, directProfile("fleet", image.Port))
		const state = "Tram new seats printString, (Bus instVarNames size) printString, (Smalltalk includesKey: #Cart) printString"
		u.run("delete", "Tram")
		u.run("rename", "class", "Bus", "Tram")
		u.run("rename", "class", "Cart", "Bus")
		export := u.run("changes", "--format", "filein").text
		u.write("export.st", export)
		u.fails(1, "file-in", "export.st").has("Cart to take the place of Bus", "may have this file already")
		for range 3 {
			u.run("revert")
		}
		u.run("file-in", "export.st").has("deleted class Tram", "renamed class Cart to Bus").lacks("Evaluated")
		u.run("eval", state).has("'400false'")

		// A swap passes through a spare name, which the guards must not take for a missing class.
		var ids []string
		for _, names := range [][2]string{{"Bus", "Spare"}, {"Tram", "Bus"}, {"Spare", "Tram"}} {
			ids = append(ids, regexp.MustCompile(`change #(\d+)`).FindStringSubmatch(u.run("rename", "class", names[0], names[1]).text)[1])
		}
		swap := u.run(append([]string{"changes", "--format", "filein"}, ids...)...).text

		home := testrig.NewImageHome(t, runtime)
		port := home.Run([]string{
			home.Load(busAndTram + classicClass("Object", "Cart", "")), home.Load(export), home.Load(export), home.Load(swap),
			home.LoadBridge(), home.Report("(CliBridge startOn: 0) port printString"),
		}).AwaitPort()
		u.write(configFile, directProfile("fleet", port))
		u.run("eval", "Bus new seats printString, Tram instVarNames size printString").has("'400'")
	}, testrig.GNUFirst(testrig.Squeak)...)
}
