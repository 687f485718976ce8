package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// MaxJobTime is the longest deadline that a [Job] may have.
const MaxJobTime = time.Hour

// Job says how code runs in the image. Our server terminates it at its deadline, or when the context ends.
type Job struct {
	// Timeout is the client's own if zero.
	Timeout time.Duration
	// ID, if set, is the name by which somebody else can cancel the job.
	ID string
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
	// PrintFailure is set when the expression ran but its value could not be printed. Result then names the class.
	PrintFailure *Failure `json:"printFailure,omitempty"`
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

// Tests picks SUnit tests: a class, optionally one selector of it, or the packages that a pattern stands for.
type Tests struct {
	Class, Selector, Package string
	// Names, in place of those, are classes, Class>>selector or packages, as a change set's tests are.
	Names []string
	// Subclasses adds the tests of the class's subclasses. An abstract class always stands for those.
	Subclasses bool
	// StartAt is a test, as Class>>selector. Those before it are left out.
	StartAt string
}

// TestResult counts a test run.
type TestResult struct {
	Run      int           `json:"run"`
	Passed   int           `json:"passed"`
	Failed   int           `json:"failed"`
	Errors   int           `json:"errors"`
	Failures []TestFailure `json:"failures"`
	// Undescribed names the tests that did not pass once Failures was full.
	Undescribed []string `json:"undescribed,omitempty"`
	// A test that its class lists among the expected failures counts in one of these two, and in no other.
	ExpectedFailures int      `json:"expectedFailures,omitempty"`
	UnexpectedPasses []string `json:"unexpectedPasses,omitempty"`
	// The rest is set for a run that was stopped: the tests that have no verdict, the first of them, and the second.
	Remaining int    `json:"remaining,omitempty"`
	StoppedIn string `json:"stoppedIn,omitempty"`
	Next      string `json:"next,omitempty"`
}

// TestFailure is a test that did not pass. Kind is "failure" or "error".
type TestFailure struct {
	Test string `json:"test"`
	Kind string `json:"kind"`
	Failure
}

func (c *Client) timeOf(job Job) time.Duration {
	return min(cmp.Or(job.Timeout, c.wire.Timeout), MaxJobTime)
}

func checkJob(job Job) error {
	if job.Timeout < 0 || job.Timeout > MaxJobTime {
		return badRequest(fmt.Sprintf("the timeout must be above zero and at most %v", MaxJobTime))
	}
	return nil
}

// asJob gives a request its deadline, its progress reports, and the ID by which it is stopped.
func (c *Client) asJob(ctx context.Context, r wire.Request, id string, job Job) wire.Request {
	r = wire.With(r, struct {
		ID        string `json:"id"`
		TimeoutMs int64  `json:"timeoutMs"`
		Progress  bool   `json:"progress,omitempty"`
	}{id, max(1, c.timeOf(job).Milliseconds()), job.Progress != nil})
	r.RunFor = c.timeOf(job)
	r.Stop = func() {
		stopping, cancel := wire.WithTimeout(context.WithoutCancel(ctx), wire.Grace)
		defer cancel()
		// If this fails, the job's own reply or its absence tells the outcome.
		_, _ = c.control(stopping, wire.Call("CANCEL", idArguments{id}))
	}
	if job.Progress != nil {
		r.Progress = func(line *wire.Reply) { job.Progress(extraFields[Progress](line)) }
	}
	return r
}

// run records and sends a job that declares no change of code. Text is for the record. If invalid is an error, the
// request is recorded as refused.
func (c *Client) run(ctx context.Context, r wire.Request, text string, job Job, invalid error) (reply *wire.Reply, err error) {
	prepare := func() error {
		if err := cmp.Or(invalid, checkJob(job)); err != nil {
			return err
		}
		return c.LoadKey(ctx)
	}
	err = c.record(ctx, r, &code.Entry{Command: r.Name, Text: text}, prepare, func(ctx context.Context) (err error) {
		reply, err = c.send(ctx, c.asJob(ctx, r, cmp.Or(job.ID, rand.Text()), job), wire.Run)
		return err
	})
	return reply, err
}

type evalArguments struct {
	Expression string   `json:"expression"`
	Path       []string `json:"path,omitempty"`
	// Unprintable asks for a value whose printing fails.
	Unprintable bool `json:"unprintable,omitempty"`
}

// Eval evaluates an expression, which may declare temporaries.
func (c *Client) Eval(ctx context.Context, expression string, job Job) (Evaluation, error) {
	r := wire.Call("EVAL", evalArguments{Expression: expression, Unprintable: true})
	return dataOf[Evaluation](c.run(ctx, r, expression, job, checkCode("expression", expression)))
}

// Inspect evaluates an expression, follows a path of slot names from its value, and lists the slots found there.
func (c *Client) Inspect(ctx context.Context, expression string, path []string, page Page, job Job) (Inspection, error) {
	r := paged(wire.Call("INSPECT", evalArguments{Expression: expression, Path: path}), page)
	text := expression
	if len(path) > 0 {
		text += "\n\"and from there the slots " + strings.Join(path, ", ") + `"`
	}
	reply, err := c.run(ctx, r, text, job, cmp.Or(checkCode("expression", expression), checkPage(page)))
	object, err := dataOf[Inspection](reply, err)
	if err == nil {
		object.Total = max(reply.Total, len(object.Slots))
	}
	return object, err
}

func (t Tests) check() error {
	switch {
	case len(t.Names) > 0 && t.Class+t.Selector+t.Package == "":
		return checkTests(t.Names)
	case len(t.Names) > 0 || (t.Class == "") == (t.Package == ""):
		return badRequest("name either tests, a test class or a package")
	case t.Class == "" && t.Selector != "":
		return badRequest("a selector needs its test class")
	case t.Class == "":
		return checkLabel("package", t.Package)
	case t.Selector == "":
		return checkClass(t.Class)
	}
	return cmp.Or(checkClass(t.Class), checkSelector(t.Selector))
}

// RunTests runs SUnit tests. Tests that fail are a result, not an error. After a timeout, [Error.Tests] has the
// results so far.
func (c *Client) RunTests(ctx context.Context, tests Tests, job Job) (TestResult, error) {
	r := wire.Call("TESTS", struct {
		Class      string   `json:"class,omitempty"`
		Selector   string   `json:"selector,omitempty"`
		Package    string   `json:"package,omitempty"`
		Names      []string `json:"tests,omitempty"`
		Subclasses bool     `json:"subclasses,omitempty"`
		StartAt    string   `json:"startAt,omitempty"`
	}(tests))
	text := strings.TrimSpace(strings.Join(tests.Names, " ") + tests.Package + tests.Class + " " + tests.Selector)
	invalid := cmp.Or(tests.check(), checkLabel("test", tests.StartAt))
	if tests.StartAt != "" {
		text += " from " + tests.StartAt
		invalid = cmp.Or(invalid, c.needsDebugger(ctx, "a way to go on with a test run"))
	}
	return dataOf[TestResult](c.run(ctx, r, text, job, invalid))
}
