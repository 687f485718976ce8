package verify

import (
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/text"
)

// Verdict is how a check ended.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "ok"
	Failed  Verdict = "FAIL"
	Skipped Verdict = "skip"
)

// Row is the result of one check.
type Row struct {
	Check        string  `json:"check"`
	Verdict      Verdict `json:"verdict"`
	Detail       string  `json:"detail,omitempty"`
	Milliseconds int64   `json:"milliseconds"`
	Faults       []Fault `json:"faults,omitempty"`
	// Capability is the optional one that the check is about, if any.
	Capability string `json:"capability,omitempty"`
}

// Report is the result of the suite.
type Report struct {
	Server bridge.Server `json:"server"`
	Rows   []Row         `json:"checks"`
	// Handled are the errors that failed no check by themselves. They say why a capability is missing.
	Handled []Fault `json:"handled,omitempty"`
	// Stopped says why the run ended early.
	Stopped string `json:"stopped,omitempty"`
}

// Count gives the number of checks with a verdict.
func (r Report) Count(verdict Verdict) int {
	return len(slices.DeleteFunc(slices.Clone(r.Rows), func(row Row) bool { return row.Verdict != verdict }))
}

// Totals counts the checks by verdict.
func (r Report) Totals() string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped", r.Count(Passed), r.Count(Failed), r.Count(Skipped))
}

// Line is the row without its verdict, and under it each fault with at most that many frames.
func (r Row) Line(frames int) string {
	line := strings.TrimSpace(fmt.Sprintf("%-42s %5d ms  %s", r.Check, r.Milliseconds, r.Detail))
	for _, fault := range r.Faults {
		line += "\n" + text.Indent(fault.describe(frames), "        ")
	}
	return line
}

func (f Fault) describe(frames int) string {
	lines := append([]string{text.OneLine(f.Summary(), 600)}, f.Frames[:min(frames, len(f.Frames))]...)
	return strings.Join(lines, "\n  ")
}

// The server sends no more frames than this.
const allFrames = 120

// Text is the whole report, for somebody who cannot reach the image. Connector names this program's version and system.
func (r Report) Text(connector string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Report of clibridge verify: %s\n\nConnector: %s\n", r.Totals(), connector)
	switch server := r.Server; {
	case server.Quirks.Name != "":
		fmt.Fprintf(&out, "Server: %s\n", server.Quirks.Name)
	case server.Dialect != "":
		fmt.Fprintf(&out, "Image: %s %s\nServer: protocol %d, build %s\nCapabilities: %s\n",
			server.Dialect, server.Version, server.Protocol, server.Build, strings.Join(server.Capabilities, " "))
	}
	if r.Stopped != "" {
		fmt.Fprintf(&out, "Stopped early: %s\n", r.Stopped)
	}
	out.WriteString("\n")
	for _, row := range r.Rows {
		fmt.Fprintf(&out, "%-5s %s\n", row.Verdict, row.Line(allFrames))
	}
	if len(r.Handled) > 0 {
		out.WriteString("\nErrors after which the bridge went on:\n")
	}
	for _, fault := range r.Handled {
		fmt.Fprintf(&out, "\n%s\n", fault.describe(15))
	}
	return text.Inert(out.String())
}

// summary gives the first few distinct problems on one line. The later ones often follow from the first.
func summary(problems []error) string {
	var lines []string
	for _, problem := range problems {
		if line := text.OneLine(problem.Error(), 500); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) > 3 {
		lines = append(lines[:3], fmt.Sprintf("and %d more", len(lines)-3))
	}
	return strings.Join(lines, "; ")
}
