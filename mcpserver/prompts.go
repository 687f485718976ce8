package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
)

// prompt is a job that a client offers as a slash command.
type prompt struct {
	name, title, description string
	arguments                []promptArgument
	// text has {name} where an argument's value goes.
	text string
}

type promptArgument struct {
	name, description string
	// absent stands in the text for an argument that is left out. Without it, the argument is required.
	absent string
}

const defaultImage = "the default image"

// Claude Code splits a command's arguments at spaces outside quotes, and drops those that are left over. It also shows
// the model the whole line, so each text says what the rest of the line means.
var prompts = []prompt{
	{
		name: "fix_error", title: "Fix a recorded error", description: "Find the cause of a recorded error, and fix it with a test.",
		arguments: []promptArgument{
			{"image", "Where the error was recorded", defaultImage},
			{"fix_in", "Where to make the fix", "the same image, unless it is production; then ask me where"},
			{"error", "A word of the error's message", "the latest"},
		},
		text: `Fix a recorded error.
Recorded in: {image}
Error: {error} (with any further words that I typed after the command)
Make the fix in: {fix_in}

1. Read the error with recent_errors, and the methods of its frames with source. Use senders to see where the bad value came from.
2. If the fix goes into another image, check with diff_images that both have the same code there.
3. Write a test that fails for this cause. If the cause is unclear, run that test under debug.
4. Send the fix and the test in one apply_changes, with the tests that cover this code, so that it rolls back unless they pass.
5. Look with objects for data that the bug has damaged. If there is any, try a repair as a dry run where the fix is.
6. Tell me the cause, the diff, the change's number and the damage. Do not repair, promote or save the image unless I ask.`,
	},
	{
		name: "triage", title: "Triage an image", description: "Find out why an image is slow, stuck or failing, without changing it.",
		arguments: []promptArgument{{"image", "The image to look at", defaultImage}, {"symptom", "What seems wrong", "not known"}},
		text: `Find out what is wrong with an image.
Image: {image}
Symptom: {symptom} (with any further words that I typed after the command)

1. Begin with ping, recent_errors, transcript and processes. Look in changes for recent edits.
2. If it is slow, use profile with seconds. If it is stuck, read the frames of the processes that wait. If it grows, use instances.
3. Read the source of the methods that you suspect.
4. Tell me the likely cause, the evidence for it, and what you would do.

Change no code, evaluate nothing, and suspend or terminate no process, unless I agree.`,
	},
	{
		name: "promote", title: "Promote a fix", description: "Send changes from one image's journal to other images, with tests.",
		arguments: []promptArgument{
			{"to", "The images that get the changes, with commas between", ""},
			{"image", "Where the changes were made", defaultImage},
			{"ids", "The changes' numbers, with commas between", "list them, and ask me which"},
		},
		text: `Promote changes.
From: {image}
To: {to}
Changes: {ids} (with any further numbers that I typed after the command)

1. Show me those changes as diffs, with changes and ids.
2. Run promote with dry_run. If a target's code is not what the change replaced, show the difference with diff_images, and stop.
3. When I agree, run promote with the tests that cover the changes.
4. Tell me the result for each image, and that a change survives a restart only once its image is saved.`,
	},
}

func (p prompt) definition() mcp.Prompt {
	definition := mcp.Prompt{Name: p.name, Title: p.title, Description: p.description}
	for _, argument := range p.arguments {
		definition.Arguments = append(definition.Arguments,
			mcp.PromptArgument{Name: argument.name, Description: argument.description, Required: argument.absent == ""})
	}
	return definition
}

func (p prompt) fill(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	var replacements []string
	for _, argument := range p.arguments {
		value := cmp.Or(strings.TrimSpace(request.Params.Arguments[argument.name]), argument.absent)
		if value == "" {
			return nil, fmt.Errorf("%w: the prompt %s needs the argument %s", mcp.ErrInvalidParams, p.name, argument.name)
		}
		replacements = append(replacements, "{"+argument.name+"}", value)
	}
	message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(strings.NewReplacer(replacements...).Replace(p.text)))
	return mcp.NewGetPromptResult(p.description, []mcp.PromptMessage{message}), nil
}
