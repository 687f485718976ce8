package syntax

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"clibridge/smalltalk"
)

// scanner moves through a text. What a character means depends on where it stands, so there are no tokens: the
// parser asks for what it expects. Between calls, the scanner is past any blanks and comments.
//
// The first error is kept and moves the scanner to the end, which ends every loop.
type scanner struct {
	text   string
	traits *smalltalk.Traits
	// at is the start of what comes next, and last is the end of what was read before it.
	at, last int
	err      error
}

// The syntax that most dialects share, and that of a file in brackets, whatever the image.
var commonSyntax, bracketSyntax = &smalltalk.Traits{}, &smalltalk.Traits{Format: smalltalk.Brackets}

func newScanner(text string, traits *smalltalk.Traits) scanner {
	s := scanner{text: text, traits: traits}
	s.advance(0)
	return s
}

func (s *scanner) atEnd() bool  { return s.at == len(s.text) }
func (s *scanner) rest() string { return s.text[s.at:] }
func (s *scanner) peek() byte   { return byteAt(s.text, s.at) }

// byteAt gives 0 past the end.
func byteAt(text string, at int) byte {
	if at < len(text) {
		return text[at]
	}
	return 0
}

func (s *scanner) failAt(at int, format string, values ...any) {
	if s.err == nil {
		line, _ := LineAt(s.text, at)
		s.fail(&Error{Line: line, Message: fmt.Sprintf(format, values...)})
	}
}

func (s *scanner) fail(err error) {
	s.err = cmp.Or(s.err, err)
	s.at, s.last = len(s.text), len(s.text)
}

func (s *scanner) expected(what string) {
	if s.atEnd() {
		s.failAt(s.last, "expected %s, but the text ends", what)
		return
	}
	line, _, _ := strings.Cut(s.rest(), "\n")
	s.failAt(s.at, "expected %s before %.30q", what, line)
}

// advance takes so many bytes, and then skips blanks and comments.
func (s *scanner) advance(length int) Span {
	taken := Span{s.at, s.at + length}
	s.at, s.last = taken.End, taken.End
	for {
		s.at = len(s.text) - len(strings.TrimLeftFunc(s.rest(), isBlank))
		if s.peek() != '"' {
			return taken
		}
		end := strings.IndexByte(s.text[s.at+1:], '"')
		if end < 0 {
			s.failAt(s.at, "this comment has no closing quote")
			return taken
		}
		s.at += end + 2
	}
}

func (s *scanner) accept(text string) bool {
	found := strings.HasPrefix(s.rest(), text)
	if found {
		s.advance(len(text))
	}
	return found
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.expected(text)
	}
}

// acceptWord moves past an identifier, but not past the start of a longer one.
func (s *scanner) acceptWord(word string) bool {
	return s.unaryLength() == len(word) && s.accept(word)
}

func (s *scanner) skipPeriods() {
	for s.peek() == '.' {
		s.advance(1)
	}
}

// take gives the next so many bytes.
func (s *scanner) take(length int) (string, Span) {
	span := s.advance(length)
	return s.text[span.Start:span.End], span
}

func isBlank(char rune) bool { return char <= ' ' || unicode.IsSpace(char) }
func isDigit(char byte) bool { return '0' <= char && char <= '9' }

// leftArrow assigns in Squeak, as the underscore does.
const leftArrow = '←'

func isOperator(char rune) bool {
	if char < utf8.RuneSelf {
		return strings.ContainsRune(`+-*/\<>=~@%|&?!,`, char)
	}
	return char != leftArrow && char != utf8.RuneError && (unicode.IsSymbol(char) || unicode.IsPunct(char))
}

func identifierLength(text string, withUnderscores bool) int {
	for at, char := range text {
		isStart := unicode.IsLetter(char) || (char == '_' && withUnderscores)
		if !isStart && (at == 0 || !unicode.In(char, unicode.Number, unicode.Mark)) {
			return at
		}
	}
	return len(text)
}

// wordAt gives the length of the identifier at an offset. An underscore on its own assigns, and in Squeak any does.
func (s *scanner) wordAt(at int) int {
	length := identifierLength(s.text[at:], !s.traits.UnderscoreAssigns)
	isQualifier := s.traits.UnderscoreQualifies && byteAt(s.text, at+1) == '.' // as in _.Name
	if length == 1 && s.text[at] == '_' && !isQualifier {
		return 0
	}
	return length
}

// keywordLength is that of the keyword that comes next, with its colon, or 0.
func (s *scanner) keywordLength() int {
	length := s.wordAt(s.at)
	after := byteAt(s.text, s.at+length+1)
	if length == 0 || byteAt(s.text, s.at+length) != ':' || after == '=' || after == ':' {
		return 0
	}
	return length + 1
}

// unaryLength is that of the identifier that comes next, or 0 if it is a keyword.
func (s *scanner) unaryLength() int {
	if s.keywordLength() > 0 {
		return 0
	}
	return s.wordAt(s.at)
}

// nameLength is like unaryLength, for a name that may be qualified. In Squeak a period always ends a statement.
func (s *scanner) nameLength() int {
	length := s.unaryLength()
	for length > 0 && !s.traits.NoNameSpaces {
		separator := 1
		if strings.HasPrefix(s.text[s.at+length:], "::") {
			separator = 2
		} else if byteAt(s.text, s.at+length) != '.' {
			break
		}
		next := s.wordAt(s.at + length + separator)
		if next == 0 || IsReserved(s.text[s.at:s.at+length]) {
			break
		}
		length += separator + next
	}
	return length
}

// binaryLength is that of the binary selector that comes next, or 0. The minus of 3@-4 belongs to the number.
func (s *scanner) binaryLength() int {
	rest := s.rest()
	for at, char := range rest {
		endsChunk := char == '!' && s.traits.Format == smalltalk.Brackets
		if !isOperator(char) || endsChunk || (at > 0 && char == '-' && isDigit(byteAt(rest, at+1))) {
			return at
		}
	}
	return len(rest)
}

// acceptAssignment moves past any spelling of an assignment.
func (s *scanner) acceptAssignment() bool {
	return s.accept(":=") || s.accept(string(leftArrow)) || (s.wordAt(s.at) == 0 && s.accept("_"))
}

// quoted reads a string, which begins after a prefix of the given length.
func (s *scanner) quoted(prefix int) (string, Span) {
	rest := s.rest()
	for end := prefix + 1; ; end++ {
		next := strings.IndexByte(rest[end:], '\'')
		if next < 0 {
			s.failAt(s.at, "this string has no closing quote")
			return "", Span{s.at, s.at}
		}
		if end += next + 1; byteAt(rest, end) != '\'' {
			return strings.ReplaceAll(rest[prefix+1:end-1], "''", "'"), s.advance(end)
		}
	}
}

// skip moves past one string, character literal, identifier or other character.
func (s *scanner) skip() {
	_, size := utf8.DecodeRuneInString(s.rest())
	switch s.peek() {
	case '\'':
		s.quoted(0)
	case '$':
		_, size = utf8.DecodeRuneInString(s.text[s.at+1:])
		s.advance(1 + size)
	default:
		s.advance(max(size, s.wordAt(s.at)))
	}
}

// skipBrackets moves past the bracket that comes next and all up to its partner. It gives the part between them.
func (s *scanner) skipBrackets() Span {
	start := s.at
	for depth := 0; !s.atEnd(); {
		switch s.peek() {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth == 0 {
			return Span{start + 1, s.advance(1).Start}
		}
		s.skip()
	}
	s.failAt(start, "this bracket is never closed")
	return Span{s.at, s.at}
}
