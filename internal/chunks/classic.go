package chunks

import (
	"cmp"
	"fmt"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/lazy"
	"clibridge/internal/syntax"
)

// Squeak and VisualWorks read chunks alike: an exclamation mark is doubled, and the encoding of a file is anybody's
// guess. So their files are ASCII, and other characters are given by number.

func classicChunk(text string) string {
	return strings.ReplaceAll(text, "!", "!!") + "!\n\n"
}

var unprintable = lazy.Compile(`[^\t\n -~]`)

// classic is what they share. The class that it names makes a character from a code point with value:.
type classic struct{ character string }

func (c classic) text(text string) string {
	if !unprintable().MatchString(text) {
		return syntax.Quote(text)
	}
	return byNumber([]rune(text), "\t\n", c.character)
}

func (c classic) exactText(text, exact string) string {
	return byNumber([]rune(asInImage(text, exact, "\r")), "", c.character)
}

func (classic) removeClass() string            { return "class removeFromSystem" }
func (classic) chunk(statements string) string { return classicChunk(statements) }

var (
	plainName = lazy.Compile(`^[A-Z][A-Za-z0-9]*(\.[A-Z][A-Za-z0-9]*)*$`)
	// A reader skips blanks before a chunk, and takes an exclamation mark there for the end of the methods.
	plainStart = lazy.Compile(`^[^\s!]`)
)

// classicMethod writes an ordinary method chunk wherever that keeps the source as it is.
func classicMethod(d dialect, class code.Name, reference string, of code.Side, method code.State) string {
	if method.Exact == "" && plainName().MatchString(reference) && plainStart().MatchString(method.Text) && !unprintable().MatchString(method.Protocol+method.Text) {
		methods := classicChunk(side(reference, of)+" methodsFor: "+syntax.Quote(method.Protocol)) + classicChunk(method.Text)
		return "!" + strings.TrimSuffix(methods, "\n\n") + " !\n\n"
	}
	return classicChunk(compileStatement(d, class, of, method))
}

func compileStatement(d dialect, class code.Name, of code.Side, method code.State) string {
	return side(d.class(class), of) + "\n\tcompile: " + textOf(d, method.Text, method.Exact) + "\n\tclassified: " + d.text(method.Protocol)
}

type squeak struct{ classic }

var squeakKinds = map[string]string{"variable": "variableSubclass:", "bytes": "variableByteSubclass:", "words": "variableWordSubclass:", "weak": "weakSubclass:"}

func (s squeak) define(c code.Class, before *code.Class) string {
	name, indexed := code.ParseName(c.FullName), c.ShapeParts()["indexed"]
	superclass, unlink := s.class(code.ParseName(c.Superclass)), ""
	if c.Superclass == "nil" {
		superclass, unlink = "ProtoObject", ".\n"+s.class(name)+" superclass: nil"
	}
	definition := superclass + " " + cmp.Or(squeakKinds[indexed], "subclass:") + " " + symbol(s, name.Short) + classicVariables(s, c)
	if before != nil && before.ShapeParts()["indexed"] != indexed {
		// The usual message refuses to change whether a class is indexed.
		definition = "ClassBuilder new name: " + symbol(s, name.Short) + " inEnvironment: Smalltalk subclassOf: " + superclass +
			" type: " + symbol(s, cmp.Or(indexed, "normal")) + classicVariables(s, c) + "\n\tunsafe: true"
	}
	return classicChunk(definition+unlink) + classSideVariables(s, c, before)
}

func (s squeak) class(n code.Name) string {
	if plainName().MatchString(n.Short) {
		return n.Short
	}
	return s.classOrNil(n)
}

func (s squeak) classOrNil(n code.Name) string {
	return "(Smalltalk at: " + symbol(s, n.Short) + " ifAbsent: [nil])"
}

func (s squeak) method(class code.Name, of code.Side, method code.State) string {
	return classicMethod(s, class, class.Short, of, method)
}

// renameClass does what Class>>rename: does, which may open a dialog.
func (s squeak) renameClass(newName string) string {
	return "Smalltalk renameClass: class as: " + symbol(s, newName) + ".\n\tclass setName: " + symbol(s, newName)
}

// SetInitials makes sure of the author's initials, which Squeak would ask for in a dialog.
const SetInitials = "Utilities authorInitialsPerSe isEmptyOrNil ifTrue: [Utilities setAuthorInitials: 'CliBridge']"

func (squeak) file(header, chunks string, _ []code.Change) string {
	return strings.ReplaceAll(header+classicChunk(SetInitials)+chunks, "\n", "\r")
}

type visualWorks struct{ classic }

func (v visualWorks) define(c code.Class, _ *code.Class) string {
	place := code.ParseName(c.FullName)
	statements, space := "", "Root.Smalltalk"
	for _, each := range place.Spaces() {
		statements += "(" + space + " includesKey: " + symbol(v, each) + ") ifFalse: [" + space + " defineNameSpace: " +
			symbol(v, each) + " private: false imports: 'private Smalltalk.*' category: " + v.text(c.Category) + "].\n"
		space = "(" + space + " at: " + symbol(v, each) + ")"
	}
	superclass, indexed := "nil", cmp.Or(c.ShapeParts()["indexed"], "none")
	if c.Superclass != "nil" {
		superclass = v.class(code.ParseName(c.Superclass)) + " fullyQualifiedReference"
	}
	statements += space + " defineClass: " + symbol(v, place.Short) + "\n\tsuperclass: " + superclass +
		"\n\tindexedType: " + symbol(v, indexed) + fmt.Sprintf("\n\tprivate: %t", c.ShapeParts()["private"] == "true") +
		"\n\tinstanceVariableNames: " + words(v, c.InstanceVariables) +
		"\n\tclassInstanceVariableNames: " + words(v, c.ClassInstanceVariables) +
		"\n\timports: " + v.text(c.ShapeParts()["imports"]) + "\n\tcategory: " + v.text(c.Category)
	for _, each := range c.ClassVariables {
		// A variable that is there keeps its initializer.
		class := "(" + space + " at: " + symbol(v, place.Short) + ")"
		statements += ".\n(" + class + " asNameSpace localBindingFor: " + symbol(v, each) + ") isNil ifTrue: [" + class +
			" defineSharedVariable: " + symbol(v, each) + " private: false constant: false category: 'As yet unclassified' initializer: nil]"
	}
	return classicChunk(v.inPackage(c.Package, statements))
}

func (v visualWorks) class(n code.Name) string { return v.classOrNil(n) }

func (v visualWorks) classOrNil(n code.Name) string {
	if !n.Qualified {
		return "(Root.Smalltalk allClasses detect: [:each | each name == " + symbol(v, n.Short) + "] ifNone: [nil])"
	}
	return "(" + v.text("Root.Smalltalk."+n.Path()) + " asQualifiedReference valueOrDo: [nil])"
}

func (v visualWorks) method(class code.Name, of code.Side, method code.State) string {
	if method.Package != "" {
		return classicChunk(v.inPackage(method.Package, compileStatement(v, class, of, method)))
	} else if class.Qualified {
		return classicMethod(v, class, "Root.Smalltalk."+class.Path(), of, method)
	}
	return classicMethod(v, class, class.Short, of, method)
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

func (visualWorks) file(header, chunks string, _ []code.Change) string { return header + chunks }

func (s squeak) initializer(class, statements string) string {
	return classicChunk("Compiler evaluate: " + s.text(statements) + " for: " + class + " logged: false")
}

// initializer has statements that name their class in full.
func (visualWorks) initializer(_, statements string) string { return classicChunk(statements) }
