package chunks

import (
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
)

// gnu writes for GNU Smalltalk, whose strings are bytes and whose chunks do not end inside a string.
type gnu struct{}

// BracketOldMethods is a block that compiles again, in brackets, those methods of a class and its subclasses that came
// from chunks. When variables change, the image cannot recompile them itself, and would leave them using the wrong slots.
const BracketOldMethods = `[:class | class isNil ifFalse: [class withAllSubclassesDo: [:each | {each. each class} do: [:side |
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
				classified: method methodCategory]]]]]]`

// KeepSource is a block that copies a method's source into the image, which would otherwise read it from the file.
const KeepSource = "[:method | method descriptor setSourceCode: method methodSourceString]"

func (g gnu) file(header, chunks string, changes []code.Change) string {
	var redefined, methods []string
	for _, change := range changes {
		if class := code.ParseName(change.Class); change.Redefines() && !slices.Contains(redefined, g.classOrNil(class)) {
			redefined = append(redefined, g.classOrNil(class))
		} else if change.Kind == code.KindMethod && change.After != nil && syntax.IsSelector(change.Selector) {
			methods = append(methods, side(g.class(class), change.Side)+" >> #"+change.Selector)
		}
	}
	forEach := func(comment string, items []string, block string) string {
		if len(items) == 0 {
			return ""
		}
		return g.chunk(`"` + comment + "\"\n{" + strings.Join(items, ".\n ") + "} do: " + block)
	}
	return header + forEach("Lets methods that came from chunks follow a change of variables.", redefined, BracketOldMethods) + chunks +
		forEach("Keeps the sources in the image, so that this file may change or go.", methods, KeepSource)
}

func (g gnu) define(c code.Class, before *code.Class) string {
	name, kind := code.ParseName(c.FullName), " subclass: "
	if indexed := c.ShapeParts()["indexed"]; indexed != "" {
		kind = " variable: " + symbol(g, indexed) + kind
	}
	space, superclass := "Smalltalk", g.class(code.ParseName(c.Superclass))
	for _, each := range name.Spaces() {
		space = "(" + space + " addSubspace: " + symbol(g, each) + ")"
	}
	definition := superclass + kind + symbol(g, name.Short) + classicVariables(g, c)
	if name.NameSpace != "" {
		definition = "[:outer | Namespace current: " + space + ".\n[" + definition + "]\n\tensure: [Namespace current: outer]] value: Namespace current"
	}
	return g.chunk(definition) + classSideVariables(g, c, before)
}

func (g gnu) class(n code.Name) string {
	if n.Path() == "nil" || n.Path() == "Object" || (n.Qualified && plainName().MatchString(n.Path())) {
		return n.Path()
	} else if n.Qualified {
		return g.classOrNil(n)
	}
	return g.search(n, "")
}

// search finds a class whose name space is not known.
func (g gnu) search(n code.Name, ifNone string) string {
	return fmt.Sprintf("(Smalltalk at: %s ifAbsent: [Object allSubclasses detect: [:each | each name == %[1]s]%s])", symbol(g, n.Short), ifNone)
}

func (g gnu) classOrNil(n code.Name) string {
	if !n.Qualified {
		return g.search(n, " ifNone: [nil]")
	}
	space := "Smalltalk"
	for _, each := range n.Spaces() {
		space = "(" + space + " hereAt: " + symbol(g, each) + " ifAbsent: [BindingDictionary new])"
	}
	return "(" + space + " hereAt: " + symbol(g, n.Short) + " ifAbsent: [nil])"
}

// method never writes a chunk, since the image could not recompile that.
func (g gnu) method(class code.Name, of code.Side, method code.State) string {
	if fitsBrackets(method) && g.class(class) == class.Path() {
		return side(class.Path(), of) + " extend [\n    " + inBrackets(method) + "\n]\n\n"
	}
	header, _ := syntax.ReadHeader(method.Text) // The image has compiled it.
	method.Text = method.Text[:header.End] + " [" + method.Text[header.End:] + "\n]"
	return inEval(compileStatement(g, class, of, method))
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

func (gnu) text(text string) string        { return syntax.Quote(text) }
func (gnu) chunk(statements string) string { return statements + "!\n\n" }

// initializer is not written in the class's brackets, where it would not see the class's other variables.
func (g gnu) initializer(class, statements string) string {
	return g.chunk("Behavior evaluate: " + g.text(statements) + " to: " + class)
}
