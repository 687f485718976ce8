package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
)

const objectsPerPage = 30

// lineEnds keeps a value on one line. Its spaces stay as they are, since they may be what is wrong with it.
var lineEnds = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func init() {
	define[Objects](Operation{
		Name: "objects", Title: "Read objects", Effect: Reads,
		Description: "Read live data without running the application's code. Start from one of class_name (its instances), name, process or error; " +
			"where filters a collection on the way, and path leads on from each match.",
	})
}

// Objects reads the application's objects by their slots.
type Objects struct {
	Class   string   `arg:"class_name"`
	Name    string   `arg:"name" help:"A global, or Class.Variable"`
	Process int      `arg:"process" help:"The N of \"process N\""`
	Error   int      `arg:"error" help:"The N of \"error N\" in recent errors"`
	Frame   int      `arg:"frame" help:"Of the process or error; 1 by default"`
	Where   Where    `arg:"where" help:"Slot (or a.b) to number, string or null"`
	Path    []string `arg:"path,path" help:"Slot names, keys or indices to follow"`
	Depth   int      `arg:"depth" help:"Levels of fields to show; 2 by default"`
	// Side is the class side when class_name is spelled so.
	Side code.Side
	ListPage
}

// Where has the values that objects must have. It is an argument of its own type.
type Where []bridge.Condition

// add takes a JSON object or, as a person types it, slot=value. There, what is no JSON value is a string.
func (w *Where) add(typed string) error {
	malformed := errors.New(`must be an object such as {"status": "open"}, or slot=value`)
	var values map[string]json.RawMessage
	typed = strings.TrimSpace(typed)
	if slot, value, isPair := strings.Cut(typed, "="); isPair && !strings.HasPrefix(typed, "{") {
		values = map[string]json.RawMessage{slot: typedValue(strings.TrimSpace(value))}
	} else if json.Unmarshal([]byte(typed), &values) != nil {
		return malformed
	}
	for _, slot := range slices.Sorted(maps.Keys(values)) {
		condition := bridge.Condition{Slot: strings.TrimSpace(slot)}
		if json.Unmarshal(values[slot], &condition.Text) != nil || condition.Text == nil {
			condition.Text, condition.Literal = nil, string(values[slot])
		}
		*w = append(*w, condition)
	}
	return nil
}

// typedValue also takes nil, #open and 'open' as results show them.
func typedValue(value string) json.RawMessage {
	if value == "nil" {
		value = "null"
	}
	if json.Valid([]byte(value)) {
		return json.RawMessage(value)
	}
	value = strings.TrimPrefix(value, "#")
	if len(value) > 1 && value[0] == '\'' && value[len(value)-1] == '\'' {
		value = strings.ReplaceAll(value[1:len(value)-1], "''", "'")
	}
	quoted, _ := json.Marshal(value) // A string always encodes.
	return quoted
}

func (r Objects) Run(ctx context.Context, c Call) (Result, error) {
	if r.Side == code.ClassSide && r.Name == "" {
		r.Class, r.Name = "", r.Class
	}
	query := bridge.ObjectQuery{Class: r.Class, Name: r.Name, Process: r.Process, Error: r.Error, Frame: r.Frame, Where: r.Where, Path: r.Path, Depth: r.Depth}
	page := bridge.Page{Limit: cmp.Or(r.Limit, objectsPerPage), Offset: r.Offset}
	found, err := c.Client.Objects(ctx, query, c.limitPage(page))
	if err != nil {
		return Result{}, err
	}
	heading := lineEnds.Replace(found.Title)
	if found.Count != nil {
		heading += fmt.Sprintf(" (%d)", *found.Count)
	}
	if found.Text != "" {
		result := NewResult(found, heading+"\n"+found.Text)
		if found.Next > 0 {
			result.note(fmt.Sprintf("There is more. Go on with %s %d.", c.offsetName, found.Next))
		}
		return result, nil
	}
	result := listResult(c.Session, bridge.List[bridge.Variable]{Items: found.Slots, Total: found.Total}, page, listing[bridge.Variable]{
		heading: heading,
		line: func(slot bridge.Variable) string {
			return "  " + lineEnds.Replace(slot.Name+": "+r.withoutClass(slot.Value))
		},
	})
	result.encode = NewResult(found, "").encode
	return result, nil
}

// withoutClass leaves out the class that the heading of a list of instances has named. A subclass is still told.
func (r Objects) withoutClass(value string) string {
	if title, fields, found := strings.Cut(value, " {"); found && len(r.Path) == 0 && (title == "a "+r.Class || title == "an "+r.Class) {
		return "{" + fields
	}
	return value
}
