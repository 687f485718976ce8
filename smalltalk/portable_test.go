package smalltalk_test

import (
	"regexp"
	"strings"
	"testing"

	"clibridge/smalltalk"
)

// dialectBound is what only the platform class and its subclasses may have in their code.
var dialectBound = map[string]*regexp.Regexp{
	"the name of a class, as a symbol": regexp.MustCompile(`#(?:[ABD-Z]|C[^l]|Cl[^i])\w*`),
	"the name of a class or method that differs, as text": regexp.MustCompile(
		`(?i)'(doIt|unboundMethod|halt|handleSignal|zeroDivide|sunit|TestCase|TestFailure|FailedAssertion|Unhandled)`),
	"a message to a frame that means something else in each dialect": regexp.MustCompile(
		`(?:\)|\b(?i:\w*context|each|found|home|top|loop|\w*sender)) (?:receiver|sender|home|parentContext|outerContext|pc|ip)\b[^:]`),
	"a guess at one of the system's classes": regexp.MustCompile(`\] class\b|\bthisContext class|\bError superclass`),
	"the way in which a dialect runs a test": regexp.MustCompile(`\b(?:runCase|doTestCycle)\b[^:]`),
}

// notSent finds comments and declarations of temporaries, and the literals that could pass for them.
var notSent = regexp.MustCompile(`\$.|'[^']*'|"[^"]*"|\|[\w ]+\|`)

func TestCoreKnowsNoDialect(t *testing.T) {
	text, _ := smalltalk.FileIn(smalltalk.VisualWorks)
	for _, m := range readProgram(t, text).methods {
		if m.Class == "CliBridgePlatform" || strings.Contains(m.Class, "VisualWorks") {
			continue
		}
		code := notSent.ReplaceAllStringFunc(m.Source, func(token string) string {
			if token[0] == '"' || token[0] == '|' {
				return " "
			}
			return token
		})
		for what, pattern := range dialectBound {
			if found := pattern.FindString(code + " "); found != "" {
				t.Errorf("%s>>%s has %s: %s. Ask the platform instead", m.Class, m.Selector, what, found)
			}
		}
	}
}
