package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func classicClass(superclass, name, variables string) string {
	return superclass + " subclass: #" + name + "\n\tinstanceVariableNames: '" + variables +
		"'\n\tclassVariableNames: ''\n\tpoolDictionaries: ''\n\tcategory: 'Fleet'!\n\n"
}

func methodChunk(class, source string) string {
	return "!" + class + " methodsFor: 'moving' stamp: 'ab 1/2/2020 10:00'!\n" + source + "! !\n\n"
}

func fromSource(source string, more ...string) string {
	return `{"source":` + quoted(source) + strings.Join(more, "") + `}`
}

const vanInXML = `<?xml version="1.0"?>
<st-source>
<time-stamp>From VisualWorks®, 7.8</time-stamp>
<class><name>Van</name><environment>Smalltalk</environment><super>Core.Object</super><private>false</private>
<indexed-type>none</indexed-type><inst-vars>load </inst-vars><class-inst-vars></class-inst-vars><imports></imports><category>Fleet</category></class>
<comment><class-id>Van</class-id><body>Carries &lt; 2 t.</body></comment>
<methods><class-id>Van</class-id> <category>testing</category>
<body package="Fleet" selector="isLight">isLight
	^(load ifNil: [0]) &lt; 2</body>
</methods>
</st-source>
`

const tramInBrackets = `Object subclass: Tram [
    | line |
    <category: 'Fleet'>
    Tram class >> on: aLine [ <category: 'making'> ^self new setLine: aLine ]
    setLine: aLine [ line := aLine ]
    line [ ^line ]
]
Number extend [ asTram [ ^Tram on: self ] ]
`

func TestFileIn(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		topic := shopper(t, runtime)
		topic("a file is one change, which a revert takes back", func(u *user, a *agent) {
			u.write("car.st", classicClass("Object", "Car", "speed")+methodChunk("Car", "horn\n\t^'toot!!'")+methodChunk("Invoice", "gross\n\t^8"))
			a.call("file_in", `{"path":"car.st","dry_run":true,"source":""}`).has("nothing was changed", "-\t^7\n+\t^8", "+horn")
			a.refused("class_info", `{"class_name":"Car"}`)
			a.call("file_in", `{"path":"car.st"}`).has("Filed in car.st in shop (change #", "created class Car", "updated Invoice>>gross")
			a.call("source", `{"class_name":"Car","selector":"horn"}`).has("horn\n\t^'toot!'\n")
			u.run("file-in", "car.st").has("car.st changes no code", "Already the same: 2 methods")
			a.call("revert", `{}`)
			a.refused("class_info", `{"class_name":"Car"}`)
			a.call("source", `{"class_name":"Invoice","selector":"gross"}`).has("gross\n\t^7")
		})
		topic("every format loads", func(u *user, a *agent) {
			a.call("file_in", fromSource(vanInXML))
			u.typing(tramInBrackets).run("file-in").has("Filed in stdin")
			a.eval("Van new isLight printString, 4 asTram line printString").has("'true4'")
			a.call("class_comment", `{"class_name":"Van"}`).is("Carries < 2 t.")
		})
		topic("line ends and a byte order mark make no difference", func(u *user, a *agent) {
			file := "'From Squeak'!\n" + classicClass("Object", "Bus", "") + methodChunk("Bus", "sign\n\t^'é\nb'")
			a.call("file_in", fromSource(file))
			for _, end := range []string{"\n", "\r", "\r\n"} {
				u.write("bus.st", "\uFEFF"+strings.ReplaceAll(file, "\n", end))
				a.call("file_in", `{"path":"bus.st"}`).has("changes no code")
			}
		})
		topic("errors name file and line, and nothing is loaded", func(u *user, a *agent) {
			u.write("cab.st", classicClass("Object", "Cab", "")+methodChunk("Cab", "fine\n\t^1")+
				methodChunk("Cab", "broken\n\t^(1 +\n\t\t+ 2")+methodChunk("Cab", "lost\n\t^1 +\n\t\tfare"))
			a.refused("file_in", `{"path":"cab.st"}`).has("cab.st:14: Cab>>broken", "cab.st:19: Cab>>lost", "fare", "Nothing was changed")
			a.refused("file_in", fromSource(classicClass("Object", "Cab", "")+classicClass("Nowhere", "Taxi", ""))).has("source:7: there is no class Nowhere")
			a.refused("file_in", fromSource(classicClass("Object", "Cab", "")+classicClass("ShopItem", "Taxi", "price"))).has("source:7: ", "price is taken")
			a.refused("file_in", fromSource(classicClass("Object", "Cab", "")+"Cab new (!")).has("source:7: ")
			a.refused("file_in", fromSource(`"Only a comment"`)).has("no code")
			a.refused("class_info", `{"class_name":"Cab"}`)
		})
		topic("losing a variable needs force", func(_ *user, a *agent) {
			a.call("file_in", fromSource(classicClass("Object", "Bike", "gear bell")+"Smalltalk at: #TheBike put: (Bike new instVarAt: 1 put: 3; instVarAt: 2 put: 4; yourself)!"))
			a.refused("file_in", fromSource(classicClass("Object", "Bike", "lamp bell"))).has("source:1: Bike would lose gear", "force")
			a.refused("file_in", fromSource("Bike perform: #yourself; removeInstVarName: 'gear'!")).has("source:1: this expression sets the variables")
			a.call("file_in", fromSource(classicClass("Object", "Bike", "lamp bell"), `,"force":true`)).has("Bike would lose gear")
			a.eval("TheBike instVarNamed: 'bell'").has("4 (")
		})
		topic("failing tests put everything back", func(_ *user, a *agent) {
			file := classicClass("TestCase", "FleetTest", "") + methodChunk("FleetTest", "testIt self assert: Invoice new gross = 9") +
				"Smalltalk at: #FleetRan put: true!\n"
			a.refused("file_in", fromSource(file, `,"tests":["FleetTest"]`)).has("1 of 1 tests did not pass", "FAILURE in FleetTest>>testIt")
			a.eval("(Smalltalk includesKey: #FleetTest) | (Smalltalk includesKey: #FleetRan)").has("false")
			a.call("file_in", fromSource(file+methodChunk("Invoice", "gross ^9"), `,"tests":["FleetTest"]`)).has("1 run, 1 passed")
		})
		topic("expressions run last, and are journalled", func(u *user, a *agent) {
			file := "Smalltalk at: #Depot put: Ferry new seats!\n" + classicClass("Object", "Ferry", "") + methodChunk("Ferry", "seats ^40")
			a.call("file_in", fromSource(file, `,"dry_run":true`)).has("Would then evaluate 1 expression")
			a.call("file_in", fromSource(file)).has("Evaluated 1 expression, which cannot be reverted, promoted or replayed:\n  source:1  Smalltalk at: #Depot")
			a.eval("Depot").has("40")
			u.read(".local/state/clibridge/journal-shop.jsonl").has("put: Ferry new seats")
			a.refused("file_in", fromSource(methodChunk("Ferry", "seats ^41")+"Ferry new sink!\nSmalltalk at: #Depot put: 0!")).
				has("source:4", "code is loaded (change #", "1 after it did not run", "sink")
			a.eval("Depot + Ferry new seats").has("81")
		})
		topic("a class imports a pool that the file makes", func(_ *user, a *agent) {
			file := "Smalltalk at: #Fares put: Dictionary new!\nFares at: #BaseFare put: 3!\n" +
				strings.Replace(classicClass("Object", "Coach", ""), "poolDictionaries: ''", "poolDictionaries: 'Fares'", 1) + methodChunk("Coach", "fare ^BaseFare")
			a.call("file_in", fromSource(file)).has("Imported the pools of source:2")
			a.eval("Coach new fare").has("3 (")
		})
		topic("a change set removes, renames and reclassifies", func(_ *user, a *agent) {
			a.call("file_in", fromSource(classicClass("Object", "Cart", "")+classicClass("Object", "Sled", "")+methodChunk("Cart", "a ^1")+methodChunk("Cart", "b ^2")))
			a.call("file_in", fromSource("'From Squeak'!\nSmalltalk renameClassNamed: #Cart as: #Wagon!\nWagon removeSelector: #a!\n"+
				"!Wagon reorganize!\n('sums' b)\n!\nSmalltalk removeClassNamed: #Sled!\n")).lacks("Evaluated")
			a.call("methods", `{"class_name":"Wagon"}`).is("[sums]\n  b")
			a.call("revert", `{}`)
			a.call("methods", `{"class_name":"Cart"}`).is("[moving]\n  a\n  b")
			a.call("class_info", `{"class_name":"Sled"}`)
		})
		topic("what file_out writes changes nothing", func(u *user, a *agent) {
			u.run("file-out", "--package", "Shop", "--dir", "src")
			a.call("file_in", `{"path":"src"}`).has("changes no code", "Already the same: 10 methods")
			a.call("file_in", fromSource(a.call("file_out", `{"package":"Shop"}`).text)).has("changes no code")
		})
		if runtime != testrig.GNU {
			return
		}
		topic("apply reads a file that is larger than a request", func(u *user, _ *agent) {
			u.typing(`[{"class_name":"Invoice",`+strings.Repeat(" ", 5<<20)+`"source":"wide ^1"}]`).run("apply", "--dry-run").has("+wide ^1")
			u.typing("[{\"class_name\":\"Invoice\",\n}]").fails(2, "apply").has(`Invoice\", }`)
		})
		topic("a name space comes and goes with its classes", func(_ *user, a *agent) {
			a.call("file_in", fromSource("Namespace current: Harbour [\nSet subclass: Set [ moor [ ^Crane new ] ]\nObject subclass: Crane [ ]\n]"))
			a.call("class_info", `{"class_name":"Harbour.Set"}`).has("Superclass: Smalltalk.Set")
			a.call("revert", `{}`)
			a.call("namespaces", `{}`).lacks("Harbour")
		})
		topic("an agent's path stays inside the working folder", func(u *user, a *agent) {
			outside := newUser(a.t)
			outside.write("far.st", methodChunk("Invoice", "far ^1"))
			check(a.t, os.Symlink(outside.home, u.path("link")))
			check(a.t, exec.Command("mkfifo", u.path("pipe.st")).Run())
			for _, path := range []string{outside.path("far.st"), "../" + filepath.Base(outside.home) + "/far.st", "link/far.st", "pipe.st", "missing.st"} {
				a.refused("file_in", `{"path":`+quoted(path)+`}`).has("working folder")
			}
			a.refused("file_in", `{"path":"a.st","source":"1"}`).has("either path or source")
			u.write("sub/near.st", methodChunk("Invoice", "near ^1"))
			a.call("file_in", `{"path":`+quoted(u.path("sub/near.st"))+`}`).has("created Invoice>>near")
			u.run("file-in", outside.path("far.st")).has("created Invoice>>far")
		})
	}, testrig.GNU, testrig.Squeak)
}
