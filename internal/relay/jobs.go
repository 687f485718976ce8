package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/wire"
)

// jobs has each CALL that acts on the image and declares no change of code, but for EVAL. The typed call sends the same
// command, so the image's reply is passed on as it is. A test holds this to the table of wire commands.
var jobs = map[string]func(context.Context, *bridge.Client, jobArguments) error{
	"INSPECT": inspect, "TESTS": runTests, "DEBUG": debug, "SETACCESS": setAccess,
	"PROFILEEVAL": func(ctx context.Context, client *bridge.Client, a jobArguments) error {
		return errorOnly(client.ProfileExpression(ctx, a.Expression, a.asJob()))
	},
	"HOLDERS": func(ctx context.Context, client *bridge.Client, a jobArguments) error {
		return errorOnly(client.FindHolders(ctx, a.Class, a.asJob()))
	},
	"SAVE": func(ctx context.Context, client *bridge.Client, _ jobArguments) error {
		return errorOnly(client.SaveImage(ctx))
	},
	"SETKEY": func(ctx context.Context, client *bridge.Client, a jobArguments) error {
		return errorOnly(client.SetKey(ctx, a.Step, a.Key))
	},
}

type jobArguments struct {
	arguments
	Path   []slot `json:"path"`
	Limit  *count `json:"limit"`
	Offset count  `json:"offset"`

	Tests      []string `json:"tests"`
	Subclasses bool     `json:"subclasses"`
	StartAt    string   `json:"startAt"`

	Action  string `json:"action"`
	Process count  `json:"process"`
	Frame   count  `json:"frame"`
	Test    string `json:"test"`

	Step     bridge.KeyStep `json:"step"`
	Key      string         `json:"key"`
	Name     string         `json:"name"`
	Digest   string         `json:"digest"`
	ReadOnly bool           `json:"readOnly"`
}

// slot is a name, or an index that may be written as a number.
type slot string

func (s *slot) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, (*string)(s))
	}
	return json.Unmarshal(text, (*json.Number)(s))
}

func errorOnly[Value any](_ Value, err error) error { return err }

func runJob(ctx context.Context, client *bridge.Client, r wire.Request) (line *wire.Line, err error) {
	args := jobArguments{arguments: arguments{progress: r.Progress}}
	if err := unmarshal(cmp.Or(strings.TrimSpace(r.Rest), "{}"), &args); err != nil {
		return nil, err
	}
	err = jobs[r.Name](bridge.ObserveReplies(ctx, func(sent wire.Request, reply *wire.Reply) {
		if sent.Name == r.Name {
			line = &reply.Line
		}
	}), client, args)
	return line, err
}

func inspect(ctx context.Context, client *bridge.Client, a jobArguments) error {
	path := make([]string, len(a.Path))
	for at, name := range a.Path {
		path[at] = string(name)
	}
	page := bridge.Page{Offset: int(a.Offset)}
	if a.Limit != nil && *a.Limit == 0 {
		page.Offset = math.MaxInt32 // A page's limit of 0 means all, and the wire's means none.
	} else if a.Limit != nil {
		page.Limit = int(*a.Limit)
	}
	return errorOnly(client.Inspect(ctx, a.Expression, path, page, a.asJob()))
}

func runTests(ctx context.Context, client *bridge.Client, a jobArguments) error {
	tests := bridge.Tests{Class: a.Class, Selector: a.Selector, Package: a.Package, Names: a.Tests, Subclasses: a.Subclasses, StartAt: a.StartAt}
	return errorOnly(client.RunTests(ctx, tests, a.asJob()))
}

func debug(ctx context.Context, client *bridge.Client, a jobArguments) error {
	request := bridge.DebugRequest{Action: bridge.DebugAction(a.Action), Process: int(a.Process), Frame: int(a.Frame), Expression: a.Expression, Test: a.Test}
	return errorOnly(client.Debug(ctx, request, a.asJob()))
}

func setAccess(ctx context.Context, client *bridge.Client, a jobArguments) error {
	switch a.Action {
	case "add":
		return client.AddDigest(ctx, a.Name, a.Digest, a.ReadOnly)
	case "remove":
		return client.RemovePerson(ctx, a.Name)
	}
	return badRequest("The argument action must be add or remove")
}
