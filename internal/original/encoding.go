package original

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"clibridge/internal/text"
	"clibridge/internal/wire"
)

// Bytes gives the bytes that the original server reads as this text.
func Bytes(text string) (string, error) {
	encoded, err := charmap.ISO8859_1.NewEncoder().String(text)
	if err != nil {
		beyond := []rune(strings.TrimLeftFunc(text, func(char rune) bool { return char <= 0xff }))[0]
		return "", unsupported("the original CLI Bridge server takes only Latin-1 text, which has no %q (%U)", beyond, beyond)
	}
	return encoded, nil
}

// Text gives what the original server makes of bytes: each is a character.
func Text(bytes []byte) []byte {
	decoded, _ := charmap.ISO8859_1.NewDecoder().Bytes(bytes) // Every byte is valid.
	return decoded
}

// encodeCode encodes source or a comment, with the CR line ends that VisualWorks uses.
func encodeCode(source string) (string, error) {
	encoded, err := Bytes(strings.ReplaceAll(text.WithLF(source), "\n", "\r"))
	// An empty argument might turn setting a comment into reading it; the server's decoder skips padding.
	return cmp.Or(base64.StdEncoding.EncodeToString([]byte(encoded)), "="), err
}

// codes gives codes to the original server's errors, which have none.
var codes = map[string]string{
	"Class not found":      wire.NotFound,
	"Superclass not found": wire.NotFound,
	"Method not found":     wire.NotFound,
	"Compile error":        wire.CompileError,
	"Evaluation error":     wire.Exception,
}

func decodeReply(line wire.Line) (*wire.Reply, error) {
	reply, err := wire.DecodeReply(line, Text(repairJSON(line.Text)))
	if err == nil && reply.Status == "error" {
		prefix, _, _ := strings.Cut(reply.Message, ":")
		reply.Code = cmp.Or(reply.Code, codes[prefix], wire.Refused)
	}
	return reply, err
}

// repairJSON mends what the original server writes: raw control characters in strings, and numbers in Smalltalk's
// notation, such as (1/3), which become strings.
func repairJSON(text []byte) []byte {
	mended := make([]byte, 0, len(text))
	inString := false
	for at := 0; at < len(text); at++ {
		switch char := text[at]; {
		case inString && char == '\\' && at+1 < len(text):
			mended = append(mended, char, text[at+1])
			at++
		case inString && char < ' ':
			mended = fmt.Appendf(mended, `\u%04x`, char)
		case char == '"':
			inString = !inString
			mended = append(mended, char)
		case inString || strings.IndexByte("{}[],: \t\r\n", char) >= 0:
			mended = append(mended, char)
		default:
			token := text[at:]
			if end := bytes.IndexAny(token, `,}]"`); end >= 0 {
				token = token[:end]
			}
			at += len(token) - 1
			if !json.Valid(token) {
				token = fmt.Appendf(nil, "%+q", token)
			}
			mended = append(mended, token...)
		}
	}
	return mended
}
