package filein

import (
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/chunks"
	"clibridge/internal/code"
	"clibridge/smalltalk"
)

func inXML(elements ...string) []string {
	return []string{"<?xml version=\"1.0\"?>\n<st-source>\n" + strings.Join(elements, "\n") + "\n</st-source>"}
}

const inFleet = "<attributes><package>Fleet</package></attributes>"

func sharedXML(owner, name, flags, initializer string) string {
	return fmt.Sprintf("<shared-variable><name>%s</name><environment>%s</environment>%s<initializer>%s</initializer>%s</shared-variable>", name, owner, flags, initializer, inFleet)
}

func initializeXML(variable string) string {
	return "<initialize><variable-id>" + variable + "</variable-id></initialize>"
}

const (
	depotXML   = "<name-space><name>Depot</name><environment>Smalltalk</environment><imports>\n\tprivate Smalltalk.*\n\t</imports>" + inFleet + "</name-space>"
	privateXML = "<private>true</private>"
	attributes = " attributes: #(#(#package 'Fleet'))"
)

func TestVisualWorksBindingsAreDefinedOnlyWhereTheyDiffer(t *testing.T) {
	checkPlans(t, smalltalk.VisualWorks, []planCase{
		{
			name:  "what the image has",
			files: inXML(depotXML, sharedXML("Depot", "Size", "", "3"), sharedXML("Bus", "Fare", privateXML, "2"), initializeXML("Depot.Size"), initializeXML("Bus.Fare")),
			want:  "skip the initializer of Depot.Size\nskip the initializer of Bus.Fare",
		},
		{
			name: "another initializer is stored but not run", files: inXML(sharedXML("Bus", "Fare", privateXML, "5"), initializeXML("Bus.Fare")),
			want: "evaluate Bus defineSharedVariable: #Fare private: true constant: false category: '' initializer: '5'" + attributes + "\nskip the initializer of Bus.Fare",
		},
		{
			name: "a new class variable", files: inXML(strings.ReplaceAll(sharedXML("Bus", "Toll", "", "5"), "shared-variable", "static"), initializeXML("Bus.Toll")),
			want: "redefined class Bus (added class variable Toll)\nran the initializer of Bus.Toll",
		},
		{
			name: "a usual name space does not make initializers wait for the tests",
			files: inXML(strings.ReplaceAll(depotXML, "Depot", "Yard"), "<class><name>Van</name><environment>Yard</environment><super>Bus</super></class>",
				"<initialize><class-id>Yard.Van</class-id></initialize>"),
			want: "created class Yard.Van\nran the initializer of Yard.Van\n" +
				"evaluate Smalltalk defineNameSpace: #Yard private: false imports: 'private Smalltalk.*' category: ''" + attributes,
		},
		{
			name:  "a new name space and its variable keep their package",
			files: inXML(strings.ReplaceAll(depotXML, "Depot", "Yard"), sharedXML("Yard", "Size", "", "5"), initializeXML("Yard.Size")),
			want: "evaluate Smalltalk defineNameSpace: #Yard private: false imports: 'private Smalltalk.*' category: ''" + attributes +
				"\nevaluate Yard defineSharedVariable: #Size private: false constant: false category: '' initializer: '5'" + attributes +
				"\nevaluate #{Yard.Size} value isNil ifTrue: [#{Yard.Size} initialize]",
		},
	})
}

func TestEveryTagOfVisualWorksIsTaken(t *testing.T) {
	checkPlans(t, smalltalk.VisualWorks, []planCase{
		{
			name: "those that have no code",
			files: inXML("<new-page/>", "<copyright>a</copyright>", "<parcel-loaded><name>A</name></parcel-loaded>", "<documentation><class-id>Bus</class-id></documentation>",
				"<bundle-structure><name>All</name><structure>#(#(#package 'Fleet'))</structure></bundle-structure>",
				"<methods><class-id>Bus</class-id><category>a</category><method><body>horn ^1</body></method></methods>"),
			want: "created Bus>>horn",
		},
		{
			name: "removals and renames",
			files: inXML("<remove><class-id>Tram</class-id></remove>", "<remove><variable-id>Bus.Fare</variable-id></remove>", "<rename><class-id>Bus</class-id><name>Coach</name></rename>",
				"<remove><variable-id>Depot.Size</variable-id></remove>"),
			want: "deleted class Tram\nrenamed class Bus to Coach\nevaluate #{Depot.Size} removeFromSystem\n1.st:4: Bus would lose Fare",
		},
		{
			name:  "what only the image can do",
			files: inXML("<relocate><class-id>Bus</class-id><environment>Depot</environment></relocate>", "<reorganize-data><class-id>Bus</class-id><organization>('a' #Fare)</organization></reorganize-data>"),
			want: "evaluate Bus relocateTo: Depot\nevaluate Bus asNameSpace reorganizeFromString: '(''a'' #Fare)'\n" +
				"1.st:3: this expression moves a class or a variable, which cannot be checked or reverted",
		},
	})
}

func TestEmphasisInXMLLeavesTheTextWhole(t *testing.T) {
	file := inXML("<methods><class-id>Bus</class-id><category>a</category><body><B>horn</B> ^1 <B>+ <I>2</I></B> + 3</body><body>go</body></methods>")
	plan, err := planOf(t, fleet(), smalltalk.VisualWorks, Options{}, file...)
	if err != nil || len(plan.Changes) != 2 || plan.Changes[0].After.Text != "horn ^1 + 2 + 3" {
		t.Errorf("got %s", outline(plan, err))
	}
}

func TestAChunkFilesMarkerGivesThePackage(t *testing.T) {
	const van = `Smalltalk defineClass: #Van superclass: #{Smalltalk.Object} indexedType: #none private: false
		instanceVariableNames: '' classInstanceVariableNames: '' imports: '' category: ''!`
	file := "'From VisualWorks'!\nCodeComponent create: #bundle named: 'All'!\nCodeComponent create: #package named: 'Vans'!\"Package Vans(1,a)=\"!\n" +
		"CodeComponent type: #package named: 'Vans' property: #comment value: 'a'!\n" + van +
		"\nCodeComponent create: #package named: 'Horns'!\n!Van methodsFor: 'a'!\nhorn ^1! !"
	for dialect, want := range map[smalltalk.Dialect]string{smalltalk.VisualWorks: "|Vans|Horns", smalltalk.GNU: "Vans||", smalltalk.Squeak: "Vans||"} {
		plan, err := planOf(t, fleet(), dialect, Options{}, file)
		if got := outline(plan, err); got != "created class Van\ncreated Van>>horn" {
			t.Fatalf("%s: %s", dialect, got)
		}
		if class := plan.Changes[0].After.Class; class.Category+"|"+class.Package+"|"+plan.Changes[1].After.Package != want {
			t.Errorf("%s: got %+v and %+v", dialect, class, plan.Changes[1].After)
		}
	}
}

func TestAFileOutKeepsFlagsInitializersAndImports(t *testing.T) {
	image := append(fleet(), classOf("Depot.Van", "Smalltalk.Object"))
	image[1].Package, image[3].Package, image[1].Superclass = "Fleet", "Fleet", "Smalltalk.Object"
	bindings, _ := image.Bindings(t.Context(), nil)
	foreign := code.Binding{Name: "Other", Initializer: "1", Package: "Elsewhere"}
	parts, missing := chunks.WithBindings(chunks.Parts(code.Contents{Classes: []code.Class{image[1], image[3]}}), append(bindings, foreign), []string{"Fleet"})
	file, _ := chunks.FileOut{Dialect: smalltalk.VisualWorks}.Text(parts)
	for _, want := range []string{"<imports>private Smalltalk.*<", "<private>true</private>\n<constant>false", "<initializer>3<", "<variable-id>Bus.Fare<"} {
		if !strings.Contains(file, want) || strings.Contains(file, "Other") || len(missing) > 0 {
			t.Fatalf("no %q, or %v missing, in\n%s", want, missing, file)
		}
	}
	if got := outline(planOf(t, image, smalltalk.VisualWorks, Options{}, file)); got != "skip the initializer of Depot.Size\nskip the initializer of Bus.Fare" {
		t.Errorf("loading it again gives\n%s", got)
	}
	if _, missing = chunks.WithBindings(parts, nil, nil); fmt.Sprint(missing) != "[Bus.Fare Depot]" {
		t.Errorf("with no bindings, it names %v", missing)
	}
}
