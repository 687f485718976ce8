package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

func init() {
	define[ListChanges](Operation{
		Name: "changes", Title: "Journal", Effect: Reads,
		Description: "List the changes made from this machine, newest first, as #ID; or export their net result as a file-in.",
	})
}

// listedChange is a journal item with what the image says about it now.
type listedChange struct {
	journal.Item
	// InImage is left out when the image could not be asked, or the item changed no code.
	InImage *bool `json:"inImage,omitempty"`
	// ReplacedBy is a later change of the same code.
	ReplacedBy int `json:"replacedBy,omitempty"`
}

func noteDamage(result *Result, history journal.History) {
	if history.Damaged > 0 {
		result.note(fmt.Sprintf("Passed over %s in the journal; a crash can leave one.", text.Count(history.Damaged, "unreadable line")))
	}
}

// ListChanges lists the journal, or exports it.
type ListChanges struct {
	Format string `arg:"format" choices:"list,filein" help:"Default: list"`
	All    bool   `arg:"all" help:"List evaluations and refusals too"`
	ListPage
}

func (r ListChanges) Run(ctx context.Context, c Call) (Result, error) {
	if r.Format == "filein" {
		return c.export(ctx, r.page())
	}
	return c.listJournal(ctx, r.All, r.page())
}

// listJournal lists the journal, newest first. With all, it has evaluations and what was refused or failed too.
func (c Call) listJournal(ctx context.Context, all bool, page bridge.Page) (Result, error) {
	history, err := c.Journal.Read(all)
	if err != nil {
		return Result{}, err
	}
	var listed []listedChange
	later := map[bridge.Target]int{}
	for _, item := range slices.Backward(history.Items) {
		if !all && !item.MayHaveChanged() {
			continue
		}
		entry := listedChange{Item: item}
		for _, change := range item.Changes {
			entry.ReplacedBy = cmp.Or(entry.ReplacedBy, later[change.Target], later[bridge.Target{Kind: bridge.KindClass, Class: change.Class}])
		}
		for _, change := range item.Changes {
			if item.Status == bridge.StatusDone {
				later[change.Target] = item.ID
			}
		}
		listed = append(listed, entry)
	}
	page.Limit = cmp.Or(page.Limit, 100)
	list := pageOf(listed, page)
	unchecked := c.markPresence(ctx, list.Items)
	result := listResult(c.Session, list, page, listing[listedChange]{empty: "The journal of " + c.Name + " has no changes.", line: describeItem})
	if unchecked != nil {
		result.note("Not compared with the image: " + unchecked.Error())
	}
	noteDamage(&result, history)
	return result, nil
}

// markPresence asks the image, in one request, whether it has what each item left behind.
func (c Call) markPresence(ctx context.Context, items []listedChange) error {
	var methods []bridge.MethodRef
	var classes []string
	places := map[bridge.Target]int{}
	for _, item := range items {
		for _, change := range item.Changes {
			if _, asked := places[change.Target]; asked || !item.MayHaveChanged() {
				continue
			}
			if change.Kind == bridge.KindMethod {
				places[change.Target], methods = len(methods), append(methods, change.Method())
			} else {
				places[change.Target], classes = len(classes), append(classes, change.Class)
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	now, err := c.Client.Sources(ctx, methods, classes)
	if err != nil {
		return err
	}
	missing := func(change bridge.Change) bool {
		switch at := places[change.Target]; change.Kind {
		case bridge.KindMethod:
			return !sameState(now.Methods[at].State(), change.After)
		case bridge.KindComment:
			return now.Classes[at] == nil || !sameState(&bridge.State{Text: now.Classes[at].Comment}, change.After)
		default:
			return (now.Classes[at] == nil) != (change.After == nil)
		}
	}
	for i, item := range items {
		if item.MayHaveChanged() {
			// What an undo brings back is told only by its reply. Without that, any difference from before is its work.
			if change := &item.Changes[0]; item.Command == "UNDO" && item.Status == bridge.StatusUnknown {
				if state := now.Methods[places[change.Target]].State(); !sameState(state, change.Before) {
					change.After = state
				}
			}
			items[i].InImage = new(!slices.ContainsFunc(item.Changes, missing))
		}
	}
	return nil
}

func describeItem(item listedChange) string {
	what := strings.ToLower(item.Command) + " " + text.OneLine(item.Text, 120)
	if item.MayHaveChanged() {
		var changes []string
		for _, change := range item.Changes {
			changes = append(changes, describeChange(change))
		}
		what = strings.Join(changes, ", ")
		switch {
		case item.Command == noRequest:
			what = fmt.Sprintf("revert of #%d: %v was as before already", item.Reverts, item.Changes[0].Target)
		case item.Reverts != 0:
			what = fmt.Sprintf("revert of #%d: %s", item.Reverts, what)
		case item.Command == "UNDO":
			what = "undo: " + what
		}
	}
	line := fmt.Sprintf("#%d %s %s", item.ID, item.Time.Local().Format(time.DateTime), strings.TrimSpace(what))
	if marks := marksOf(item); len(marks) > 0 {
		line += " [" + strings.Join(marks, "; ") + "]"
	}
	return line
}

func marksOf(item listedChange) []string {
	var marks []string
	switch item.Status {
	case bridge.StatusDone:
	case bridge.StatusUnknown:
		marks = append(marks, "outcome unknown")
	default:
		marks = append(marks, fmt.Sprintf("%s: %s", item.Status, text.OneLine(item.Error, 120)))
	}
	if item.Approval != "" {
		marks = append(marks, item.Approval)
	}
	if item.RevertedBy != 0 {
		marks = append(marks, fmt.Sprintf("reverted by #%d", item.RevertedBy))
	}
	switch {
	case item.InImage == nil:
	case *item.InImage && item.Status == bridge.StatusUnknown:
		marks = append(marks, "the image has it")
	case *item.InImage || item.RevertedBy != 0:
	case item.ReplacedBy != 0:
		marks = append(marks, fmt.Sprintf("replaced by #%d", item.ReplacedBy))
	default:
		marks = append(marks, "not in the image")
	}
	return marks
}
