package integration

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/syntax"
	"clibridge/internal/testrig"
	"clibridge/smalltalk"
)

// adapterMethods gives the methods of a dialect's adapter, and the defaults that it inherits, by class and selector.
func adapterMethods(dialect smalltalk.Dialect) (methods []syntax.Declaration) {
	isAdapter := regexp.MustCompile(`^CliBridge(Gnu|Squeak|VisualWorks)?(Platform|Socket)$`)
	for _, each := range must(syntax.ReadFile(syntax.Place{}, must(smalltalk.FileIn(dialect)), dialect)).Declarations {
		if each.Kind == syntax.DefineMethod && !each.ClassSide && isAdapter.MatchString(each.Class) {
			methods = append(methods, each)
		}
	}
	return methods
}

func isDefault(method syntax.Declaration) bool {
	return method.Class == "CliBridgePlatform" || method.Class == "CliBridgeSocket"
}

var beforeStatements = regexp.MustCompile(`^(\s|"[^"]*")*(\|[\w\s]*\|)?`)

// tracing is a file-in that has each of the methods note its selector in the global Traced.
func tracing(methods []syntax.Declaration) string {
	fileIn := fmt.Sprintf("Smalltalk at: #Traced put: (Array new: %d)!\n", len(methods))
	for at, each := range methods {
		start := must(syntax.ReadHeader(each.Text)).End
		start += len(beforeStatements.FindString(each.Text[start:]))
		fileIn += fmt.Sprintf("!%s methodsFor: 'traced'!\n%s Traced at: %d put: #%s. %s! !\n", each.Class, each.Text[:start], at+1, each.Name, each.Text[start:])
	}
	return fileIn
}

// overriddenBy gives the messages of the core's contract that a dialect's adapter implements.
func overriddenBy(dialect smalltalk.Dialect) map[string]bool {
	overridden, methods := map[string]bool{}, adapterMethods(dialect)
	for _, each := range methods {
		hasDefault := func(other syntax.Declaration) bool { return isDefault(other) && other.Name == each.Name }
		if !isDefault(each) && slices.ContainsFunc(methods, hasDefault) {
			overridden[each.Name] = true
		}
	}
	return overridden
}

// notSentIn has what the core sends to the VisualWorks adapter, but not in the dialect. The other dialect covers it.
var notSentIn = map[testrig.Runtime][]string{
	testrig.GNU:    {"newText:upTo:"},                                // Its strings hold bytes.
	testrig.Squeak: {"makeNameSpace:in:", "removeNameSpaceIfEmpty:"}, // It has no name spaces.
}

// The first run on VisualWorks has to show every fault of its adapter. What the core sends to the adapters here, it
// sends to that one too.
func TestVerifyExercisesEveryAdapterMethod(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		adapted := overriddenBy(smalltalk.VisualWorks)
		for _, selector := range notSentIn[runtime] {
			delete(adapted, selector)
		}
		maps.Copy(adapted, overriddenBy(smalltalk.Dialect(runtime)))
		methods := slices.DeleteFunc(adapterMethods(smalltalk.Dialect(runtime)), func(each syntax.Declaration) bool { return !adapted[each.Name] })
		image := testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, SUnit: true, FileIns: []string{tracing(methods)}})
		u := newUser(t)
		u.write(configFile, directProfile("bank", image.Port))
		u.run("eval", "Traced atAllPut: nil. nil")
		u.run("verify", "--save").has(" 0 failed")
		traced := strings.Fields(u.run("eval", "Traced inject: ' ' into: [:all :each | all, (each ifNil: ['']), ' ']").text)
		for selector := range adapted {
			if !slices.Contains(traced, selector) {
				t.Errorf("no check exercises %s", selector)
			}
		}
	}, testrig.GNU, testrig.Squeak)
}
