package syntax

import (
	"slices"
	"strings"
)

// bracketReader reads the files of GNU Smalltalk, which mix bracketed definitions, statements and its own chunks.
type bracketReader struct {
	*parser
	*fileReader
	// script has the statements outside any bracket since the last exclamation mark. They share their variables.
	script                strings.Builder
	scriptLine, scriptEnd int
	// subspaces has the paths of the name spaces that statements have added, by their names.
	subspaces map[string]string
}

func (r *fileReader) readBrackets() error {
	if first, _, _ := strings.Cut(r.source, "\n"); strings.HasPrefix(first, "#!") {
		r.source = r.source[len(first):]
	}
	reader := &bracketReader{parser: newParser(r.source, bracketSyntax), fileReader: r, subspaces: map[string]string{}}
	if reader.readItems(); !reader.atEnd() {
		reader.expected("a definition or a statement")
	}
	return reader.err
}

func (r *bracketReader) here() Declaration {
	return Declaration{Line: r.lineAt(r.at), NameSpace: r.nameSpace}
}

// readItems reads up to the end of the file or of a name space.
func (r *bracketReader) readItems() {
	for r.skipPeriods(); !r.atEnd() && r.peek() != ']'; r.skipPeriods() {
		if r.accept("!") {
			r.endScript()
		} else if !r.readBracketed() {
			r.readStatement()
		}
	}
	r.endScript()
}

// readBracketed reads a definition or an Eval, and otherwise stays where it is.
func (r *bracketReader) readBracketed() bool {
	before, d := r.scanner, r.here()
	first, _ := r.take(r.nameLength())
	switch {
	case first == "Eval" && r.peek() == '[':
		r.endScript()
		inside := r.skipBrackets()
		r.addExpression(r.lineAt(inside.Start), r.source[inside.Start:inside.End])
		return true
	case first == "Namespace" && r.accept("current:"):
		if name, _ := r.take(r.nameLength()); name != "" && r.peek() == '[' {
			r.readNameSpace(name)
			return true
		}
	case first != "" && r.accept("subclass:"):
		if d.Class, _ = r.take(r.unaryLength()); d.Class != "" && r.peek() == '[' {
			d.Definition.Superclass = first
			r.add(d)
			r.readClassBody(d, true)
			return true
		}
	case first != "":
		if d.Class, d.ClassSide = first, r.acceptWord("class"); r.acceptWord("extend") && r.peek() == '[' {
			r.readClassBody(d, false)
			return true
		}
	}
	r.scanner = before
	return false
}

// bracketed runs a reader on what stands between the bracket that comes next and its partner.
func (r *bracketReader) bracketed(read func()) {
	start := r.advance(1).Start
	if r.nested(read); !r.accept("]") {
		r.failAt(start, "this bracket is never closed")
	}
}

func (r *bracketReader) readNameSpace(name string) {
	r.endScript()
	outer := r.nameSpace
	if r.nameSpace = name; outer != "" && !strings.Contains(name, ".") && name != "Smalltalk" && !strings.HasSuffix("."+outer, "."+name) {
		r.nameSpace = outer + "." + name
	}
	r.bracketed(r.readItems)
	r.nameSpace = outer
}

// readClassBody reads the body of one side of a class. In a definition, the first list of variables replaces the
// class's own; in an extension it adds to them.
func (r *bracketReader) readClassBody(class Declaration, isDefinition bool) {
	replaces := isDefinition
	r.bracketed(func() {
		for !r.atEnd() && r.peek() != ']' {
			d := r.here()
			d.Class, d.ClassSide = class.Class, class.ClassSide
			switch {
			case r.startsMethod():
				r.readMethod(d)
			case r.peek() == '|':
				r.readVariables(d, replaces)
				replaces = false
			case r.peek() == '<':
				r.readClassPragma(d)
			default:
				r.readNamed(d, isDefinition)
			}
		}
	})
}

func (r *bracketReader) startsMethod() bool {
	p := newParser(r.rest(), bracketSyntax)
	p.signature()
	return p.peek() == '['
}

func (r *bracketReader) readVariables(d Declaration, replaces bool) {
	first := len(r.declared)
	r.temporaries()
	names := Names{List: slices.Clone(r.declared[first:]), Replaces: replaces}
	if d.ClassSide {
		d.Definition.ClassInstanceVariables = names
	} else {
		d.Definition.InstanceVariables = names
	}
	d.ClassSide = false
	r.add(d)
}

// readClassPragma reads such as <comment: 'A loan'>, which GNU Smalltalk sends to the class as a message.
func (r *bracketReader) readClassPragma(d Declaration) {
	start, first := r.at, len(r.method.Literals)
	if r.pragma(); r.err != nil {
		return
	}
	message := r.source[start+1 : r.last-1]
	selector, value := r.method.Pragmas[len(r.method.Pragmas)-1].Selector, ""
	if literals := r.method.Literals[first:]; len(literals) > 0 {
		value = literals[0].Value
	}
	switch selector {
	case "comment:":
		d.Kind, d.Text = SetComment, value
	case "category:":
		d.Definition.Category = new(categoryNamed(value))
	case "shape:":
		d.Definition.Shape = map[string]string{"indexed": r.image.IndexedKind(strings.TrimPrefix(value, "inherit"))}
	case "import:":
		d.Definition.Pools.List = strings.Fields(strings.TrimPrefix(strings.TrimSpace(message), selector))
	default:
		r.addExpression(d.Line, d.Class+" "+message)
		return
	}
	d.ClassSide = false
	r.add(d)
}

// readNamed reads what begins with a name: a class variable, the class side, or a method that names its class.
func (r *bracketReader) readNamed(d Declaration, isDefinition bool) {
	before := r.scanner
	name, _ := r.take(r.nameLength())
	if name != "" && r.acceptAssignment() {
		r.readClassVariable(d, name)
		return
	}
	d.Class, d.ClassSide = name, r.acceptWord("class")
	switch {
	case name != "" && d.ClassSide && r.peek() == '[':
		r.readClassBody(d, isDefinition)
	case name != "" && r.accept(">>"):
		d.Line = r.lineAt(r.at)
		r.readMethod(d)
	default:
		r.scanner = before
		r.expected("a method with its body in brackets")
	}
}

// readClassVariable takes nil for a mere declaration, so that loading a file again keeps the variable's value.
func (r *bracketReader) readClassVariable(d Declaration, name string) {
	start := r.at
	if r.expression(); r.peek() != ']' && r.peek() != '.' {
		r.expected("a period")
	}
	value := r.source[start:max(start, r.last)]
	r.skipPeriods()
	d.ClassSide, d.Definition.ClassVariables.List = false, []string{name}
	if r.add(d); value != "nil" {
		r.add(Declaration{Kind: Initialize, Line: d.Line, NameSpace: d.NameSpace, Class: d.Class, Name: name, Text: name + " := " + value})
	}
}

// readMethod gives the method the plain source that the bridge would show for it, had the image loaded the file.
func (r *bracketReader) readMethod(d Declaration) {
	start := r.at
	if d.Name = r.signature().Selector; r.peek() != '[' {
		r.expected("the method's body, in brackets")
		return
	}
	signature := strings.TrimSuffix(r.source[start:r.at], " ")
	inside := r.skipBrackets()
	body, endsLine := strings.CutSuffix(r.source[inside.Start:inside.End], "\n")
	if !endsLine {
		body = withoutTrailingBlanks(body)
	}
	d.Kind, d.Protocol, d.Text = DefineMethod, "still unclassified", signature+body
	if protocol, pragma, found := findCategory(body); found {
		before := withoutTrailingBlanks(body[:pragma.Start])
		d.Protocol, d.Text = protocol, signature+before+body[pragma.End:]
		d.gapAfter, d.gapLines = 1+strings.Count(signature+before, "\n"), strings.Count(body[len(before):pragma.End], "\n")
	}
	r.add(d)
}

// findCategory finds the pragma that gives a method's protocol.
func findCategory(body string) (protocol string, pragma Span, found bool) {
	for p := newParser(body, bracketSyntax); p.peek() == '|' || p.peek() == '<'; {
		if start := p.at; p.peek() == '|' {
			p.temporaries()
		} else if p.pragma(); p.err == nil && p.method.Pragmas[len(p.method.Pragmas)-1].Selector == "category:" && len(p.method.Literals) > 0 {
			return p.method.Literals[len(p.method.Literals)-1].Value, Span{start, p.last}, true
		}
	}
	return "", Span{}, false
}

// withoutTrailingBlanks keeps the blank of a character literal.
func withoutTrailingBlanks(source string) string {
	trimmed := strings.TrimRight(source, " \t\n\f")
	if strings.HasSuffix(trimmed, "$") && len(trimmed) < len(source) {
		return source[:len(trimmed)+1]
	}
	return trimmed
}
