package filein

import (
	"testing"

	"clibridge/smalltalk"
)

func TestFilesComeToTheirLastState(t *testing.T) {
	checkPlans(t, smalltalk.GNU, []planCase{
		{name: "what the image has is left out", files: []string{"Bus extend [ seats [ <category: 'moving'> ^40 ] horn [ ^1 ] ]"}, want: "created Bus>>horn"},
		{name: "a method that comes and goes", files: []string{"Bus extend [ horn [ ^1 ] ]\nBus removeSelector: #horn."}},
		{name: "a subclass before its superclass", files: []string{"Van subclass: Cab [ ]", "Bus subclass: Van [ ]"}, want: "created class Van\ncreated class Cab"},
		{name: "a missing superclass", files: []string{"\nNowhere subclass: Cab [ ]"}, want: "1.st:2: there is no class Nowhere, in the image or in the file"},
		{
			name: "a lost variable", files: []string{"Object subclass: Bus [ | line | ]"},
			want: "redefined class Bus (added instance variable line; removed instance variable driver)\n1.st:1: Bus would lose driver",
		},
		{name: "bytes that are not UTF-8", files: []string{"Bus comment: 'größe'.\n\"caf\xe9\""}, want: "1.st:2: this is not UTF-8; give its encoding, " +
			"such as latin1, windows-1252 or macintosh, or save it as UTF-8; nothing was changed"},
		{
			name: "a name that is used again", files: []string{"Tram removeFromSystem. Bus renameTo: #Tram.\nTram subclass: Bus [ go [ ^1 ] ]\nTram extend [ old [ ^2 ] ]"},
			want: "deleted class Tram\nrenamed class Bus to Tram\ncreated class Bus\ncreated Bus>>go\nupdated Tram>>old",
		},
		{
			name: "two classes that swap names", files: []string{"Bus renameTo: #Spare. Tram renameTo: #Bus. Spare renameTo: #Tram."},
			want: "renamed class Bus to Spare\nrenamed class Tram to Bus\nrenamed class Spare to Tram",
		},
		{
			name: "a class that has taken another's name already", files: []string{"Tram removeFromSystem.\nCart renameTo: #Tram."},
			want: "1.st:2: there is no class Cart to take the place of Tram, so the image may have this file already; nothing was changed",
		},
		{
			name: "a chain of renames that is done already", files: []string{"Tram removeFromSystem. Bus renameTo: #Tram.\nCart renameTo: #Bus."},
			want: "1.st:2: there is no class Cart to take the place of Bus, so the image may have this file already; nothing was changed",
		},
		{name: "a plain rename that is done already", files: []string{"Cart renameTo: #Tram."}},
		{name: "a superclass in a name space of VisualWorks", files: []string{"SUnit.Bus subclass: Van [ ] Smalltalk.Core.Object subclass: Cab [ ]"}, want: "created class Van\ncreated class Cab"},
		{name: "an encoding", options: Options{Encoding: "latin1"}, files: []string{"Bus comment: 'caf\xe9'."}, want: "updated the comment of Bus"},
	})
}

func TestInitializersRunOnlyWhereNew(t *testing.T) {
	const van, cab = "Bus subclass: Van [ ]\nEval [ Van initialize ]", "Van subclass: Cab [ ]\nCab initialize."
	checkPlans(t, smalltalk.GNU, []planCase{
		{name: "an old class", files: []string{"Bus initialize!"}, want: "skip Bus initialize"},
		{name: "an old class, on request", options: Options{Initialize: true}, files: []string{"Bus initialize!"}, want: "ran the initializer of Bus"},
		{name: "among other statements", files: []string{"Eval [ Bus park. Bus initialize. Bus go ]"}, want: "evaluate Bus park. Bus go\nskip Bus initialize"},
		{name: "a global that is no class", files: []string{"Depot initialize!"}, want: "evaluate Depot initialize"},
		{
			name: "one variable of two", files: []string{"Bus extend [ Fare := 1. Toll := 2 ]"},
			want: "redefined class Bus (added class variable Toll)\nran the initializer of Bus.Toll\nskip the initializer of Bus.Fare",
		},
		{
			name: "superclasses first", files: []string{cab, van},
			want: "created class Van\ncreated class Cab\nran the initializer of Van\nran the initializer of Cab",
		},
		{
			name: "after an expression that it may need", files: []string{"Smalltalk at: #Depot put: 1!\n" + van},
			want: "created class Van\nran the initializer of Van later\nevaluate Smalltalk at: #Depot put: 1\nevaluate Smalltalk.Van initialize",
		},
		{name: "on an older server", options: Options{EvaluateInitializers: true}, files: []string{van}, want: "created class Van\nevaluate Smalltalk.Van initialize"},
	})
}
