package syntax

import (
	"strings"

	"clibridge/smalltalk"
)

// maxDepth bounds the nesting of parentheses, blocks and arrays.
const maxDepth = 500

// parser reads code by recursive descent, and notes what it meets in a Method.
type parser struct {
	scanner
	method Method
	// locals counts the declarations of each name that are in scope, and declared lists them in order.
	locals   map[string]int
	declared []string
	depth    int
}

func newParser(source string, traits *smalltalk.Traits) *parser {
	return &parser{scanner: newScanner(source, traits), method: Method{Source: source}, locals: map[string]int{}}
}

// finish reads a body that takes up the rest of the text.
func (p *parser) finish() (*Method, error) {
	p.body()
	if !p.atEnd() {
		p.expected("the end of the statement")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &p.method, nil
}

// nested runs a step that may lead back to itself.
func (p *parser) nested(step func()) {
	if p.depth++; p.depth > maxDepth {
		p.failAt(p.at, "this is nested more than %d deep", maxDepth)
	} else {
		step()
	}
	p.depth--
}

func (p *parser) simpleMessage(length int) Message {
	selector, span := p.take(length)
	return Message{Selector: selector, Parts: []Span{span}}
}

// keywordMessage reads keywords for as long as there are any, and has the function read what follows each.
func (p *parser) keywordMessage(argument func()) Message {
	var selector strings.Builder
	var parts []Span
	for length := p.keywordLength(); length > 0; length = p.keywordLength() {
		keyword, span := p.take(length)
		selector.WriteString(keyword)
		parts = append(parts, span)
		argument()
	}
	return Message{Selector: selector.String(), Parts: parts}
}

func (p *parser) signature() Message {
	switch {
	case p.keywordLength() > 0:
		return p.keywordMessage(p.declare)
	case p.unaryLength() > 0:
		return p.simpleMessage(p.unaryLength())
	case p.binaryLength() > 0:
		message := p.simpleMessage(p.binaryLength())
		p.declare()
		return message
	}
	p.expected("a method's signature (such as `at: index put: value`)")
	return Message{}
}

func (p *parser) declare() {
	if p.unaryLength() == 0 {
		p.expected("the name of a variable")
		return
	}
	name, span := p.take(p.unaryLength())
	p.locals[name]++
	p.declared = append(p.declared, name)
	p.method.Variables = append(p.method.Variables, Variable{Name: name, Span: span, Access: Declare, IsLocal: true})
}

// body reads temporaries and pragmas, in any order, and then statements.
func (p *parser) body() {
	for {
		switch p.peek() {
		case '|':
			p.temporaries()
		case '<':
			p.pragma()
		default:
			p.statements()
			return
		}
	}
}

func (p *parser) temporaries() {
	p.expect("|")
	for p.unaryLength() > 0 {
		p.declare()
	}
	p.expect("|")
}

// pragma notes the selector and the literals of a pragma. It takes anything else too, because declarations of
// foreign functions have a syntax of their own.
func (p *parser) pragma() {
	start := p.advance(1).Start
	var message Message
	if length := p.unaryLength(); length > 0 {
		message = p.simpleMessage(length)
	} else {
		message = p.keywordMessage(p.pragmaArgument)
	}
	p.pragmaArgument()
	if !p.accept(">") {
		p.failAt(start, "this pragma has no closing >")
	}
	p.method.Pragmas = append(p.method.Pragmas, message)
}

func (p *parser) pragmaArgument() {
	for depth := 0; !p.atEnd() && (depth > 0 || (p.peek() != '>' && p.keywordLength() == 0)); {
		switch p.peek() {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		}
		if !p.literal() {
			p.skip()
		}
	}
}

func (p *parser) statements() {
	for p.skipPeriods(); !p.atEnd() && strings.IndexByte(")]}", p.peek()) < 0; p.skipPeriods() {
		if p.statement(); p.peek() != '.' {
			return
		}
	}
}

func (p *parser) statement() {
	p.accept("^")
	p.expression()
}

func (p *parser) expression() {
	for p.assignment() {
		continue
	}
	p.primary()
	p.messages()
	for p.accept(";") {
		before := p.at
		if p.messages(); p.at == before {
			p.expected("a message")
		}
	}
}

// assignment reads a variable and an assignment, if those come next.
func (p *parser) assignment() bool {
	before := p.scanner
	name, span := p.take(p.nameLength())
	if name == "" || !p.acceptAssignment() {
		p.scanner = before
		return false
	}
	p.noteVariable(name, span, Write)
	return true
}

func (p *parser) noteVariable(name string, span Span, access Access) {
	if !IsReserved(name) {
		p.method.Variables = append(p.method.Variables, Variable{Name: name, Span: span, Access: access, IsLocal: p.locals[name] > 0})
	}
}

func (p *parser) messages() {
	p.binaryMessages()
	if p.keywordLength() > 0 {
		p.send(p.keywordMessage(func() {
			p.primary()
			p.binaryMessages()
		}))
	}
}

func (p *parser) binaryMessages() {
	p.unaryMessages()
	for length := p.binaryLength(); length > 0; length = p.binaryLength() {
		message := p.simpleMessage(length)
		p.primary()
		p.unaryMessages()
		p.send(message)
	}
}

func (p *parser) unaryMessages() {
	for length := p.unaryLength(); length > 0; length = p.unaryLength() {
		p.send(p.simpleMessage(length))
	}
}

func (p *parser) send(message Message) {
	p.method.Sends = append(p.method.Sends, message)
}

func (p *parser) primary() {
	switch length := p.nameLength(); {
	case length > 0:
		name, span := p.take(length)
		p.noteVariable(name, span, Read)
	case p.accept("("):
		p.nested(p.expression)
		p.expect(")")
	case p.accept("["):
		p.block("]")
	case p.accept("##("): // GNU Smalltalk runs this while it compiles.
		p.block(")")
	case p.accept("{"):
		p.nested(p.statements)
		p.expect("}")
	case !p.literal():
		p.expected("an expression")
	}
}

func (p *parser) block(closer string) {
	outer := len(p.declared)
	for p.accept(":") {
		p.declare()
	}
	if len(p.declared) > outer && p.peek() != ']' {
		p.expect("|")
	}
	p.nested(p.body)
	p.expect(closer)
	for _, name := range p.declared[outer:] {
		p.locals[name]--
	}
	p.declared = p.declared[:outer]
}
