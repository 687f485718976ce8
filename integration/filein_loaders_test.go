package integration

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/testrig"
)

var allLoaderCode = flag.Bool("loaders.all", false, "compare file_in with the images' own loaders on hundreds of classes")

// fileInPatiently has no time limit but that of the test run, since loading takes as long as the machine needs.
func fileInPatiently(u *user, path string) {
	u.t.Helper()
	if said, err := u.command(u.t.Context(), "file-in", path).CombinedOutput(); err != nil || !strings.Contains(string(said), "Filed in") {
		u.t.Fatalf("file-in %s: %v\n%.6000s", path, err, said)
	}
}

func evaluated(t testing.TB, client *bridge.Client, expression string) string {
	t.Helper()
	value, err := client.Eval(t.Context(), expression, bridge.Job{})
	check(t, err)
	return value.Result
}

// codeApartFrom reads the classes whose hashes are not among the given ones, which a fresh image has.
func codeApartFrom(t testing.TB, client *bridge.Client, fresh map[string]string) (contents code.Contents) {
	for name, hash := range must(client.ClassHashes(t.Context(), "")) {
		if fresh[name] != hash {
			contents.Classes = append(contents.Classes, must(client.ClassWithMethods(t.Context(), name)))
		}
	}
	return contents
}

// unbound counts the places where compiled code names a variable that nothing declares.
const unbound = `| platform count | platform := CliBridgePlatform current. count := 0.
platform allClasses do: [:class | (Array with: class with: class class) do: [:side |
	side selectorsAndMethodsDo: [:selector :method | count := count + (platform undeclaredIn: method) size]]]. count`

func TestFileInAgreesWithGNUsLoader(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Key: imageKey})
	u.write(configFile, directProfile("gnu", image.Port, `timeout = "30m"`))
	// Each package comes after its prerequisites.
	names, classes := []string{"Complex", "XML-SAXDriver", "XML-DOM"}, []string{"Complex", "XML.Element"}
	use := "(XML.Element tag: 'a') printString, ((3 + 4 i) * 2 i) printString"
	if *allLoaderCode {
		names, classes = append(names, "XPath", "Announcements", "ROE", "DBI", "CParser"), append(classes, "XML.XPathUnion", "ROE.RASelection", "CParser.CToken")
		use += ", (XML.XPathParser new parse: 'a/b[1]' as: #expression) printString"
	}
	ours := clientOf(t, image.Addr)
	fresh := must(ours.ClassHashes(t.Context(), ""))
	folder := strings.Trim(evaluated(t, ours, "Directory kernel parent name"), "'")
	for _, name := range names {
		fileInPatiently(u, filepath.Join(folder, name+".star"))
	}
	theirs, _ := loadedWithoutBridge(t, testrig.GNU, func(*testrig.ImageHome) []string {
		return []string{"PackageLoader fileInPackages: #('" + strings.Join(names, "' '") + "')"}
	})
	want := codeApartFrom(t, theirs, fresh)
	wantSameCode(t, codeApartFrom(t, ours, fresh), want)
	output{t, "the number of unbound names", evaluated(t, ours, unbound)}.is(evaluated(t, theirs, unbound))
	output{t, use, evaluated(t, ours, use)}.is(evaluated(t, theirs, use))
	t.Logf("%d classes", len(want.Classes))

	t.Run("loading again changes nothing", func(*testing.T) {
		u.run("file-in", "--dry-run", filepath.Join(folder, "XML-DOM.star")).has("changes no code")
	})
	t.Run("a script loads the package of its superclass, and sets its name space", func(t *testing.T) {
		u := newUser(t)
		u.write(configFile, directProfile("gnu", image.Port, `timeout = "30m"`))
		const script = "#!/usr/bin/env gst\nPackageLoader fileInPackage: 'Announcements'.\nSmalltalk addSubspace: #Depot.\nNamespace current: Depot.\n" +
			"Announcement subclass: #Arrival.\nArrival addInstVarName: #line.\nArrival extend [ line [ ^line ] ]\nNamespace current: Smalltalk."
		u.typing(script).run("file-in")
		loaded, _ := loadedWithoutBridge(t, testrig.GNU, func(home *testrig.ImageHome) []string { return []string{ownLoader(home, "script.st", script)} })
		arrival := func(client *bridge.Client) code.Contents {
			return code.Contents{Classes: []code.Class{must(client.ClassWithMethods(t.Context(), "Depot.Arrival"))}}
		}
		wantSameCode(t, arrival(ours), arrival(loaded))
	})
	t.Run("what file_out writes of them loads the same", func(t *testing.T) {
		var files []string
		for _, class := range classes {
			files = append(files, u.run("file-out", class).text)
		}
		again, _ := loadedWithoutBridge(t, testrig.GNU, func(home *testrig.ImageHome) []string {
			return []string{"PackageLoader fileInPackages: #('" + strings.Join(names, "' '") + "')", ownLoader(home, "all.st", strings.Join(files, ""))}
		})
		wantSameCode(t, codeApartFrom(t, again, fresh), want)
	})
}

// takeOutClasses has Squeak write the classes of some categories to a file, and then forget them. Monticello no longer
// hears of each new method, which would take five times as long as the rest.
const takeOutClasses = `| classes text |
Utilities setAuthorInitials: 'test'.
SystemChangeNotifier uniqueInstance releaseAll.
classes := ChangeSet superclassOrder: (Smalltalk allClasses select: [:class |
	#(%s) anySatisfy: [:each | class category asString beginsWith: each]]).
text := WriteStream on: String new.
classes do: [:class | class fileOutOn: text moveSource: false toFile: 0 initializing: false].
FileStream writeSourceCodeFrom: text baseName: 'theirs' isSt: true useHtml: false.
classes reverseDo: [:class |
	class superclass removeSubclass: class.
	SystemOrganization removeElement: class name.
	Smalltalk removeKey: class name].
Smalltalk flushClassNameCache`

func TestFileInAgreesWithSqueaksLoader(t *testing.T) {
	t.Parallel()
	file, categories, atLeast := "", "'Network-HTML-Formatter' 'Network-HTML-Tokenizer' 'Network-HTML-Forms'", 15
	if *allLoaderCode {
		categories, atLeast = "'DrGeoII' 'Network-HTML' 'Morphic-Games-Chess'", 200
	}
	start := func(load ...string) (*bridge.Client, int) {
		return loadedWithoutBridge(t, testrig.Squeak, func(home *testrig.ImageHome) []string {
			file = filepath.Join(home.Dir, "theirs.st")
			return append([]string{fmt.Sprintf(takeOutClasses, categories)}, load...)
		})
	}
	theirs, _ := start("(FileStream readOnlyFileNamed: 'theirs.st') fileIn")
	ours, port := start()
	fresh := must(ours.ClassHashes(t.Context(), ""))
	u := newUser(t)
	u.write(configFile, directProfile("squeak", port, `timeout = "30m"`))
	fileInPatiently(u, file)
	want := codeApartFrom(t, theirs, fresh)
	wantSameCode(t, codeApartFrom(t, ours, fresh), want)
	output{t, "the number of unbound names", evaluated(t, ours, unbound)}.is(evaluated(t, theirs, unbound))
	if t.Logf("%d classes, %d KiB", len(want.Classes), must(os.Stat(file)).Size()>>10); len(want.Classes) < atLeast {
		t.Fatal("too few classes were compared")
	}
}
