package mcpserver

import (
	"encoding/json"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/internal/ops"
)

// tools gives the operations that are offered as tools.
func tools() []ops.Operation {
	return slices.DeleteFunc(ops.Operations(), func(operation ops.Operation) bool { return operation.NoTool })
}

// schema is the part of JSON Schema that every client accepts.
type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
}

func objectSchema(arguments []ops.Argument) schema {
	object := schema{Type: "object", Properties: map[string]schema{}}
	for _, argument := range arguments {
		value := schema{Type: argument.Type, Enum: argument.Choices}
		if len(argument.Fields) > 0 {
			value = objectSchema(argument.Fields)
		}
		if argument.List {
			value = schema{Type: "array", Items: new(value)}
		}
		value.Description = argument.Help
		object.Properties[argument.Name] = value
		if argument.Required {
			object.Required = append(object.Required, argument.Name)
		}
	}
	return object
}

func definitionOf(operation ops.Operation) mcp.Tool {
	object := objectSchema(operation.Arguments)
	if !operation.NoImage {
		object.Properties[ops.ImageArgument] = schema{Type: "string"}
	}
	// Every tool takes an offset into a long failure. The list names it where that is likely.
	if ops.HasArgument(operation.Arguments, "tests") && !ops.HasArgument(operation.Arguments, "offset") {
		object.Properties["offset"] = schema{Type: "integer"}
	}
	encoded, _ := json.Marshal(object) // A schema always encodes.
	definition := mcp.NewToolWithRawSchema(operation.Name, operation.Description, encoded)
	definition.Title = operation.Title
	// Without this, Claude Code cuts a result at 25,000 tokens, which a full page of dense text can pass.
	definition.Meta = &mcp.Meta{AdditionalFields: map[string]any{"anthropic/maxResultSizeChars": maxResult}}
	definition.Annotations = mcp.ToolAnnotation{
		ReadOnlyHint:    new(operation.Effect == ops.Reads),
		DestructiveHint: new(operation.Effect >= ops.Changes),
		OpenWorldHint:   new(operation.Effect == ops.Evaluates),
	}
	return definition
}
