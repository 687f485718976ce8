package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/text"
)

const (
	defaultProfileTime = 5 * time.Second
	// leastShare is the percentage of the busy samples below which a branch is left out of the tree.
	leastShare   = 5
	maxTreeLines = 60
	topMethods   = 10
	// chainEnds is how many calls are shown at each end of a long chain that does not branch.
	chainEnds = 4
)

func init() {
	define[Profile](Operation{
		Name: "profile", Title: "Profile", Effect: Evaluates, OfferedReadOnly: true,
		Description: "Sample an expression or, as a read, the whole application. Gives a call tree and the top methods.",
	})
}

// Profile samples an expression, or the whole application.
type Profile struct {
	Expression string        `arg:"expression,verbatim"`
	Duration   time.Duration `arg:"seconds" help:"How long to sample the application; 5 by default"`
	Deadline
}

// OnlyReads is true of a profile of the application.
func (r Profile) OnlyReads() bool { return strings.TrimSpace(r.Expression) == "" }

func (r Profile) Run(ctx context.Context, c Call) (Result, error) {
	var profile bridge.Profile
	var err error
	switch {
	case r.OnlyReads():
		profile, err = c.Client.ProfileApplication(ctx, cmp.Or(r.Duration, defaultProfileTime))
	case r.Duration != 0:
		err = refusal(bridge.CodeBadRequest, "give an expression or seconds, not both", "an expression is sampled until it ends or times out")
	default:
		profile, err = c.Client.ProfileExpression(ctx, r.Expression, c.job(r.Deadline))
	}
	result := NewResult(profile, describeProfile(profile))
	if value := profile.Value; value != nil {
		result.Text += fmt.Sprintf("\nValue: %s (%s)", text.OneLine(value.Result, 200), value.Class)
		result.noteValue(bridge.Evaluation{PrintFailure: value.PrintFailure})
	}
	return result, err
}

// callNode is a node of a profile with the nodes below it.
type callNode struct {
	label      string
	own, total int
	children   []*callNode
}

// callTree gives a root above the processes, with the busiest children first. Equal siblings become one, as two
// versions of a method or the paths through hidden frames may be.
func callTree(nodes []bridge.ProfileNode) *callNode {
	type branch struct {
		parent *callNode
		label  string
	}
	made, branches := []*callNode{{}}, map[branch]*callNode{}
	for _, node := range nodes {
		parent := made[0]
		if node.Parent > 0 && node.Parent < len(made) {
			parent = made[node.Parent]
		}
		key := branch{parent, node.Label}
		switch {
		case node.Label == "": // The process of an expression.
			branches[key] = parent
		case branches[key] == nil:
			branches[key] = &callNode{label: node.Label}
			parent.children = append(parent.children, branches[key])
		}
		branches[key].own += node.Samples
		made = append(made, branches[key])
	}
	made[0].sum()
	return made[0]
}

func (n *callNode) sum() int {
	n.total = n.own
	for _, child := range n.children {
		n.total += child.sum()
	}
	slices.SortStableFunc(n.children, func(a, b *callNode) int { return b.total - a.total })
	return n.total
}

// methodTime counts a method's samples: those in its own code, and those with it anywhere on the stack.
type methodTime struct{ own, total int }

func (n *callNode) countMethods(times map[string]methodTime, onStack map[string]bool) {
	isOutermost := strings.Contains(n.label, ">>") && !onStack[n.label]
	if isOutermost {
		onStack[n.label] = true
		defer delete(onStack, n.label)
		times[n.label] = methodTime{times[n.label].own, times[n.label].total + n.total}
	}
	if onStack[n.label] {
		times[n.label] = methodTime{times[n.label].own + n.own, times[n.label].total}
	}
	for _, child := range n.children {
		child.countMethods(times, onStack)
	}
}

// treeWriter shows the branches that matter.
type treeWriter struct {
	busy  int
	lines []string
}

func (w *treeWriter) percent(samples int) int { return (samples*100 + w.busy/2) / w.busy }

func (w *treeWriter) worthShowing(n *callNode) []*callNode {
	return slices.DeleteFunc(slices.Clone(n.children), func(child *callNode) bool { return child.total*100 < w.busy*leastShare })
}

func (w *treeWriter) write(n *callNode, depth int) {
	for _, child := range w.worthShowing(n) {
		chain := []*callNode{child}
		for below := w.worthShowing(child); len(below) == 1; below = w.worthShowing(below[0]) {
			chain = append(chain, below[0])
		}
		level := depth
		for at, link := range chain {
			indent := strings.Repeat(" ", level)
			switch skipped := len(chain) - 2*chainEnds; {
			case skipped < 2 || at < chainEnds || at >= chainEnds+skipped:
				w.lines = append(w.lines, fmt.Sprintf("%4d%% %s%s", w.percent(link.total), indent, text.OneLine(link.label, 200)))
			case at == chainEnds:
				w.lines = append(w.lines, fmt.Sprintf("      %s(%d calls)", indent, skipped))
			default:
				continue
			}
			level++
		}
		w.write(chain[len(chain)-1], level)
	}
}

func describeProfile(profile bridge.Profile) string {
	root := callTree(profile.Nodes)
	heading := fmt.Sprintf("%s in %d ms", text.Count(profile.Samples, "sample"), profile.Milliseconds)
	switch {
	case profile.Samples == 0:
		return heading + ": too short to measure. Samples are 10 ms apart."
	case root.total == 0:
		return heading + ": the application was idle."
	case profile.Idle > 0:
		heading += fmt.Sprintf("; the application was idle in %d, and percentages are of the rest", profile.Idle)
	}
	tree := treeWriter{busy: root.total}
	tree.write(root, 0)
	lines := append([]string{heading + "."}, tree.lines[:min(len(tree.lines), maxTreeLines)]...)
	if len(tree.lines) > maxTreeLines {
		lines = append(lines, "      (and more branches)")
	}
	times := map[string]methodTime{}
	root.countMethods(times, map[string]bool{})
	methods := slices.SortedFunc(maps.Keys(times), func(a, b string) int {
		return cmp.Or(times[b].own-times[a].own, times[b].total-times[a].total, strings.Compare(a, b))
	})
	lines = append(lines, "Top methods, by their own time and with what they call:")
	for _, method := range methods[:min(len(methods), topMethods)] {
		if times[method].own > 0 {
			lines = append(lines, fmt.Sprintf("%4d%% %4d%% %s", tree.percent(times[method].own), tree.percent(times[method].total), text.OneLine(method, 200)))
		}
	}
	return strings.Join(lines, "\n")
}
