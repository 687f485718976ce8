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
		// The message ends with the first failure, for clients that show no more than it.
		if failures := refused.Tests.Failures; len(failures) > 0 {
			parts[0] = strings.TrimSuffix(parts[0], " "+failures[0].Test+": "+failures[0].Message)
		}
		parts = append(parts, describeRefusedTests(parts[0], *refused.Tests))
	}
	if refused.Profile != nil {
		parts = append(parts, describeProfile(*refused.Profile))
	}
	if refused.Current != nil {
		parts = append(parts, "It now reads:", *refused.Current)
	}
	return strings.Join(parts, "\n")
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

// describeRefusedTests leaves out the counts where the refusal and the list of failures tell them all.
func describeRefusedTests(refusal string, tests bridge.TestResult) string {
	described, listed := describeTests(tests), len(tests.Failures)
	if tests.Passed+listed == tests.Run && tests.Remaining == 0 && strings.Contains(refusal, fmt.Sprintf("%d of %d tests did not pass", listed, tests.Run)) {
		_, described, _ = strings.Cut(described, "\n")
	}
	return described
}
