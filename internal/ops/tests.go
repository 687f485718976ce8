package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/text"
)

func init() {
	define[RunTests](Operation{
		Name: "run_tests", Title: "Run tests", Effect: Evaluates,
		Description: "Run the SUnit tests of a class with its subclasses, one selector of it, or a package.",
	})
}

// RunTests runs SUnit tests. The result is failed unless some ran and all went as expected.
type RunTests struct {
	Class    string   `arg:"class_name"`
	Selector string   `arg:"selector,selector"`
	Package  string   `arg:"package" help:"A name or pattern"`
	Tests    []string `arg:"tests" help:"Classes, Class>>selector or packages"`
	Alone    bool     `arg:"alone" help:"Leave out subclasses"`
	StartAt  string   `arg:"start_at" help:"Class>>selector; skips earlier tests"`
	Deadline
	TextPage
}

func (r RunTests) Run(ctx context.Context, c Call) (Result, error) {
	tests := bridge.Tests{Class: r.Class, Selector: r.Selector, Package: r.Package, Names: r.Tests, StartAt: r.StartAt}
	if class, selector, found := strings.Cut(r.Class, ">>"); found && r.Selector == "" {
		tests.Class, tests.Selector = strings.TrimSpace(class), parseSelector(selector)
	}
	tests.Subclasses = tests.Class != "" && tests.Selector == "" && !r.Alone
	return c.runOnce(fmt.Sprintf("tests %+v", tests), r.page(), func() (Result, error) {
		outcome, err := c.Client.RunTests(ctx, tests, c.job(r.Deadline))
		if stopped, ok := errors.AsType[*bridge.Error](err); ok && stopped.Tests != nil && stopped.Tests.StoppedIn != "" {
			return Result{}, text.WithHint(err, c.howToGoOn(*stopped.Tests))
		}
		result := NewResult(outcome, describeRun(outcome))
		result.Failed = outcome.Run == 0 || outcome.Passed+outcome.ExpectedFailures < outcome.Run
		return result, err
	})
}

func (s *Session) howToGoOn(tests bridge.TestResult) string {
	advice := fmt.Sprintf("to go on, repeat the call with %s '%s'", s.spell("start_at"), tests.StoppedIn)
	if tests.Next != "" {
		advice += fmt.Sprintf(", or with '%s' to skip that test", tests.Next)
	}
	return advice + "; a longer timeout lets more of them run"
}

// spell gives an argument's name as this session's user types it.
func (s *Session) spell(argument string) string {
	if strings.HasPrefix(s.offsetName, "--") {
		return "--" + strings.ReplaceAll(argument, "_", "-")
	}
	return argument
}

// describeTests is for the tests that went with a change. If all have passed, it does not count the rest.
func describeTests(tests bridge.TestResult) string {
	if tests.Passed == tests.Run && tests.Remaining == 0 {
		return fmt.Sprintf("%d run, %[1]d passed", tests.Run)
	}
	return describeRun(tests)
}

// describeRun tells once of tests that fail in the same way at the same place.
func describeRun(tests bridge.TestResult) string {
	counts := fmt.Sprintf("%d run, %d passed, %d failed, %s", tests.Run, tests.Passed, tests.Failed, text.Count(tests.Errors, "error"))
	if tests.ExpectedFailures > 0 {
		counts += ", " + text.Count(tests.ExpectedFailures, "expected failure")
	}
	if count := len(tests.UnexpectedPasses); count > 0 {
		counts += ", " + text.Count(count, "unexpected pass")
	}
	if tests.Remaining > 0 {
		counts += fmt.Sprintf("; stopped in %s, with %d still to run", tests.StoppedIn, tests.Remaining)
	}
	type cause struct{ kind, exception, message, place string }
	var causes []cause
	failures := map[cause][]bridge.TestFailure{}
	for _, failure := range tests.Failures {
		key := cause{failure.Kind, failure.Exception, failure.Message, failure.Test}
		if len(failure.Frames) > 0 {
			key.place = causeOf(failure.Frames)
		}
		if failures[key] == nil {
			causes = append(causes, key)
		}
		failures[key] = append(failures[key], failure)
	}
	lines := []string{counts}
	for _, key := range causes {
		first := failures[key][0]
		lines = append(lines, fmt.Sprintf("%s in %s: %s", strings.ToUpper(first.Kind), first.Test, describeFailure(first.Failure)))
		others := mapSlice(failures[key][1:], func(other bridge.TestFailure) string { return other.Test })
		if len(others) > 0 {
			lines = append(lines, fmt.Sprintf("  The same %s in %s: %s", first.Kind, text.Count(len(others), "more test"), strings.Join(others, ", ")))
		}
	}
	for _, test := range tests.UnexpectedPasses {
		lines = append(lines, "UNEXPECTED PASS in "+test+": it is still among its class's expectedFailures")
	}
	if len(tests.Undescribed) > 0 {
		lines = append(lines, fmt.Sprintf("%d more did not pass; run them to see why: %s", len(tests.Undescribed), strings.Join(tests.Undescribed, ", ")))
	} else if untold := tests.Failed + tests.Errors - len(tests.Failures); untold > 0 {
		lines = append(lines, fmt.Sprintf("%d more did not pass, and are only counted.", untold))
	}
	return strings.Join(lines, "\n")
}

// causeOf is the innermost frame and its caller, since the first alone is often the system's, such as SmallInteger>>/.
// A caller that is the test itself does not count.
func causeOf(frames []bridge.Frame) string {
	if len(frames) > 2 {
		return placeOf(frames[0]) + " < " + placeOf(frames[1])
	}
	return placeOf(frames[0])
}
