package relay

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	exactjson "sigs.k8s.io/json"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// arguments are those of every command that changes code or evaluates, under the names that a CALL gives them.
type arguments struct {
	job
	edit
	Comment     *string `json:"comment"`
	ExpectHash  string  `json:"expectHash"`
	Expression  string  `json:"expression"`
	Unprintable bool    `json:"unprintable"`

	// json is all of them, for the commands whose arguments have a shape of their own.
	json  string
	plain bool
	// progress passes on a line that comes before the reply.
	progress func(*wire.Reply)
}

type job struct {
	ID        json.RawMessage `json:"id"`
	TimeoutMs count           `json:"timeoutMs"`
	Progress  bool            `json:"progress"`
	// Entry comes from a client that keeps a journal, and asks for the request's number in the host's history.
	Entry *code.Sender `json:"entry"`
}

// count may be written as a string too.
type count int64

func (c *count) UnmarshalJSON(text []byte) error {
	return json.Unmarshal([]byte(strings.Trim(string(text), `"`)), (*int64)(c))
}

// jobOf leaves it to the image to judge the arguments.
func jobOf(r wire.Request) (found job) {
	_ = json.Unmarshal([]byte(r.Rest), &found)
	return found
}

func (j job) timeout() time.Duration {
	return time.Duration(min(int64(j.TimeoutMs), bridge.MaxJobTime.Milliseconds())) * time.Millisecond
}

func (a arguments) asJob() bridge.Job {
	asked := bridge.Job{ID: string(a.ID), Timeout: a.timeout()}
	_ = json.Unmarshal(a.ID, &asked.ID) // A number stays as it is written.
	if asked.ID == "null" {
		asked.ID = ""
	}
	if a.Progress && a.progress != nil {
		asked.Progress = func(step bridge.Progress) {
			line := fmt.Sprintf(`{"status":"progress","done":%d,"total":%d,"test":%s}`, step.Done, step.Total, wire.EncodeJSON(step.Test))
			a.progress(&wire.Reply{Line: wire.Line{Text: []byte(line)}})
		}
	}
	return asked
}

type edit struct {
	code.MethodRef
	Source          string `json:"source"`
	Protocol        string `json:"protocol"`
	Package         string `json:"package"`
	AllowUndeclared bool   `json:"allowUndeclared"`
	// Expect is empty if it was left out, and null if the method must not exist.
	Expect json.RawMessage `json:"expect"`
}

func (e edit) ref() code.MethodRef {
	return code.MethodRef{Class: e.Class, Side: code.Side(strings.ToLower(string(e.Side))), Selector: e.Selector}
}

// names may be one string, as the original server allows.
type names []string

func (n *names) UnmarshalJSON(text []byte) error {
	var words string
	if json.Unmarshal(text, &words) == nil {
		*n = strings.Fields(words)
		return nil
	}
	return json.Unmarshal(text, (*[]string)(n))
}

// decode gives the typed request for a line that changes code or evaluates. Text turns a plain command's bytes into text.
func decode(r wire.Request, text func(string) (string, error)) (request, error) {
	name, args := r.Name, arguments{json: cmp.Or(strings.TrimSpace(r.Rest), "{}"), plain: r.Form == wire.Plain, progress: r.Progress}
	var err error
	if args.plain {
		name, err = args.readPlain(r, text)
	} else {
		err = unmarshal(args.json, &args)
	}
	if err != nil {
		return nil, err
	}
	if requests[name] == nil {
		return nil, badRequest(r.Name + " changes code in a way that cannot be journalled, so it is not relayed")
	}
	return requests[name](args)
}

func unmarshal[Arguments any](text string, args *Arguments) error {
	if !utf8.ValidString(text) {
		return errNotUTF8
	}
	// The image reads a name in another letter case as another name.
	err := exactjson.UnmarshalCaseSensitivePreserveInts([]byte(text), args)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return badRequest(fmt.Sprintf("The argument %s cannot be a JSON %s", code.ShortName(wrong.Field), wrong.Value))
	} else if err != nil {
		return badRequest("The arguments must be a JSON object: " + err.Error())
	}
	return nil
}

// plainWords has the least and the most arguments of each plain command but EVAL, which takes the rest of its line.
var plainWords = map[string][2]int{"EDIT": {4, 4}, "UNDO": {2, 3}, "DELETE": {1, 3}, "COMMENT": {2, 2}, "CREATECLASS": {1, 1}, "EVAL64": {1, 1}}

// readPlain fills in the arguments, and gives the name of the CALL that does what a plain command does.
func (a *arguments) readPlain(r wire.Request, text func(string) (string, error)) (name string, err error) {
	if r.Name == "EVAL" {
		a.Expression, err = text(strings.TrimPrefix(r.Rest, " "))
		return r.Name, err
	}
	words, limits := r.Words(), plainWords[r.Name]
	if len(words) > limits[1] {
		return "", badRequest("Too many arguments for " + r.Name)
	}
	// An empty argument must not vanish: DELETE with an empty selector would name the class.
	for at := range max(len(words), limits[0]) {
		if at >= len(words) || (words[at] == "" && (r.Name != "COMMENT" || at == 0)) {
			return "", badRequest(fmt.Sprintf("Missing argument: %s needs a word in place %d", r.Name, at+1))
		}
	}
	last := func() (string, error) {
		bytes, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(words[len(words)-1], "="))
		if err != nil {
			return "", badRequest("The last argument must be base64")
		}
		return text(string(bytes))
	}
	padded := append(r.Words(), "", "", "")
	a.MethodRef = code.MethodRef{Class: padded[0], Selector: padded[1], Side: code.Side(padded[2])}
	switch name = r.Name; {
	case name == "EDIT":
		a.Source, err = last()
	case name == "DELETE" && len(words) == 1:
		name = "DELETECLASS"
	case name == "DELETE":
		name = "DELETEMETHOD"
	case name == "COMMENT":
		name, a.Comment = "SETCOMMENT", new("")
		*a.Comment, err = last()
	case name == "CREATECLASS":
		a.json, err = last()
	case name == "EVAL64":
		name = "EVAL"
		a.Expression, err = last()
	}
	return name, err
}
