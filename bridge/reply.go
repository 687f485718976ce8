package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// reply is a decoded line from the image.
type reply struct {
	Status string          `json:"status"`
	Data   json.RawMessage `json:"data"`
	Total  int             `json:"total"`
	Hash   string          `json:"hash"`
	Done   int             `json:"done"`
	Test   string          `json:"test"`
	Error

	// raw is the line as it came, but for the key.
	raw    line
	server *Server
}

// errorLine is a reply made by the connector.
type errorLine struct {
	Status string `json:"status"`
	*Error
}

func decodeReply(raw line, fromOriginal bool) (*reply, error) {
	text := raw.text
	if fromOriginal {
		text, _ = charmap.ISO8859_1.NewDecoder().Bytes(repairJSON(text)) // Every byte is a character.
	}
	answer := &reply{raw: raw}
	err := json.Unmarshal(text, answer)
	switch {
	case err != nil && raw.end == 0 && bytes.HasPrefix(text, []byte("{")):
		return nil, io.ErrUnexpectedEOF
	case err != nil || (answer.Status != "ok" && answer.Status != "error" && answer.Status != "progress"):
		return nil, &Error{
			Code:    CodeBadReply,
			Message: fmt.Sprintf("the answer is not a bridge's JSON reply: it begins %.40q", text),
			hint:    "check that the profile's port is the one that CliBridge listens on",
		}
	case answer.Status == "error" && answer.Code == "":
		answer.Code = codeOfMessage(answer.Message)
	}
	return answer, nil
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

// refusal gives the image's error, if the reply is one.
func (r *reply) refusal() error {
	if r.Status != "error" {
		return nil
	}
	if r.server != nil && r.server.Original && r.Code == codeUnknownCommand {
		return &Error{Code: CodeUnsupported, Message: r.Message + " (an early CLI Bridge server lacks it)", hint: upgradeHint}
	}
	return &r.Error
}

// dataOf decodes the result of an exchange.
func dataOf[Data any](answer *reply, err error) (Data, error) {
	var data Data
	if err == nil {
		err = answer.refusal()
	}
	if err != nil {
		return data, err
	}
	if err := json.Unmarshal(answer.Data, &data); err != nil {
		return data, &Error{Code: CodeBadReply, Message: "the image's reply has an unexpected shape: " + err.Error()}
	}
	return data, nil
}

// listOf decodes the result of a paged command.
func listOf[Item any](answer *reply, err error) (List[Item], error) {
	items, err := dataOf[[]Item](answer, err)
	if err != nil {
		return List[Item]{}, err
	}
	return List[Item]{Items: items, Total: max(answer.Total, len(items))}, nil
}

// either runs an operation for our server, or its twin when the image turns out to run the original.
func either[Result any](ours, theirs func() (Result, error)) (Result, error) {
	result, err := ours()
	if !errors.Is(err, ErrOriginalServer) {
		return result, err
	}
	if result, err = theirs(); errors.Is(err, errUpgraded) {
		return ours()
	}
	return result, err
}
