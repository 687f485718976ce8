package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"clibridge/internal/lazy"
	"clibridge/smalltalk"
)

// literal reads a literal, if one comes next.
func (p *parser) literal() bool {
	switch next := p.peek(); {
	case next == '\'':
		value, span := p.quoted(0)
		p.noteLiteral(String, span, value)
	case next == '$':
		p.character()
	case next == '#':
		p.hashed()
	case isDigit(next):
		p.noteLiteral(Number, p.advance(numberLength(p.rest())), "")
	case next == '-':
		return p.negativeNumber()
	default:
		return false
	}
	return true
}

func (p *parser) noteLiteral(kind LiteralKind, span Span, value string) {
	p.method.Literals = append(p.method.Literals, Literal{Kind: kind, Span: span, Value: value})
}

// negativeNumber allows blanks after the minus, as the compilers do.
func (p *parser) negativeNumber() bool {
	before := p.scanner
	if p.advance(1); !isDigit(p.peek()) {
		p.scanner = before
		return false
	}
	p.noteLiteral(Number, Span{before.at, p.advance(numberLength(p.rest())).End}, "")
	return true
}

// numberedCharacter is GNU Smalltalk's $<13>.
var numberedCharacter = lazy.Compile(`^\$<\d+(?:r[0-9A-Za-z]+)?>`)

func (p *parser) character() {
	_, size := utf8.DecodeRuneInString(p.text[p.at+1:])
	if size == 0 {
		p.failAt(p.at, "expected a character after $")
		return
	}
	length := 1 + size
	if p.traits.Format == smalltalk.Brackets {
		length = max(length, len(numberedCharacter().FindString(p.rest())))
	}
	p.noteLiteral(Character, p.advance(length), "")
}

// numberLength measures such as 12, 16r1F, 1.5e-3, 2.0d and 3s2.
func numberLength(text string) int {
	radix, end := 10, digitsEnd(text, 0, 10)
	if given, _ := strconv.Atoi(text[:end]); byteAt(text, end) == 'r' && given > 1 {
		start := end + 1
		if byteAt(text, start) == '-' {
			start++
		}
		if after := digitsEnd(text, start, given); after > start {
			radix, end = given, after
		}
	}
	if byteAt(text, end) == '.' && digitsEnd(text, end+1, radix) > end+1 {
		end = digitsEnd(text, end+1, radix)
	}
	if strings.IndexByte("edqs", byteAt(text, end)) < 0 {
		return end
	}
	switch suffix := text[end+1:]; {
	case isDigit(byteAt(suffix, 0)):
		return digitsEnd(text, end+1, 10)
	case byteAt(suffix, 0) == '-' && isDigit(byteAt(suffix, 1)):
		return digitsEnd(text, end+2, 10)
	case identifierLength(suffix, true) == 0 && byteAt(suffix, 0) != ':':
		return end + 1
	}
	return end
}

// digitsEnd takes lower-case digits only in a run that is all digits, so that 16rFFand: is a number and a keyword.
func digitsEnd(text string, start, radix int) int {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	upper := digits[:min(radix, len(digits))]
	length := func(allowed string) int { return len(text) - len(strings.TrimLeft(text[start:], allowed)) }
	if end := length(upper + strings.ToLower(upper)); identifierLength(text[end:], true) == 0 {
		return end
	}
	end := length(upper)
	for end > start && byteAt(text, end) == '_' && isDigit(byteAt(text, end+1)) { // GNU Smalltalk's 1_000
		start = end + 1
		end = length(upper)
	}
	return end
}

// hashed reads what begins with a number sign.
func (p *parser) hashed() {
	start := p.at
	for p.accept("#") {
		continue
	}
	switch p.peek() {
	case '(', '[':
		p.array(start)
	case '{':
		p.advance(1)
		name, _ := p.take(max(strings.IndexByte(p.rest(), '}'), 0))
		p.expect("}")
		p.noteLiteral(Binding, Span{start, p.last}, strings.TrimSpace(name))
	case '\'':
		value, span := p.quoted(0)
		p.noteLiteral(Symbol, Span{start, span.End}, value)
	default:
		if p.peek() == '-' || !p.literal() {
			p.symbol(start)
		}
	}
}

// symbol reads the letters or operators of a symbol. Squeak makes a symbol of any other character, too.
func (p *parser) symbol(start int) {
	end := p.at + p.wordAt(p.at)
	for end > p.at && (byteAt(p.text, end) == ':' || (!p.traits.NoNameSpaces && byteAt(p.text, end) == '.' && p.wordAt(end+1) > 0)) {
		end += 1 + p.wordAt(end+1)
	}
	_, size := utf8.DecodeRuneInString(p.rest())
	if size == 0 {
		p.expected("a symbol")
		return
	}
	value, span := p.take(max(end-p.at, p.binaryLength(), size))
	p.noteLiteral(Symbol, Span{start, span.End}, value)
}

func (p *parser) array(start int) {
	closer := ")"
	if p.peek() == '[' {
		closer = "]"
	}
	p.advance(1)
	p.nested(func() {
		for !p.atEnd() && p.peek() != closer[0] {
			p.element()
		}
	})
	if !p.accept(closer) {
		p.failAt(start, "this array is never closed")
	}
	p.noteLiteral(Array, Span{start, p.last}, "")
}

func (p *parser) element() {
	switch word := p.text[p.at : p.at+p.unaryLength()]; {
	case word == "nil" || word == "true" || word == "false":
		p.advance(len(word))
	case p.peek() == '(':
		p.array(p.at)
	case p.traits.Format == smalltalk.Brackets && p.accept("##("):
		p.block(")")
	case p.peek() == '-' && !isDigit(byteAt(p.text, p.at+1)), !p.literal():
		p.symbol(p.at)
	}
}
