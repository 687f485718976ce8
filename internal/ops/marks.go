package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

// listedChange is a journal item with what the image says about it now.
type listedChange struct {
	journal.Item
	// InImage is true if the image has all of it. It is left out when the image could not be asked, or the item changed no code.
	InImage *bool `json:"inImage,omitempty"`
	// ReplacedBy is a later entry, if later entries have changed all of the same code.
	ReplacedBy int `json:"replacedBy,omitempty"`

	results []finalState
	// mayInheritIndexing is true if a later entry has changed whether some class is indexed.
	mayInheritIndexing bool
}

// finalState is the last state that an entry gave one target.
type finalState struct {
	code.Change
	// next is the next entry that changed the target, or 0.
	next    int
	inImage bool
}

// laterChanges is shown entries from the newest back. It knows, for each target, the nearest that changed it.
type laterChanges struct {
	byTarget map[code.Target]int
	// wholeClasses has the entries that created or deleted a class, and so changed all of its parts.
	wholeClasses   map[code.Target]int
	renames        changeset.Renames
	changeIndexing bool
}

func newLaterChanges() *laterChanges {
	return &laterChanges{byTarget: map[code.Target]int{}, wholeClasses: map[code.Target]int{}}
}

func (l *laterChanges) add(item journal.Item) {
	if item.Status != code.StatusDone || item.Command == journal.NoRequest {
		return
	}
	for _, result := range changeset.Results(item.Changes) {
		target := changeset.Key(l.renames.Follow(result).Target)
		if l.byTarget[target] = item.ID; result.Kind == code.KindClass && !result.Redefines() {
			l.wholeClasses[target] = item.ID
		}
	}
	l.changeIndexing = l.changeIndexing || changeset.ChangeIndexing(item.Changes)
	l.renames = append(changeset.RenamesIn(item.Changes), l.renames...)
}

func (l *laterChanges) describe(item journal.Item) listedChange {
	listed := listedChange{Item: item, mayInheritIndexing: l.changeIndexing}
	if !item.MayHaveChanged() || item.Command == journal.NoRequest {
		return listed
	}
	for _, result := range changeset.Results(item.Changes) {
		result = l.renames.Follow(result)
		class := changeset.Key(code.Target{Kind: code.KindClass, Class: result.Class})
		listed.results = append(listed.results, finalState{Change: result, next: cmp.Or(l.byTarget[changeset.Key(result.Target)], l.wholeClasses[class])})
	}
	if len(listed.results) > 0 && !slices.ContainsFunc(listed.results, func(result finalState) bool { return result.next == 0 }) {
		listed.ReplacedBy = listed.results[0].next
	}
	return listed
}

// compareWithImage asks the image, in one request, whether it has what each item left behind.
func (c Call) compareWithImage(ctx context.Context, items []listedChange) error {
	var targets []code.Target
	for at, item := range items {
		// A set goes on in the image when its connector has died. This is asked before the code is read, or a set
		// that ended in between would count as absent. No answer leaves it unknown.
		if item.Status == code.StatusUnknown && item.MayHaveChanged() && item.Request != "" && time.Since(item.Time) < bridge.MaxJobTime {
			if running, _ := c.Client.IsRunning(ctx, item.Request); running {
				items[at].Status = journal.StatusRunning
			}
		}
		for _, result := range item.results {
			targets = append(targets, result.Target)
		}
	}
	now, err := c.Client.Peek(ctx, targets)
	if err != nil {
		return err
	}
	for at := range items {
		item := &items[at]
		for i, result := range item.results {
			if item.mayInheritIndexing && result.next == 0 {
				result.After = changeset.WithIndexingOf(result.After, now[result.Target])
			}
			item.results[i].inImage = isConfirmed(item.Item, result.Change, now[result.Target])
		}
		if len(item.results) > 0 && item.Status != journal.StatusRunning {
			item.InImage = new(!slices.ContainsFunc(item.results, func(result finalState) bool { return !result.inImage }))
		}
	}
	return nil
}

// isConfirmed reports whether the present state of a target is what one of an item's changes left.
func isConfirmed(item journal.Item, change code.Change, now *code.State) bool {
	switch {
	case item.Status == code.StatusDone:
	case item.Command == code.CommandUndo:
		// What an undo brings back is told only by its reply. Without that, any difference from before is its work.
		return !changeset.Same(now, change.Before)
	default:
		change = changeset.WithInheritedShapes([]code.Change{change}, func(code.Change) *code.State { return now })[0]
	}
	return changeset.Same(now, change.After)
}

// listWidth is how much of a list's line may describe the entry.
const listWidth = 100

// String is the item's line in the list.
func (l listedChange) String() string {
	line := fmt.Sprintf("#%d %s ", l.ID, l.Time.Local().Format(time.DateTime))
	if l.Number != 0 {
		line += text.OneLine(l.Who.String(), 60) + ": "
	}
	line += l.what()
	if marks := l.marks(); len(marks) > 0 {
		line += " [" + strings.Join(marks, "; ") + "]"
	}
	return line
}

// typedNames has the names under which users know the commands whose name on the wire differs.
var typedNames = map[string]string{
	"SETACCESS": "access", "SETKEY": "rotate-key", "FILEIN": "file-in", "EDITCLASS": "edit-class", "CREATECLASS": "create-class",
	"SETCOMMENT": "comment", "DELETEMETHOD": "delete", "DELETECLASS": "delete", "PROFILEEVAL": "profile",
}

func (l listedChange) what() string {
	title := cmp.Or(typedNames[l.Command], strings.ToLower(l.Command)) + " " + l.Text
	switch {
	case l.Command == journal.NoRequest && l.Reverts == 0:
		return text.OneLine(l.Text, listWidth)
	case l.Command == journal.NoRequest:
		return text.OneLine(fmt.Sprintf("revert of #%d: %s", l.Reverts, cmp.Or(l.Text, asBefore(l.Item))), listWidth)
	case !l.MayHaveChanged():
		return text.OneLine(title, listWidth)
	case l.Reverts != 0:
		title = fmt.Sprintf("revert of #%d: ", l.Reverts)
	case l.Command == code.CommandUndo:
		title = "undo: "
	case textNamesTheCode(l.Item):
		title = ""
	default:
		title = text.OneLine(title, listWidth/2) + ": "
	}
	title, named := text.OneLine(title+changeset.Describe(l.Changes[0]), listWidth), 1
	for _, change := range l.Changes[1:] {
		longer := title + ", " + changeset.Describe(change)
		if longer != text.OneLine(longer, listWidth) {
			return fmt.Sprintf("%s and %d more", title, len(l.Changes)-named)
		}
		title, named = longer, named+1
	}
	return title
}

// textNamesTheCode is true of an entry whose text says no more than its changes do.
func textNamesTheCode(item journal.Item) bool {
	first := item.Changes[0]
	return item.Text == "" || strings.HasPrefix(item.Text, "a set of ") || strings.HasSuffix(first.Class, item.Text) ||
		strings.HasSuffix(first.Method().String(), item.Text)
}

// inFull adds the diff of each change, or the whole text of an evaluation.
func (l listedChange) inFull() string {
	full := l.String()
	if l.Client != "" {
		full += "\nClient: " + text.OneLine(l.Client, listWidth)
	}
	if l.Error != "" && !strings.Contains(full, l.Error) {
		full += "\nError: " + l.Error
	}
	switch {
	case l.Command == journal.NoRequest:
	case len(l.Changes) > 0:
		full += "\n" + changeset.Diff(l.Changes)
	case !strings.Contains(full, l.Text):
		full += "\n" + l.Text
	}
	return full
}

func (l listedChange) marks() []string {
	var marks []string
	add := func(isTrue bool, mark string) {
		if isTrue {
			marks = append(marks, mark)
		}
	}
	switch l.Status {
	case code.StatusDone:
	case code.StatusUnknown:
		marks = append(marks, "outcome unknown")
	case journal.StatusRunning:
		marks = append(marks, "running")
	default:
		// The read-only key gets no error messages.
		marks = append(marks, strings.TrimSuffix(fmt.Sprintf("%s: %s", l.Status, text.OneLine(l.Error, listWidth)), ": "))
	}
	inImage := l.InImage != nil && *l.InImage
	add(l.DryRun, "dry run")
	add(l.Approval != "", text.OneLine(l.Approval, listWidth))
	add(l.MayHaveChanged() && slices.ContainsFunc(l.Changes, func(change code.Change) bool { return change.WhyIrreversible() != "" }), "cannot be reverted")
	add(l.RevertedBy != 0, fmt.Sprintf("reverted by #%d", l.RevertedBy))
	add(inImage && l.Status == code.StatusUnknown, "the image has it")
	if l.InImage != nil && !inImage && l.RevertedBy == 0 {
		marks = append(marks, l.absences()...)
		add(l.Lost && l.ReplayedBy == 0, "lost in a restart")
	}
	add(l.ReplayedBy != 0 && !l.GivenUp, fmt.Sprintf("replayed by #%d", l.ReplayedBy))
	add(l.GivenUp, fmt.Sprintf("given up by #%d", l.ReplayedBy))
	var stands, undone []string
	for _, to := range l.WentTo {
		if name := text.OneLine(to.Profile, 40); to.Undone {
			undone = append(undone, name)
		} else {
			stands = append(stands, fmt.Sprintf("%s as #%d", name, to.ID))
		}
	}
	add(len(stands) > 0, "promoted to "+text.Some(stands, 3))
	add(len(stands) == 0 && len(undone) > 0, "promotion to "+text.Some(undone, 3)+" undone")
	return marks
}

// absences says how much of the item later entries have replaced, and how much the image lacks for another reason.
func (l listedChange) absences() (marks []string) {
	var replaced, missing int
	var replacers []string
	for _, result := range l.results {
		switch replacer := fmt.Sprintf("#%d", result.next); {
		case result.inImage:
		case result.next == 0:
			missing++
		default:
			if replaced++; !slices.Contains(replacers, replacer) {
				replacers = append(replacers, replacer)
			}
		}
	}
	share := func(count int) string {
		if count == len(l.results) {
			return ""
		}
		return fmt.Sprintf("%d of %d ", count, len(l.results))
	}
	if replaced > 0 {
		marks = append(marks, share(replaced)+"replaced by "+text.Some(replacers, 3))
	}
	if missing > 0 {
		marks = append(marks, share(missing)+"not in the image")
	}
	return marks
}
