package filein

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"clibridge/internal/changeset"
	"clibridge/internal/chunks"
	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/smalltalk"
)

func planFolder(t *testing.T, files map[string]string, save func(string) string) (*Plan, error) {
	folder, sources := fstest.MapFS{}, &Sources{}
	for name, content := range files {
		folder["src/"+name] = &fstest.MapFile{Data: []byte(save(content))}
	}
	if err := sources.Add(folder, "src", "src"); err != nil {
		return nil, err
	}
	return New(t.Context(), fleet(), smalltalk.GNU, sources, Options{})
}

func asItIs(content string) string { return content }

var inTonel = map[string]string{
	".properties":               "{ #format : #tonel }",
	"BaselineOfVans/package.st": "Package { #name : #BaselineOfVans }",
	"Vans/package.st":           "Package { #name : #Vans }",
	"Vans/Bus.extension.st":     "Extension { #name : #Bus }\n\n{ #category : #'*vans' }\nBus >> | other [\n\t^$]\n]\n",
	"Vans/Van.class.st": `"
A ""van"".
"
Class {
	#name : 'Van',
	#superclass : #Bus,
	#type : #variable,
	#instVars : [ 'load', 'door' ],
	#classVars : [ 'Limit' ],
	#classInstVars : [ 'count' ],
	#package : 'Vans',
	#tag : 'Core'
}

{ #category : 'it\'s due' }
Van class >> initialize [
	"Not the end: ]"
	Limit := 3
]
`,
}

var inFileTree = map[string]string{
	".filetree": `{"packageExtension" : ".package"}`,
	"Vans.package/monticello.meta/categories.st":   "SystemOrganization addCategory: #'Vans-Core'!",
	"Vans.package/Bus.extension/properties.json":   `{"name" : "Bus"}`,
	"Vans.package/Bus.extension/instance/^pipe.st": "\"\nnotice: none\ncategory: *vans\n\"\n| other\n\t^$]",
	"Vans.package/Van.class/README.md":             `A "van".`,
	"Vans.package/Van.class/class/initialize.st":   "it's due\ninitialize\n\t\"Not the end: ]\"\n\tLimit := 3",
	"Vans.package/Van.class/properties.json": `{"category" : "Vans-Core", "classinstvars" : ["count"], "classvars" : ["Limit"], "commentStamp" : "",
		"instvars" : ["load", "door"], "name" : "Van", "pools" : [], "super" : "Bus", "traitcomposition" : "{}", "type" : "variable"}`,
}

func TestTonelAndFileTreeGiveTheSameCodeHoweverTheyAreSaved(t *testing.T) {
	const want = `=== created class Van
@@ -0,0 +1,7 @@
+Class: Van
+Superclass: Bus
+Instance Variables: load door
+Class Variables: Limit
+Class Instance Variables: count
+Category: Vans-Core
+Shape: indexed: pointer
=== updated the comment of Van
@@ -0,0 +1 @@
+A "van".
=== created Bus>>|, protocol "*vans"
@@ -0,0 +1,2 @@
+| other
+	^$]
=== created Van class>>initialize, protocol "it's due"
@@ -0,0 +1,3 @@
+initialize
+	"Not the end: ]"
+	Limit := 3
=== ran the initializer of Van
@@ -0,0 +1 @@
+self initialize`
	onWindows := func(content string) string { return "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n") }
	withBlankEnd := func(content string) string { return strings.Replace(content, "\"\nA ", "\" \nA ", 1) + "\n \n" }
	for _, files := range []map[string]string{inTonel, inFileTree} {
		for _, save := range []func(string) string{asItIs, onWindows, withBlankEnd} {
			plan, err := planFolder(t, files, save)
			if err != nil {
				t.Fatal(err)
			}
			if got := changeset.Diff(plan.Changes); got != want {
				t.Errorf("got\n%s", got)
			}
		}
	}
}

func TestARepositoryStandsForItsSourceFolder(t *testing.T) {
	for name, extra := range map[string]map[string]string{
		"named":        {".project": "{\n\t'srcDirectory' : 'code'\n}", "install.st": "Bus park!", "old/Old/package.st": ""},
		"the only one": {"docs/README.md": ""},
	} {
		for path, content := range inTonel {
			extra["code/"+path] = content
		}
		if got := outline(planFolder(t, extra, asItIs)); !strings.HasPrefix(got, "created class Van") || strings.Contains(got, "park") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOnlyChunksAndBracketsKeepAnOddLineEnd(t *testing.T) {
	const source = "sign\n\n\t^'a\r\nb'"
	for file, want := range map[string]string{
		"Bus extend [\n" + strings.Replace(source, "\n", " [\n", 1) + "\n] ]":                                    "crlf=3",
		"Extension { #name : #Bus }\nBus >> " + strings.Replace(source, "\n", " [\n", 1) + "\n]":                 "",
		inXML("<methods><class-id>Bus</class-id><category>a</category><body>" + source + "</body></methods>")[0]: "",
	} {
		if plan, err := planOf(t, fleet(), smalltalk.GNU, Options{}, file); err != nil || plan.Changes[0].After.Exact != want {
			t.Errorf("%q: got %s", file, outline(plan, err))
		}
	}
}

func TestWhatCannotBeLoadedIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"T.trait.st", "Trait { #name : #T }", "src/T.trait.st:1: T is or uses a trait"},
		{"A.class.st", "\nClass { #name : #A, #superclass : #Object, #traits : 'T' }", "src/A.class.st:2: A is or uses a trait"},
		{"A.class.st", "Class { #name : #A, #superclass : #Object, #instVars : [ '#a => WeakSlot' ] }", "needs plain names"},
		{"A.class.st", "Class { #name : #A, #superclass : #Object", "this brace is never closed"},
		{"A.class.st", "Class { #name : #A, #superclass : #Object }\nA >> m [", "src/A.class.st:2: this bracket is never closed"},
		{"P.package/A.class/properties.json", "{\n\"name\" }", "properties.json:2: this is not a class's definition in JSON"},
		{"P.package/T.trait/properties.json", "{}", "traits cannot be loaded"},
		{"a.st", "| package |\r\npackage := Package name: 'A'.", "Dolphin Smalltalk package"},
		{"a.st", "doit\nObject subclass: 'A'\n%\n", "GemStone Topaz"},
		{"a.st", "Application create: #A with: (#())!", "VA Smalltalk"},
		{"a.st", "PK\x03\x04\xff", "Monticello"},
		{"a.st", "Object << #A\n\tslots: {};\n\tpackage: 'A'!", "fluid class definitions"},
		{"a.st", "'From Pharo'!\nObject subclass: #A\n\tuses: T\n\tinstanceVariableNames: ''!", "src/a.st:2: A is or uses a trait"},
		{"a.st", "'From Pharo'!\nObject subclass: #A slots: { #a } classVariables: { } package: 'A'!", "definitions with slots"},
		{"a.st", "!A methods !\ngo ^1! !", "Smalltalk/V"},
		{"P.package/A.class/Limit.json", "{}", "STIG's variant"},
		{"P.package/A.class/properties.json", `{"super": "Object", "namespace": "Depot"}`, "STIG's variant"},
		{"README.md", "", "no .st files, and no Tonel or FileTree package"},
	} {
		if got := outline(planFolder(t, map[string]string{c.name: c.content}, asItIs)); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s", c.content, got)
		}
	}
}

func TestCuisPackagesAndChangeSetsLoad(t *testing.T) {
	checkPlans(t, smalltalk.GNU, []planCase{{name: "each heading", want: "deleted class Tram\ncreated class Van\ndeleted Bus>>old", files: []string{`'From Cuis 6.0'!
'Description '!
!provides: 'Vans' 1 2!
!requires: 'Cuis-Base' 60 1 nil!
SystemOrganization addCategory: #Vans!
!classDefinition: #Van category: #Vans!
Bus subclass: #Van instanceVariableNames: '' classVariableNames: '' poolDictionaries: '' category: 'Vans'!
!methodRemoval: Bus #old stamp: 'a'!
Bus removeSelector: #old!
!classRemoval: #Tram stamp: 'a'!
Smalltalk removeClassNamed: #Tram!
`}}})
}

func TestSyncRemovesWhatTheFolderLacks(t *testing.T) {
	const (
		bus  = "Object subclass: Bus [ | driver | Fare := nil. <category: 'Fleet'> seats [ <category: 'moving'> ^40 ] old [ <category: 'moving'> ^1 ] ]"
		tram = "Object subclass: Tram [ <category: 'Fleet'> ]"
	)
	sync := Options{Sync: "Fleet"}
	checkPlans(t, smalltalk.GNU, []planCase{
		{name: "no drift", options: sync, files: []string{bus, tram}},
		{
			name: "a class, a method and variables", options: sync, files: []string{"Object subclass: Bus [ <category: 'Fleet'> seats [ <category: 'moving'> ^40 ] ]"},
			want: "deleted class Tram\nredefined class Bus (removed instance variable driver; removed class variable Fare)\ndeleted Bus>>old",
		},
		{
			name: "a stale copy of a class", options: sync, files: []string{bus, tram, tram},
			want: "two files define Tram at 2.st:1 and 3.st:1; nothing was changed",
		},
		{
			name: "two versions of a method", options: sync, files: []string{"Bus extend [ seats [ ^41 ] ]", bus, tram},
			want: "two files define Bus>>seats at 1.st:1 and 2.st:1; nothing was changed",
		},
		{name: "the later version, by force", options: Options{Sync: "Fleet", Force: true}, files: []string{bus, tram, "Bus extend [ seats [ ^41 ] ]"}, want: "updated Bus>>seats"},
		{name: "a new package", options: Options{Sync: "vans"}, files: []string{"Bus subclass: Van [ <category: 'Vans'> ]"}, want: "created class Van"},
		{
			name: "an unrelated folder", options: sync, files: []string{"Bus subclass: Van [ <category: 'Vans'> ] Bus extend [ go [ ^1 ] ]"},
			want: "src has no class of the package Fleet; nothing was changed",
		},
	})
}

func TestSyncOfAPatternNeedsForceToEmptyAnotherPackage(t *testing.T) {
	image := append(fleet(), classOf("Smalltalk.Flea", "Object"))
	image[3].Category = "Flea"
	if got := outline(planOf(t, image, smalltalk.GNU, Options{Sync: "Fle"}, "Object subclass: Tram [ ]")); !strings.HasSuffix(got, "the package Flea, which would lose all of its classes") {
		t.Errorf("got %s", got)
	}
}

func TestSyncOfATonelPackageNeedsForceToEmptyItsTests(t *testing.T) {
	image := append(fleet(), classOf("Smalltalk.BusTest", "Object"))
	image[1].Category, image[2].Category, image[3].Category = "Fleet-Core", "Fleet-Core", "Fleet-Tests"
	file := Source{Name: "Tram.class.st", Content: []byte("Class { #name : #Tram, #superclass : #Object, #category : 'Fleet-Core' }"), Place: syntax.Place{Package: "Fleet"}}
	got := outline(New(t.Context(), image, smalltalk.GNU, &Sources{Files: []Source{file}}, Options{Sync: "Fleet", Present: image.contentsOf("Fleet")}))
	if !strings.HasSuffix(got, "\nFleet also stands for the package Fleet-Tests, which would lose all of its classes") {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAPackagesOwnFilesCountAsItsFileOut(t *testing.T) {
	packages, bus := NewPackages("fleet", []string{"Fleet"}), fleet()[1]
	bus.Methods = append(bus.Methods, code.Method{MethodRef: code.MethodRef{Side: code.ClassSide, Selector: "initialize"}, Source: "initialize", Protocol: "a"})
	other, extension := bus, classOf("Smalltalk.Bus", "", "go ^1")
	other.Category, extension.Methods[0].Protocol = "Fleet-Tests", "*fleet-moving"
	for _, name := range smalltalk.DialectNames() {
		dialect := smalltalk.Dialect(name)
		write := func(part chunks.Part) string {
			content, _ := chunks.FileOut{Dialect: dialect}.Text([]chunks.Part{part})
			return content
		}
		var got []bool
		for _, file := range [][2]string{
			{"Bus.st", write(chunks.Part{Class: bus})}, {"Bus.extension.st", write(chunks.Part{Class: extension, IsExtension: true})},
			{"Bus.st", write(chunks.Part{Class: other})}, {"Copy.st", write(chunks.Part{Class: bus})}, {"Bus.st", "Bus park!"}, {"Bus.st", "notes ("},
		} {
			got = append(got, IsFileOf(packages, file[0], []byte(file[1]), dialect))
		}
		if fmt.Sprint(got) != "[true true false false false false]" {
			t.Errorf("%s: %v", dialect, got)
		}
	}
}

func TestAMethodThatTwoFilesDefineIsNamed(t *testing.T) {
	plan, err := planOf(t, fleet(), smalltalk.GNU, Options{}, "Bus extend [ a [ ^1 ] b [ ^1 ] ]", "Bus extend [ a [ ^1 ] b [ ^2 ] ] Bus class extend [ a [ ^3 ] ]")
	if err != nil || fmt.Sprint(plan.Notes) != "[Two files define these, and the later one counts: Bus>>b at 1.st:1 and 2.st:1]" {
		t.Errorf("got %+v, %v", plan, err)
	}
}

func TestSyncNeedsForceToRemoveWhatIsInASubfolder(t *testing.T) {
	files := fstest.MapFS{
		"src/Bus.st":          {Data: []byte("Object subclass: Bus [ | driver | Fare := nil. <category: 'Fleet'> seats [ ^40 ] ]")},
		"src/rail/Tram.st":    {Data: []byte("Object subclass: Tram [ <category: 'Fleet'> ]")},
		"src/more/deep/a.st":  {Data: []byte("Bus extend [ old [ ^1 ] ]")},
		"src/scripts/park.st": {Data: []byte("Bus park!")},
		"src/docs/README.md":  {},
	}
	const loss = " is in a subfolder, so the sync would remove its code; name that folder too, or move the file"
	for folders, want := range map[string]string{
		"src":                        "[src/more/deep/a.st" + loss + " src/rail/Tram.st" + loss + "] [The .st files in these subfolders were left out: src/more, src/rail, src/scripts]",
		"src src/rail src/more/deep": "[] [The .st files in these subfolders were left out: src/scripts]",
	} {
		sources := &Sources{}
		for name := range strings.FieldsSeq(folders) {
			if err := sources.Add(files, name, name); err != nil {
				t.Fatal(err)
			}
		}
		plan, err := New(t.Context(), fleet(), smalltalk.GNU, sources, Options{Sync: "Fleet", Present: fleet().contentsOf("Fleet")})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(plan.Losses, plan.Notes); got != want {
			t.Errorf("%s: got %s", folders, got)
		}
	}
}

func TestAFolderThatHasThePackageInAnotherFormatIsFound(t *testing.T) {
	for file, want := range map[string]string{
		"package.st": "src", "Vans/package.st": "src/Vans", "Vans.package/.filetree": "src/Vans.package", "code/Vans/package.st": "src/code/Vans",
		"monticello.meta/version": "src", "Cabs/package.st": "", "Package.st": "",
	} {
		if got := RepositoryCopy(fstest.MapFS{file: {}}, "src", NewPackages("Vans", nil)); got != want {
			t.Errorf("%s: got %q", file, got)
		}
	}
}
