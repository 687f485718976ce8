package smalltalk_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

var suites = flag.String("suites", "SUnit,Parser,Announcements,Magritte", "the packages of GNU Smalltalk whose verdicts are compared with SUnit's")

// ownVerdicts has a line for each test class: its name, the numbers of tests, passes, expected failures and unexpected
// passes, and those that did not pass.
const ownVerdicts = `(TestCase allSubclasses asArray reject: [:class | class isAbstract]) inject: '' into: [:text :class | | result |
	result := class buildSuiteFromSelectors logPolicy: TestLogPolicy null; run.
	text, (class nameIn: Smalltalk), ' ', result runCount printString, '/', result expectedPassCount printString,
		'/', result expectedDefectCount printString, '/', result unexpectedPassCount printString,
		(result unexpectedFailures inject: '' into: [:names :each | names, ' failure:', each selector]),
		(result unexpectedErrors inject: '' into: [:names :each | names, ' error:', each selector]), (String with: Character nl)]`

// expectingTests makes a class with each verdict that a test can get when it is expected to fail.
const expectingTests = `#('expectedFailures ^#(#testFails #testRaises #testPasses)' 'testFails self assert: false' 'testRaises nil missing'
	'testPasses self assert: true' 'testPlain self assert: true')
		inject: ((Smalltalk at: #TestCase) subclass: #ExpectingTest) into: [:class :source | | words |
			words := source substrings. class compile: words first, ' [', (source allButFirst: words first size), ']'. class]`

// Each side has an image of its own, since tests leave things behind.
func TestVerdictsAreThoseOfSUnit(t *testing.T) {
	t.Parallel()
	for name := range strings.SplitSeq(*suites, ",") {
		t.Run(name, func(t *testing.T) {
			load := fmt.Sprintf("PackageLoader fileInPackage: '%s'. (PackageLoader packageAt: '%[1]s') test fileIn. %s", name, expectingTests)
			home := testrig.NewImageHome(t, testrig.GNU)
			plain := home.Run([]string{home.LoadSUnit(), load, home.Report(ownVerdicts)})
			s := serverAt(t, testrig.GNU, testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{SUnit: true, FileIns: []string{load + "!\n"}}).Port, "")
			total, bad := 0, 0
			for line := range strings.Lines(plain.AwaitReport()) {
				words := strings.Fields(line)
				if words[0] == "error:" {
					t.Fatal(line)
				}
				if strings.HasPrefix(words[1], "0/") {
					continue
				}
				result := data[testResult](s, s.ok(call("TESTS", `{"class":%s,"timeoutMs":80000}`, words[0])))
				want := words[2:]
				counts := fmt.Sprintf("%d/%d/%d/%d", result.Run, result.Passed, result.ExpectedFailures, len(result.UnexpectedPasses))
				agrees := counts == words[1] && result.Failed+result.Errors == len(want)
				for _, each := range result.Failures {
					_, selector, _ := strings.Cut(each.Test, ">>")
					if !slices.Contains(want, each.Kind+":"+selector) {
						t.Errorf("%s: only the bridge has the %s %s: %s", each.Test, each.Kind, each.Exception, each.Message)
					}
				}
				if !agrees {
					t.Errorf("the bridge counts %s with %d failures and %d errors; SUnit gives %s", counts, result.Failed, result.Errors, line)
				}
				total, bad = total+result.Run, bad+len(want)
			}
			if t.Logf("%d tests, of which %d do not pass", total, bad); total == 0 {
				t.Error("no test ran")
			}
		})
	}
}
