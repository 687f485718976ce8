// Package syntax reads Smalltalk: methods of VisualWorks, GNU Smalltalk and Squeak, and the files that they write.
// It also rewrites methods for renames. It does no I/O.
package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"clibridge/smalltalk"
)

// Span is a part of a source text, in bytes. End is exclusive.
type Span struct {
	Start, End int
}

// Message is a selector with the place of each of its keywords.
type Message struct {
	Selector string
	Parts    []Span
}

// Access is what a method does with a variable at one place.
type Access int

// The kinds of access.
const (
	Read Access = iota
	Write
	Declare
)

// Variable is one mention of a variable. The name may be qualified. self, nil and their like are no variables.
type Variable struct {
	Name string
	Span
	Access Access
	// IsLocal is true where an argument or a temporary has this name.
	IsLocal bool
}

// LiteralKind tells literals apart.
type LiteralKind int

// The kinds of literal. A Binding is #{Name}.
const (
	Number LiteralKind = iota
	Character
	String
	Symbol
	Binding
	Array
)

// Literal is a constant. The elements of an array are literals of their own, which come before it.
type Literal struct {
	Kind LiteralKind
	Span
	// Value is the text of a string, a symbol or a binding, without quotes.
	Value string
}

// Method is a parsed method or expression. Each list is in the order in which its items end.
type Method struct {
	Source string
	// Signature is empty for an expression.
	Signature Message
	Sends     []Message
	Pragmas   []Message
	Variables []Variable
	Literals  []Literal
}

// Symbols gives the places of a symbol among the literals.
func (m *Method) Symbols(value string) []Span {
	var places []Span
	for _, literal := range m.Literals {
		if literal.Kind == Symbol && literal.Value == value {
			places = append(places, literal.Span)
		}
	}
	return places
}

// Error is a fault in a text. Lines count from 1.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// ParseMethod parses a method in plain form: its signature, then its body with no brackets around it.
// With an empty dialect it takes what VisualWorks and GNU Smalltalk have in common.
func ParseMethod(source string, dialect smalltalk.Dialect) (*Method, error) {
	p := newParser(source, dialect.Traits())
	p.method.Signature = p.signature()
	return p.finish()
}

// ParseExpression parses statements, which may begin with temporaries.
func ParseExpression(source string, dialect smalltalk.Dialect) (*Method, error) {
	return newParser(source, dialect.Traits()).finish()
}

// Header is what the start of a method's source tells, whatever the dialect and whether or not its body parses.
type Header struct {
	Selector string
	// End is the offset just after the signature, and Body is past the blanks and comments that follow.
	End, Body int
	// IsBracketed tells a body in the form of GNU Smalltalk's files. It would compile, to a block that never runs.
	IsBracketed bool
}

// ReadHeader reads the signature that a method's source begins with.
func ReadHeader(source string) (Header, error) {
	p := newParser(source, commonSyntax)
	header := Header{Selector: p.signature().Selector, End: p.last, Body: p.at}
	if p.err != nil {
		return Header{}, p.err
	}
	if p.peek() == '[' {
		p.skipBrackets()
		p.skipPeriods()
		header.IsBracketed = p.err == nil && p.atEnd()
	}
	return header, nil
}

// IsIdentifier tells whether the text can name a variable, or a class within its name space.
func IsIdentifier(text string) bool {
	return text != "" && identifierLength(text, true) == len(text)
}

// IsSelector tells whether the text is a unary, binary or keyword selector.
func IsSelector(text string) bool {
	keywords, isKeyword := strings.CutSuffix(text, ":")
	if !isKeyword {
		return IsIdentifier(text) || IsBinary(text)
	}
	for keyword := range strings.SplitSeq(keywords, ":") {
		if !IsIdentifier(keyword) {
			return false
		}
	}
	return true
}

// IsBinary tells whether the text is a binary selector, such as + or ×.
func IsBinary(text string) bool {
	return text != "" && strings.TrimLeftFunc(text, isOperator) == ""
}

// IsGlobalName tells whether a name begins with a capital, as those of classes and shared variables do.
func IsGlobalName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// IsReserved tells the names that no variable can have.
func IsReserved(name string) bool {
	switch name {
	case "self", "super", "nil", "true", "false", "thisContext":
		return true
	}
	return false
}

// LineAt gives the number of the line that holds an offset, and that line without its end.
func LineAt(source string, offset int) (number int, line string) {
	before := source[:offset]
	number = 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	line = source[strings.LastIndexAny(before, "\r\n")+1:]
	if end := strings.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	return number, line
}
