package smalltalk_test

import (
	"fmt"
	"strings"

	"clibridge/internal/testrig"
)

func checkDeepCodeIsRefused(s server) {
	const many = 80_000
	for _, code := range []string{
		"1" + strings.Repeat("+1", many), "3" + strings.Repeat(" abs", many), "3 abs" + strings.Repeat(";abs", many), strings.Repeat("1. ", many),
		strings.Repeat("(", many), strings.Repeat("[", many), "#" + strings.Repeat("(", many), strings.Repeat("7", many),
	} {
		s.says(s.fails("TOO_LARGE", changeSet(`,"dryRun":true`, setMethod("Book", "deep "+code))), "20000")
	}
	s.fails("TOO_LARGE", evalCall("1"+strings.Repeat("+1", many), ""))
}

func checkUnrunnableCodeIsRefused(s server) {
	var temporaries, assignments, arguments string
	for at := range 70 {
		temporaries += fmt.Sprint(" t", at)
		assignments += fmt.Sprintf("t%d := 1. ", at)
		arguments += fmt.Sprintf("a: a%d ", at)
	}
	nested := strings.Repeat("1 + (", 300) + "1 abs" + strings.Repeat(")", 300)
	for _, source := range []string{
		"wide |" + temporaries + "| " + assignments, "wide ^[|" + temporaries + "| " + assignments + "] value", arguments + "^a69", "deep ^" + nested,
	} {
		s.fails("COMPILE_ERROR", changeSet("", setMethod("Book", source)))
	}
	s.fails("COMPILE_ERROR", evalCall(nested, ""))
	s.gives("METHODS Book", "[]")
}

func checkFlatCodeCompiles(s server) {
	s.ok(changeSet("", setMethod("Book", "table ^#("+strings.Repeat("(1) ", 21_000)+`) size "`+strings.Repeat("((", 3000)+`"`)))
	s.evaluatesTo("Book new table", "21000")
}

func checkTooManyInstancesAreRefused(s server) {
	s.eval("Smalltalk at: #Kept put: (Array new: CliBridgePlatform current mostInstancesToMove + 1)")
	defer s.eval("Kept := nil")
	s.eval("1 to: Kept size do: [:each | Kept at: each put: Book basicNew]")
	grown := changeSet(`,"timeoutMs":80000`, redefine("Book", `"instanceVariables":["first","slotBook"]`))
	s.says(s.fails("TOO_LARGE", grown), "live instances")
	if s.runtime == testrig.Squeak {
		s.eval("1 to: 100 do: [:each | Kept at: each put: nil]. Kept last instVarAt: 1 put: 7")
		s.ok(grown)
		s.evaluatesTo("Kept last instVarAt: 2", "7")
	}
}
