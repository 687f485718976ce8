package ops

import (
	"errors"
	"fmt"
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
	if refused.Current != nil {
		parts = append(parts, "It now reads:", *refused.Current)
	}
	return strings.Join(parts, "\n")
}

func describeFrames(frames []bridge.Frame) string {
	var stack strings.Builder
	for _, frame := range frames {
		stack.WriteString("\n  " + frame.Method)
		var values []string
		if frame.Receiver != "" {
			values = append(values, "self = "+text.OneLine(frame.Receiver, 200))
		}
		for _, variable := range frame.Variables {
			values = append(values, variable.Name+" = "+text.OneLine(variable.Value, 200))
		}
		if len(values) > 0 {
			stack.WriteString("\n      " + strings.Join(values, "; "))
		}
	}
	return stack.String()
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

func describeTests(tests bridge.TestResult) string {
	lines := []string{fmt.Sprintf("%d run, %d passed, %d failed, %s", tests.Run, tests.Passed, tests.Failed, text.Count(tests.Errors, "error"))}
	for _, failure := range tests.Failures {
		lines = append(lines, fmt.Sprintf("%s in %s: %s", strings.ToUpper(failure.Kind), failure.Test, describeFailure(failure.Failure)))
	}
	return strings.Join(lines, "\n")
}
