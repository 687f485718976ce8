package relay

import (
	"cmp"
	"encoding/json"
	"errors"
	"unicode/utf8"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/wire"
)

type reply struct {
	Status string `json:"status"`
	Data   data   `json:"data"`
	// Size is the full length of a plain EVAL's result that was cut.
	Size  int `json:"size,omitempty"`
	Entry int `json:"entry,omitempty"`
}

// data has the members of all the replies that are rendered here.
type data struct {
	Class      string          `json:"class,omitempty"`
	Selector   string          `json:"selector,omitempty"`
	Side       code.Side       `json:"side,omitempty"`
	WasNew     *bool           `json:"wasNew,omitempty"`
	Restored   bool            `json:"restored,omitempty"`
	Deleted    string          `json:"deleted,omitempty"`
	Created    bool            `json:"created,omitempty"`
	Name       string          `json:"name,omitempty"`
	Superclass string          `json:"superclass,omitempty"`
	Category   *string         `json:"category,omitempty"`
	Comment    *string         `json:"comment,omitempty"`
	Updated    bool            `json:"updated,omitempty"`
	After      json.RawMessage `json:"after,omitempty"`

	Methods  []*code.Method     `json:"methods,omitempty"`
	Changes  []code.SetChange   `json:"changes,omitempty"`
	Tests    *bridge.TestResult `json:"tests,omitempty"`
	Warnings []string           `json:"warnings,omitzero"`

	Result       *string         `json:"result,omitempty"`
	Size         *int            `json:"size,omitempty"`
	Truncated    *bool           `json:"truncated,omitempty"`
	Transcript   string          `json:"transcript,omitempty"`
	PrintFailure *bridge.Failure `json:"printFailure,omitempty"`
}

func ok(made data) reply { return reply{Status: "ok", Data: made} }

func encoded[Value any](value Value) json.RawMessage { return json.RawMessage(wire.EncodeJSON(value)) }

func evaluated(value bridge.Evaluation, plain bool) reply {
	answer := ok(data{Result: &value.Result, Class: value.Class})
	switch {
	case !plain:
		answer.Data.Size, answer.Data.Truncated = new(cmp.Or(value.Size, utf8.RuneCountInString(value.Result))), &value.Truncated
		answer.Data.Transcript, answer.Data.PrintFailure = value.Transcript, value.PrintFailure
	case value.Truncated:
		answer.Data.Result, answer.Size = new(value.Result+"..."), value.Size
	}
	return answer
}

func (a arguments) aboutMethod(change code.Change) data {
	made := data{Class: a.Class, Side: change.Side, Selector: change.Selector}
	if !a.plain {
		made.After = encoded(methodAfter(change, a.Class))
	}
	return made
}

// methodAfter gives the method that a change has left, or nil, under the class name that the client used.
func methodAfter(change code.Change, class string) *code.Method {
	if change.After == nil {
		return nil
	}
	method := change.Sent().After.AsMethod(change.Method())
	method.Class = class
	return &method
}

func setData(applied bridge.Applied, tested bool) data {
	made := data{Warnings: append([]string{}, applied.Warnings...)}
	for _, change := range applied.Changes {
		sent := change.Sent()
		sent.Irreversible = change.Irreversible
		made.Changes = append(made.Changes, sent)
	}
	if tested {
		made.Tests = &applied.Tests
	}
	return made
}

// errorLine is the image's own refusal, where there is one.
func errorLine(err error) wire.Line {
	refusal := bridge.Error{Code: bridge.CodeRefused}
	if known, ok := errors.AsType[*bridge.Error](err); ok {
		refusal = *known
	}
	if refusal.Reply != "" {
		return wire.Line{Text: []byte(refusal.Reply)}
	}
	refusal.Message = err.Error()
	return wire.Line{Text: encoded(struct {
		Status string `json:"status"`
		bridge.Error
	}{"error", refusal})}
}
