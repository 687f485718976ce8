package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/ops"
)

// param is an argument of a tool. Its setter coerces first, because clients send "5" for 5, and lists as JSON text.
type param struct {
	name      string
	schema    schema
	mandatory bool
	set       func(*input, json.RawMessage) error
}

func (p param) required() param {
	p.mandatory = true
	return p
}

func (p param) described(description string) param {
	p.schema.Description = description
	return p
}

// scalarText gives a string's content, or a number or Boolean as it is written.
func scalarText(raw json.RawMessage) (string, error) {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return text, nil
	}
	if raw[0] == '[' || raw[0] == '{' {
		return "", errors.New("cannot be a list or an object")
	}
	return string(raw), nil
}

func scalarParam(name string, form schema, set func(*input, string) error) param {
	return param{name: name, schema: form, set: func(in *input, raw json.RawMessage) error {
		text, err := scalarText(raw)
		if err != nil {
			return err
		}
		return set(in, text)
	}}
}

// textParam passes its text on unchanged.
func textParam(name, description string, set func(*input, string)) param {
	return scalarParam(name, schema{Type: "string", Description: description}, func(in *input, text string) error {
		set(in, text)
		return nil
	})
}

// wordParam is for names, around which spaces mean nothing.
func wordParam(name, description string, field func(*input) *string) param {
	return textParam(name, description, func(in *input, text string) { *field(in) = strings.TrimSpace(text) })
}

func choiceParam(name, description string, choices []string, set func(*input, string)) param {
	return scalarParam(name, schema{Type: "string", Description: description, Enum: choices}, func(in *input, text string) error {
		choice := strings.ToLower(strings.TrimSpace(text))
		if choice != "" && !slices.Contains(choices, choice) {
			return fmt.Errorf("must be %s", strings.Join(choices, " or "))
		}
		set(in, choice)
		return nil
	})
}

func flagParam(name, description string, field func(*input) *bool) param {
	return scalarParam(name, schema{Type: "boolean", Description: description}, func(in *input, text string) (err error) {
		if *field(in), err = strconv.ParseBool(strings.TrimSpace(text)); err != nil {
			return errors.New("must be true or false")
		}
		return nil
	})
}

func countParam(name, description string, least int, field func(*input) *int) param {
	return scalarParam(name, schema{Type: "integer", Description: description}, func(in *input, text string) error {
		number, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "#"), 64)
		if err != nil || number != math.Trunc(number) || number < float64(least) || number > 1e9 {
			return fmt.Errorf("must be a whole number from %d to a billion", least)
		}
		*field(in) = int(number)
		return nil
	})
}

// unwrapList takes a list out of the JSON text that some clients send in its place.
func unwrapList(raw json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(raw, &text) == nil && strings.HasPrefix(strings.TrimSpace(text), "[") {
		return json.RawMessage(strings.TrimSpace(text))
	}
	return raw
}

// listParam also takes one text in place of the list, and splits that.
func listParam(name, description string, split func(string) []string, field func(*input) *[]string) param {
	form := schema{Type: "array", Description: description, Items: &schema{Type: "string"}}
	return param{name: name, schema: form, set: func(in *input, raw json.RawMessage) error {
		raw = unwrapList(raw)
		if whole, err := scalarText(raw); err == nil {
			*field(in) = split(whole)
			return nil
		}
		var items []json.RawMessage
		if json.Unmarshal(raw, &items) != nil {
			return errors.New("must be a list of strings")
		}
		for _, item := range items {
			text, err := scalarText(item)
			if err != nil {
				return errors.New("must be a list of strings")
			}
			*field(in) = append(*field(in), text)
		}
		return nil
	}}
}

func namesParam(name, description string, field func(*input) *[]string) param {
	p := listParam(name, description, strings.Fields, field)
	set := p.set
	p.set = func(in *input, raw json.RawMessage) error {
		err := set(in, raw)
		*field(in) = ops.ParseNames(*field(in))
		return err
	}
	return p
}

var (
	sides = []string{string(bridge.InstanceSide), string(bridge.ClassSide)}

	imageParam    = wordParam("image", "A name from list_images", func(in *input) *string { return &in.image })
	classParam    = wordParam("class_name", "Exact name, short or qualified", func(in *input) *string { return &in.class })
	patternParam  = wordParam("pattern", "Part of the name, in any case", func(in *input) *string { return &in.pattern })
	packageParam  = wordParam("package", "A package or category", func(in *input) *string { return &in.packageName })
	selectorParam = textParam("selector", "Such as size, at:put: or +", func(in *input, text string) {
		in.selector = new(ops.ParseSelector(text))
	})
	sideParam       = choiceParam("side", "Default: instance", sides, func(in *input, side string) { in.side = bridge.Side(side) })
	eitherSideParam = sideParam.described("Default: instance, then class")
	expressionParam = textParam("expression", "Smalltalk statements", func(in *input, text string) { in.expression = text })

	limitParam  = countParam("limit", "", 0, func(in *input) *int { return &in.page.Limit })
	offsetParam = countParam("offset", "", 0, func(in *input) *int { return &in.page.Offset })

	timeoutParam = scalarParam("timeout_seconds", schema{Type: "number", Description: "Default: 30"}, func(in *input, text string) error {
		seconds, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if inRange := seconds >= 0.001 && seconds <= bridge.MaxJobTime.Seconds(); err != nil || !inRange {
			return fmt.Errorf("must be a number above 0 and at most %.0f", bridge.MaxJobTime.Seconds())
		}
		in.job.Timeout = time.Duration(seconds * float64(time.Second))
		return nil
	})

	methodsParam = param{
		name: "changes",
		schema: schema{Type: "array", Items: &schema{
			Type: "object", Required: []string{"class_name", "source"}, AdditionalProperties: new(false),
			Properties: map[string]schema{
				"class_name": {Type: "string"},
				"side":       {Type: "string", Enum: sides},
				"source":     {Type: "string", Description: "The whole method, signature first"},
				"protocol":   {Type: "string"},
			},
		}},
		set: func(in *input, raw json.RawMessage) error {
			decoder := json.NewDecoder(bytes.NewReader(unwrapList(raw)))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&in.methods); err != nil {
				return fmt.Errorf("must be a list of {class_name, side, source, protocol}: %w", err)
			}
			return nil
		},
	}
)

// pagedList and pagedText add limit and offset, which count items in a list and characters in a text.
func pagedList(params ...param) []param {
	return append(params, limitParam, offsetParam)
}

func pagedText(params ...param) []param {
	return append(params, limitParam.described("In characters"), offsetParam)
}
