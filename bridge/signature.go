package bridge

import "strings"

// gap is what may stand between the words of a method's signature.
const gap = `(?:\s|"[^"]*")*`

var (
	keywordPart = lazily(`^` + gap + `(` + identifier + `:)` + gap + identifier)
	simplePart  = lazily(`^` + gap + `(?:(` + binary + `)` + gap + identifier + `|(` + identifier + `))`)
	// quotedText is a character, a string or a comment, in which a bracket is no bracket.
	quotedText = lazily(`(?s)\$.|'[^']*'|"[^"]*"`)
)

// splitSignature reads the signature that a method's source begins with.
func splitSignature(source string) (selector, body string, err error) {
	var keywords strings.Builder
	for part := keywordPart().FindStringSubmatch(source); part != nil; part = keywordPart().FindStringSubmatch(source) {
		keywords.WriteString(part[1])
		source = source[len(part[0]):]
	}
	if keywords.Len() > 0 {
		return keywords.String(), source, nil
	}
	if part := simplePart().FindStringSubmatch(source); part != nil && !strings.HasPrefix(source[len(part[0]):], ":") {
		return part[1] + part[2], source[len(part[0]):], nil
	}
	return "", "", &Error{Code: CodeCompileError, Message: "the source must begin with the method's signature, such as `at: index put: value`"}
}

// isBracketed recognises a body in the syntax of GNU Smalltalk's files. It would compile, to a block that never runs.
func isBracketed(body string) bool {
	if !strings.HasSuffix(strings.TrimSpace(body), "]") {
		return false
	}
	code, depth := strings.TrimSpace(quotedText().ReplaceAllString(body, "")), 0
	for at, char := range []byte(code) {
		switch char {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth == 0 {
			return char == ']' && at == len(code)-1
		}
	}
	return false
}
