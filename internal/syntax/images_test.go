package syntax

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/testrig"
	"clibridge/smalltalk"
)

// imageMethod is a method as a real image has it.
type imageMethod struct {
	class, selector, source string
	messages                []string
}

// dumpMethods writes four fields for each method, each ended by the bytes 255 and 10. It leaves out methods that have
// no source, and those that Squeak's grammar classes compile from a language of their own.
const dumpMethods = `| platform file field |
platform := CliBridgePlatform current.
file := %s.
field := [:text | file nextPutAll: (platform bytesFrom: text), (ByteArray with: 255 with: 10)].
platform allClasses do: [:class |
	(Array with: class with: class class) do: [:side |
		side selectorsAndMethodsDo: [:selector :method | | source |
			source := platform sourceOf: method.
			(source isNil or: [(source indexOfSubCollection: selector, ' ::=' startingAt: 1) = 1]) ifFalse: [
				field value: side printString; value: selector; value: source.
				field value: ((platform messagesOf: method) inject: '' into: [:all :each | all, ' ', each])]]]].
file close`

func methodsOf(t *testing.T, runtime testrig.Runtime) ([]imageMethod, smalltalk.Dialect) {
	t.Helper()
	home := testrig.NewImageHome(t, runtime)
	open := "FileStream open: 'methods' mode: FileStream write"
	if runtime != testrig.GNU {
		open = "(StandardFileStream forceNewFileNamed: 'methods') binary"
	}
	image := home.Run([]string{home.LoadBridge(), fmt.Sprintf(dumpMethods, open), home.Report("'done'")})
	image.AwaitReport()
	image.Stop()
	dump, err := os.ReadFile(filepath.Join(home.Dir, "methods"))
	if err != nil {
		t.Fatal(err)
	}
	var methods []imageMethod
	for fields := range slices.Chunk(strings.Split(strings.TrimSuffix(string(dump), "\xff\n"), "\xff\n"), 4) {
		methods = append(methods, imageMethod{fields[0], fields[1], fields[2], strings.Fields(fields[3])})
	}
	if len(methods) < 3000 {
		t.Fatalf("the image gave only %d methods", len(methods))
	}
	return methods, home.Dialect()
}

func TestRealImages(t *testing.T) {
	for _, runtime := range testrig.GNUFirst(testrig.Squeak) {
		t.Run(string(runtime), func(t *testing.T) {
			t.Parallel()
			methods, dialect := methodsOf(t, runtime)
			t.Run("sends agree with the compiler", func(t *testing.T) { compareSends(t, methods, dialect) })
			t.Run("a rename and its inverse give the same text", func(t *testing.T) { renameAndBack(t, methods, dialect) })
		})
	}
}

// Compilers turn these messages into jumps.
var inlined = strings.Fields(`ifTrue: ifFalse: ifTrue:ifFalse: ifFalse:ifTrue: and: or: whileTrue: whileFalse: whileTrue whileFalse
	to:do: to:by:do: timesRepeat: repeat ifNil: ifNotNil: ifNil:ifNotNil: ifNotNil:ifNil: caseOf: caseOf:otherwise:`)

// generated gives the messages that a compiler adds for a piece of source.
var generated = map[string]string{
	"[": "blockCopy:", "to:": "<= >= + -", "timesRepeat:": ">= -", "Nil:": "==", "caseOf:": "= caseError",
	"{":      "new: braceWithNone braceWith: braceWith:with: braceWith:with:with: braceWith:with:with:with: braceStream: nextPut: braceArray",
	"cCall:": "new callInto: value narrow",
}

func isGenerated(selector, source string) bool {
	for cause, selectors := range generated {
		if strings.Contains(source, cause) && slices.Contains(strings.Fields(selectors), selector) {
			return true
		}
	}
	return false
}

// isResolved tells whether the compiler does without a message that the source has.
func isResolved(selector, source string) bool {
	return slices.Contains(inlined, selector) || strings.Contains(source, "##(") || (selector == "->" && strings.Contains(source, "caseOf:"))
}

func compareSends(t *testing.T, methods []imageMethod, dialect smalltalk.Dialect) {
	for _, each := range methods {
		method, err := ParseMethod(each.source, dialect)
		if err != nil || method.Signature.Selector != each.selector {
			t.Errorf("%s>>%s: %v", each.class, each.selector, err)
			continue
		}
		sent := strings.Fields(sendsOf(method))
		for _, selector := range sent {
			if !slices.Contains(each.messages, selector) && !isResolved(selector, each.source) {
				t.Errorf("%s>>%s does not send %s:\n%s", each.class, each.selector, selector, each.source)
			}
		}
		for _, selector := range each.messages {
			if !slices.Contains(sent, selector) && !isGenerated(selector, each.source) {
				t.Errorf("%s>>%s sends %s, which was missed:\n%s", each.class, each.selector, selector, each.source)
			}
		}
	}
	t.Logf("%d methods", len(methods))
}
