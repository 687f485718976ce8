package bridge

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// intentOf reads the arguments of a request that is not a read.
func intentOf(r request, latin1 bool) (intent, error) {
	in := intent{command: r.command}
	if r.call {
		if strings.TrimSpace(r.rest) == "" {
			return in, nil
		}
		var err error
		if r.command == "CREATECLASS" {
			var class definition
			err = json.Unmarshal([]byte(r.rest), &class)
			in.class, in.args.TimeoutMs = class.Class, class.TimeoutMs
		} else {
			err = json.Unmarshal([]byte(r.rest), &in.args)
		}
		if err != nil {
			return in, badRequest("the arguments are not a JSON object of the right shape: " + err.Error())
		}
		return in, checkText("request", r.rest)
	}
	words := r.words()
	word := func(index int) string {
		if index < len(words) {
			return words[index]
		}
		return ""
	}
	var text string
	var err error
	switch r.command {
	case "EVAL":
		in.args.Expression = strings.TrimSpace(r.rest)
	case "EVAL64":
		in.command = "EVAL"
		in.args.Expression, _ = decodeText(word(0), latin1) // The image judges it; this is only for the record.
	case "EDIT":
		in.args = arguments{Class: word(0), Selector: word(1), Side: Side(word(2))}
		in.args.Source, err = decodeText(word(3), latin1)
		err = cmp.Or(checkSelector(in.args.Selector), err)
	case "UNDO":
		in.args = arguments{Class: word(0), Selector: word(1), Side: Side(word(2))}
	case "DELETE":
		in.command, in.args = "DELETEMETHOD", arguments{Class: word(0), Selector: word(1), Side: Side(word(2))}
		if len(words) == 1 {
			in.command = "DELETECLASS"
		}
	case "COMMENT":
		text, err = decodeText(word(1), latin1)
		in.command, in.args = "SETCOMMENT", arguments{Class: word(0), Comment: &text}
	case "CREATECLASS":
		if text, err = decodeText(word(0), latin1); err == nil {
			err = in.readClass(text)
		}
	}
	return in, err
}

func decodeText(word string, latin1 bool) (string, error) {
	text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(word, "="))
	if err != nil || word == "" {
		return "", badRequest("an argument that should be base64 is missing, or is not base64")
	}
	if latin1 {
		return charmap.ISO8859_1.NewDecoder().String(string(text))
	}
	return string(text), nil
}

// readClass leaves out variables given as one string, which the original server allows; the class is read back later.
func (in *intent) readClass(text string) error {
	err := json.Unmarshal([]byte(text), &in.class)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); err == nil || (ok && strings.HasSuffix(mismatch.Field, "Variables")) {
		return nil
	}
	return badRequest(fmt.Sprintf("the class definition is not a JSON object of the right shape: %v", err))
}
