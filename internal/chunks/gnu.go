package chunks

import (
	"regexp"
	"strings"
)

// gnu writes for GNU Smalltalk, whose strings are bytes and whose chunks do not end inside a string.
type gnu struct{}

func (g gnu) define(c Class) string {
	space, kind, superclass := "Smalltalk", " subclass: ", "nil"
	for _, each := range parseName(c.FullName).spaces {
		space = "(" + space + " addSubspace: " + symbol(g, each) + ")"
	}
	if indexed := c.shapePart("indexed"); indexed != "" {
		kind = " variable: " + symbol(g, indexed) + kind
	}
	if c.Superclass != "nil" {
		superclass = "(" + g.class(parseName(c.Superclass)) + " ifNil: [self error: " + quote("No class "+c.Superclass) + "])"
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

var signature = regexp.MustCompile(strings.NewReplacer("BLANK", `(?:\s|"[^"]*")*`, "WORD", `[\pL_][\pL\d_]*`).Replace(
	`^BLANK(?:WORD:BLANKWORD(?:BLANKWORD:BLANKWORD)*|WORD|[-+*/\\~<>=@%|&?,!]+BLANKWORD)`))

// method compiles bracketed source from a string. The image could not recompile a method from a chunk, and would
// lose its source with the file.
func (g gnu) method(class name, classSide bool, protocol, source string) string {
	head := signature.FindString(source)
	return g.chunk(side(g.class(class), classSide) + "\n\tcompile: " + quote(head+" ["+source[len(head):]+"\n]") +
		"\n\tclassified: " + quote(protocol))
}

func (gnu) removeClass() string {
	return "class superclass isNil ifFalse: [class superclass removeSubclass: class].\n" +
		"\tclass class superclass removeSubclass: class class.\n\tclass environment removeKey: class name"
}

func (gnu) text(text string) string        { return quote(text) }
func (gnu) chunk(statements string) string { return statements + "!\n\n" }
func (gnu) file(chunks string) string      { return chunks }
