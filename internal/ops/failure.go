package ops

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/text"
)

// Explain gives an error's message with what the image told about it: stack, failed tests, present source.
func Explain(err error) string {
	parts := []string{err.Error()}
	refused, ok := errors.AsType[*bridge.Error](err)
	if !ok {
		return parts[0]
	}
	if failure := refused.Failure; failure != nil {
		if failure.Exception != "" && !strings.Contains(parts[0], failure.Exception) {
			parts[0] += " (" + failure.Exception + ")"
		}
		parts[0] += describeFrames(failure.Frames) + describeTranscript(failure.Transcript)
	}
	if refused.Tests != nil {
		parts = append(parts, describeTests(*refused.Tests))
	}
	if refused.Profile != nil {
		parts = append(parts, describeProfile(*refused.Profile))
	}
	if refused.Current != nil {
		parts = append(parts, "It now reads:", *refused.Current)
	}
	return strings.Join(parts, "\n")
}

// describeFrames numbers a stack from 1. Of a recursion it shows the first three turns.
func describeFrames(frames []bridge.Frame) string {
	var stack strings.Builder
	for at := 0; at < len(frames); {
		end := at + 1
		for end < len(frames) && placeOf(frames[end]) == placeOf(frames[at]) {
			end++
		}
		if end-at > 4 {
			fmt.Fprintf(&stack, "%s\n  (frames %d-%d are at the same place)", describeFramesFrom(at+1, frames[at:at+3]), at+4, end)
		} else {
			stack.WriteString(describeFramesFrom(at+1, frames[at:end]))
		}
		at = end
	}
	return stack.String()
}

func describeFramesFrom(first int, frames []bridge.Frame) string {
	var stack strings.Builder
	for at, frame := range frames {
		fmt.Fprintf(&stack, "\n  %d. %s", first+at, placeOf(frame))
		if frame.Text != "" {
			stack.WriteString(": " + text.OneLine(frame.Text, 200))
		}
		variables := frame.Variables
		if frame.Receiver != "" && !frame.SameReceiver {
			variables = append([]bridge.Variable{{Name: "self", Value: frame.Receiver}}, variables...)
		}
		if len(variables) > 0 {
			stack.WriteString("\n      " + describeVariables(variables))
		}
		if len(frame.Fields) > 0 {
			stack.WriteString("\n      fields: " + describeVariables(frame.Fields))
		}
	}
	return stack.String()
}

func placeOf(frame bridge.Frame) string {
	place := frame.Method
	if frame.Outdated {
		place += " (old version)"
	}
	if frame.Line > 0 {
		place += fmt.Sprintf(" line %d", frame.Line)
	}
	return place
}

func withoutValues(frames []bridge.Frame) []bridge.Frame {
	bare := slices.Clone(frames)
	for at := range bare {
		bare[at].Receiver, bare[at].Variables, bare[at].Fields = "", nil, nil
	}
	return bare
}

func describeVariables(variables []bridge.Variable) string {
	values := make([]string, len(variables))
	for at, variable := range variables {
		values[at] = variable.Name + " = " + text.OneLine(variable.Value, 200)
		if len(variable.Fields) > 0 {
			values[at] += " {" + describeVariables(variable.Fields) + "}"
		}
	}
	return strings.Join(values, "; ")
}

func describeTranscript(transcript string) string {
	if transcript == "" {
		return ""
	}
	return "\nTranscript:\n" + text.Indent(transcript, "  ")
}

func describeFailure(failure bridge.Failure) string {
	return failure.Exception + ": " + failure.Message + describeFrames(failure.Frames)
}
