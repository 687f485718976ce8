// Package chunks writes changes to code as a file-in that loads into an image that has no bridge.
package chunks

import (
	"cmp"
	"fmt"
	"strings"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

// dialect gives the Smalltalk for each change. Text has LF line ends until the file is complete.
type dialect interface {
	define(class code.Class, before *code.Class) string
	method(class code.Name, of code.Side, method code.State) string
	// initializer runs the statements that set a class variable.
	initializer(class, statements string) string
	// evaluation evaluates the text in the variable "source", with the variable "receiver" as self.
	evaluation() string
	// class and classOrNil are expressions. For the second, the class may be absent.
	class(code.Name) string
	classOrNil(code.Name) string
	// removeClass and renameClass have the class in the variable "class".
	removeClass() string
	renameClass(newName string) string
	text(string) string
	// exactText is an expression for a text that has a [code.State.Exact].
	exactText(text, exact string) string
	chunk(statements string) string
	file(header, chunks string, changes []code.Change) string
}

var dialects = map[smalltalk.Format]dialect{smalltalk.XML: visualWorks{classic{"Character"}}, smalltalk.Brackets: gnu{}, smalltalk.Chunks: squeak{classic{"Unicode"}}}

// ExportVersion is that of the statements in an export. The first had no header.
const ExportVersion = 2

// Export writes changes as [changeset.Net] gives them. What is to be removed may be absent where they are loaded.
func Export(name smalltalk.Dialect, changes []code.Change) (string, error) {
	d := dialects[name.Traits().Format]
	if d == nil {
		return "", fmt.Errorf("cannot write a file-in for the dialect %q", name)
	}
	// The image names a superclass briefly where no other class has that name.
	fullNames := map[string]string{}
	for _, change := range changes {
		fullNames[code.ShortName(changeset.NewName(change))] = changeset.NewName(change)
	}
	var chunks strings.Builder
	for at, change := range changes {
		chunks.WriteString(write(d, change, changes[at:], fullNames))
	}
	header := fmt.Sprintf(`"CliBridge export, version %d, for %s. Load it with the image's own file-in, or with clibridge file-in."`, ExportVersion, name)
	return d.file(d.chunk(header), chunks.String(), changes), nil
}

// successor gives the class that the rest of the changes move into a name that they free, if there is one. Where
// they form a chain, it is the one whose name stays free.
func successor(name string, rest []code.Change) (found string) {
	// first has each class's name before those changes, by its name after them. A new class had none.
	first := map[string]string{}
	for _, change := range rest {
		if change.Kind != code.KindClass || change.After == nil {
			continue
		}
		old, isKnown := first[change.Class]
		if !isKnown && change.Before != nil {
			old = change.Class
		}
		delete(first, change.Class)
		first[changeset.NewName(change)] = old
	}
	for first[name] != "" {
		found = first[name]
		delete(first, name)
		name = found
	}
	return found
}

// guarded is an expression for a class that is nil unless another class answers true to the test. It keeps a second
// load of a file from removing or replacing a class that the first one renamed.
func guarded(d dialect, class, other, test string) string {
	if other == "" {
		return class
	}
	return "(" + d.classOrNil(code.ParseName(other)) + " " + test + " ifTrue: [" + class + "])"
}

func write(d dialect, change code.Change, rest []code.Change, fullNames map[string]string) string {
	class := code.ParseName(change.Class)
	ifPresent := func(value, statements string) string {
		return d.chunk(`"` + strings.ReplaceAll(changeset.Describe(change), `"`, "") + "\"\n" +
			"[:class | class isNil ifFalse: [\n\t" + statements + "]]\n\tvalue: " + value)
	}
	switch after := change.After; {
	case change.Kind == code.KindRepair:
		return repair(d, change)
	case change.Kind == code.KindInitializer && change.Selector == "":
		return d.chunk(class.Path() + " initialize")
	case change.Kind == code.KindInitializer:
		return d.initializer(class.Path(), after.Text)
	case change.Kind == code.KindComment:
		return d.chunk(d.class(class) + " comment: " + textOf(d, text.WithLF(after.Text), after.Exact))
	case change.Kind == code.KindMethod && after == nil:
		target, selector := side("class", change.Side), d.text(change.Selector)+" asSymbol"
		return ifPresent(d.classOrNil(class), "("+target+" includesSelector: "+selector+") ifTrue: ["+target+" removeSelector: "+selector+"]")
	case change.Kind == code.KindMethod:
		method := *after
		method.Text, method.Protocol = text.WithLF(after.Text), cmp.Or(after.Protocol, "as yet unclassified")
		return d.method(class, change.Side, method)
	case after == nil:
		return ifPresent(guarded(d, d.classOrNil(class), successor(change.Class, rest), "notNil"), d.removeClass())
	case changeset.NewName(change) != change.Class:
		ifFree := guarded(d, d.classOrNil(class), changeset.NewName(change), "isNil")
		return ifPresent(guarded(d, ifFree, successor(change.Class, rest), "notNil"), d.renameClass(code.ShortName(changeset.NewName(change))))
	}
	definition := *change.After.Class
	definition.FullName = change.Class
	if superclass := fullNames[definition.Superclass]; superclass != change.Class {
		definition.Superclass = cmp.Or(superclass, definition.Superclass, "Object")
	}
	return d.define(definition, cmp.Or(change.Before, &code.State{}).Class)
}

func textOf(d dialect, text, exact string) string {
	if exact == "" {
		return d.text(text)
	}
	return d.exactText(text, exact)
}

// symbol keeps any name from being read as code.
func symbol(d dialect, text string) string {
	if syntax.IsIdentifier(text) && !unprintable().MatchString(text) && !strings.Contains(text, "_") {
		return "#" + text
	}
	return d.text(text) + " asSymbol"
}

func side(class string, of code.Side) string {
	if of == code.ClassSide {
		return class + " class"
	}
	return class
}

func words(d dialect, names []string) string {
	return d.text(strings.Join(names, " "))
}

func classSideVariables(d dialect, c code.Class, before *code.Class) string {
	if len(c.ClassInstanceVariables) == 0 && (before == nil || len(before.ClassInstanceVariables) == 0) {
		return ""
	}
	return d.chunk(d.class(code.ParseName(c.FullName)) + " class\n\tinstanceVariableNames: " + words(d, c.ClassInstanceVariables))
}

func classicVariables(d dialect, c code.Class) string {
	return "\n\tinstanceVariableNames: " + words(d, c.InstanceVariables) +
		"\n\tclassVariableNames: " + words(d, c.ClassVariables) +
		"\n\tpoolDictionaries: " + d.text(c.ShapeParts()["pools"]) +
		"\n\tcategory: " + d.text(c.Category)
}
