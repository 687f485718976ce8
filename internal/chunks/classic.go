package chunks

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"clibridge/internal/code"
)

// Squeak and VisualWorks read chunks alike: an exclamation mark is doubled, and the encoding of a file is anybody's
// guess. So their files are ASCII, and other characters are given by number.

func classicChunk(text string) string {
	return strings.ReplaceAll(text, "!", "!!") + "!\n\n"
}

var unprintable = regexp.MustCompile(`[^\t\n -~]`)

// classicText is an expression for a string. The class character makes a character from a code point with value:.
func classicText(text, character string) string {
	if !unprintable.MatchString(text) {
		return quote(text)
	}
	return byNumber([]rune(text), "\t\n", character)
}

var (
	plainName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*(\.[A-Z][A-Za-z0-9]*)*$`)
	// A reader skips blanks before a chunk, and takes an exclamation mark there for the end of the methods.
	plainStart = regexp.MustCompile(`^[^\s!]`)
)

// classicMethod writes an ordinary method chunk wherever that keeps the source as it is.
func classicMethod(d dialect, class name, reference string, classSide bool, method code.State) string {
	if method.Exact == "" && plainName.MatchString(reference) && plainStart.MatchString(method.Text) && !unprintable.MatchString(method.Protocol+method.Text) {
		methods := classicChunk(side(reference, classSide)+" methodsFor: "+quote(method.Protocol)) + classicChunk(method.Text)
		return "!" + strings.TrimSuffix(methods, "\n\n") + " !\n\n"
	}
	return classicChunk(compileStatement(d, class, classSide, method))
}

func compileStatement(d dialect, class name, classSide bool, method code.State) string {
	return side(d.class(class), classSide) + "\n\tcompile: " + textOf(d, method.Text, method.Exact) + "\n\tclassified: " + d.text(method.Protocol)
}

type squeak struct{}

var squeakKinds = map[string]string{
	"variable": "variableSubclass:", "bytes": "variableByteSubclass:", "words": "variableWordSubclass:", "weak": "weakSubclass:",
}

func (s squeak) define(c code.Class, before *code.Class) string {
	kind, indexed := squeakKinds[c.ShapeParts()["indexed"]]
	if !indexed {
		kind = "subclass:"
	}
	superclass, unlink := c.Superclass, ""
	if superclass == "nil" {
		superclass, unlink = "ProtoObject", ".\n"+s.class(parseName(c.FullName))+" superclass: nil"
	}
	parent := "(Smalltalk at: " + symbol(s, parseName(superclass).short) + ")"
	definition := parent + " " + kind + " " + classicKeywords(s, c)
	if indexing := c.ShapeParts()["indexed"]; before != nil && before.ShapeParts()["indexed"] != indexing {
		// The usual message refuses to change whether a class is indexed.
		definition = "ClassBuilder new name: " + symbol(s, parseName(c.FullName).short) + " inEnvironment: Smalltalk subclassOf: " + parent +
			" type: " + symbol(s, cmp.Or(indexing, "normal")) + classicVariables(s, c) + "\n\tunsafe: true"
	}
	return "(" + definition + ")\n\t\tclass instanceVariableNames: " + words(s, c.ClassInstanceVariables) + unlink
}

func (s squeak) class(n name) string {
	return "(Smalltalk at: " + symbol(s, n.short) + " ifAbsent: [nil])"
}

func (s squeak) method(class name, classSide bool, method code.State) string {
	return classicMethod(s, class, class.short, classSide, method)
}

// renameClass does what Class>>rename: does, which may open a dialog.
func (s squeak) renameClass(newName string) string {
	return "Smalltalk renameClass: class as: " + symbol(s, newName) + ".\n\tclass setName: " + symbol(s, newName)
}

func (squeak) exactText(text, exact string) string {
	return byNumber([]rune(asInImage(text, exact, "\r")), "", "Unicode")
}

func (squeak) removeClass() string            { return "class removeFromSystem" }
func (squeak) text(text string) string        { return classicText(text, "Unicode") }
func (squeak) chunk(statements string) string { return classicChunk(statements) }

// setInitials makes sure of the author's initials, which Squeak would ask for in a dialog.
const setInitials = "Utilities authorInitialsPerSe isEmptyOrNil ifTrue: [Utilities setAuthorInitials: 'CliBridge']"

func (squeak) file(chunks string) string {
	return strings.ReplaceAll(classicChunk(setInitials)+chunks, "\n", "\r")
}

type visualWorks struct{}

func (v visualWorks) define(c code.Class, _ *code.Class) string {
	place := parseName(c.FullName)
	statements, space := "", "Root.Smalltalk"
	for _, each := range place.spaces {
		statements += "(" + space + " includesKey: " + symbol(v, each) + ") ifFalse: [" + space + " defineNameSpace: " +
			symbol(v, each) + " private: false imports: 'private Smalltalk.*' category: " + v.text(c.Category) + "].\n"
		space = "(" + space + " at: " + symbol(v, each) + ")"
	}
	superclass, indexed := "nil", c.ShapeParts()["indexed"]
	if c.Superclass != "nil" {
		superclass = v.class(parseName(c.Superclass)) + " fullyQualifiedReference"
	}
	if indexed == "" {
		indexed = "none"
	}
	statements += space + " defineClass: " + symbol(v, place.short) + "\n\tsuperclass: " + superclass +
		"\n\tindexedType: " + symbol(v, indexed) + fmt.Sprintf("\n\tprivate: %t", c.ShapeParts()["private"] == "true") +
		"\n\tinstanceVariableNames: " + words(v, c.InstanceVariables) +
		"\n\tclassInstanceVariableNames: " + words(v, c.ClassInstanceVariables) +
		"\n\timports: " + v.text(c.ShapeParts()["imports"]) + "\n\tcategory: " + v.text(c.Category)
	for _, each := range c.ClassVariables {
		// A variable that is there keeps its initializer.
		class := "(" + space + " at: " + symbol(v, place.short) + ")"
		statements += ".\n(" + class + " asNameSpace localBindingFor: " + symbol(v, each) + ") isNil ifTrue: [" + class +
			" defineSharedVariable: " + symbol(v, each) + " private: false constant: false category: 'As yet unclassified' initializer: nil]"
	}
	return v.inPackage(c.Package, statements)
}

func (v visualWorks) class(n name) string {
	if !n.qualified {
		return "(Root.Smalltalk allClasses detect: [:each | each name == " + symbol(v, n.short) + "] ifNone: [nil])"
	}
	return "(" + v.text(v.reference(n)) + " asQualifiedReference valueOrDo: [nil])"
}

func (visualWorks) reference(n name) string {
	if !n.qualified {
		return n.short
	}
	return strings.Join(append(append([]string{"Root", "Smalltalk"}, n.spaces...), n.short), ".")
}

func (v visualWorks) method(class name, classSide bool, method code.State) string {
	if method.Package == "" {
		return classicMethod(v, class, v.reference(class), classSide, method)
	}
	return classicChunk(v.inPackage(method.Package, compileStatement(v, class, classSide, method)))
}

// inPackage runs statements with a Store package forced, if the image has Store.
func (v visualWorks) inPackage(name, statements string) string {
	if name == "" {
		return statements
	}
	return "[:registry :work | registry isNil ifTrue: [work value] ifFalse: ['Store.Policies' asQualifiedReference value packagePolicy\n" +
		"\t\tforcePackage: (registry packageNamedOrCreate: " + v.text(name) + ") while: work]]\n" +
		"\tvalue: ('Store.Registry' asQualifiedReference valueOrDo: [nil])\n\tvalue: [" + statements + "]"
}

func (v visualWorks) renameClass(newName string) string {
	return "class fullyQualifiedReference renameTo: " + symbol(v, newName)
}

func (visualWorks) exactText(text, exact string) string {
	return byNumber([]rune(asInImage(text, exact, "\r")), "", "Character")
}

func (visualWorks) removeClass() string            { return "class removeFromSystem" }
func (visualWorks) text(text string) string        { return classicText(text, "Character") }
func (visualWorks) chunk(statements string) string { return classicChunk(statements) }
func (visualWorks) file(chunks string) string      { return chunks }

func (s squeak) initializer(class, statements string) string {
	return classicChunk("Compiler evaluate: " + s.text(statements) + " for: " + class + " logged: false")
}

// initializer has statements that name their class in full.
func (visualWorks) initializer(_, statements string) string { return classicChunk(statements) }
