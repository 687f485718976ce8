package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

func init() {
	define[ListChanges](Operation{
		Name: "changes", Title: "Journal", Effect: Reads,
		Description: "List everybody's changes to the image, newest first, as #ID; or export their net result as a file-in.",
	})
}

// countAhead is how many entries past a page are counted. To count them all would mean reading the whole journal.
const countAhead = 250

// ListChanges lists the journal, shows entries as diffs, or exports them.
type ListChanges struct {
	Format   string `arg:"format" choices:"list,filein" help:"Default: list"`
	All      bool   `arg:"all" help:"List evaluations and refusals too"`
	IDs      []int  `arg:"ids" help:"Only these, as diffs"`
	Class    string `arg:"class_name" help:"Only this class's history, as diffs"`
	Selector string `arg:"selector,selector" help:"Only this method's"`
	Who      string `arg:"who" help:"A person, or me"`
	Since    string `arg:"since" help:"A time, or a duration such as 1h"`
	ListPage
	// Side is set by a name such as "Date class".
	Side code.Side
}

// IsText reports whether the result is one text, whose pages count characters and not entries.
func (r ListChanges) IsText() bool { return r.Format == "filein" || len(r.IDs) > 0 }

func (r ListChanges) Run(ctx context.Context, c Call) (Result, error) {
	r.IDs = slices.DeleteFunc(r.IDs, func(id int) bool { return id == 0 })
	choice, err := r.choose(ctx, c)
	if err != nil {
		return Result{}, err
	}
	if r.Format == "filein" {
		return r.export(ctx, c, choice)
	}
	page := r.page()
	if page.Limit = cmp.Or(page.Limit, 100); r.IsText() {
		page = bridge.Page{Limit: len(r.IDs)}
	}
	var report journal.Report
	list, err := r.read(ctx, c, choice, page, &report)
	if err != nil {
		return Result{}, err
	}
	unchecked := report.HostErr
	if unchecked == nil {
		unchecked = c.compareWithImage(ctx, list.Items)
	}
	result := r.show(c, list, page)
	if list.Total == 0 && len(choice.others) > 0 {
		result.note("There are entries by: " + text.Some(choice.others, 10))
	}
	if unchecked != nil {
		result.note("Not compared with the image: " + unchecked.Error())
	}
	noteGaps(&result, report)
	return result, nil
}

// read gives a page of entries, each with what the later ones have done to its code.
func (r ListChanges) read(ctx context.Context, c Call, choice *entryChoice, page bridge.Page, report *journal.Report) (list bridge.List[listedChange], err error) {
	later, filter := newLaterChanges(), r.filter()
	query := journal.Query{All: choice.all, Expected: page.Offset + page.Limit, HasEnough: func() bool { return len(list.Items) == page.Limit }}
	// Entries that are not chosen are visited too, since they tell what has replaced the others.
	err = c.Journal.Scan(ctx, query, report, func(item journal.Item) bool {
		whole := item
		item.Changes = filter.pick(item.Changes)
		isWanted, goesOn := choice.visit(item)
		if isWanted && (filter.isOpen() || len(item.Changes) > 0) {
			if list.Total++; list.Total > page.Offset && len(list.Items) < page.Limit {
				list.Items = append(list.Items, later.describe(item))
			}
		}
		if len(list.Items) < page.Limit {
			later.add(whole)
		}
		list.MayBeCut = list.Total == page.Offset+page.Limit+countAhead
		return goesOn && !list.MayBeCut
	})
	list.MayBeCut = list.MayBeCut || report.EndedEarly
	return list, err
}

func (r ListChanges) show(c Call, list bridge.List[listedChange], page bridge.Page) Result {
	if r.IsText() {
		var entries []string
		for _, item := range slices.Backward(list.Items) {
			entries = append(entries, item.inFull())
		}
		return c.cutText(NewResult(list, strings.Join(entries, "\n\n")), r.page())
	}
	format := listing[listedChange]{empty: "The journal of " + c.Name + " has no changes.", line: listedChange.String, isTotalAtLeast: list.MayBeCut}
	if r.Who != "" || r.Since != "" {
		format.empty = "The journal of " + c.Name + " has no such changes."
	}
	if !r.filter().isOpen() {
		format.empty = "The journal of " + c.Name + " has no changes to that code."
		format.line = func(item listedChange) string { return item.inFull() + "\n" }
	}
	return listResult(c.Session, list, page, format)
}

func (r ListChanges) filter() *codeFilter {
	return &codeFilter{class: r.Class, side: r.Side, selector: r.Selector}
}

// codeFilter picks the changes to one class or method. It is shown entries from the newest back, and so can follow a
// class to the names that it had earlier.
type codeFilter struct {
	class, selector string
	side            code.Side
	earlierNames    []string
}

func (f *codeFilter) isOpen() bool { return f.class == "" && f.selector == "" }

func (f *codeFilter) isClass(name string) bool {
	return f.class == "" || changeset.IsNamed(name, f.class) || slices.Contains(f.earlierNames, name)
}

func (f *codeFilter) pick(changes []code.Change) (picked []code.Change) {
	if f.isOpen() {
		return changes
	}
	for _, change := range slices.Backward(changes) {
		if name := changeset.NewName(change); name != change.Class && f.isClass(name) {
			f.earlierNames = append(f.earlierNames, change.Class)
		}
		switch {
		case !f.isClass(change.Class):
		case f.selector == "":
			picked = append(picked, change)
		default:
			// A method also comes and goes with its class.
			for _, part := range changeset.Expand(change) {
				if part.Selector == f.selector && (f.side == "" || part.Side == f.side) {
					picked = append(picked, part)
				}
			}
		}
	}
	slices.Reverse(picked)
	return picked
}

// noteGaps says what a scan could not see, and what may not last.
func noteGaps(result *Result, report journal.Report) {
	if report.Damaged > 0 {
		result.note(fmt.Sprintf("Passed over %s in the history; a crash can leave one.", text.Count(report.Damaged, "unreadable line")))
	}
	if report.HostErr != nil {
		result.note("The image did not answer, so these are only the entries made from this machine.")
	}
	if problem := HistoryProblem(report.Host); problem != "" {
		result.note(capitalised(problem) + ".")
	}
}

// HistoryProblem says why the host's history would not outlast the image, or is empty.
func HistoryProblem(host *code.HistoryPage) string {
	if host == nil || host.Problem == "" {
		return ""
	}
	return "the history cannot be written on the image's host, so its latest entries are only in the image's memory: " +
		strings.TrimSuffix(text.OneLine(host.Problem, 200), ".")
}
