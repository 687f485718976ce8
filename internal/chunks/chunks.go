// Package chunks writes changes to code as a file-in that loads into an image that has no bridge.
package chunks

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

// ChangeSet collects changes, which load in the order in which they were added.
type ChangeSet struct {
	dialect dialect
	text    strings.Builder
}

// dialect gives the Smalltalk for each change. Text has LF line ends until the change set is complete.
type dialect interface {
	define(class code.Class, before *code.Class) string
	// class is an expression for the class, or for nil if it is absent.
	class(name) string
	method(class name, classSide bool, method code.State) string
	// initializer runs the statements that set a class variable.
	initializer(class, statements string) string
	// removeClass and renameClass have the class in the variable "class".
	removeClass() string
	renameClass(newName string) string
	text(string) string
	// exactText is an expression for a text that has a [code.State.Exact].
	exactText(text, exact string) string
	chunk(statements string) string
	file(chunks string) string
}

var dialects = map[smalltalk.Dialect]dialect{smalltalk.VisualWorks: visualWorks{}, smalltalk.GNU: gnu{}, smalltalk.Squeak: squeak{}}

// New starts an empty change set.
func New(d smalltalk.Dialect) (*ChangeSet, error) {
	if dialects[d] == nil {
		return nil, fmt.Errorf("cannot write a file-in for the dialect %q", d)
	}
	return &ChangeSet{dialect: dialects[d]}, nil
}

// Add adds a change. A class's comment and methods are changes of their own, as [changeset.Net] gives them.
// What is to be removed may be absent.
func (c *ChangeSet) Add(change code.Change) {
	d, class, classSide := c.dialect, parseName(change.Class), change.Side == code.ClassSide
	switch after := change.After; {
	case change.Kind == code.KindInitializer && change.Selector == "":
		c.add(code.Path(change.Class) + " initialize")
	case change.Kind == code.KindInitializer:
		c.text.WriteString(d.initializer(code.Path(change.Class), after.Text))
	case change.Kind == code.KindComment:
		c.add(d.class(class) + " comment: " + textOf(d, text.WithLF(after.Text), after.Exact))
	case change.Kind == code.KindMethod && after == nil:
		target, selector := side("class", classSide), d.text(change.Selector)+" asSymbol"
		c.ifPresent(class, "("+target+" includesSelector: "+selector+") ifTrue: ["+target+" removeSelector: "+selector+"]")
	case change.Kind == code.KindMethod:
		method := *after
		method.Text, method.Protocol = text.WithLF(after.Text), cmp.Or(after.Protocol, "as yet unclassified")
		c.text.WriteString(d.method(class, classSide, method))
	case after == nil:
		c.ifPresent(class, d.removeClass())
	case changeset.NewName(change) != change.Class:
		c.ifPresent(class, d.renameClass(parseName(changeset.NewName(change)).short))
	default:
		definition := *after.Class
		definition.FullName, definition.Superclass = change.Class, cmp.Or(definition.Superclass, "Object")
		var before *code.Class
		if change.Before != nil {
			before = change.Before.Class
		}
		c.add(d.define(definition, before))
	}
}

func textOf(d dialect, text, exact string) string {
	if exact == "" {
		return d.text(text)
	}
	return d.exactText(text, exact)
}

// String is the file-in, with the line ends that the dialect needs.
func (c *ChangeSet) String() string {
	return c.dialect.file(c.text.String())
}

func (c *ChangeSet) add(statements string) {
	c.text.WriteString(c.dialect.chunk(statements))
}

// ifPresent runs statements that have the class in the variable "class".
func (c *ChangeSet) ifPresent(class name, statements string) {
	c.add("[:class | class isNil ifFalse: [\n\t" + statements + "]]\n\tvalue: " + c.dialect.class(class))
}

// name is the name of a class. One that is not qualified may be in any name space.
type name struct {
	spaces    []string // from below Smalltalk
	short     string
	qualified bool
}

func parseName(text string) name {
	parts := strings.Split(strings.TrimPrefix(strings.TrimPrefix(text, "Root."), "Smalltalk."), ".")
	last := len(parts) - 1
	return name{parts[:last], parts[last], strings.Contains(text, ".")}
}

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

// symbol keeps any name from being read as code.
func symbol(d dialect, text string) string {
	if identifier.MatchString(text) {
		return "#" + text
	}
	return d.text(text) + " asSymbol"
}

func side(class string, classSide bool) string {
	if classSide {
		return class + " class"
	}
	return class
}

func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func words(d dialect, names []string) string {
	return d.text(strings.Join(names, " "))
}

// classicKeywords follows the keyword that gives the kind of a subclass.
func classicKeywords(d dialect, c code.Class) string {
	return symbol(d, parseName(c.FullName).short) + classicVariables(d, c)
}

func classicVariables(d dialect, c code.Class) string {
	return "\n\tinstanceVariableNames: " + words(d, c.InstanceVariables) +
		"\n\tclassVariableNames: " + words(d, c.ClassVariables) +
		"\n\tpoolDictionaries: " + d.text(c.ShapeParts()["pools"]) +
		"\n\tcategory: " + d.text(c.Category)
}
