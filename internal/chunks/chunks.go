// Package chunks writes changes to code as a file-in that loads into an image that has no bridge.
package chunks

import (
	"fmt"
	"regexp"
	"strings"

	"clibridge/internal/text"
	"clibridge/smalltalk"
)

// Class is the definition of a class, as the bridge describes it. FullName, if given, decides the name space.
type Class struct {
	Name, FullName, Superclass, Category, Shape               string
	InstanceVariables, ClassVariables, ClassInstanceVariables []string
}

// ChangeSet collects changes, which load in the order in which they were added.
type ChangeSet struct {
	dialect dialect
	text    strings.Builder
}

// dialect gives the Smalltalk for each change. Text has LF line ends until the change set is complete.
type dialect interface {
	define(Class) string
	// class is an expression for the class, or for nil if it is absent.
	class(name) string
	method(class name, classSide bool, protocol, source string) string
	removeClass() string
	text(string) string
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

// DefineClass defines the class, and any name space that it needs.
func (c *ChangeSet) DefineClass(class Class) {
	if class.Superclass == "" {
		class.Superclass = "Object"
	}
	if class.FullName == "" {
		class.FullName = class.Name
	}
	c.add(c.dialect.define(class))
}

// SetComment sets the comment of a class.
func (c *ChangeSet) SetComment(fullName, comment string) {
	c.add(c.dialect.class(parseName(fullName)) + " comment: " + c.dialect.text(text.WithLF(comment)))
}

// AddMethod adds or replaces a method. The source includes its signature.
func (c *ChangeSet) AddMethod(fullName string, classSide bool, protocol, source string) {
	if protocol == "" {
		protocol = "as yet unclassified"
	}
	c.text.WriteString(c.dialect.method(parseName(fullName), classSide, protocol, text.WithLF(source)))
}

// RemoveMethod removes a method if it and its class are there.
func (c *ChangeSet) RemoveMethod(fullName string, classSide bool, selector string) {
	target, symbol := side("class", classSide), c.dialect.text(selector)+" asSymbol"
	c.ifPresent(fullName, "("+target+" includesSelector: "+symbol+") ifTrue: ["+target+" removeSelector: "+symbol+"]")
}

// RemoveClass removes a class if it is there.
func (c *ChangeSet) RemoveClass(fullName string) {
	c.ifPresent(fullName, c.dialect.removeClass())
}

// String is the file-in, with the line ends that the dialect needs.
func (c *ChangeSet) String() string {
	return c.dialect.file(c.text.String())
}

func (c *ChangeSet) add(statements string) {
	c.text.WriteString(c.dialect.chunk(statements))
}

// ifPresent runs statements that have the class in the variable "class".
func (c *ChangeSet) ifPresent(fullName, statements string) {
	c.add("[:class | class isNil ifFalse: [\n\t" + statements + "]]\n\tvalue: " + c.dialect.class(parseName(fullName)))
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

// shapePart finds one part of a shape such as "indexed: byte; pools: A B".
func (c Class) shapePart(key string) string {
	for part := range strings.SplitSeq(c.Shape, ";") {
		if name, value, _ := strings.Cut(part, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// classicKeywords follows the keyword that gives the kind of a subclass.
func classicKeywords(d dialect, c Class) string {
	return symbol(d, parseName(c.FullName).short) +
		"\n\tinstanceVariableNames: " + words(d, c.InstanceVariables) +
		"\n\tclassVariableNames: " + words(d, c.ClassVariables) +
		"\n\tpoolDictionaries: " + d.text(c.shapePart("pools")) +
		"\n\tcategory: " + d.text(c.Category)
}
