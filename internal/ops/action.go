package ops

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"clibridge/bridge"
)

// Action is one change of a set: the request type of the tool that would make that change alone.
type Action interface {
	step() (bridge.Step, error)
}

type actionRow struct {
	name string
	new  func() Action
}

// actions are those of apply_changes. The first is the default.
var actions = []actionRow{
	{"edit", func() Action { return new(EditMethod) }},
	{"delete", func() Action { return new(Delete) }},
	{"move", func() Action { return new(MoveMethod) }},
	{"protocol", func() Action { return new(SetProtocol) }},
	{"comment", func() Action { return new(ClassComment) }},
	{"create_class", func() Action { return new(CreateClass) }},
	{"edit_class", func() Action { return new(EditClass) }},
	{"repair", func() Action { return new(Repair) }},
}

// setArguments are about a whole call, so a single change does not take them.
var setArguments = []string{"dry_run", "timeout_seconds", "limit", "offset"}

func (row actionRow) arguments() []Argument {
	arguments, err := argumentsOf(reflect.TypeOf(row.new()).Elem())
	if err != nil {
		panic(fmt.Sprintf("the action %s: %v", row.name, err))
	}
	for at := range arguments {
		arguments[at].clears = false // A change never only reads, so an empty text is meant.
	}
	return slices.DeleteFunc(arguments, func(argument Argument) bool { return slices.Contains(setArguments, argument.Name) })
}

// ActionNames lists the actions of apply_changes.
func ActionNames() []string {
	return mapSlice(actions, func(row actionRow) string { return row.name })
}

// actionFields are the arguments of all the actions, for the schema. Their own tools describe them.
func actionFields() []Argument {
	fields := []Argument{{Name: "action", Type: "string", Choices: ActionNames(), Help: "Default: edit"}}
	for _, row := range actions {
		for _, argument := range row.arguments() {
			if !HasArgument(fields, argument.Name) {
				argument.Required, argument.Help = false, ""
				fields = append(fields, argument)
			}
		}
	}
	return fields
}

// HasArgument reports whether one of the arguments has that name.
func HasArgument(arguments []Argument, name string) bool {
	return slices.ContainsFunc(arguments, func(argument Argument) bool { return argument.Name == name })
}

// fillers are what some models send for each argument of the schema that they do not need.
var fillers = []string{`""`, "null", "[]", `"[]"`, "false", `"false"`, `"instance"`}

func decodeAction(given map[string]json.RawMessage) (Action, error) {
	name, _ := scalarText(given["action"])
	at := slices.Index(ActionNames(), cmp.Or(strings.ToLower(strings.TrimSpace(name)), actions[0].name))
	if at < 0 {
		return nil, fmt.Errorf(`the action must be "%s"`, strings.Join(ActionNames(), `" or "`))
	}
	row := actions[at]
	arguments, action := row.arguments(), row.new()
	isFiller := func(name string) bool { return given[name] == nil || slices.Contains(fillers, string(given[name])) }
	// create_class calls its class name, where the others call it class_name.
	if HasArgument(arguments, "name") && !isFiller("class_name") {
		if !isFiller("name") && string(given["name"]) != string(given["class_name"]) {
			return nil, errors.New("name and class_name differ; a new class's superclass is given as superclass")
		}
		given["name"], given["class_name"] = given["class_name"], nil
	}
	maps.DeleteFunc(given, func(name string, _ json.RawMessage) bool {
		return name == "action" || (!HasArgument(arguments, name) && isFiller(name))
	})
	return action, decodeObject("the action "+row.name, arguments, nil, given, reflect.ValueOf(action).Elem())
}
