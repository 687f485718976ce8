package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/bridge"
	"clibridge/internal/ops"
	"clibridge/internal/text"
)

// effect is what a tool may do to an image. The annotations and the read-only tool list both come from it.
type effect int

const (
	reads effect = iota
	adds
	changes
	// evaluates is for running arbitrary code, which can also reach outside the image.
	evaluates
)

// tool is a tool's schema, annotations and handler.
type tool struct {
	name, description string
	effect            effect
	params            []param
	imageless         bool
	run               func(context.Context, ops.Call, input) (ops.Result, error)
}

// input holds a call's arguments, once they are coerced and checked.
type input struct {
	image, class, name, other     string
	pattern, packageName          string
	source, protocol, expression  string
	format                        string
	selector, comment             *string
	side                          bridge.Side
	definition                    bridge.Class
	path, tests                   []string
	methods                       []ops.MethodChange
	id                            int
	inSource, force, all, connect bool
	page                          bridge.Page
	job                           bridge.Job
}

func (in input) method() bridge.MethodRef {
	ref := bridge.MethodRef{Class: in.class, Side: in.side}
	if in.selector != nil {
		ref.Selector = *in.selector
	}
	return ref
}

func allTools() []tool {
	return slices.Concat(browsingTools(), searchingTools(), editingTools(), debuggingTools())
}

// schema is the part of JSON Schema that every client accepts.
type schema struct {
	Type                 string            `json:"type"`
	Description          string            `json:"description,omitempty"`
	Enum                 []string          `json:"enum,omitempty"`
	Items                *schema           `json:"items,omitempty"`
	Properties           map[string]schema `json:"properties,omitempty"`
	Required             []string          `json:"required,omitempty"`
	AdditionalProperties *bool             `json:"additionalProperties,omitempty"`
}

func (t tool) allParams() []param {
	if t.imageless {
		return t.params
	}
	return append(slices.Clone(t.params), imageParam)
}

func (t tool) definition() mcp.Tool {
	object := schema{Type: "object", Properties: map[string]schema{}}
	for _, p := range t.allParams() {
		object.Properties[p.name] = p.schema
		if p.mandatory {
			object.Required = append(object.Required, p.name)
		}
	}
	encoded, _ := json.Marshal(object) // A schema always encodes.
	definition := mcp.NewToolWithRawSchema(t.name, t.description, encoded)
	definition.Annotations = mcp.ToolAnnotation{
		ReadOnlyHint: new(t.effect == reads), DestructiveHint: new(t.effect >= changes), OpenWorldHint: new(t.effect == evaluates),
	}
	return definition
}

// bind refuses an unknown argument: a misspelt "selector" must not delete a class, nor a misspelt "image" pick another.
func (t tool) bind(raw json.RawMessage) (input, error) {
	var in input
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return in, errors.New("the arguments must be an object")
	}
	params := t.allParams()
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return in, text.WithHint(fmt.Errorf("%s has no argument %.60q", t.name, name), text.Suggest(name, names))
		}
	}
	for _, p := range params {
		value, present := given[p.name]
		switch {
		case present && string(value) != "null":
			if err := p.set(&in, value); err != nil {
				return in, fmt.Errorf("the argument %s %w", p.name, err)
			}
		case p.mandatory:
			return in, fmt.Errorf("the argument %s is missing", p.name)
		}
	}
	return in, nil
}
