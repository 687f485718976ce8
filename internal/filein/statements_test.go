package filein

import (
	"fmt"
	"testing"

	"clibridge/smalltalk"
)

func TestStatementsThatDefineCodeAreSteps(t *testing.T) {
	checkPlans(t, smalltalk.GNU, []planCase{
		{name: "a script's first line", files: []string{"#!/usr/bin/env gst\nBus extend [ go [ ^1 ] ]"}, want: "created Bus>>go"},
		{
			name: "added variables", files: []string{"Bus addInstVarName: #line. Bus addClassVarName: 'Toll'. Bus class addInstVarName: 'count'"},
			want: "redefined class Bus (added instance variable line; added class variable Toll; added class-instance variable count)",
		},
		{name: "replaced variables", files: []string{"Bus instanceVariableNames: 'line'"}, want: "redefined class Bus (added instance variable line; removed instance variable driver)\n1.st:1: Bus would lose driver"},
		{
			name: "a pool and its use", files: []string{"Eval [ Smalltalk at: #Fares put: Dictionary new. Fares at: #Base put: 1. Fares.Base printNl ]"},
			want: "evaluate Smalltalk at: #Fares put: Dictionary new.\nevaluate Fares at: #Base put: 1. Fares.Base printNl",
		},
		{name: "a rename of something else", files: []string{"Log renameTo: 'old.log'"}, want: "evaluate Log renameTo: 'old.log'"},
		{
			name: "a name space that only the image could work out", files: []string{"\nNamespace current: Bus environment! Object subclass: #A!"},
			want: "1.st:2: the name space for what follows must be given by its name; nothing was changed",
		},
	})
	checkPlans(t, smalltalk.Squeak, []planCase{
		{name: "a rename", files: []string{"Bus rename: #Coach!\n!Coach methodsFor: 'a'!\ngo ^1! !"}, want: "renamed class Bus to Coach\ncreated Coach>>go"},
	})
}

func TestAStatementSetsTheNameSpaceOfWhatFollows(t *testing.T) {
	plan, err := planOf(t, fleet(), smalltalk.GNU, Options{}, `Smalltalk addSubspace: #Depot!
		Namespace current: Depot! Object subclass: #A!
		Namespace current addSubspace: #Yard. Namespace current: Yard. Object subclass: B [ ]
		Namespace current: (Smalltalk addSubspace: #Port). Object subclass: C [ ]
		Namespace current: Smalltalk. Object subclass: D [ ]`)
	if err != nil {
		t.Fatal(err)
	}
	var classes []string
	for _, change := range plan.Changes {
		classes = append(classes, change.Class)
	}
	if got := fmt.Sprint(classes); got != "[Depot.A Depot.Yard.B Port.C Smalltalk.D]" {
		t.Errorf("got %s", got)
	}
}

func TestPackageLoadsAreFoundInCodeOnly(t *testing.T) {
	sources := Sources{Files: []Source{{Name: "a.st", Content: []byte(`PackageLoader fileInPackage: 'XML-DOM'; fileInPackage: #Complex.
		Eval [ "PackageLoader fileInPackage: 'Old'" PackageLoader fileInPackages: #('Complex' 'ROE') ]
		Bus extend [ go [ PackageLoader fileInPackage: 'Later' ] ]`)}}}
	if _, names := sources.PackageLoads(smalltalk.GNU, ""); fmt.Sprint(names) != "[XML-DOM Complex ROE]" {
		t.Errorf("got %v", names)
	}
}
