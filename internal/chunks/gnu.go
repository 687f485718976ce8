package chunks

import (
	"clibridge/internal/code"
	"clibridge/internal/syntax"
)

// gnu writes for GNU Smalltalk, whose strings are bytes and whose chunks do not end inside a string.
type gnu struct{}

// bracketOldMethods compiles again, in brackets, those methods of a class and its subclasses that came from chunks.
// When variables change, the image cannot recompile them itself, and would leave them using the wrong slots.
const bracketOldMethods = `[:class | class isNil ifFalse: [class withAllSubclassesDo: [:each | {each. each class} do: [:side |
	side selectors do: [:selector | | method source skipBlanks |
		method := side >> selector.
		method isOldSyntax ifTrue: [
			source := method methodSourceString readStream.
			skipBlanks := [[source skipSeparators; peekFor: $"] whileTrue: [source skipTo: $"]].
			selector keywords do: [:keyword |
				skipBlanks value.
				source skip: keyword size.
				selector numArgs > 0 ifTrue: [
					skipBlanks value.
					[source atEnd not and: [source peek isAlphaNumeric or: [source peek = $_]]] whileTrue: [source next]]].
			side
				compile: (method methodSourceString first: source position), ' [', source upToEnd, (String with: Character nl), ']'
				classified: method methodCategory]]]]]]
	value: `

const noClass = "No class "

func (g gnu) define(c code.Class, before *code.Class) string {
	if before != nil {
		return g.chunk(bracketOldMethods+g.class(parseName(c.FullName))) + g.define(c, nil)
	}
	space, kind, superclass := "Smalltalk", " subclass: ", "nil"
	for _, each := range parseName(c.FullName).spaces {
		space = "(" + space + " addSubspace: " + symbol(g, each) + ")"
	}
	if indexed := c.ShapeParts()["indexed"]; indexed != "" {
		kind = " variable: " + symbol(g, indexed) + kind
	}
	if c.Superclass != "nil" {
		superclass = "(" + g.class(parseName(c.Superclass)) + " ifNil: [self error: " + quote(noClass+c.Superclass) + "])"
	}
	return "[:outer | Namespace current: " + space + ".\n[(" + superclass + kind + classicKeywords(g, c) + ")\n" +
		"\t\tclass instanceVariableNames: " + words(g, c.ClassInstanceVariables) + "]\n" +
		"\tensure: [Namespace current: outer]] value: Namespace current"
}

func (g gnu) class(n name) string {
	if !n.qualified {
		return "(Smalltalk at: " + symbol(g, n.short) + " ifAbsent: [Object allSubclasses detect: [:each | each name == " +
			symbol(g, n.short) + "] ifNone: [nil]])"
	}
	space := "Smalltalk"
	for _, each := range n.spaces {
		space = "(" + space + " hereAt: " + symbol(g, each) + " ifAbsent: [BindingDictionary new])"
	}
	return "(" + space + " hereAt: " + symbol(g, n.short) + " ifAbsent: [nil])"
}

// method compiles bracketed source from a string. The image could not recompile a method from a chunk, and would
// lose its source with the file.
func (g gnu) method(class name, classSide bool, method code.State) string {
	header, _ := syntax.ReadHeader(method.Text) // The image has compiled it.
	method.Text = method.Text[:header.End] + " [" + method.Text[header.End:] + "\n]"
	return g.chunk(compileStatement(g, class, classSide, method))
}

func (g gnu) renameClass(newName string) string {
	return "class environment removeKey: class name.\n\tclass setName: " + symbol(g, newName) + ".\n\tclass environment at: class name put: class"
}

func (gnu) exactText(text, exact string) string {
	return byNumber([]byte(asInImage(text, exact, "\n")), "\t\n", "Character")
}

func (gnu) removeClass() string {
	return "class superclass isNil ifFalse: [class superclass removeSubclass: class].\n" +
		"\tclass class superclass removeSubclass: class class.\n\tclass environment removeKey: class name"
}

func (gnu) text(text string) string        { return quote(text) }
func (gnu) chunk(statements string) string { return statements + "!\n\n" }
func (gnu) file(chunks string) string      { return chunks }

func (gnu) initializer(class, statements string) string {
	return class + " extend [ " + statements + " ]\n\n"
}
