package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

// MaxJobTime is the longest deadline that a [Job] may have.
const MaxJobTime = time.Hour

// Job says how code runs in the image. Our server terminates it at its deadline, or when the context ends.
type Job struct {
	// Timeout is the client's own if zero.
	Timeout time.Duration
	// Progress, if set, is called as tests finish.
	Progress func(Progress)
}

// Progress says how far a test run is.
type Progress struct {
	Done, Total int
	Test        string
}

// Evaluation is the value of an expression.
type Evaluation struct {
	// Result is the print string; only its beginning if Truncated, and then Size is its full length.
	Result     string `json:"result"`
	Truncated  bool   `json:"truncated,omitempty"`
	Size       int    `json:"size,omitempty"`
	Class      string `json:"class"`
	Transcript string `json:"transcript,omitempty"`
}

// Inspection is an object with a page of its slots.
type Inspection struct {
	Class string `json:"class"`
	Print string `json:"print"`
	Slots []Slot `json:"slots"`
	Total int    `json:"total"`
}

// Slot is a named or indexed variable of an object, or a dictionary's entry.
type Slot struct {
	Name  string `json:"name"`
	Class string `json:"class"`
	Print string `json:"print"`
}

// Tests picks SUnit tests: a class, optionally one selector of it, or a package.
type Tests struct {
	Class, Selector, Package string
}

// TestResult counts a test run.
type TestResult struct {
	Run      int           `json:"run"`
	Passed   int           `json:"passed"`
	Failed   int           `json:"failed"`
	Errors   int           `json:"errors"`
	Failures []TestFailure `json:"failures"`
}

// TestFailure is a test that did not pass. Kind is "failure" or "error".
type TestFailure struct {
	Test string `json:"test"`
	Kind string `json:"kind"`
	Failure
}

// Applied is a set of methods that passed its tests and stays installed.
type Applied struct {
	Changes []Change   `json:"changes"`
	Tests   TestResult `json:"tests"`
}

func (c *Client) timeOf(job Job) time.Duration {
	return min(cmp.Or(job.Timeout, c.config.Timeout), MaxJobTime)
}

func checkJob(job Job) error {
	if job.Timeout < 0 || job.Timeout > MaxJobTime {
		return badRequest(fmt.Sprintf("the timeout must be above zero and at most %v", MaxJobTime))
	}
	return nil
}

func (c *Client) newJob(ctx context.Context, command string, args arguments, job Job) request {
	args.ID, args.TimeoutMs, args.Progress = rand.Text(), max(1, c.timeOf(job).Milliseconds()), job.Progress != nil
	r := newCall(command, args)
	r.runFor = c.timeOf(job)
	r.stop = func() {
		stopping, cancel := withTimeout(context.WithoutCancel(ctx), jobGrace)
		defer cancel()
		// If this fails, the job's own reply or its absence tells the outcome.
		_, _ = c.call(stopping, "CANCEL", arguments{ID: args.ID})
	}
	if job.Progress != nil {
		r.progress = func(step *reply) { job.Progress(Progress{Done: step.Done, Total: step.Total, Test: step.Test}) }
	}
	return r
}

// run records and sends a job that declares no change of code.
func (c *Client) run(ctx context.Context, command, text string, invalid error, send func() error) error {
	plan := func() error {
		if invalid != nil {
			return invalid
		}
		return c.LoadKey(ctx)
	}
	return c.record(ctx, request{command: command, call: true}, &Entry{Command: command, Text: text}, plan, send)
}

// Eval evaluates an expression, which may declare temporaries.
func (c *Client) Eval(ctx context.Context, expression string, job Job) (Evaluation, error) {
	var value Evaluation
	err := c.run(ctx, "EVAL", expression, cmp.Or(checkCode("expression", expression), checkJob(job)), func() (err error) {
		value, err = either(
			func() (Evaluation, error) {
				return dataOf[Evaluation](c.exchange(ctx, c.newJob(ctx, "EVAL", arguments{Expression: expression}, job)))
			},
			func() (Evaluation, error) { return original{c}.eval(ctx, expression, job) },
		)
		return err
	})
	return value, err
}

// Inspect evaluates an expression, follows a path of slot names from its value, and lists the slots found there.
func (c *Client) Inspect(ctx context.Context, expression string, path []string, page Page, job Job) (Inspection, error) {
	var object Inspection
	invalid := cmp.Or(checkCode("expression", expression), checkPage(page), checkJob(job))
	err := c.run(ctx, "INSPECT", expression, invalid, func() error {
		args := arguments{Expression: expression, Path: path, Limit: page.Limit, Offset: page.Offset}
		answer, err := c.exchange(ctx, c.newJob(ctx, "INSPECT", args, job))
		if object, err = dataOf[Inspection](answer, err); err == nil {
			object.Total = max(answer.Total, len(object.Slots))
		}
		return err
	})
	return object, err
}

func (t Tests) check() error {
	switch {
	case (t.Class == "") == (t.Package == ""):
		return badRequest("name either a test class or a package")
	case t.Class == "" && t.Selector != "":
		return badRequest("a selector needs its test class")
	case t.Class == "":
		return checkLabel("package", t.Package)
	case t.Selector == "":
		return checkClass(t.Class)
	}
	return cmp.Or(checkClass(t.Class), checkSelector(t.Selector))
}

// RunTests runs SUnit tests. Tests that fail are a result, not an error.
func (c *Client) RunTests(ctx context.Context, tests Tests, job Job) (TestResult, error) {
	var result TestResult
	text := strings.TrimSpace(tests.Package + tests.Class + " " + tests.Selector)
	err := c.run(ctx, "TESTS", text, cmp.Or(tests.check(), checkJob(job)), func() (err error) {
		args := arguments{Class: tests.Class, Selector: tests.Selector, Package: tests.Package}
		result, err = dataOf[TestResult](c.exchange(ctx, c.newJob(ctx, "TESTS", args, job)))
		return err
	})
	return result, err
}

// Apply installs methods and runs test classes. Unless all compile and pass, the image itself puts everything back.
// The methods are live while the tests run.
func (c *Client) Apply(ctx context.Context, edits []Edit, testClasses []string, job Job, guard Guard) (Applied, error) {
	in := intent{command: "APPLY", args: arguments{Tests: testClasses}, guard: guard}
	for _, edit := range edits {
		in.args.Changes = append(in.args.Changes, edit.arguments())
	}
	entry := Entry{Command: in.command, Text: in.subject()}
	var applied Applied
	plan := func() error {
		if err := checkJob(job); err != nil {
			return err
		}
		server, err := c.plan(ctx, in, &entry)
		if server != nil && server.Original {
			return ErrOriginalServer
		}
		return err
	}
	send := func() error {
		for i, change := range entry.Changes {
			in.args.Changes[i] = c.guarded(in.args.Changes[i], change)
		}
		r := c.newJob(ctx, in.command, in.args, job)
		r.image = entry.Image
		result, err := dataOf[struct {
			Methods []*Method  `json:"methods"`
			Tests   TestResult `json:"tests"`
		}](c.exchange(ctx, r))
		for i := range min(len(result.Methods), len(entry.Changes)) {
			entry.Changes[i].After = result.Methods[i].State()
		}
		applied = Applied{Changes: entry.Changes, Tests: result.Tests}
		return err
	}
	if err := c.record(ctx, request{command: in.command, call: true}, &entry, plan, send); err != nil {
		return Applied{}, err
	}
	return applied, nil
}
